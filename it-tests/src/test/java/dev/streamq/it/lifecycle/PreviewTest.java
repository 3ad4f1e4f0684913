package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.shell.GatewaySession;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** PREVIEW of Flink SQL, and FOLLOW. */
class PreviewTest extends EngineTest {
  private static final String TABLES =
      """
      CREATE TABLE clicks (k STRING, millis BIGINT, ts AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR ts AS ts)
      WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'csv', 'properties.group.id' = 'never');
      CREATE TABLE written (k STRING, n BIGINT) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'csv');
      """;

  @Test
  void aSelectInFlinkSqlGivesItsLastRowsAndEnds() {
    sql.run(TABLES);
    kafka.send(in, "a,100", "a,200", "b,1500", "a,1600");
    assertThat(
            rows(
                "PREVIEW SELECT k, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY k, window_start, window_end"))
        .containsExactlyInAnyOrder("a 2", "a 1", "b 1");
    assertThat(
            rows(
                "PREVIEW INSERT INTO written SELECT k, COUNT(*) FROM clicks WHERE k <> '\\' GROUP BY k"))
        .containsExactlyInAnyOrder("a 3", "b 1");
    assertThat(kafka.values(out)).isEmpty();
    eventually(() -> assertThat(engine.flink().liveJobs()).isEmpty());
  }

  @Test
  void aSelectInFlinkSqlKeepsItsOrder() {
    sql.run(TABLES);
    kafka.send(in, "a,3", "a,1", "b,4", "b,2", "a,5");

    assertThat(
            rows(
                "PREVIEW INSERT INTO written SELECT k, 0 FROM clicks ORDER BY millis DESC LIMIT 4"))
        .containsExactly("a 0", "b 0", "a 0", "b 0");
    assertThat(
            rows(
                "PREVIEW SELECT k, SUM(TRY_CAST(millis AS INT)) AS n FROM clicks GROUP BY k ORDER BY n"))
        .containsExactly("b 6", "a 9");
    sql.run(
        "CREATE TABLE newest (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = '$out', 'key.format' = 'raw', 'value.format' = 'json')");
    assertThat(sql.error("PREVIEW INSERT INTO written SELECT * FROM newest ORDER BY n"))
        .contains("with ORDER BY runs as a batch job");
  }

  @Test
  void aSelectInFlinkSqlLeavesLateRowsOutAsItsQueryWould() {
    String single = topic("$single", 1);
    sql.run(TABLES.replace("$in", "$single"));
    kafka.send(single, "a,100", "b,5000", "a,200");

    assertThat(
            rows(
                "PREVIEW SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY k, window_start, window_end"))
        .containsExactly("a 1", "b 1");
  }

  @Test
  void anErrorNamesItsCauseInEitherLanguage() {
    sql.run(TABLES);
    assertThat(
            sql.error(
                "PREVIEW SELECT nope FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND))"))
        .contains("line 1, column 16", "'nope' not found")
        .doesNotContain("YQL");
    assertThat(sql.error("PREVIEW SELECT nope FROM clicks"))
        .contains("Unknown column `nope`", "It is not Flink SQL either");
    assertThat(sql.error("PREVIEW SELECT nope FROM $out"))
        .contains("Unknown column `nope`")
        .doesNotContain("Flink SQL");
    assertThat(sql.error("PREVIEW SELECT COUNT(*) FROM $out FOLLOW"))
        .contains("aggregates only in windows");
    assertThat(sql.error("PREVIEW SELECT * FROM $nowhere FOLLOW")).contains("does not exist");
    kafka.send(in, "a,no number");
    assertThat(sql.error("PREVIEW INSERT INTO written SELECT k, millis FROM clicks"))
        .contains("offset 0", in)
        .doesNotContain("streamq-failure");
    eventually(() -> assertThat(engine.flink().liveJobs()).isEmpty());
  }

  @Test
  void followShowsWhatArrivesUntilItsLimit() throws Exception {
    kafka.send(in, "before");
    try (Follower follower =
        new Follower("PREVIEW SELECT Data FROM $in WHERE Data != 'x' LIMIT 2 FOLLOW")) {
      kafka.send(in, "one", "x");
      follower.await("one");
      kafka.send(in, "two", "three");
      follower.ended.get();
      follower.await("one", "two");
    }
  }

