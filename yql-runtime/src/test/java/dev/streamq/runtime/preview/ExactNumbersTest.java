package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers on their way from messages through windows. Expressions are in expressions.txt. */
class ExactNumbersTest {
  private static final String HOP = "HOP(__ydb_write_time, 'PT1M', 'PT1M', 'PT0S')";
  private static final String JSON =
      " FROM t WITH (FORMAT = json_each_row, SCHEMA (v Decimal(19, 2)))";
  private static final String CSV = " FROM t WITH (FORMAT = csv, SCHEMA (v Decimal(19, 2)))";

  /** A byte order mark makes the quick reader leave a message to the full one. */
  private static List<List<String>> inEveryFormat(String field) {
    return List.of(
        List.of(JSON, "{\"v\":" + field + "}"),
        List.of(JSON, "\uFEFF{\"v\":" + field + "}"),
        List.of(JSON, "{\"v\":\"" + field + "\"}"),
        List.of(JSON, "\uFEFF{\"v\":\"" + field + "\"}"),
        List.of(CSV, field),
        List.of(CSV.replace("csv", "tsv_with_names"), "v\n" + field));
  }

  @ParameterizedTest
  @CsvSource({
    "90071992547409.93, 90071992547409.93",
    "-99999999999999999.99, -99999999999999999.99",
    "1.5000, 1.5",
    "12, 12",
    "125e-2, 1.25",
    "-0, 0",
    "0e999999999, 0"
  })
  void aDecimalIsReadExactly(String field, String value) {
    for (List<String> read : inEveryFormat(field)) {
      assertThat(Yql.rows("SELECT v" + read.get(0), read.get(1)))
          .as(read.get(1))
          .containsExactly("{\"v\":" + value + "}");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.005",
        "0.30000000000000004",
        "100000000000000000",
        "1e999999999",
        "1e-999999999"
      })
  void aNumberThatDoesNotFitMakesItsMessageBad(String field) {
    for (List<String> read : inEveryFormat(field)) {
      assertThatThrownBy(() -> Yql.rows("SELECT 1" + read.get(0), read.get(1)), read.get(1))
          .hasMessageContainingAll("`v`", field, "no Decimal(19, 2)", "never rounded");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"1,50\"", "\"1.234,50\"", "\"nan\"", "\"١\"", "\"$1\"", "true", "[1]"})
  void whatIsNoNumberIsNoDecimal(String value) {
    assertThatThrownBy(() -> Yql.rows("SELECT v" + JSON, "{\"v\":" + value + "}"))
        .hasMessageContaining("no Decimal(19, 2)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          SUM(v)                 => 100090071992547410.12
          SUM(DISTINCT v)        => 100090071992547410.02
          SUM_IF(v, v < 1)       => 0.2
          SUM_IF(v, FALSE)       => null
          SUM(v * 0.1)           => 10009007199254741.012
          AVG(v)                 => 25022517998136852.53
          AVG(DISTINCT v)        => 33363357330849136.67
          COUNT(DISTINCT v)      => 3
          (MIN(v), MAX(v))       => [0.1,99999999999999999.99]
          MAX_BY(v, -v)          => 0.1
          ListSort(AGG_LIST(v))  => [0.1,0.1,90071992547409.93,99999999999999999.99]
          VAR_POP(IF(v < 1, v))  => 0
          """)
  void aggregates(String aggregate, String value) {
    assertThat(
            Yql.rows(
                "SELECT " + aggregate + " AS r" + JSON + " GROUP BY " + HOP,
                "{\"v\":0.1} {\"v\":\"0.10\"} {} {\"v\":90071992547409.93} {\"v\":99999999999999999.99}"))
        .containsExactly("{\"r\":" + value + "}");
  }

  @Test
  void aSumGoesBeyondTheDigitsOfItsType() {
    String most = "9".repeat(38);
    assertThat(
            Yql.rows(
                "SELECT SUM(CAST(Data AS Decimal(38, 0))) AS r FROM t GROUP BY " + HOP, most, most))
        .containsExactly("{\"r\":1" + "9".repeat(37) + "8}");
  }

  @Test
  void equalDecimalsAreOneKeyAndNoOthers() {
    assertThat(
            Yql.rows(
                "SELECT v, COUNT(*) AS n" + CSV + " GROUP BY v, " + HOP,
                "1.5\n1.50\n15e-1\n90071992547409.93\n90071992547409.94"))
        .containsExactlyInAnyOrder(
            "{\"v\":1.5,\"n\":3}",
            "{\"v\":90071992547409.93,\"n\":1}",
            "{\"v\":90071992547409.94,\"n\":1}");
  }

  @Test
  void aUnionKeepsDecimalsBesideLiteralsAndOtherScales() {
    assertThat(
            Yql.rows(
                "SELECT v + 0.02 AS r FROM (SELECT v"
                    + CSV
                    + " UNION ALL SELECT 0.001 AS v FROM t UNION ALL SELECT 1 AS v FROM t)",
                "90071992547409.93"))
        .containsExactlyInAnyOrder("{\"r\":90071992547409.95}", "{\"r\":0.021}", "{\"r\":1.02}");
  }

  @Test
  void theStoredFormOfADecimalIsFixed() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(16);
    ValueCodec.write(new BigDecimal("-1.50"), out);
    assertThat(out.getCopyOfBuffer()).containsExactly(7, 4, -1, 106, 2);
    assertThat(ValueCodec.read(new DataInputDeserializer(out.getCopyOfBuffer())))
        .isEqualTo(new BigDecimal("-1.50"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "json_as_string, SCHEMA (Data Json)",
        "json_as_string, SCHEMA (Data Yson)",
        "raw, SCHEMA (Data Yson)"
      })
  void aDocumentKeepsItsDigits(String format) {
    String document = "{\"a\":1.10,\"b\":[0.1234567890123456789012,1e400]}";
    assertThat(
            Yql.rows(
                "SELECT Yson::From(Data) AS r FROM t WITH (FORMAT = " + format + ")", document))
        .containsExactly("{\"r\":" + document + "}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JSON_VALUE(Data, '$.a[0]')",
        "CAST(Data.a[0] AS String)",
        "String::RemoveAll(JSON_QUERY(Data, '$.a'), '[]')",
        "Yson::ConvertToString(Data.a[0], Yson::Options(TRUE AS AutoConvert))"
      })
  void inAKeyANumberFromJsonHasItsShortestForm(String key) {
    String rows =
        "$r = SELECT "
            + key
            + " AS k, JSON_VALUE(Data, '$.a[0]') AS text, __ydb_write_time AS at FROM t WITH (FORMAT = json_as_string);";
    String hop = HOP.replace("__ydb_write_time", "at");
    String message = "{\"a\":[2.50]} {\"a\":[25e-1]} {\"a\":[2.500000000000000000010]}";
    assertThat(
            Yql.rows(
                rows + "SELECT k, ListSort(AGG_LIST(text)) AS texts FROM $r GROUP BY k, " + hop,
                message))
        .containsExactlyInAnyOrder(
            "{\"k\":\"2.5\",\"texts\":[\"2.50\",\"25e-1\"]}",
            "{\"k\":\"2.50000000000000000001\",\"texts\":[\"2.500000000000000000010\"]}");
    assertThat(Yql.rows(rows + "SELECT COUNT(DISTINCT k) AS n FROM $r GROUP BY " + hop, message))
        .containsExactly("{\"n\":2}");
  }

  @Test
  void aWholeNumberFromJsonCastsToAnIntegerInAnySpelling() {
    String read = " FROM t WITH (FORMAT = json_as_string)";
    String cast = "CAST(JSON_VALUE(Data, '$.n') AS Int64)";
    String message = "{\"n\":5.0} {\"n\":1e3} {\"n\":9007199254740993.00} {\"n\":0.5}";
    for (String select :
        List.of(
            "SELECT " + cast + " AS n" + read + " WHERE " + cast + " > 0",
            "$int = ($x) -> (CAST($x AS Int64)); SELECT $int(JSON_VALUE(Data, '$.n')) AS n"
                + read
                + " WHERE $int(JSON_VALUE(Data, '$.n')) > 0",
            "SELECT n FROM (SELECT CAST(text AS Int64) AS n FROM (SELECT JSON_VALUE(Data, '$.n') AS text"
                + read
                + ")) WHERE n > 0",
            "SELECT SUM("
                + cast
                + ") AS n"
                + read
                + " GROUP BY HOP(DateTime::FromMicroseconds("
                + cast
                + " % 10007 * 1000000), 'PT1S', 'PT1S', 'P1D')")) {
      assertThat(Yql.rows(select, message))
          .as(select)
          .containsExactlyInAnyOrder("{\"n\":5}", "{\"n\":1000}", "{\"n\":9007199254740993}");
    }
  }

  /** Stored windows have keys that were made from the Double. */
  @Test
  void theKeyOfANumberThatADoubleHoldsIsThatDoublesText() {
    Random random = new Random(Long.getLong("streamq.seed", 1));
    List<String> numbers =
        new ArrayList<>(
            List.of("0.0", "-0.0", "0e5", "1.0", "1e20", "1e21", "0.000001", "0.0000001"));
    for (int i = 0; i < 2000; i++) {
      numbers.add(random.nextLong(-999_999_999, 999_999_999) + ".00e" + random.nextInt(-40, 40));
    }
    for (String number : numbers) {
      assertThat(JsonText.asKey(Texts.bytes(number)))
          .as(number)
          .isEqualTo(Scalars.format(Double.valueOf(number), Kind.DOUBLE));
    }
  }
}
