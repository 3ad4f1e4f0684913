package dev.streamq.it.stored;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.stored.Installation.ORIGINAL_DIRECTORY;
import static dev.streamq.it.stored.StoredQueries.count;
import static dev.streamq.it.stored.StoredQueries.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Writes what {@link StoredFormatsTest} opens. Run it with {@code -Pfixtures} at each release, and
 * copy the result beside the other fixtures. The copy is what a crash would leave.
 */
@Tag("fixtures")
class FixtureWriterTest {
  private final Path fixture = Workspace.newDirectory("new-fixture");
  private Installation running;
  private Kafka kafka;
  private Sql sql;

  @Test
  void writeAFixture() throws Exception {
    FileUtils.deleteDirectory(ORIGINAL_DIRECTORY.toFile());
    Path broker = Workspace.newDirectory("new-fixture-kafka");
    try (Installation installation = new Installation(ORIGINAL_DIRECTORY, unchanged -> {})) {
      running = installation;
      kafka = installation.kafka;
      sql = installation.sql;
      stoppedQueriesAndTheCatalog();
      everyAggregateInAnIncrementalCheckpoint();
      replayUnderWay();
      ledger();
      failedOnABadRecord();
      flinkSqlJoin();
      tablesWithDecimals();
      stateDirectoryOfFlinkRun();

      create("transaction", EXACTLY_ONCE, copy("transaction"));
      kafka.send("transaction_in", "covered");
      eventually(() -> assertThat(kafka.uncommittedValues("transaction_out")).hasSize(1));
      // The broker is copied before the checkpoint commits the transaction, and all else after.
      Workspace.copy(ORIGINAL_DIRECTORY.resolve("kafka"), broker);
      checkpoint("transaction");
      Workspace.copy(ORIGINAL_DIRECTORY.resolve("checkpoints"), fixture.resolve("checkpoints"));
      Workspace.copy(ORIGINAL_DIRECTORY.resolve("flink-run"), fixture.resolve("flink-run"));
      Files.copy(ORIGINAL_DIRECTORY.resolve("flink-run.sql"), fixture.resolve("flink-run.sql"));
      installation.engine.updateRegistry("VACUUM INTO '" + fixture.resolve("registry.db") + "'");
    }
    archive(broker);

    assertThat(Workspace.below(fixture))
        .anyMatch(file -> file.getParent().endsWith("shared"))
        .anyMatch(file -> file.getFileName().toString().startsWith("savepoint-"));
  }

  private void stoppedQueriesAndTheCatalog() {
    sql.run(
        "SET 'table.local-time-zone' = 'UTC'; CREATE EXTERNAL DATA SOURCE s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "');"
            + TABLES.replace("$", "tumble_")
            + "CREATE FUNCTION shout AS '"
            + Functions.Shout.class.getName()
            + "'; CREATE VIEW loud AS SELECT shout(k) AS k, ts FROM events;"
            + "CREATE EXTERNAL DATA SOURCE secured WITH (SOURCE_TYPE = 'Kafka', LOCATION = '127.0.0.1:1', USE_TLS = TRUE, AUTH_METHOD = 'PLAIN', LOGIN = 'me', PASSWORD_SECRET_NAME = 'kafka')");
    create("tumble", EXACTLY_ONCE, COUNT);
    create("copier", "", "DO BEGIN INSERT INTO s.copier_out SELECT * FROM s.copier_in END DO");
    kafka.send("tumble_in", "a,1000", "a,1100");
    kafka.send("copier_in", "before");
    for (String query : List.of("tumble", "copier")) {
      checkpoint(query);
      sql.run("ALTER STREAMING QUERY " + query + " SET (RUN = FALSE)");
    }
  }

  private void everyAggregateInAnIncrementalCheckpoint() {
    create(
        "aggregates",
        "'execution.checkpointing.data-inline-threshold' = '0'",
        StoredQueries.EVERY_AGGREGATE);
    kafka.send("aggregates_in", row(100, 1, 1, "x"));
    checkpoint("aggregates");
    kafka.send("aggregates_in", row(200, 4, 2, "y"));
    checkpoint("aggregates");
  }

  /** Its warm-up cannot get past the first row. */
  private void replayUnderWay() {
    create("replay", "", count("replay", 1));
    kafka.send("replay_in", "a,1000", "a,2000", "a,3000");
    eventually(() -> assertThat(kafka.values("replay_out")).hasSize(2));
    Functions.Held.hold();
    sql.run(
        "CREATE FUNCTION held AS '"
            + Functions.Held.class.getName()
            + "'; SET 'streamq.replay-wait' = '0 s'; ALTER STREAMING QUERY replay AS "
            + count("replay", 10)
                .replace("GROUP BY", "WHERE held(CAST(k AS Utf8)) IS NOT NULL GROUP BY")
            + "; RESET 'streamq.replay-wait'");
    eventually(() -> assertThat(sql.show("replay").get("note")).containsIgnoringCase("replay"));
  }

