package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.error.StreamQException;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Stopping, starting, rescaling, rewinding and replacing. */
class AlterTest extends EngineTest {
  private static final String COUNT_OF_A = COUNT.replace("GROUP BY", "WHERE k = 'a' GROUP BY");

  @Test
  void aCleanStopRepeatsNothing() {
    sql.run(create(RARELY, COPY));
    kafka.send(in, "1");
    awaitOutput("1");
    stop();
    assertThat(sql.show("$q"))
        .containsEntry("status", "STOPPED")
        .containsEntry("job_id", null)
        .containsEntry("lag", "0");
    assertThat(engine.flink().liveJobs()).isEmpty();
    kafka.send(in, "2");
    start();
    String job = jobId();
    start();

    awaitOutput("1", "2");
    assertThat(sql.show("$q")).containsEntry("job_id", job).containsEntry("restarts", "0");
  }

  @Test
  void aQueryCreatedStoppedStartsWhereTheTopicEndsThen() {
    sql.run(create("RUN = FALSE", COPY));
    assertThat(sql.show("$q")).containsEntry("status", "CREATED");
    kafka.send(in, "before the start");
    start();
    kafka.send(in, "after");

    awaitOutput("after");
  }

  @Test
  void settingsChangeWhileOffsetsAndWindowsStay() {
    kafka.grow(in, 3);
    sql.run(TABLES + create(RARELY, COUNT));
    sendToAll("a,1000", "b,1000");
    sql.run(
        set(
            "PARALLELISM = 3, CHECKPOINT_INTERVAL = 'PT7S', 'execution.checkpointing.timeout' = '42 s'"));
    eventually(
        () ->
            assertThat(engine.flink().get("/jobs/" + jobId()).path("vertices"))
                .filteredOn(task -> !task.path("name").asText().startsWith("Skips"))
                .extracting(task -> task.path("parallelism").asInt())
                .containsExactly(3, 3));
    JsonNode checkpointing = engine.flink().get("/jobs/" + jobId() + "/checkpoints/config");
    assertThat(
            List.of(checkpointing.path("interval").asInt(), checkpointing.path("timeout").asInt()))
        .containsExactly(7_000, 42_000);
    assertThat(checkpointing.path("state_backend").asText()).contains("RocksDB");
    sendToAll("a,1500");
    sql.run(set("PARALLELISM = 2"));
    sendToAll("a,2000");

    awaitOutput("a,1000,6", "b,1000,3");
    assertThat(sql.error(set("'table.exec.state.ttl' = '1 h'"))).contains("Give the body too");
  }

  @Test
  void theCheckpointsThatFollowAStopCanBeRestored() {
    sql.run(TABLES + create(OFTEN, COUNT));
    // Enough state for RocksDB's files to be stored on their own, and not inside the metadata.
    kafka.send(in, 0, Stream.generate(() -> UUID.randomUUID() + ",1000").limit(3000).toList());
    sql.awaitCheckpointed("$q");
    stop();
    start();
    crash();
    crash();
    kafka.send(in, "last,2000");

    eventually(() -> assertThat(kafka.values(out)).hasSize(3000));
    assertThat(Workspace.below(directory()))
        .noneMatch(file -> file.toString().contains("savepoint-"));
  }

  @Test
  void readFromAppliesOnceAndRewindsInAnAlter() {
    kafka.send(in, "old");
    sql.run(create("STREAMING_DISPOSITION = OLDEST, RUN = FALSE", COPY));
    sql.run(set("PARALLELISM = 2"));
    start();
    awaitOutput("old");
    stop();
    start();
    kafka.send(in, "new");
    awaitOutput("old", "new");

    sql.run(set("READ_FROM = EARLIEST"));
    awaitOutput("old", "new", "old", "new");
  }

  @Test
  void aTimestampStartsAtTheFirstMessageAtOrAfterIt() {
    kafka.grow(in, 2);
    kafka.send(
        Stream.of(1000L, 2000L, 3000L)
            .map(
                time ->
                    new ProducerRecord<byte[], byte[]>(
                        in, 0, time, null, Kafka.bytes("at " + time)))
            .toList());
    sql.run(create(RARELY, COPY));

    Map.of(
            "00:00:00.500",
            "0",
            "00:00:01",
            "0",
            "00:00:02",
            "1",
            "00:00:02.001",
            "2",
            "00:00:09",
            "3")
        .forEach(
            (time, offset) -> {
              sql.run(set("READ_FROM = Timestamp('1970-01-01T" + time + "Z')"));
              assertThat(sql.run("DESCRIBE STREAMING QUERY $q"))
                  .as(time)
                  .extracting("checkpoint_offset")
                  .containsExactly(offset, "0");
            });
  }

  @Test
  void rewindingAStatefulQueryNeedsForceAndEmptiesItsWindows() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000", "a,1100");
    sql.awaitCheckpointed("$q");

