package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Flink SQL table's watermarks follow the rules of YQL's windows. */
class ClockTest extends TablesTest {
  private static final String YEAR_2099 = "4070908800000";

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aRowWithoutABelievableTimeIsNamedAndMakesNoOtherLate(int parallelism) {
    sql.run(create(OFTEN + ", DEAD_LETTER_TOPIC = '$dead', PARALLELISM = " + parallelism, COUNT));
    kafka.send(in, "x," + YEAR_2099 + ",1", "y,,1", "a,1000,1", "a,1500,1", "z,2000,1");
    awaitOutput("a,2");
    awaitRanges("BAD_RECORD", "0-1:2");
    awaitDeadLetters("x," + YEAR_2099 + ",1", "y,,1");
    assertThat(events("LATE")).isEmpty();
  }

  @Test
  void aBodyWithoutWindowsWritesSuchRows() {
    sql.run(table("timed", "k STRING, ts TIMESTAMP_LTZ(3)", "$out", "'format' = 'json'"));
    sql.run(create(OFTEN, "INSERT INTO timed SELECT k, ts FROM a"));
    kafka.send(in, "x," + YEAR_2099 + ",1", "y,,1");
    awaitOutput("{\"k\":\"x\",\"ts\":\"2099-01-01 00:00:00Z\"}", "{\"k\":\"y\",\"ts\":null}");
  }

  @Test
  void anEmptyPartitionHoldsNothingAndTheNoteSaysWhatTheLastWindowWaitsFor() {
    kafka.grow(in, 2);
    sql.run(create(OFTEN + ", PARALLELISM = 2", COUNT));
    kafka.send(in, "a,1000,1", "z,2000,1");
    awaitOutput("a,1");
    eventually(
        () ->
            assertThat(sql.show("$q").get("note"))
                .contains("A window is open, and the input is quiet", "IDLE_ADVANCE"));
    sql.run(set("IDLE_ADVANCE = 'PT1S'"));
    awaitOutput("a,1", "z,1");
  }

  @Test
  void aQuietTableDoesNotHoldAJoin() {
    sql.run(
        create(
            OFTEN + ", 'table.exec.source.idle-timeout' = '1 s'",
            "INSERT INTO b SELECT a.k, c.ms FROM a LEFT JOIN c ON a.k = c.k AND c.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND"));
    kafka.send(in, "a,1000,1", "z,9000,1");
    awaitOutput("a,");
  }

  @Test
  void anotherIdleTimeoutKeepsTheOpenWindows() {
    kafka.grow(in, 2);
    sql.run(create(OFTEN + ", 'table.exec.source.idle-timeout' = '1 d'", COUNT));
    sendAndAwait(in, "a,1000,1", "a,1100,1", "z,2000,1");
    assertThat(kafka.values(out)).isEmpty();
    sql.run(
        "ALTER TABLE a SET ('scan.watermark.idle-timeout' = '1 s'); ALTER STREAMING QUERY $q AS "
            + COUNT);
    awaitOutput("a,2");
  }

  @Test
  void anotherTimeToLiveKeepsTheTotals() {
    String totals = "INSERT INTO totals SELECT k, COUNT(*) FROM a GROUP BY k";
    sql.run(
        table(
            "totals",
            "k STRING PRIMARY KEY NOT ENFORCED, n BIGINT",
            "$out",
            "'key.format' = 'csv', 'format' = 'csv'"));
    sql.run(create(OFTEN, totals));
    List<String> written = new ArrayList<>();
    for (String ttl : List.of("1 d", "2 d", "0 s", "0 s")) {
      kafka.send(in, "a,1000,1");
      written.add("a," + (written.size() + 1));
      awaitOutput(written);
      sql.run(set("'table.exec.state.ttl' = '" + ttl + "'") + " AS " + totals);
    }
  }

  @Test
  void aClosedWindowStaysClosedAfterARestartAtAnotherParallelism() {
    kafka.grow(in, 2);
    sql.run(
        create(
            DEAD_LETTERS,
            "INSERT INTO b SELECT k, ms FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY ms DESC) AS place FROM "
                + TUMBLE
                + ") WHERE place = 1"));
    kafka.send(in, 1, List.of("y,500,1"));
    kafka.send(in, "a,1000,1", "z,2500,1");
    awaitOutput("y,500", "a,1000");
    stop();
    kafka.send(in, 1, List.of("late,1200,1"));
    sql.run(set("RUN = TRUE, PARALLELISM = 2"));
    awaitDeadLetters("late,1200,1");
    assertThat(kafka.values(out)).hasSize(2);
  }

  @Test
  void theWatermarkIsTheEventTimeLessTheTablesDelay() {
    sql.run("DROP TABLE a;" + events("a", "$in", " - INTERVAL '2' SECOND"));
    sql.run(create(OFTEN, COUNT));
    sendAndAwait(in, "a,1000,1", "z,3900,1", "a,1999,1");
    assertThat(sql.run("DESCRIBE STREAMING QUERY $q").get(0))
        .containsEntry("watermark", "1970-01-01T00:00:01.900Z");
    kafka.send(in, "z,4000,1");
    awaitOutput("a,2");
  }

  @Test
  void rowsWithTheSameTimeAreNotLateForOneAnother() {
    kafka.send(in, "a,1000,1", "a,1000,1", "a,1000,1", "a,2000,1");
    sql.run(
        create(
            OFTEN + ", READ_FROM = EARLIEST",
            "INSERT INTO b SELECT k, COUNT(*) OVER (PARTITION BY k ORDER BY ts) FROM a"));
    awaitOutput("a,3", "a,3", "a,3", "a,4");
  }

  @Test
  void aTimestampInTheQuerysZoneIsNotFromTheFuture() {
    LocalDateTime tokyo = LocalDateTime.now(ZoneId.of("Asia/Tokyo")).minusMinutes(1).withNano(0);
    sql.run(
        "DROP TABLE a;"
            + table(
                "a",
                "k STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts",
                "$in",
                "'format' = 'csv'"));
    sql.run(create(OFTEN + ", 'table.local-time-zone' = 'Asia/Tokyo'", COUNT));
    kafka.send(in, "x," + tokyo.plusHours(1), "a," + tokyo, "z," + tokyo.plusSeconds(1));
    awaitOutput("a,1");
    awaitRanges("BAD_RECORD", "0-0:1");
  }

  @Test
  void aBoundedTableClosesAllOfItsWindows() {
    kafka.grow(in, 3);
    kafka.send(in, "a,1000,1", "x," + YEAR_2099 + ",1", "a,2000,1");
    kafka.send(in, 1, List.of("a,1500,1"));
    sql.run(
        "ALTER TABLE a SET ('scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')");
    sql.run(create(OFTEN, COUNT));
    awaitOutput("a,2", "a,1");
    sql.awaitStatus("$q", "COMPLETED");
    awaitRanges("BAD_RECORD", "1-1:1");
  }
}
