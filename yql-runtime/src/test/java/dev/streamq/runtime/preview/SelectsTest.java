package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.yql.parser.grammar.StreamQLexer;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectsTest {
  private static final String EVENTS =
      "$e = SELECT * FROM t WITH (FORMAT = json_each_row, SCHEMA = (s Int32, k String, n Int32,)); $t = DateTime::FromSeconds(s + 100);";
  private static final String[] MESSAGES = {
    "{\"s\": 1, \"k\": \"a\", \"n\": 3}",
    "{\"s\": 2, \"k\": \"a\", \"n\": 4}",
    "{\"s\": 3, \"k\": \"a\", \"n\": 4}",
    "{\"s\": 4, \"k\": \"a\"}",
    "{\"s\": 15, \"k\": \"b\", \"n\": 2147483647}",
    "{\"s\": 16, \"k\": \"b\", \"n\": 2147483647}",
    "{\"s\": 25}"
  };

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          COUNT(*)                            => 4 2 1
          COUNT(n)                            => 3 2 0
          COUNT(DISTINCT n)                   => 2 1 0
          count_if(n > 3)                     => 2 2 0
          SUM(n)                              => 11 4294967294 null
          SUM(DISTINCT n)                     => 7 2147483647 null
          SUM(CAST(n AS Uint32)) - 12         => 18446744073709551615 4294967282 null
          SUM_IF(n, s > 1) + AVG_IF(s, n = 4) => 10.5 null null
          SUM(n * 0.5)                        => 5.5 2147483647 null
          AVG(DISTINCT n)                     => 3.5 2147483647 null
          MIN(n) + MAX(s)                     => 7 -2147483633 null
          SOME(k)                             => "a" "b" null
          MIN_BY(s, n)                        => 1 15 null
          MAX_BY(n, s)                        => null 2147483647 null
          AGGREGATE_LIST(n)                   => [3,4,4] [2147483647,2147483647] []
          AGG_LIST(DISTINCT n)                => [3,4] [2147483647] []
          AGGREGATE_LIST(s, 1)                => [1] [15] [25]
          VARIANCE(s)                         => 1.6666666666666667 0.5 null
          VAR_POP(s)                          => 1.25 0.25 0
          STDDEV(DISTINCT n * 2.0)            => 1.4142135623730951 null null
          BOOL_AND(n = 4)                     => false false null
          BOOL_AND(n > 0)                     => null true null
          BOOL_OR(n = 4)                      => true false null
          BOOL_OR(n < 0)                      => null false null
          BOOL_XOR(s > 1)                     => true false true
          BOOL_XOR(n > 0)                     => null false null
          MIN(n > 0)                          => true true null
          BIT_AND(n)                          => 0 2147483647 null
          BIT_OR(n)                           => 7 2147483647 null
          BIT_XOR(n)                          => 3 0 null
          BIT_XOR(n = 3)                      => true false null
          TOP(n, 2)                           => [4,4] [2147483647,2147483647] []
          TOP(DISTINCT -s, 2)                 => [-1,-2] [-15,-16] [-25]
          TOP(DISTINCT n, 1)                  => [4] [2147483647] []
          BOTTOM(n, 2)                        => [3,4] [2147483647,2147483647] []
          TOP_BY(n, s, 2)                     => [null,4] [2147483647,2147483647] [null]
          BOTTOM_BY(s, -s, 3)                 => [4,3,2] [16,15] [25]
          ListSort(MAX_BY(s, n, 5))           => [2,3] [15,16] []
          MIN_BY(k, n, 1)                     => ["a"] ["b"] []
          COVAR_POP(s, s)                     => 1.25 0.25 0
          Math::Round(COVAR(s, n), -6)        => -1.5 0 null
          Math::Round(CORR(s, -2 * s), -6)    => -1 -1 null
          MEDIAN(s)                           => 2.5 15.5 25
          MEDIAN(DISTINCT n)                  => 3.5 2147483647 null
          PERCENTILE(s, [0, 0.75, 1])         => [1,3.5,4] [15,16,16] [25,25,25]
          PERCENTILE(s, <|low: 0.125|>).low   => 1 15 25
          MEDIAN(Interval("PT1S") * s)        => "PT2.5S" "PT15.5S" "PT25S"
          CountDistinctEstimate(n)            => 2 1 0
          HLL((k, s), 10)                     => 4 2 1
          MODE(n)[0].Value                    => 4 2147483647 null
          TOPFREQ(s % 2, 5, 1)[1]             => {"Frequency":2,"Value":1} {"Frequency":1,"Value":1} null
          CORRELATION(s, 1)                   => null null null
          DateTime::ToSeconds(HOP_START())    => 100 110 120
          HOP_END() - HOP_START()             => "PT10S" "PT10S" "PT10S"
          """)
  void aggregates(String aggregate, String values) {
    assertThat(
            Yql.rows(
                EVENTS
                    + "SELECT "
                    + aggregate
                    + " AS v FROM $e GROUP BY HOP($t, 'PT10S', 'PT10S', 'PT0S')",
                MESSAGES))
        .containsExactlyElementsOf(
            Stream.of(values.split(" ")).map(value -> "{\"v\":" + value + "}").toList());
  }

  @Test
  void aKeysAliasIsSeenInWhereAndHaving() {
    assertThat(
            Yql.rows(
                EVENTS
                    + "SELECT odd, k || '!', COUNT(*) FROM $e WHERE odd = 1 GROUP BY s % 2 AS odd, HOP($t, 'PT1M', 'PT1M', 'PT0S'), k || '!'"
                    + " HAVING MAX(s) < 20 AND odd > 0",
                MESSAGES))
        .containsExactlyInAnyOrder(
            "{\"odd\":1,\"column1\":\"a!\",\"column2\":2}",
            "{\"odd\":1,\"column1\":\"b!\",\"column2\":1}");
  }

  @Test
  void aWindowCanGroupTheEndsOfAnother() {
    assertThat(
            Yql.rows(
                EVENTS
                    + "$w = SELECT HOP_END() AS end, COUNT(*) AS n FROM $e GROUP BY HOP($t, 'PT10S', 'PT10S', 'PT0S');"
                    + "SELECT MAX(n) AS most FROM $w GROUP BY HoppingWindow(end, 'PT1M', 'PT1M')",
                MESSAGES))
        .containsExactly("{\"most\":4}", "{\"most\":2}");
  }

  @Test
  void unionAllMatchesColumnsByName() {
    assertThat(
            Yql.rows(
                "SELECT 1 AS a, 'x' AS b UNION ALL (SELECT 'y' AS b, 2.5 AS a) UNION ALL SELECT TRUE AS c"))
        .containsExactly(
            "{\"a\":1,\"b\":\"x\",\"c\":null}",
            "{\"a\":2.5,\"b\":\"y\",\"c\":null}",
            "{\"a\":null,\"b\":null,\"c\":true}");
  }

  @Test
  void flatten() {
    String source =
        "t WITH (FORMAT = json_each_row, SCHEMA = (id Int32, l List<Struct<x:Int32, y:String?>>, d Dict<String, Int32>))";
    String message =
        "{\"id\": 1, \"l\": [{\"x\": 1}, {\"x\": 2, \"y\": \"b\"}], \"d\": {\"p\": 7}}\n{\"id\": 2}";
    assertThat(
            Yql.rows(
                "SELECT * FROM (SELECT e.id, e.l FROM "
                    + source
                    + " AS e FLATTEN LIST BY l) FLATTEN COLUMNS",
                message))
        .containsExactly("{\"id\":1,\"x\":1,\"y\":null}", "{\"id\":1,\"x\":2,\"y\":\"b\"}");
    assertThat(
            Yql.rows(
                "SELECT d.0 AS key, item.x AS x, l[0].x AS first FROM "
                    + source
                    + " FLATTEN BY (d, l AS item)",
                message))
        .containsExactly(
            "{\"key\":\"p\",\"x\":1,\"first\":1}", "{\"key\":\"p\",\"x\":2,\"first\":1}");
    assertThat(Yql.rows("SELECT id FROM " + source + " FLATTEN OPTIONAL BY d", message))
        .containsExactly("{\"id\":1}");
  }

  @Test
  void systemColumnsAreSeenOnlyWhenNamed() {
    assertThat(
            Yql.rows(
                "SELECT *, TableRow() AS row, __key, DictLookup(__ydb_user_attributes, 'h') AS h, SystemMetadata('offset') AS o FROM t",
                "x",
                null))
        .containsExactly(
            "{\"Data\":\"x\",\"row\":{\"Data\":\"x\"},\"__key\":\"k\",\"h\":\"v\",\"o\":0}",
            "{\"Data\":null,\"row\":{\"Data\":null},\"__key\":\"k\",\"h\":\"v\",\"o\":1}");
  }

  @Test
  void everyKeywordButAFewIsAColumnName() {
    Set<String> reserved =
        Set.of(
            "as",
            "case",
            "distinct",
            "exists",
            "false",
            "from",
            "if",
            "into",
            "not",
            "null",
            "or",
            "select",
            "true",
            "values",
            "when",
            "with");
    IntStream.rangeClosed(StreamQLexer.ALL, StreamQLexer.XOR)
        .mapToObj(type -> StreamQLexer.VOCABULARY.getSymbolicName(type).toLowerCase(Locale.ROOT))
        .filter(word -> !reserved.contains(word))
        .forEach(
            word ->
                assertThat(
                        Yql.rows(
                            "SELECT w, ABS(w) + 1 AS x, FROM t WITH (FORMAT = csv, SCHEMA (w Int32)) WHERE w < 2 AND 0 < w;"
                                .replaceAll("\\bw\\b", word),
                            "1"))
                    .containsExactly("{\"" + word + "\":1,\"x\":2}"));
  }

  @Test
  void namedExpressionsKeepTheMeaningsOfTheirPlace() {
    assertThat(
            Yql.rows(
                "$a = 1; $f = ($x) -> ($x + $a); $a = $a + 10; $fmt = DateTime::Format('%Y'); $name = 't';"
                    + "SELECT $f($a) AS v, ListMap([__ydb_write_time], $fmt) AS y, * WITHOUT Data FROM $name",
                "x"))
        .containsExactly("{\"v\":12,\"y\":[\"2020\"]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          1 IN (2, NULL)                 => false => null
          1 IN (1, NULL)                 => true  => true
          1 NOT IN (2, NULL)             => true  => null
          NULL IN ListCreate(Int32)      => null  => false
          NULL IN (1)                    => null  => null
          1.0 IN COMPACT (1, 2)          => true  => true
          3 IN {1, 2}                    => false => false
          (1, NULL) IN ((2, 2), (3, 3))  => false => false
          (1, NULL) IN ((1, 2), (3, 3))  => false => null
          """)
  void aPragmaMakesInStandard(String test, String usual, String standard) {
    String select = "AnsiInForEmptyOrNullableItemsCollections; SELECT " + test + " AS v";
    assertThat(Yql.rows("PRAGMA Disable" + select)).containsExactly("{\"v\":" + usual + "}");
    assertThat(Yql.rows("PRAGMA " + select)).containsExactly("{\"v\":" + standard + "}");
  }

  @Test
  void aListIsATableAndATupleGivesSeveralNames() {
    assertThat(
            Yql.rows(
                "$a, $b = (1, 2); $a, $b = ($b, $a); SELECT t.x * $a AS v FROM AS_TABLE([<|x: 3|>, <|x: $b|>]) AS t"))
        .containsExactly("{\"v\":6}", "{\"v\":2}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"state", "events", "action", "consumer", "to"})
  void aKeywordOfAStatementIsAnAlias(String word) {
    assertThat(Yql.rows("SELECT " + word + ".Data FROM t " + word, "a"))
        .containsExactly("{\"Data\":\"a\"}");
  }

  @Test
  void typesHaveNamesAndPragmasSetYsonsOptions() {
    assertThat(
            Yql.rows(
                "PRAGMA yson.DisableStrict; $t = Struct<a:Int32?>; $n = Int8; SELECT Yson::ConvertTo('{\"a\": []}'j, $t) AS s, CAST('7' AS $n) AS n"))
        .containsExactly("{\"s\":{\"a\":null},\"n\":7}");
  }

  @Test
  void eachUseOfAReadMayHaveItsOwnWatermark() {
    String count =
        "SELECT k, COUNT(*) AS n FROM $x WITH (WATERMARK = e - Interval('%s')) GROUP BY (k, z), HoppingWindow(e, 'PT1S', 'PT1S');";
    QueryPlan plan =
        Yql.plan(
            "$x = SELECT Data AS k, 0 AS z, __ydb_write_time AS e FROM t; INSERT INTO a "
                + count.formatted("PT1S")
                + "INSERT INTO b WITH DELIVERY_GUARANTEE = 'exactly_once' "
                + count.formatted("PT5S"));
    assertThat(((YqlPlan) plan.body()).nodes())
        .flatMap(
            node ->
                node.operation() instanceof Operation.Window window
                    ? List.of(window.delay())
                    : List.of())
        .containsExactly(1000L, 5000L);
  }

  @Test
  void aClockAsAFallbackDoesNotMakeTheFutureBelievable() {
    String hop =
        "SELECT COUNT(*) AS n FROM t GROUP BY HOP(CAST(Data AS Timestamp) ?? CurrentUtcTimestamp(1), 'P1D', 'P1D', 'PT0S')";
    assertThat(Yql.rows(hop, "2099-01-01T00:00:00Z", "none")).containsExactly("{\"n\":1}");
  }

  @Test
  void aRandomValueBelongsToItsRow() {
    assertThat(
            Yql.rows(
                "SELECT RandomUuid(1) AS a FROM t WHERE Random(Data) = Random(Data) AND Random(1) != Random(2)",
                "x",
                "x"))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void aColumnThatNobodyReadsCannotFail() {
    String steps = "$r = SELECT Data, Unwrap(CAST(Data AS Int32)) AS n FROM t;";
    assertThat(Yql.rows(steps + "SELECT Data FROM $r", "x")).hasSize(1);
    assertThatThrownBy(() -> Yql.rows(steps + "SELECT n FROM $r", "1", "x"))
        .hasMessage(
            "Cannot compute the column `n` for the message at offset 1 of topic 't', partition 0: Unwrap met NULL.");
  }

  @Test
  void aFailureAfterAWindowNamesKeyAndWindow() {
    assertThatThrownBy(
            () ->
                Yql.rows(
                    EVENTS
                        + "SELECT Unwrap(SUM(n) / 0) FROM $e GROUP BY k, HOP($t, 'PT10S', 'PT10S', 'PT0S')",
                    MESSAGES))
        .hasMessageContaining("the window that ends at 1970-01-01T00:01:50Z, for the key (\"a\")");
  }
}
