package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.HOP_COUNT;
import static dev.streamq.it.harness.Queries.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Postgres;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Loses a whole installation under load, and brings its queries back in another one, as a user
 * would.
 */
@Tag("postgres")
class BackupDrillTest {
  private static final int PARTITIONS = 2;

  private final Path directory = Workspace.newDirectory("drill");

  /** A broker of its own, since the lost installation leaves transactions open. */
  private final BrokerProcess broker = new BrokerProcess(directory);

  private final Kafka kafka = new Kafka(broker.awaitReady().address());

  @AfterEach
  void stopBroker() {
    kafka.close();
    broker.close();
  }

  private String streamq(UpProcess up, String... arguments) {
    return Child.streamq(
            directory,
            Stream.concat(Stream.of(arguments), Stream.of("--gateway", up.gateway().toString()))
                .toArray(String[]::new))
        .awaitExit(0);
  }

  private UpProcess up(String name, String... flags) throws IOException {
    return new UpProcess(
        Files.createDirectory(directory.resolve(name)),
        Stream.concat(Stream.of("--kafka", kafka.address()), Stream.of(flags))
            .toArray(String[]::new));
  }

  @Test
  void theWindowsEqualTheBatchResult() throws Exception {
    kafka.create("drill_in", PARTITIONS);
    List.of("drill_out", "drill_hops").forEach(topic -> kafka.create(topic, 1));
    String options =
        " WITH (CHECKPOINT_INTERVAL = 'PT0.5S', PARALLELISM = 2, READ_FROM = EARLIEST, "
            + EXACTLY_ONCE;
    List<String> beforeBackup;
    Load load =
        new Load(kafka, "drill_in", PARTITIONS, 500, millis -> "k" + millis % 50 + "," + millis);
    try (load;
        UpProcess lost = up("lost");
        Sql sql = new Sql(lost.gateway(), "drill_")) {
      sql.run(
          TABLES
              + "CREATE STREAMING QUERY counted"
              + options
              + ", 'table.exec.source.idle-timeout' = '1 d') AS "
              + COUNT
              + "; CREATE STREAMING QUERY hopped"
              + options
              + ") AS "
              + HOP_COUNT);
      eventually(() -> assertThat(kafka.values("drill_hops")).isNotEmpty());
      beforeBackup = kafka.values("drill_hops");

      assertThat(streamq(lost, "backup", "--to", "my backup"))
          .contains("is complete", "Queries: 2");

      assertThat(sql.run("SHOW STREAMING QUERIES"))
          .extracting("status", "restarts")
          .containsOnly(tuple("RUNNING", "0"));
      int written = kafka.values("drill_hops").size();
      eventually(() -> assertThat(kafka.values("drill_hops")).hasSizeGreaterThan(written));
      lost.child().close();
      FileUtils.deleteDirectory(lost.data().toFile());
    }
    IntStream.range(0, PARTITIONS)
        .forEach(partition -> kafka.send("drill_in", partition, List.of("last,999999000")));
    List<String> events =
        kafka.values("drill_in").stream().filter(event -> !event.startsWith("last")).toList();

    List<String> leftOpen = kafka.openTransactions();

    try (UpProcess found = up("found", "--registry", Postgres.shared().newSchema());
        Sql sql = found.connect()) {
      String report = streamq(found, "restore", "--from", "my backup");
      assertThat(report).contains("`counted` is RUNNING", "`hopped` is RUNNING");
      assertThat(leftOpen).allMatch(report::contains);
      leftOpen.forEach(id -> kafka.ask(admin -> admin.forceTerminateTransaction(id).result()));

      eventually(
          () ->
              assertThat(
                      Checker.atLeastOnce(Checker.windowCounts(events), kafka.values("drill_out")))
                  .isEmpty());
      eventually(
          () ->
              assertThat(Checker.atLeastOnce(Checker.hopCounts(events), kafka.values("drill_hops")))
                  .isEmpty());
      assertThat(Checker.repeated(kafka.values("drill_hops")))
          .isNotEmpty()
          .doesNotContainAnyElementsOf(beforeBackup);
      assertThat(sql.run("SHOW TABLES")).hasSize(2);
      sql.run("DROP STREAMING QUERY counted; DROP STREAMING QUERY hopped");
    }
  }
}