  @Test
  void followClosesWindowsByEventTime() throws Exception {
    try (Follower follower =
        new Follower(
            "PREVIEW SELECT SUM(n) AS n FROM $in WITH (FORMAT = json_each_row, SCHEMA (at Timestamp, n Int64)) GROUP BY HOP(at, 'PT1M', 'PT1M', 'PT0S') FOLLOW")) {
      kafka.send(in, order("00:10", 1), order("00:20", 2), order("01:05", 10));
      follower.await("3");
      kafka.send(in, order("00:30", 100), order("02:00", 0));
      follower.await("3", "10");
      kafka.send(in, "no JSON");
      assertThatThrownBy(follower.ended::get).hasMessageContaining("offset 5");
    }
  }

  @Test
  void aFollowedFlinkSelectShowsChangesAndItsJobEndsWithIt() throws Exception {
    sql.run(TABLES);
    try (Follower follower =
        new Follower(
            "PREVIEW INSERT INTO written SELECT k, COUNT(*) FROM clicks GROUP BY k FOLLOW")) {
      eventually(
          () -> {
            kafka.send(in, "a,1");
            assertThat(follower.rows).startsWith("+I a 1", "-U a 1", "+U a 2");
          });
    }
    eventually(() -> assertThat(engine.flink().liveJobs()).isEmpty());
  }

  @Test
  void interruptedFollowsLeaveRoomForOthers() throws Exception {
    for (int i = 0; i < 20; i++) {
      new Follower("PREVIEW SELECT * FROM $in FOLLOW").close();
    }
    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("streamq-preview")));
  }

  @Test
  void theShellPrintsEachRowAsItComes() {
    try (Child shell =
        Child.streamq(
            Workspace.newDirectory("follow"),
            "sql",
            "--gateway",
            engine.gateway().toString(),
            "--format",
            "csv",
            "-e",
            "PREVIEW SELECT Data FROM " + in + " FOLLOW")) {
      shell.awaitOutput("Data");
      kafka.send(in, "fresh");
      shell.awaitOutput("fresh");
      shell.signal("TERM");
      eventually(
          () ->
              assertThat(Thread.getAllStackTraces().keySet())
                  .noneMatch(thread -> thread.getName().startsWith("streamq-preview")));
    }
  }

  @Test
  void anInsertTakesEachPartOfAMessage() {
    String topic = topic("$parts", 2);
    kafka.configure(topic, "retention.ms", "-1");
    sql.run(
        "INSERT INTO TOPIC $parts (Key, Data, Partition, WriteTime, Headers) VALUES ('k', 'v', 1, '2026-01-01T00:00:00Z', {'h': 'x'})");
    assertThat(kafka.messages(topic))
        .singleElement()
        .satisfies(
            message ->
                assertThat(
                        List.of(
                            Kafka.text(message.key()),
                            Kafka.text(message.value()),
                            message.partition(),
                            message.timestamp(),
                            Kafka.header(message, "h")))
                    .isEqualTo(
                        List.of(
                            "k",
                            "v",
                            1,
                            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli(),
                            "x")));
    assertThat(sql.error("INSERT INTO TOPIC $parts (Data, Partition) VALUES ('a', 0), ('b', 2)"))
        .contains("no partition 2");
    assertThat(kafka.values(topic)).containsExactly("v");
  }

  private static String order(String minute, int n) {
    return "{\"at\":\"2026-01-01T00:" + minute + "Z\",\"n\":" + n + "}";
  }

  private List<String> rows(String statement) {
    return sql.run(statement).stream().map(row -> String.join(" ", row.values())).toList();
  }

  /** Runs a statement on a thread of its own, from its first page on. */
  private final class Follower implements AutoCloseable {
    final List<String> rows = new CopyOnWriteArrayList<>();
    final Future<?> ended;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    Follower(String statement) throws Exception {
      CompletableFuture<Boolean> started = new CompletableFuture<>();
      ended =
          thread.submit(
              () -> {
                try (GatewaySession session = new GatewaySession(engine.gateway())) {
                  session.execute(
                      sql.expand(statement),
                      page -> {
                        page.rows()
                            .forEach(
                                row ->
                                    rows.add(
                                        row.stream().map(JsonNode::asText).collect(joining(" "))));
                        started.complete(true);
                      });
                  return null;
                } catch (RuntimeException e) {
                  started.completeExceptionally(e);
                  throw e;
                }
              });
      started.get();
    }

    void await(String... expected) {
      eventually(() -> assertThat(rows).containsExactly(expected));
    }

    @Override
    public void close() {
      thread.shutdownNow();
      eventually(() -> assertThat(thread.isTerminated()).isTrue());
    }
  }
}
