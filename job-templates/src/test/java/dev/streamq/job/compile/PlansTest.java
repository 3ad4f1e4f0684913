package dev.streamq.job.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.runtime.preview.Yql;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredJson;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused at CREATE, and which plans share state. */
class PlansTest {
  private static final String READ =
      "$e = SELECT * FROM t WITH (FORMAT = json_each_row, SCHEMA = (ts Timestamp, other Timestamp, k String, n Int32, l List<Timestamp>));\n";
  private static final String HOP = "HOP(ts, 'PT1S', 'PT2S', 'PT0S')";
  private static final String WINDOWED =
      READ
          + "INSERT INTO o SELECT k, COUNT(*) AS c, SUM(n) AS s FROM $e WHERE n > 0 GROUP BY k, "
          + HOP;

  private static final FlinkSqlSession SESSION = FlinkSqlSession.empty(new Configuration());

  @BeforeAll
  static void defineTables() {
    SESSION.define(
        "CREATE TABLE dim (k STRING PRIMARY KEY NOT ENFORCED, n INT) WITH ('connector' = 'jdbc')");
    SESSION.define("CREATE TABLE keyless (k STRING) WITH ('connector' = 'jdbc')");
    SESSION.define("CREATE TABLE clock (at_time TIME) WITH ('connector' = 'jdbc')");
    SESSION.define("CREATE VIEW v AS SELECT 1 AS a");
  }

  private static QueryPlan plan(String steps) {
    return Yql.plan(steps, new SessionTables(SESSION), Map.of());
  }

