package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * LIMIT, partitions that are not read, and times that windows compute or adjust, in running jobs.
 */
class YqlStructureTest extends EngineTest {
  private static final String ROWS =
      " WITH (FORMAT = csv, SCHEMA (ms Int64), WATERMARK_IDLE_TIMEOUT = 'P1D')";
  private static final String RESULT =
      "CAST(DateTime::ToMilliseconds(HOP_END()) AS String) || ':' || CAST(%s AS String)";

  private static String body(String steps) {
    return "DO BEGIN " + steps + " END DO";
  }

  private static String count(String where, String length) {
    return body(
        "INSERT INTO $out SELECT "
            + RESULT.formatted("COUNT(*)")
            + " FROM $in"
            + ROWS
            + " WHERE "
            + where
            + " GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT1S', '"
            + length
            + "', 'PT0S')");
  }

  @Test
  void aLimitCountsAcrossRestartsAndThenCompletesTheQuery() {
    String other = topic("$other", 2);
    String copies = topic("$copies", 1);
    sql.run(
        create(
            OFTEN + ", PARALLELISM = 2, " + EXACTLY_ONCE,
            body(
                "INSERT INTO $out SELECT CAST(ms AS String) FROM $in"
                    + ROWS
                    + " WHERE ms > 0 LIMIT 3; INSERT INTO $copies SELECT * FROM $other LIMIT 1")));
    kafka.send(other, 1, List.of("first", "second"));
    kafka.send(in, "1", "0", "2");
    awaitOutput("1", "2");
    sql.awaitCheckpointed("$q");
    crash();
    kafka.send(in, "3", "not a number", "4");

    assertThat(sql.awaitStatus("$q", "COMPLETED")).containsEntry("last_error", null);
    assertThat(kafka.values(out)).containsExactly("1", "2", "3");
    assertThat(kafka.values(copies)).containsExactly("first");
  }

  @Test
  void aLimitsCountStaysWithItsOutputThroughChanges() {
    topic("$copies", 1);
    String limited = "INSERT INTO $out SELECT * FROM $in LIMIT 3;";
    String windows =
        "INSERT INTO $copies SELECT "
            + RESULT.formatted("COUNT(*)")
            + " FROM $in"
            + ROWS
            + " GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT1S', 'PT0S') LIMIT 1;";
    sql.run(create(OFTEN, body(limited)));
    kafka.send(in, "1");
    awaitOutput("1");
    sql.run(
        "ALTER STREAMING QUERY $q AS "
            + body("INSERT INTO $copies SELECT * FROM $in WHERE FALSE LIMIT 9;" + limited));
    kafka.send(in, "2");
    awaitOutput("1", "2");
    sql.run("ALTER STREAMING QUERY $q AS " + body(limited + windows));
    kafka.send(in, "3", "2100");
    eventually(() -> assertThat(kafka.values(sql.expand("$copies"))).hasSize(1));

    sql.awaitStatus("$q", "COMPLETED");
    assertThat(kafka.values(out)).containsExactly("1", "2", "3");
  }

  @Test
  void aLimitAfterAWindowKeepsItsCountThroughAReplay() {
    sql.run(create(OFTEN, count("TRUE", "PT1S").replace(" END DO", " LIMIT 2 END DO")));
    kafka.send(in, "100", "1100");
    awaitOutput("1000:1");
    sql.awaitCheckpointed("$q");
    sql.run(
        "ALTER STREAMING QUERY $q AS "
            + count("TRUE", "PT2S").replace(" END DO", " LIMIT 2 END DO"));
    kafka.send(in, "1200", "2100", "3100");

    sql.awaitStatus("$q", "COMPLETED");
    assertThat(kafka.values(out)).containsExactly("1000:1", "2000:3");
  }

  @Test
  void aPartitionThatTheWhereRulesOutIsNotReadUntilAChangeNeedsIt() {
    kafka.grow(in, 3);
    sql.run(create(OFTEN + ", PARALLELISM = 3", count("__ydb_partition_id < 1", "PT1S")));
    kafka.send(in, 2, List.of("not a number"));
    kafka.send(in, 1, List.of("1500", "1600"));
    kafka.send(in, "100", "1100");
    awaitOutput("1000:1");
    sql.awaitCheckpointed("$q");

    sql.run("ALTER STREAMING QUERY $q AS " + count("__ydb_partition_id < 2", "PT1S"));
    kafka.send(in, 1, List.of("2000"));
    kafka.send(in, "2000");
    awaitOutput("1000:1", "2000:3");
    assertThat(sql.run("PREVIEW SELECT ms FROM $in" + ROWS + " WHERE __ydb_partition_id = 1"))
        .hasSize(3);
  }

