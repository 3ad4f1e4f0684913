package dev.streamq.runtime.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.runtime.format.RowFormat;
import dev.streamq.runtime.format.guess.FormatGuess;
import dev.streamq.runtime.preview.Yql;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On files that DuckDB writes. */
class ParquetFormatTest {
  private static final String ROWS =
      "SELECT i::INT AS n, CASE WHEN i % 3 = 0 THEN NULL ELSE 'é' || i % 5 END AS s, (i / 4)::DOUBLE AS d, i % 2 = 0 AS b FROM range(5000) t(i)";
  private static final String COLUMNS = "n Int32 NOT NULL, s String, d Double, b Bool";

  @TempDir private Path directory;

  private byte[] file(String select, String options) throws Exception {
    Path file = directory.resolve("rows.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement statement = duck.createStatement()) {
      statement.execute(
          "COPY ("
              + select
              + ") TO "
              + Quoting.flinkString(file.toString())
              + " (FORMAT parquet, "
              + options
              + ")");
    }
    return Files.readAllBytes(file);
  }

  private static List<String> read(String columns, byte[] file) {
    return Yql.rowsOf(
        "SELECT * FROM t WITH (FORMAT = parquet, SCHEMA (" + columns + "))", List.of(file));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "snappy, PARQUET_VERSION v2"})
  void everyRowComesThrough(String compression) throws Exception {
    assertThat(read(COLUMNS, file(ROWS, "ROW_GROUP_SIZE 2048, COMPRESSION " + compression)))
        .isEqualTo(
            IntStream.range(0, 5000)
                .mapToObj(
                    i ->
                        "{\"n\":%d,\"s\":%s,\"d\":%s,\"b\":%s}"
                            .formatted(
                                i,
                                i % 3 == 0 ? null : "\"é" + i % 5 + "\"",
                                BigDecimal.valueOf(i / 4.0).stripTrailingZeros().toPlainString(),
                                i % 2 == 0))
                .toList());
  }

  @Test
  void nestedAndAnnotatedTypes() throws Exception {
    byte[] file =
        file(
            "SELECT 18446744073709551615::UBIGINT AS u, 4000000000::UINTEGER AS w, 12.25::DECIMAL(20, 2) AS price, DATE '2031-02-03' AS day,"
                + " TIMESTAMP_NS '2031-02-03 04:05:06.5' AS \"Sent At\", [{'x': 1}, {'x': NULL}] AS l, MAP {'k': [2]} AS m,"
                + " UUID '123e4567-e89b-12d3-a456-426614174000' AS id, 'unread' AS extra",
            "COMPRESSION snappy");
    assertThat(
            read(
                "u Uint64, w Int64, price Double, day Date, sent_at Timestamp, l List<Struct<x:Int32?>>, m Dict<String, List<Int8>>, id Uuid, absent Bool",
                file))
        .containsExactly(
            "{\"u\":18446744073709551615,\"w\":4000000000,\"price\":12.25,\"day\":\"2031-02-03\",\"sent_at\":\"2031-02-03T04:05:06.500000Z\","
                + "\"l\":[{\"x\":1},{\"x\":null}],\"m\":{\"k\":[2]},\"id\":\"123e4567-e89b-12d3-a456-426614174000\",\"absent\":null}");
    assertThatThrownBy(() -> read("w Int32", file))
        .hasMessageContaining("`w` has a value that is no Int32");
    assertThatThrownBy(() -> read("price Int64", file)).hasMessageContaining("no Int64");
    assertThatThrownBy(() -> read("l List<Struct<x:Int32>>", file))
        .hasMessageContaining("`x` is null");
    assertThatThrownBy(() -> read("m Int32", file)).hasMessageContaining("`m` is no Int32");
    assertThatThrownBy(() -> read("other Int32", file))
        .hasMessageContaining("none of the declared columns");
  }

  @Test
  void decimalsOfEveryWidthAreExactOrRefused() throws Exception {
    byte[] file =
        file(
            "SELECT '-1.25'::DECIMAL(5, 2) AS a, '90071992547409.93'::DECIMAL(18, 2) AS b, '-12345678901234567890.123456789012345678'::DECIMAL(38, 18) AS c, 0.1::DOUBLE AS d, 9007199254740993 AS n, '7.50' AS s",
            "COMPRESSION snappy");
    assertThat(
            read(
                "a Decimal(3, 2), b Decimal(23, 9), c Decimal(38, 18), d Decimal(5, 1), n Decimal(20, 2), s Decimal(2, 1)",
                file))
        .containsExactly(
            "{\"a\":-1.25,\"b\":90071992547409.93,\"c\":-12345678901234567890.123456789012345678,\"d\":0.1,\"n\":9007199254740993,\"s\":7.5}");
    assertThatThrownBy(() -> read("a Decimal(9, 1)", file))
        .hasMessageContaining("`a` has a value that is no Decimal(9, 1)");
    assertThatThrownBy(() -> read("b Decimal(15, 2)", file))
        .hasMessageContaining("no Decimal(15, 2)");
  }

  @Test
  void aDamagedFileIsReadOrRefused() throws Exception {
    byte[] whole = file(ROWS + " LIMIT 20", "COMPRESSION snappy");
    Random random = new Random(Long.getLong("streamq.seed", 1));
    RowFormat format =
        new ParquetFormat(
            Type.struct(List.of("n", "s"), List.of(Type.INT32, Type.STRING.withOptional(true))),
            TimeSpelling.ISO);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        format.decode(damaged, row -> assertThat(row).hasSize(2));
      } catch (BadValueException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(200);
  }

  @Test
  void aSmallFileOfVeryManyRowsIsRefused() throws Exception {
    byte[] file =
        file(
            "SELECT NULL::INT AS n FROM range(10000001)",
            "ROW_GROUP_SIZE 20000000, COMPRESSION zstd");
    assertThatThrownBy(() -> read("n Int32", file)).hasMessageContaining("more than the limit");
  }

  @Test
  void aFilesOwnTypesReadAllOfIt() throws Exception {
    byte[] file =
        file(
            "SELECT MAP {2: 'quay'} AS stops, DATE '1931-05-06' AS born, [{'fare': 1.25::DECIMAL(4, 2)}] AS legs",
            "COMPRESSION snappy");
    assertThat(FormatGuess.of(List.of(file), "t-value", null).decoding().schema())
        .hasToString(
            "Struct<stops:Dict<Int64, String?>?, born:Date32?, legs:List<Struct<fare:Decimal(4, 2)?>?>?>");
    assertThat(read("stops Dict<Int32, String?>, born Date32", file))
        .containsExactly("{\"stops\":[[2,\"quay\"]],\"born\":\"1931-05-06\"}");
  }
}
