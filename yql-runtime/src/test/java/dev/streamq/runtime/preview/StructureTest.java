package dev.streamq.runtime.preview;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.step.WantedPartitions;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SELECTs inside expressions and joins, LIMIT, and times that windows compute themselves. */
class StructureTest {
  private static final String ROWS =
      """
      $rates = SELECT * FROM AS_TABLE([<|id: 1, rate: 10|>, <|id: 2, rate: 20|>, <|id: 2, rate: 21|>, <|id: NULL, rate: 0|>]);
      $e = SELECT CAST(Data AS Int32) AS n FROM t;
      """;

  private static final String BATCHES =
      "$items = SELECT item FROM t WITH (FORMAT = json_each_row, SCHEMA (items List<Struct<s:Int32?, more:List<Int32>?>>)) FLATTEN LIST BY items AS item;";

  private static String values(List<String> rows) {
    return rows.stream().map(row -> row.replaceAll("^\\{\"v\":|}$", "")).collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          $r = SELECT rate FROM $rates WHERE id = 1; SELECT n * $r AS v FROM $e                      => 10 20 30 null
          $r = SELECT rate FROM $rates WHERE id = 1; SELECT ListMap([n], ($x) -> ($x + $r))[0] AS v FROM $e => 11 12 13 null
          SELECT (SELECT rate FROM $rates WHERE id = 9) ?? n AS v FROM $e                            => 1 2 3 null
          SELECT (SELECT rate FROM $rates LIMIT 1) + (SELECT 1) AS v                                 => 11
          SELECT n IN (SELECT id FROM $rates) AS v FROM $e                                           => true true false null
          PRAGMA AnsiInForEmptyOrNullableItemsCollections; SELECT n IN (SELECT id FROM $rates) AS v FROM $e => true true null null
          $ids = SELECT id FROM $rates; SELECT n AS v FROM $e WHERE n NOT IN $ids                    => 3
          $ids = SELECT id FROM $rates; SELECT n AS v FROM $e WHERE n IN ($ids)                      => 1 2
          SELECT n AS v FROM $e WHERE n IN (SELECT id + 1 FROM $rates WHERE id IN (SELECT 2))        => 3
          SELECT r.rate AS v FROM $e AS e JOIN $rates AS r ON e.n = r.id                             => 10 20 21
          SELECT r.rate AS v FROM $e AS e LEFT JOIN ANY $rates AS r ON e.n = r.id                    => 10 20 null null
          SELECT n AS v FROM $e AS e LEFT ONLY JOIN $rates AS r ON e.n = r.id                        => 3 null
          SELECT n * f AS v FROM AS_TABLE([<|f: 1|>, <|f: -1|>]) AS a CROSS JOIN $e AS e WHERE n = 2 => 2 -2
          SELECT n AS v FROM (SELECT * FROM $e LIMIT 2) WHERE n > 1                                  => 2
          FROM $e SELECT n AS v WHERE n > 2                                                          => 3
          SELECT (COUNT(*), MAX(rate) + 1, SUM(id)) AS v FROM $rates                                 => [4,22,5]
          SELECT (COUNT(*), MAX(rate), AGG_LIST(id)) AS v FROM $rates WHERE FALSE                    => [0,null,[]]
          SELECT (COUNT(*), SUM(n), CORR(n * 0.1, n * 0.2 + 1) <= 1) AS v FROM $e                      => [4,6,true]
          SELECT n AS v FROM $e WHERE n = (SELECT MAX(id) FROM $rates)                               => 2
          """)
  void givesTheseRows(String steps, String expected) {
    assertThat(values(Yql.rows(ROWS + steps, "1", "2", "3", "x"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          SELECT (SELECT rate FROM $rates) AS v                              => It gives 4 rows, and a value is one
          SELECT (SELECT * FROM $rates) AS v                                 => this one has 2
          SELECT 1 IN $e AS v                                                => reads a topic, which never ends
          SELECT (SELECT rate FROM $rates WHERE id = n) AS v FROM $e         => Unknown column `n`
          SELECT ListMap([1], ($x) -> ((SELECT $x))) AS v                    => cannot stand in a lambda
          SELECT (SELECT Unwrap(id) FROM $rates WHERE rate = 0) AS v         => Cannot run the SELECT
          SELECT 1 IN (SELECT 1 UNION ALL SELECT 2) AS v                     => UNION cannot stand here
          SELECT n FROM $e AS e JOIN /*+ streamlookup */ $rates AS r ON e.n = r.id => is for a table in a database
          SELECT COUNT(*) FROM (SELECT * FROM $e LIMIT 2) GROUP BY HOP(DateTime::FromSeconds(n), 'PT1S', 'PT1S', 'PT0S') => cannot follow a LIMIT
          SELECT * FROM t WITH (STREAMING = TRUE)                            => It needs a LIMIT
          SELECT *, COUNT(*) AS n FROM $rates                                => `id` has many values
          SELECT HOP_END() AS v FROM $rates                                  => needs a window
          SELECT HISTOGRAM(n) AS v FROM $e                                   => PERCENTILE
          SELECT Pire::Capture('(a)')('a') AS v                              => Re2::
          SELECT AsVariant(1, 'a') AS v                                      => one-of.sql
          """)
  void refusesWithTheCause(String steps, String words) {
    assertThatThrownBy(() -> Yql.rows(ROWS + steps, "1"))
        .isInstanceOf(StreamQException.class)
        .hasMessageContaining(words);
  }