  private void ledger() {
    kafka.create("ledger_dead", 1);
    create(
        "ledger", "ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = 'ledger_dead'", count("ledger", 1));
    kafka.send("ledger_in", "a,1000", "a,junk", "a,2000");
    eventually(() -> assertThat(kafka.values("ledger_out")).hasSize(1));
    kafka.send("ledger_in", "a,1500");
    checkpoint("ledger");
    eventually(
        () ->
            assertThat(sql.run("SHOW STREAMING QUERY EVENTS ledger"))
                .extracting("kind")
                .contains("BAD_RECORD", "LATE"));
  }

  /** It has been told to skip the first of two. */
  private void failedOnABadRecord() {
    create(
        "failed",
        "",
        "DO BEGIN INSERT INTO failed_out SELECT Data FROM failed_in WHERE Unwrap(CAST(Data AS Int32)) > 0 END DO");
    sql.run("ALTER STREAMING QUERY failed SET (" + OFTEN + ")");
    kafka.send("failed_in", "junk", "more junk", "1");
    sql.awaitStatus("failed", "FAILED");
    sql.run("ALTER STREAMING QUERY failed SKIP BAD RECORD");
    eventually(
        () -> {
          Map<String, String> query = sql.show("failed");
          assertThat(query).containsEntry("status", "FAILED");
          assertThat(query.get("last_error")).contains("offset 1");
        });
  }

  private void flinkSqlJoin() {
    kafka.create("join_right", 1);
    table("lefts", "k STRING, v STRING", "join_in");
    table("rights", "k STRING, v STRING", "join_right");
    table("joined", "k STRING, l STRING, r STRING", "join_out");
    create("join", "", StoredQueries.JOIN);
    kafka.send("join_in", "a,left");
    kafka.send("join_right", "b,right");
    checkpoint("join");
  }

  /** One query has no state, one can rebuild its window, and the input of one has expired. */
  private void tablesWithDecimals() {
    String columns = "ms BIGINT, amount DECIMAL(19, 2)";
    table("amounts", columns, "amounts_in");
    create("amounts", "", "DO BEGIN INSERT INTO amounts_out SELECT ms, amount FROM amounts END DO");
    for (String name : List.of("totals", "expired")) {
      table(name, columns, name + "_in");
      create(
          name,
          "",
          """
          DO BEGIN INSERT INTO %s_out SELECT COUNT(*) AS n, SUM(amount) AS total FROM %<s
          GROUP BY HOP(DateTime::FromMilliseconds(ms), "PT1S", "PT1S", "PT0S") END DO"""
              .formatted(name));
      kafka.send(name + "_in", "100,90071992547409.93");
      checkpoint(name);
    }
  }

  private void stateDirectoryOfFlinkRun() throws Exception {
    List.of("run_in", "run_out").forEach(topic -> kafka.create(topic, 1));
    Files.writeString(
        ORIGINAL_DIRECTORY.resolve("flink-run.sql"),
        "CREATE STREAMING QUERY by_hand WITH (%s, READ_FROM = EARLIEST) AS\n%s;\n"
            .formatted(RARELY, count("run", 1)));
    kafka.send("run_in", "a,1000", "a,2000", "a,2100");
    running.flinkRun();
    eventually(() -> assertThat(kafka.values("run_out")).hasSize(1));
    String job = running.engine.flink().liveJobs("by_hand").get(0);
    running.engine.flink().checkpoint(job);
    running.engine.flink().cancel(job);
  }

  /** With the topics {@code <name>_in} and {@code <name>_out}. Checkpoints are taken by hand. */
  private void create(String name, String options, String body) {
    List.of("_in", "_out").forEach(suffix -> kafka.create(name + suffix, 1));
    sql.run(
        "CREATE STREAMING QUERY `%s` WITH (%s) AS %s"
            .formatted(name, options.isEmpty() ? RARELY : RARELY + ", " + options, body));
  }

  private static String copy(String name) {
    return "DO BEGIN INSERT INTO %s_out SELECT * FROM %<s_in END DO".formatted(name);
  }

  private void table(String name, String columns, String topic) {
    sql.run(
        "CREATE TABLE %s (%s) WITH ('connector' = 'topic', 'topic' = '%s', 'format' = 'csv')"
            .formatted(name, columns, topic));
  }

  /** Until one covers all input. */
  private void checkpoint(String query) {
    eventually(
        () -> {
          running.engine.flink().checkpoint(sql.show(query).get("job_id"));
          assertThat(sql.show(query)).containsEntry("lag", "0");
        });
  }

  /** A clean stop shrinks the broker's indexes, and lets the next start be quick. */
  private void archive(Path broker) throws Exception {
    Installation.startBroker(broker).close();
    try (FileSystem archive =
        FileSystems.newFileSystem(
            fixture.resolve(Installation.BROKER_ARCHIVE), Map.of("create", "true"))) {
      Path root = Files.createDirectory(archive.getPath("/kafka"));
      for (Path file : Workspace.below(broker)) {
        Files.copy(file, root.resolve(broker.relativize(file).toString()));
      }
    }
  }
}