  private static String rollUp(String total) {
    return body(
        "$Items = SELECT DateTime::FromMilliseconds(ms) AS at FROM $in WITH (FORMAT = json_each_row, SCHEMA (ms List<Int64>)) FLATTEN LIST BY ms;"
            + "$Counts = SELECT HOP_START() AS since, COUNT(*) AS n FROM $Items WITH (WATERMARK = at - Interval('PT1S')) GROUP BY HoppingWindow(at, 'PT1S', 'PT1S');"
            + "INSERT INTO $out SELECT "
            + RESULT.formatted(total)
            + " FROM $Counts GROUP BY HOP(since, 'PT2S', 'PT2S', 'PT0S')");
  }

  @Test
  void windowsGoByTheTimesOfItemsAndByAnEarlierWindowsStart() {
    sql.run(create(OFTEN, rollUp("SUM(n)")));
    kafka.send(in, "{\"ms\": [1500, 100, 4000000000000]}", "{\"ms\": [4000, 1600, 2100, 2200]}");
    awaitOutput("2000:3");
    awaitRanges("BAD_RECORD", "0-0:1");
    sql.awaitCheckpointed("$q");

    sql.run("ALTER STREAMING QUERY $q AS " + rollUp("10 * SUM(n) + COUNT(*)"));
    kafka.send(in, "{\"ms\": [3500, 5000]}");
    awaitOutput("2000:3", "4000:32");
  }

  @Test
  void anAdjustedRowIsCountedAndNoReplayLosesIt() {
    sql.run(create(OFTEN + ", WATERMARK_LATE_EVENTS_POLICY = ADJUST", count("TRUE", "PT1S")));
    kafka.send(in, "100", "5000");
    awaitOutput("1000:1");
    kafka.send(in, "200");
    sql.awaitCheckpointed("$q");

    String change = "ALTER STREAMING QUERY $q AS " + count("ms > 0", "PT1S");
    assertThat(sql.error(change)).contains("ADJUST", "FORCE");
    sql.run(set("WATERMARK_LATE_EVENTS_POLICY = DROP"));
    kafka.send(in, "300", "6000");
    awaitOutput("1000:1", "6000:2");
    awaitRanges("LATE", "3-3:1");
    assertThat(sql.run("EXPLAIN " + change).get(0)).containsEntry("verdict", "REPLAY");
  }

  @Test
  void aggregatesSurviveACrashAndARescale() {
    sql.run(
        create(
            OFTEN + ", " + EXACTLY_ONCE,
            body(
                "INSERT INTO $out SELECT MEDIAN(ms) AS a, HLL(ms % 3) AS b, TOP(ms, 2) AS c, BOTTOM_BY(-ms, ms, 1) AS d, MODE(ms % 2) AS e, COVAR_POP(ms, -ms) AS f, BIT_XOR(ms) AS g, BOOL_AND(ms < 5) AS h"
                    + " FROM $in"
                    + ROWS
                    + " GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT1S', 'PT0S')")));
    kafka.send(in, "5", "1");
    sql.awaitCheckpointed("$q");
    crash();
    kafka.send(in, "2");
    sql.run(set("PARALLELISM = 3"));
    kafka.send(in, "4", "3", "1000");

    awaitOutput(
        "{\"a\":3,\"b\":3,\"c\":[5,4],\"d\":[-1],\"e\":[{\"Frequency\":3,\"Value\":1}],\"f\":-2,\"g\":1,\"h\":false}");
  }

  @Test
  void aSelectWithStreamingWaitsForNewMessages() throws Exception {
    sql.run("INSERT INTO $in (Data) VALUES (\"old\"), (@@older@@)");
    assertThat(kafka.values(in)).containsExactly("old", "older");

    CompletableFuture<List<Map<String, String>>> rows =
        CompletableFuture.supplyAsync(
            () -> sql.run("SELECT * FROM $in WITH (STREAMING = TRUE) LIMIT 1"));
    eventually(
        () -> {
          kafka.send(in, "new");
          assertThat(rows).isDone();
        });
    assertThat(rows.get()).containsExactly(Map.of("Data", "new"));
  }

  @Test
  void settingsOfATopicWithoutAnEffectAreNoted() {
    assertThat(sql.run("CREATE TOPIC $tuned (CONSUMER c) WITH (partition_count_limit = 4)"))
        .containsExactly(
            Map.of("note", "CONSUMER has no effect. partition_count_limit has no effect."));
  }
}