  @Test
  void aBodyHasNoTotalOfItsStream() {
    assertThatThrownBy(() -> Yql.plan("INSERT INTO o SELECT COUNT(*), 1 FROM t"))
        .hasMessageContaining("running-totals.sql");
  }

  @Test
  void eachItemOfAMessageCountsAtItsOwnTime() {
    String count =
        "SELECT (DateTime::ToSeconds(HOP_END()), COUNT(*)) AS v FROM %s GROUP BY HOP(DateTime::FromSeconds(%s), 'PT10S', 'PT10S', 'PT0S')";
    String[] messages = {
      "{\"items\": [{\"s\": 1, \"more\": [0, 10]}, {}, {\"s\": 12, \"more\": [1]}, {\"s\": 2000000000}]}",
      "{\"items\": []}",
      "{\"items\": [{\"s\": 3}]}"
    };

    assertThat(
            values(
                Yql.rows(
                    BATCHES + count.formatted("$items WHERE item.s IS NOT NULL", "Unwrap(item.s)"),
                    messages)))
        .isEqualTo("[10,2] [20,1]");
    assertThat(
            values(
                Yql.rows(
                    BATCHES
                        + count.formatted(
                            "$items FLATTEN LIST BY (item.more AS later)", "item.s + later"),
                    messages)))
        .isEqualTo("[10,1] [20,2]");
  }

  private static String overWindow(String time) {
    return "$w = SELECT "
        + time
        + " AS at FROM (SELECT CAST(Data AS Uint32) AS s FROM t) GROUP BY HOP(DateTime::FromSeconds(s), 'PT10S', 'PT10S', 'PT0S');"
        + "SELECT (DateTime::ToSeconds(HOP_END()), COUNT(*)) AS v FROM $w GROUP BY HOP(CAST(at AS Timestamp), 'PT20S', 'PT20S', 'PT0S')";
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          HOP_END()                            => [20,1] [40,2]
          CAST(HOP_END() AS String)            => [20,1] [40,2]
          HOP_START()                          => [20,2] [40,1]
          HOP_END() - Interval('PT0.000001S')  => [20,2] [40,1]
          HOP_END() + Interval('PT1M')         => [80,1] [100,2]
          """)
  void aWindowCanGoByAnExpressionOfAnEarlierOnesEnd(String time, String expected) {
    assertThat(values(Yql.rows(overWindow(time), "1", "11", "21"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DateTime::StartOfDay(HOP_END())",
        "MAX(DateTime::FromSeconds(s))",
        "CAST(NULL AS Timestamp)"
      })
  void aTimeThatDriftsFromTheEndIsRefused(String time) {
    assertThatThrownBy(() -> Yql.rows(overWindow(time))).hasMessageContaining("fixed distance");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id < 1                                    => 0
          INSERT INTO a SELECT * FROM t WHERE Data = 'x' AND (__ydb_partition_id IN (1, 3) AND TRUE)    => 1 3
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id = 1 AND Data = 'x' OR SystemMetadata('partition_id') = 2 => 1 2
          INSERT INTO a SELECT Data FROM (SELECT Data, __ydb_partition_id AS p FROM t) WHERE p % 2 = 0  => 0 2
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id = 0; INSERT INTO b SELECT * FROM t WHERE __ydb_partition_id = 3 => 0 3
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id = 0; INSERT INTO b SELECT * FROM t     => 0 1 2 3
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id = 0 OR Data = 'x'                      => 0 1 2 3
          INSERT INTO a SELECT * FROM t WHERE NOT (__ydb_partition_id = 0 AND Data = 'x')               => 0 1 2 3
          INSERT INTO a SELECT * FROM t WHERE __ydb_partition_id = LEN(Data)                            => 0 1 2 3
          INSERT INTO a SELECT * FROM t WHERE FALSE                                                     => 0 1 2 3
          INSERT INTO a SELECT * FROM t WHERE Unwrap(6u / __ydb_partition_id) = 3                       => 0 2
          INSERT INTO a SELECT Data FROM (SELECT Data, __ydb_partition_id AS p FROM t LIMIT 5) WHERE p = 0 => 0 1 2 3
          """)
  void onlyThePartitionsWhoseRowsCanPassAreRead(String steps, String expected) {
    WantedPartitions wanted = WantedPartitions.of((YqlPlan) Yql.plan(steps).body(), 0);

    assertThat(
            IntStream.range(0, 4)
                .filter(wanted::contains)
                .mapToObj(Integer::toString)
                .collect(joining(" ")))
        .isEqualTo(expected);
  }
}