  /** The caret marks where the error must point. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          INSERT INTO o SELECT k FROM $e WHERE ^nn > 1                            => Unknown column `nn`. The columns here are ts, other
          INSERT INTO o SELECT ^K FROM $e                                         => Did you mean k?
          INSERT INTO o SELECT ^__ydb_offset, k FROM $e                           => Only the SELECT that reads the topic
          INSERT INTO o SELECT k FROM ^$f                                         => Unknown name $f
          INSERT INTO o SELECT k FROM $e WHERE ^n                                 => WHERE needs Bool here, not Int32
          INSERT INTO o ^SELECT n FROM $e                                         => one of type Int32
          INSERT INTO o SELECT k, ^k FROM $e                                      => Two columns are called `k`
          INSERT INTO o ^SELECT 'x'                                               => reads no topic
          ^SELECT k FROM $e                                                       => go nowhere
          INSERT INTO o SELECT k FROM $e ^ORDER BY k LIMIT 1                      => ORDER BY is not supported
          INSERT INTO o SELECT k FROM $e ^ORDER BY k                              => ORDER BY is not supported
          INSERT INTO o SELECT ^DISTINCT k FROM $e                                => SELECT DISTINCT
          INSERT INTO o SELECT k FROM $e ^UNION SELECT k FROM $e                  => Write UNION ALL
          INSERT INTO o SELECT k FROM $e UNION ALL ^SELECT n AS k FROM $e         => is Int32 in this SELECT and String before
          INSERT INTO o SELECT k, SUM(n) ^OVER w FROM $e                          => OVER is not supported
          INSERT INTO o SELECT * FROM $e ^MATCH_RECOGNIZE (PATTERN (A))           => Write the body in Flink SQL
          INSERT INTO o SELECT a.k FROM $e AS a ^JOIN $e AS b ON a.k = b.k        => JOIN of two streams is not supported in YQL
          INSERT INTO o SELECT * FROM ^TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts)))     => TABLE here is Flink SQL
          INSERT INTO o SELECT ts + ^INTERVAL '1' DAY, k FROM $e                  => Interval("PT1M")
          INSERT INTO o SELECT k FROM $e WHERE k IN ^(SELECT k, k AS j FROM dim)  => this one has 2
          INSERT INTO o SELECT k FROM $e WHERE k IN ^$e                           => reads a topic, which never ends
          DEFINE ACTION $a() AS ^SELECT 1 END DEFINE; DO $a()                      => go nowhere
          DEFINE ACTION $a($x, $y?) AS END DEFINE; DO ^$a()                       => given 0 arguments, and takes 1 to 2
          DEFINE ACTION $a($x?, ^$y) AS END DEFINE                                => Only the last parameters
          DEFINE ACTION $a() AS ^PRAGMA yson.Strict END DEFINE                    => for the whole body
          DEFINE ACTION $a() AS $x = 1 END DEFINE; DO $a(); INSERT INTO o SELECT ^$x FROM $e => Unknown name $x
          DEFINE ACTION $a() AS END DEFINE; INSERT INTO o SELECT * FROM ^$a()     => DEFINE SUBQUERY
          DEFINE ACTION $a() AS END DEFINE; INSERT INTO o SELECT ^$a FROM $e      => no value
          $r = SELECT PERCENTILE(n, ^99) FROM $e GROUP BY HOP1                    => fraction from 0 to 1
          $r = SELECT HLL(n, ^19) FROM $e GROUP BY HOP1                           => from 4 to 18
          $r = SELECT TOP(n, ^0) FROM $e GROUP BY HOP1                            => from 1 to 100000
          $r = SELECT TOP(n, ^n) FROM $e GROUP BY HOP1                            => needs a constant
          DO ^$e()                                                                => DEFINE ACTION
          ^DEFINE SUBQUERY $s() AS INSERT INTO o SELECT k FROM $e END DEFINE      => then one SELECT
          DEFINE SUBQUERY $s($f) AS SELECT * FROM ^$f($f) END DEFINE; $r = SELECT * FROM $s($s) => None may call itself
          $r = SELECT * FROM AS_TABLE(^[1])                                       => a List of Structs
          INSERT INTO o SELECT k FROM $e WHERE k = ^“a”                           => curly quote
          INSERT INTO o SELECT k, ^COUNT(*) FROM $e                               => GROUP BY HOP
          INSERT INTO o SELECT k, COUNT(*) FROM $e GROUP BY ^k                    => GROUP BY without a window
          INSERT INTO o SELECT k FROM $e GROUP BY k, ^SessionWindow(ts, 1)        => SessionWindow is not supported
          INSERT INTO o SELECT k, ^n FROM $e GROUP BY k, HOP1                     => `n` has many values in a window
          INSERT INTO o SELECT k, SUM(^MAX(n)) FROM $e GROUP BY k, HOP1           => not inside an aggregate
          $f = ($x) -> (^SUM($x)); INSERT INTO o SELECT k, $f(COUNT(*)) FROM $e GROUP BY k, HOP1 => cannot hold another aggregate
          INSERT INTO o SELECT k, ListMap([1], ($x) -> (^SUM(n * $x))) FROM $e GROUP BY k, HOP1  => a parameter of a lambda
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(^CurrentUtcTimestamp(), 'PT1S', 'PT1S', 'PT0S') => CurrentUtcTimestamp(TableRow())
          INSERT INTO o SELECT ^Digest::CityHash(k) FROM $e                       => Use Digest::XXH3
          INSERT INTO o SELECT ^Xyz::Whatever(k) FROM $e => unknown or not supported
          INSERT INTO o SELECT k, SUM(^k) FROM $e GROUP BY k, HOP1                => SUM needs a number here, not String
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(^k, 'PT1S', 'PT1S', 'PT0S')    => must be a Timestamp
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(ts, ^'1s', 'PT1S', 'PT0S')     => ISO 8601
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(ts, ^'PT0S', 'PT1S', 'PT0S')   => longer than zero
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(ts, 'PT2S', ^'PT3S', 'PT0S')   => multiple of its hop
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP(ts, 'PT1S', ^'P2D', 'PT0S')    => at most 100000 hops
          INSERT INTO o SELECT k FROM $e GROUP BY k, HoppingWindow(^ts, 'PT1S', 'PT1S') => needs a WATERMARK
          INSERT INTO o SELECT k FROM $e WITH (WATERMARK = other) GROUP BY k, HoppingWindow(^ts, 'PT1S', 'PT1S') => on this same time
          INSERT INTO o SELECT k FROM $e AS e JOIN (SELECT k AS j, Date('2026-01-01') AS d FROM dim) AS x ON e.k = x.j GROUP BY k, HOP(^d, 'PT1S', 'PT1S', 'PT0S') => not from a JOIN
          $w = SELECT k, MAX(ts) AS ts FROM $e GROUP BY k, HOP1; INSERT INTO o SELECT k FROM $w GROUP BY k, HOP(^ts, 'PT1S', 'PT1S', 'PT0S') => fixed distance
          INSERT INTO o SELECT k FROM $e GROUP BY k, HOP1; INSERT INTO p SELECT k FROM $e GROUP BY k, HOP(^other, 'PT1S', 'PT1S', 'PT0S') => a read has only one
          INSERT INTO o SELECT * FROM t WITH (^FORMAT = xml)                      => FORMAT must be raw or json_each_row
          INSERT INTO o SELECT * FROM ^t WITH (FORMAT = csv)                      => needs its columns
          INSERT INTO o SELECT * FROM t WITH (^SCHEMA = (a Int32))                => needs a FORMAT
          INSERT INTO o SELECT * FROM t WITH (FORMAT = raw, ^SCHEMA (a Int32))    => has one column
          INSERT INTO o SELECT * FROM t WITH (FORMAT = csv, ^SCHEMA (__ydb_a String)) => kept for system columns
          INSERT INTO o SELECT * FROM t WITH (^COMPRESSION = 'gzip')              => COMPRESSION is not supported
          UPSERT INTO ^o SELECT k FROM $e                                         => For a topic, write INSERT INTO
          INSERT INTO ^dim SELECT k FROM $e                                       => Write UPSERT INTO
          REPLACE INTO ^dim SELECT k FROM $e                                      => Write UPSERT INTO
          UPSERT INTO ^keyless SELECT k FROM $e                                   => no primary key
          UPSERT INTO ^dim SELECT n FROM $e                                       => `k` of dim is a key
          UPSERT INTO ^dim SELECT k, ts FROM $e                                   => has no column `ts`
          UPSERT INTO ^dim SELECT k, 1.5 AS n FROM $e                             => is Int32, not Double
          UPSERT INTO dim SELECT k FROM $e; UPSERT INTO ^dim SELECT k FROM $e     => written twice
          UPSERT INTO ^dim SELECT e.k FROM $e AS e JOIN dim USING (k)             => both JOIN and write
          INSERT INTO o SELECT e.k FROM $e AS e ^FULL JOIN dim ON e.k = dim.k     => FULL JOIN is not supported
          INSERT INTO o SELECT e.k FROM dim ^LEFT JOIN $e AS e ON e.k = dim.k     => LEFT JOIN is not supported here
          INSERT INTO o SELECT e.k FROM $e AS e ^JOIN dim ON e.n > dim.n          => ON takes equalities
          INSERT INTO o SELECT ^k FROM $e AS e JOIN dim ON e.k = dim.k            => More than one source
          INSERT INTO o SELECT e.k FROM $e AS e ^JOIN /*+ streamlookup(TLL 1) */ dim USING (k) => TTL seconds
          INSERT INTO o SELECT k FROM $e CROSS JOIN ^clock                        => type TIME
          INSERT INTO o SELECT * FROM ^v                                          => it is a view
          DECLARE ^$p AS Int32                                                    => --param p=
          """)
  void aRefusalGivesThePlaceAndTheCause(String marked, String words) {
    String steps = marked.replace("HOP1", HOP);
    assertThatThrownBy(() -> plan(READ + steps.replace("^", "")))
        .isInstanceOf(StreamQException.class)
        .hasMessageStartingWith("At line 2, column " + (steps.indexOf('^') + 1) + ":")
        .hasMessageContaining(words);
  }

  @Test
  void actionsAndSubqueriesGiveThePlanOfTheirStatementsWrittenOut() {
    assertThat(
            plan(READ
                    + """
      DEFINE SUBQUERY $above($rows, $least?) AS SELECT k FROM $rows WHERE n > $least END DEFINE;
      DEFINE ACTION $copy($to, $least) AS INSERT INTO $to SELECT k FROM $above($e, $least); END DEFINE;
      DO $copy("a", 1); DO EMPTY_ACTION(); DO BEGIN DO $copy("b", 2) END DO""")
                .toJson())
        .isEqualTo(
            plan(READ
                    + """
      INSERT INTO a SELECT k FROM (SELECT k FROM $e WHERE n > 1);
      INSERT INTO b SELECT k FROM (SELECT k FROM $e WHERE n > 2)""")
                .toJson());
  }

  @Test
  void actionsThatDoubleEachOtherAreRefused() {
    String doubling =
        "DEFINE ACTION $a() AS END DEFINE;"
            + "DEFINE ACTION $a() AS DO $a(); DO $a() END DEFINE;".repeat(40);
    assertThatThrownBy(() -> plan(doubling + "DO $a()")).hasMessageContaining("exceeds a limit");
  }

  @Test
  void whatOnlyTunesYdbIsNotedAndChangesNothing() {
    String body =
        "%s "
            + READ
            + """
      INSERT INTO a SELECT e.k FROM $e AS e JOIN /*+ streamlookup(%s TTL 5) */ dim USING (k);
      INSERT INTO b SELECT SOME(k) FROM $e WITH (WATERMARK = ts - Interval("PT1S")) GROUP BY HoppingWindow(ts, "PT1S", "PT1S" %s)""";
    QueryPlan tuned =
        plan(
            body.formatted(
                "PRAGMA dq.AnalyzeQuery = 'true'; PRAGMA EmitAggApply;",
                "ShuffleMode Hash FullscanLimit 0",
                ", 'max' AS TimeLimit"));

    assertThat(tuned.notes())
        .containsExactly(
            "PRAGMA dq.AnalyzeQuery has no effect.",
            "PRAGMA EmitAggApply has no effect.",
            "The hint ShuffleMode has no effect.",
            "The hint FullscanLimit has no effect.",
            "TimeLimit has no effect.");
    assertThat(StoredJson.write(tuned.body()))
        .isEqualTo(StoredJson.write(plan(body.formatted("", "", "")).body()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          COUNT(*) AS c, SUM(n) AS s => SUM(n) + 1 AS total, COUNT(*) AS c => true
          'PT0S')                    => 'PT5S') HAVING COUNT(*) > 1        => true
          FROM $e                    => FROM (SELECT * FROM $e) AS e       => true
          SUM(n)                     => MAX(n)                             => false
          n > 0                      => n > 1                              => false
          'PT2S'                     => 'PT3S'                             => false
          HOP(ts                     => HOP(other                          => false
          GROUP BY k                 => GROUP BY k, n                      => false
          """)
  void aWindowKeepsItsStateIfAllThatFeedsItIsTheSame(String from, String to, boolean kept) {
    assertThat(
            StateFit.fits(
                QueryPlan.fromJson(plan(WINDOWED).toJson()), plan(WINDOWED.replace(from, to))))
        .isEqualTo(kept);
  }

  @Test
  void readsOfOneTopicAreToldApartByHowTheyDecode() {
    String json = READ + "INSERT INTO p SELECT k FROM $e;";
    QueryPlan before = plan(json + "INSERT INTO o SELECT * FROM t");
    QueryPlan after =
        plan(
            json
                + "INSERT INTO o SELECT 'x' FROM t GROUP BY "
                + HOP.replace("ts", "__ydb_write_time"));

    assertThat(((YqlPlan) after.body()).predecessorsIn((YqlPlan) before.body()))
        .isEqualTo(Map.of("read::t:0", List.of("read::t:1"), "read::t:1", List.of("read::t:0")));
    assertThat(
            StateFit.fits(
                before, plan("INSERT INTO p SELECT * FROM t;" + json.replace("INTO p", "INTO o"))))
        .isFalse();
  }

  @Test
  void readsThatAgreeAreOne() {
    String raw = "INSERT INTO o SELECT * FROM t;";
    assertThat(plan(raw + raw + WINDOWED + ";" + READ + "INSERT INTO p SELECT k FROM $e").reads())
        .extracting(TopicRead::uid)
        .containsExactly("read::t:0", "read::t:1");
  }

  @Test
  void aParameterIsAValueOrANameAndNeverText() {
    String hostile = "x`; INSERT INTO y SELECT \"";
    String steps =
        "DECLARE $in AS String; DECLARE $n AS Int32?; INSERT INTO o SELECT Data, $in AS a, $n AS n FROM $in";
    QueryPlan plan = Yql.plan(steps, new SessionTables(SESSION), Map.of("in", hostile));
    assertThat(plan.reads()).flatExtracting(TopicRead::topics).containsExactly(hostile);
    assertThat(plan.writes()).hasSize(1);
    assertThatThrownBy(
            () -> Yql.plan(steps, new SessionTables(SESSION), Map.of("in", "t", "n", "1 + 1")))
        .hasMessageContaining("\"1 + 1\", which is no Int32");
    assertThatThrownBy(() -> Yql.plan(steps, new SessionTables(SESSION), Map.of("input", "t")))
        .hasMessageContaining("Unknown parameter input. The parameters are in, n.");
  }
}