    assertThat(sql.error(set("READ_FROM = EARLIEST"))).contains("window aggregate", "FORCE = TRUE");
    sql.run(set("READ_FROM = EARLIEST, FORCE = TRUE"));
    kafka.send(in, "a,2000");
    awaitOutput("a,1000,2");
  }

  @Test
  void aNewBodyKeepsTheOffsetsOfOldTopicsAndStartsNewOnesAtTheirEnd() {
    String added = topic("$added", 1);
    kafka.grow(in, 2);
    sql.run(create(RARELY, COPY));
    stop();
    kafka.send(in, 1, List.of("backlog"));
    kafka.send(added, "history");
    sql.run(
        "ALTER STREAMING QUERY $q SET (RUN = TRUE) AS DO BEGIN INSERT INTO $out SELECT * FROM $added; INSERT INTO $out SELECT * FROM $in; END DO");
    kafka.send(added, "fresh");

    awaitOutput("backlog", "fresh");
    assertThat(directory().toFile().list()).as("generations").hasSize(1);
  }

  @Test
  void offsetsCarryOverBetweenTheTwoLanguagesUnderLoad() throws Exception {
    sql.run(TABLES + create(RARELY, COPY));
    AtomicBoolean changed = new AtomicBoolean();
    CompletableFuture<List<String>> sent =
        CompletableFuture.supplyAsync(
            () -> {
              List<String> values = new ArrayList<>();
              while (!changed.get()) {
                values.add("a," + values.size());
                kafka.send(in, values.get(values.size() - 1));
              }
              return values;
            });
    sql.run(
        "CREATE OR REPLACE STREAMING QUERY $q AS INSERT INTO counts SELECT k, ms, 1 FROM events");
    sql.run("ALTER STREAMING QUERY $q AS " + COPY);
    changed.set(true);

    List<String> expected = sent.get();
    eventually(
        () ->
            assertThat(
                    kafka.values(out).stream()
                        .map(value -> value.replaceFirst("^(a,[0-9]+),1$", "$1"))
                        .toList())
                .isEqualTo(expected));
  }

  @Test
  void theSamePlanKeepsItsStateWhateverItsText() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");
    String job = jobId();

    sql.run("ALTER STREAMING QUERY $q AS " + COUNT.replace("FROM", "/* a comment */ from"));
    assertThat(jobId()).isEqualTo(job);
    sql.run("CREATE OR REPLACE STREAMING QUERY $q AS " + COUNT);
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0).get("statement"))
        .doesNotContain("CHECKPOINT_INTERVAL");
    kafka.send(in, "a,1100", "a,2000");
    awaitOutput("a,1000,2");
  }

  @Test
  void anotherPlanWhoseInputIsGoneIsRefusedUnlessForced() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");
    kafka.expireBelow(in, 0, 1);
    String job = jobId();

    assertThat(sql.error("ALTER STREAMING QUERY $q AS " + COUNT_OF_A))
        .contains("would lose state", "window aggregate", "FORCE = TRUE");
    assertThat(
            sql.error(
                "ALTER STREAMING QUERY $q SET (FORCE = TRUE) AS DO BEGIN INSERT INTO missing SELECT * FROM $in END DO"))
        .contains("'missing' does not exist");
    assertThat(jobId()).isEqualTo(job);

    stop();
    kafka.send(in, "a,1100", "b,1100");
    sql.run("ALTER STREAMING QUERY $q SET (FORCE = TRUE, RUN = TRUE) AS " + COUNT_OF_A);
    kafka.send(in, "a,2000");
    awaitOutput("a,1000,1");
  }

  @Test
  void theOldJobComesBackWithItsStateIfTheNewOneCannotStart() {
    sql.run(
        TABLES
            + "CREATE FUNCTION broken AS '"
            + Functions.FailsToOpen.class.getName()
            + "';"
            + create(RARELY, COUNT));
    kafka.send(in, "a,1000", "a,2000");
    awaitOutput("a,1000,1");

    assertThat(
            sql.error(
                "CREATE OR REPLACE STREAMING QUERY $q WITH (FORCE = TRUE) AS INSERT INTO counts SELECT broken(k), ms, 1 FROM events"))
        .contains("was undone", Functions.FailsToOpen.MESSAGE);
    assertThat(sql.error(set("PARALLELISM = 200"))).contains("was undone", "arallelism");

    assertThat(sql.show("$q")).containsEntry("status", "RUNNING");
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0)).containsEntry("revision", "1");
    kafka.send(in, "a,2100", "a,3000");
    awaitOutput("a,1000,1", "a,2000,2");
  }

  @Test
  void dropReturnsTheFinalOffsetsEvenOfAStoppedQuery() {
    sql.run(create(RARELY, COPY));
    kafka.send(in, "1", "2");
    awaitOutput("1", "2");
    assertThat(sql.run("DROP STREAMING QUERY $q")).extracting("offset").containsExactly("2");
    sql.run(create(RARELY, COPY));
    stop();
    kafka.send(in, "3");

    assertThat(sql.run("DROP STREAMING QUERY $q")).extracting("offset").containsExactly("2");
  }

  @Test
  void racingStatementsOnOneNameLeaveOneJob() {
    assertThat(race(create(RARELY, COPY), create(RARELY, COPY), create(RARELY, COPY)))
        .containsOnlyOnce("OK")
        .filteredOn(answer -> answer.contains("already exists"))
        .hasSize(2);
    assertThat(race(set("PARALLELISM = 2"), set("CHECKPOINT_INTERVAL = 'PT7S'")))
        .containsOnly("OK");

    assertThat(engine.flink().liveJobs()).hasSize(1);
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0).get("statement"))
        .contains("PARALLELISM = 2", "PT7S");
    assertThat(race("DROP STREAMING QUERY $q", set("PARALLELISM = 1")).get(0)).isEqualTo("OK");
    assertNoQueries();
  }

  private List<String> race(String... statements) {
    return Stream.of(statements)
        .map(
            statement ->
                CompletableFuture.supplyAsync(
                    () -> {
                      try (Sql own = new Sql(engine.gateway(), "")) {
                        own.run(sql.expand(statement));
                        return "OK";
                      } catch (StreamQException e) {
                        return e.getMessage();
                      }
                    },
                    task -> new Thread(task).start()))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  private void sendToAll(String... values) {
    IntStream.range(0, 3).forEach(partition -> kafka.send(in, partition, List.of(values)));
  }
}
