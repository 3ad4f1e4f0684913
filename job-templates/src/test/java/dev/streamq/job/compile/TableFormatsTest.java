package dev.streamq.job.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.connector.table.FormatHook;
import dev.streamq.runtime.row.NoJobContext;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.yql.value.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.formats.json.JsonFormatFactory;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.connector.sink.SinkRuntimeProviderContext;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the text formats of tables read and write, beside Flink's own. */
class TableFormatsTest {
  private static final DynamicTableFactory.Context TABLE =
      new FactoryUtil.DefaultDynamicTableContext(
          null, null, Map.of(), new Configuration(), TableFormatsTest.class.getClassLoader(), true);

  private static DataType row(String columns) {
    return DataTypes.of(
        LogicalTypeParser.parse("ROW<" + columns + ">", TableFormatsTest.class.getClassLoader()));
  }

  private static List<RowData> read(
      String format, Map<String, String> options, String columns, String message) throws Exception {
    var schema =
        TableFormats.INSTANCE
            .decoding(new FormatHook.Choice(format, options, false), TABLE)
            .orElseThrow()
            .createRuntimeDecoder(ScanRuntimeProviderContext.INSTANCE, row(columns));
    schema = InstantiationUtil.clone(schema);
    schema.open(new NoJobContext(TableFormatsTest.class.getClassLoader()));
    List<RowData> rows = new ArrayList<>();
    schema.deserialize(Texts.bytes(message), new ListCollector<>(rows));
    return rows;
  }

  private static String write(
      EncodingFormat<SerializationSchema<RowData>> format, String columns, RowData row)
      throws Exception {
    var schema =
        InstantiationUtil.clone(
            format.createRuntimeEncoder(new SinkRuntimeProviderContext(false), row(columns)));
    schema.open(new NoJobContext(TableFormatsTest.class.getClassLoader()));
    return Texts.string(schema.serialize(row));
  }

  private static EncodingFormat<SerializationSchema<RowData>> ourJson(Map<String, String> options) {
    return TableFormats.INSTANCE
        .encoding(new FormatHook.Choice("json", options, false), TABLE)
        .orElseThrow();
  }

  /** The value as JSON again, once it has been read in that format. */
  private static String copied(String format, String type, String value) throws Exception {
    String field = "{\"f\":" + value + "}";
    String message =
        switch (format) {
          case "csv" -> value;
          case "debezium-json" -> "{\"op\":\"c\",\"after\":" + field + "}";
          case "canal-json" -> "{\"type\":\"INSERT\",\"data\":[" + field + "]}";
          case "maxwell-json" -> "{\"type\":\"insert\",\"data\":" + field + "}";
          case "ogg-json" -> "{\"op_type\":\"I\",\"after\":" + field + "}";
          default -> field;
        };
    String written =
        write(ourJson(Map.of()), "f " + type, read(format, Map.of(), "f " + type, message).get(0));
    return written.substring("{\"f\":".length(), written.length() - 1);
  }

