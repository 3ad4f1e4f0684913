package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Deployment;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import dev.streamq.it.harness.ZooKeeper;
import dev.streamq.standalone.embedded.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A JobManager dies after a stop has committed its output, and before the job has ended. Flink's
 * high availability then brings the job back, from the checkpoint before the stop.
 */
@Tag("production")
class RevivedJobTest {
  private static final String PREFIX = "revived_";
  private static final String IN = PREFIX + "in";
  private static final String OUT = PREFIX + "out";

  private final Path directory = Workspace.newDirectory("revived");
  private final Kafka kafka = Kafka.shared();
  private final ZooKeeper zooKeeper = new ZooKeeper(directory);
  private final FlinkProcesses cluster =
      new FlinkProcesses(
          directory,
          1,
          1,
          Deployment.QUICK_FAILURE_DETECTION
              + zooKeeper.flinkSettings(directory.resolve("ha").toUri())
              + "streamq.kafka: "
              + kafka.address(),
          List.of(Workspace.ROOT.resolve("it-tests/target/test-classes")),
          null);
  private final int port = Ports.free();
  private Child gateway;

  @AfterEach
  void endProcesses() {
    cluster.close();
    zooKeeper.close();
    gateway.close();
  }

  @Test
  void whatAStopHasCommittedIsNotWrittenAgain() throws Exception {
    kafka.create(IN, 1);
    kafka.create(OUT, 1);
    Path hold = Files.createFile(directory.resolve("hold"));
    String job;
    try (Sql sql = startGateway()) {
      cluster.awaitReady();
      sql.run(
          "CREATE FUNCTION held AS '%s';".formatted(Functions.HeldAtEnd.class.getName())
              + create(
                  RARELY + ", " + EXACTLY_ONCE,
                  "DO BEGIN INSERT INTO $out SELECT held('%s'u, CAST(Data AS Utf8)) FROM $in END DO"
                      .formatted(hold)));
      job = sql.show("$q").get("job_id");
      kafka.send(IN, "before");
      eventually(() -> assertThat(kafka.uncommittedValues(OUT)).containsExactly("before"));

      var unanswered = CompletableFuture.runAsync(() -> sql.run(set("RUN = FALSE")));
      eventually(() -> assertThat(kafka.values(OUT)).containsExactly("before"));
      cluster.jobManager().close();
      gateway.close();
      eventually(() -> assertThat(unanswered).isDone());
    }
    Files.delete(hold);

    cluster.startJobManager();
    eventually(
        () ->
            assertThat(statusOf(job).equals("FAILED") || kafka.uncommittedValues(OUT).size() > 1)
                .as("the job has come back, and has ended or written")
                .isTrue());

    try (Sql sql = startGateway()) {
      eventually(() -> assertThat(sql.show("$q")).containsEntry("status", "STOPPED"));
      kafka.send(IN, "after");
      sql.run(set("RUN = TRUE"));
      eventually(() -> assertThat(kafka.uncommittedValues(OUT)).contains("after"));
      sql.run(set("RUN = FALSE"));

      eventually(() -> assertThat(kafka.values(OUT)).contains("after"));
      assertThat(kafka.values(OUT)).containsExactly("before", "after");
      assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
          .extracting("kind")
          .doesNotContain("WENT_BACK");
    }
  }

  private String statusOf(String job) {
    return cluster.flink().get("/jobs/" + job + "/status").path("status").asText();
  }

  private Sql startGateway() {
    gateway =
        cluster.startGateway(
            port,
            "registry=jdbc:sqlite:" + directory.resolve("registry.db"),
            "state-dir=" + directory.resolve("state").toUri());
    return FlinkProcesses.connect(gateway, port, PREFIX);
  }
}
