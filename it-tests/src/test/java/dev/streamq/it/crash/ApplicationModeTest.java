package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Deployment;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import dev.streamq.it.harness.ZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The job jar as the one application of a stock cluster with high availability. */
@Tag("production")
class ApplicationModeTest {
  private final Path directory = Workspace.newDirectory("application");
  private final Kafka kafka = Kafka.shared();

  @Test
  void itStartsRecoversResumesAndChanges() throws IOException {
    try (ZooKeeper zooKeeper = new ZooKeeper(directory);
        FlinkProcesses cluster =
            new FlinkProcesses(
                directory,
                1,
                2,
                Deployment.QUICK_FAILURE_DETECTION
                    + zooKeeper.flinkSettings(directory.resolve("ha").toUri()))) {
      start(cluster, 1).awaitOutput("app has started");
      kafka.send("app_in", "1000", "1500", "2000");
      awaitOutput("2000,2");

      // Flink has the job.
      start(cluster, 1).awaitOutput("Flink has recovered");
      kafka.send("app_in", "2500", "3000");
      awaitOutput("2000,2", "3000,2");

      // Only the state directory has it.
      cluster.flink().liveJobs("app").forEach(cluster.flink()::requestCancel);
      eventually(() -> assertThat(cluster.jobManager().isAlive()).isFalse());
      kafka.expireBelow("app_in", 0, 2);
      start(cluster, 1).awaitOutput("app has resumed from checkpoint");
      kafka.send("app_in", "4000");
      awaitOutput("2000,2", "3000,2", "4000,1");

      // Flink has the job of the old body.
      assertThat(start(cluster, 2).awaitOutput("app has resumed").output())
          .contains("builds the state from earlier messages");
      kafka.send("app_in", "5000");
      awaitOutput("2000,2", "3000,2", "4000,1", "5000,2");

      start(cluster, 2).awaitOutput("Flink has recovered");
      kafka.send("app_in", "5500", "6000");
      awaitOutput("2000,2", "3000,2", "4000,1", "5000,2", "6000,3");
      assertThat(cluster.flink().liveJobs()).hasSize(1);
    }
  }

  private Child start(FlinkProcesses cluster, int seconds) throws IOException {
    Path script =
        Files.writeString(
            directory.resolve("query.sql"),
            """
        CREATE TOPIC app_in; CREATE TOPIC app_out;
        CREATE STREAMING QUERY app WITH (CHECKPOINT_INTERVAL = 'PT1S', DELIVERY_GUARANTEE = 'exactly_once') AS DO BEGIN
          INSERT INTO app_out SELECT CAST(DateTime::ToMilliseconds(HOP_END()) AS String) || ',' || CAST(COUNT(*) AS String)
          FROM app_in WITH (FORMAT = csv, SCHEMA (ms Int64))
          GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT%dS', 'PT0S')
        END DO"""
                .formatted(seconds));
    return cluster.startApplication(
        "--file",
        script.toString(),
        "--state-dir",
        directory.resolve("state").toString(),
        "--kafka",
        kafka.address());
  }

  private void awaitOutput(String... windows) {
    eventually(() -> assertThat(kafka.values("app_out")).containsExactly(windows));
  }
}