  private static final List<String> FORMATS =
      List.of("json", "csv", "debezium-json", "canal-json", "maxwell-json", "ogg-json");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      INT              | 5.0                              | 5
      INT              | "-7"                             | -7
      BIGINT           | 9223372036854775807              | 9223372036854775807
      BOOLEAN          | "TRUE"                           | true
      BOOLEAN          | 1                                | true
      DOUBLE           | 1e3                              | 1000.0
      DOUBLE           | "NaN"                            | "NaN"
      DECIMAL(6, 2)    | 1e1                              | 10.00
      DECIMAL(38, 18)  | 1.123456789012345678             | 1.123456789012345678
      DATE             | "1815-06-18"                     | "1815-06-18"
      TIME(3)          | "04:05:06.5"                     | "04:05:06.5"
      TIMESTAMP(3)     | "2031-02-03 04:05:06.123456"     | "2031-02-03 04:05:06.123"
      TIMESTAMP(9)     | "1815-06-18T11:30:00.123456789"  | "1815-06-18 11:30:00.123456789"
      TIMESTAMP(3)     | "2031-02-03T04:05:06+01:00"      | "2031-02-03 03:05:06"
      TIMESTAMP_LTZ(3) | "9999-12-31T23:59:59Z"           | "9999-12-31 23:59:59Z"
      TIMESTAMP_LTZ(3) | "2031-02-03 04:05"               | "2031-02-03 04:05:00Z"
      STRING           | 12                               | "12"
      BYTES            | "AQID"                           | "AQID"
      """)
  void aValueThatFitsIsTheSameInEveryFormat(String type, String value, String written)
      throws Exception {
    for (String format : FORMATS) {
      assertThat(copied(format, type, value)).as(format).isEqualTo(written);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      INT              | 2.9
      INT              | 2147483648
      TINYINT          | 128
      BIGINT           | 9223372036854775808
      BOOLEAN          | "yes"
      DOUBLE           | "one"
      FLOAT            | 1e39
      DECIMAL(6, 2)    | 123456.75
      DECIMAL(6, 2)    | 1.005
      DECIMAL(6, 2)    | 1e400
      DATE             | "2031-02-30"
      TIME             | "25:00:00"
      TIMESTAMP(3)     | "early"
      TIMESTAMP_LTZ(3) | 1700000000
      """)
  void aValueThatDoesNotFitNamesItsFieldInEveryFormat(String type, String value) {
    for (String format : FORMATS) {
      assertThatThrownBy(() -> copied(format, type, value), format)
          .hasMessageContainingAll("`f` is ", "which is no " + type.replaceFirst("\\(.*", ""));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "debezium-json"})
  void aNestedValueIsNamedByItsPath(String format) throws Exception {
    String type = "ROW<items ARRAY<MAP<STRING, INT>>>";
    assertThat(copied(format, type, "{\"items\":[{\"a\":1},null]}"))
        .isEqualTo("{\"items\":[{\"a\":1},null]}");
    assertThatThrownBy(() -> copied(format, type, "{\"items\":[{\"a\":1.5}]}"))
        .hasMessageContaining("`f.items[][]` is ");
  }

  @Test
  void aStringTakesAnyJsonWithItsDigits() throws Exception {
    assertThat(
            read("json", Map.of(), "f STRING", "{\"f\": {\"a\": [1.50, \"é\"]}}")
                .get(0)
                .getString(0))
        .hasToString("{\"a\":[1.50,\"é\"]}");
  }

  @Test
  void everyObjectOfAMessageIsARow() throws Exception {
    assertThat(read("json", Map.of(), "f INT", "\uFEFF{\"f\":1}\r\n[{\"f\":2},{\"f\":3}]"))
        .extracting(row -> row.getInt(0))
        .containsExactly(1, 2, 3);
    assertThatThrownBy(() -> read("json", Map.of(), "f INT", "{\"f\":1,\"f\":2}"))
        .hasMessageContaining("`f` occurs twice");
  }

  @Test
  void flinksOptionsForReadingKeepTheirMeaning() throws Exception {
    String message = "{\"a\":{\"x\":[1]},\"b\":2}";
    assertThat(read("json", Map.of("ignore-parse-errors", "true"), "a INT, b INT, c INT", message))
        .containsExactly(GenericRowData.of(null, 2, null));
    assertThatThrownBy(
            () -> read("json", Map.of("fail-on-missing-field", "true"), "b INT, c INT", message))
        .hasMessageContaining("`c` is missing");
    assertThat(
            read(
                "csv",
                Map.of("field-delimiter", ";", "null-literal", "n/a"),
                "a INT, b INT, c STRING",
                ";2;n/a"))
        .containsExactly(GenericRowData.of(null, 2, null));
  }

  @Test
  void jsonIsWrittenAsFlinkWritesItWithPlainDecimals() throws Exception {
    String columns =
        "s STRING, d DOUBLE, f FLOAT, n DECIMAL(20, 4), t TIMESTAMP(6), z TIMESTAMP_LTZ(3), c TIME(3), y DATE, b BYTES, m MAP<STRING, INT>";
    Random random = new Random(15);
    for (int i = 0; i < 200; i++) {
      Map<String, String> options =
          Map.of(
              "timestamp-format.standard",
              random.nextBoolean() ? "SQL" : "ISO-8601",
              "encode.ignore-null-fields",
              Boolean.toString(random.nextBoolean()),
              "map-null-key.mode",
              random.nextBoolean() ? "DROP" : "literal",
              "encode.decimal-as-plain-number",
              "true");
      GenericRowData row =
          GenericRowData.of(
              StringData.fromString("é\"\\\n/" + random.nextInt()),
              Double.longBitsToDouble(random.nextLong()),
              random.nextInt(9) == 0 ? Float.NEGATIVE_INFINITY : random.nextFloat() * 1e9f,
              DecimalData.fromBigDecimal(
                  BigDecimal.valueOf(random.nextInt(100), random.nextInt(8) - 4), 20, 4),
              TimestampData.fromEpochMillis(random.nextInt() * 1000L, random.nextInt(2) * 5000),
              TimestampData.fromEpochMillis(random.nextLong(4_000_000_000_000L)),
              random.nextInt(86_400) * 1000 + random.nextInt(2) * 250,
              random.nextInt(-30_000, 30_000),
              Texts.bytes("x".repeat(random.nextInt(100))),
              new GenericMapData(
                  Collections.singletonMap(
                      random.nextBoolean() ? null : StringData.fromString("k"), 1)));
      row.setField(random.nextInt(row.getArity()), null);
      assertThat(write(ourJson(options), columns, row))
          .isEqualTo(
              write(
                  new JsonFormatFactory()
                      .createEncodingFormat(TABLE, Configuration.fromMap(options)),
                  columns,
                  row));
    }
  }

  @Test
  void everyRowOfAMessageIsRead() throws Exception {
    assertThat(firstColumn("csv", Map.of(), "a,1\r\n\r\n\"b\"\"\n,\",2\nc\"d,3\n"))
        .containsExactly("a", "b\"\n,", "c\"d");
    assertThat(
            firstColumn(
                "csv",
                Map.of("allow-comments", "true", "field-delimiter", ";", "quote-character", "'"),
                "# it's\n'a\n';1\nb;2"))
        .containsExactly("a\n", "b");
    assertThatThrownBy(() -> firstColumn("csv", Map.of(), "a,1\nb,bad"))
        .hasMessageContaining("`n`");
    String event = "{\"before\":null,\"after\":{\"k\":\"é%s\",\"n\":1},\"op\":\"c\"} ";
    assertThat(firstColumn("debezium-json", Map.of(), event.formatted(1) + event.formatted(2)))
        .containsExactly("é1", "é2");
    assertThatThrownBy(() -> firstColumn("debezium-json", Map.of(), event.formatted(1) + "junk"))
        .hasMessageContaining("junk");
  }

  private static List<String> firstColumn(
      String format, Map<String, String> options, String message) throws Exception {
    return read(format, options, "k STRING, n INT", message).stream()
        .map(row -> row.getString(0).toString())
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      stop STRING, seats INT     | {"Stop":"quay","SEATS":4}          | {"stop":"quay","seats":4}
      seats INT                  | {"Seats":"many","seats":1}         | {"seats":1}
      bus ROW<line_no INT>       | {"bus":{"lineNo":7}}               | {"bus":{"line_no":7}}
      seats INT, due DATE        | {"seats":"","due":""}              | {"seats":null,"due":null}
      seats INT, weight DOUBLE   | {"seats":1,"weight":NaN,"x":[NaN]} | {"seats":1,"weight":"NaN"}
      """)
  void ordinaryJsonIsReadAsInYql(String columns, String message, String row) throws Exception {
    String change = "{\"op\":\"c\",\"after\":" + message + "}";
    for (String form :
        List.of("%s", "{\"schema\":{\"type\":\"struct\"},\"payload\":%s}", "\0\0\0\0\7%s")) {
      List<RowData> rows =
          new ArrayList<>(read("json", Map.of(), columns, form.formatted(message)));
      rows.addAll(read("debezium-json", Map.of(), columns, form.formatted(change)));
      rows.addAll(
          read("debezium-json", Map.of("schema-include", "true"), columns, form.formatted(change)));
      assertThat(rows)
          .hasSize(3)
          .allSatisfy(read -> assertThat(write(ourJson(Map.of()), columns, read)).isEqualTo(row));
    }
  }

  @Test
  void spacesAfterSeparatorsAreNotData() throws Exception {
    assertThat(
            read("csv", Map.of(), "id INT, stop STRING, seats INT", "1, quay, 4")
                .get(0)
                .getString(1))
        .hasToString("quay");
    assertThat(
            read("csv", Map.of(), "id INT, stop STRING, seats INT", "1, quay,4")
                .get(0)
                .getString(1))
        .hasToString(" quay");
  }
}
