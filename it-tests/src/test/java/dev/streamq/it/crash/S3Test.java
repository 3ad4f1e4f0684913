package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.HOP_COUNT;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Backups;
import dev.streamq.it.harness.Certificate;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.S3Server;
import dev.streamq.it.harness.SecuredBroker;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Checkpoints in a real S3 server, from an unmodified Flink in separate processes that reads a
 * secured Kafka.
 */
@Tag("production")
class S3Test {

  private final Path directory = Workspace.newDirectory("s3");

  private final int gatewayPort = Ports.free();

  @Test
  void stateIsRestoredAfterEveryLossAndDropRemovesIt() throws Exception {
    Certificate certificate = Certificate.create(directory);
    Files.writeString(directory.resolve("ca.pem"), certificate.pem());
    Files.writeString(directory.resolve("scram"), "a password");
    String[] endpoint = {
      "registry=jdbc:sqlite:" + directory.resolve("registry.db"), "state-dir=s3://state/streamq"
    };
    try (S3Server store = new S3Server(directory);
        SecuredBroker broker =
            new SecuredBroker(directory.resolve("kafka"), certificate, "unused");
        FlinkProcesses cluster =
            new FlinkProcesses(
                directory,
                1,
                2,
                settings(broker.kafka) + S3Server.flinkSettings(store.port()),
                List.of(),
                S3Server.PLUGINS)) {
      Kafka kafka = broker.kafka;
      broker.setScramPassword("a password");
      try (Child gateway = cluster.startGateway(gatewayPort, endpoint)) {
        Sql sql = FlinkProcesses.connect(gateway, gatewayPort);
        cluster.awaitReady();
        sql.run(
            "CREATE EXTERNAL DATA SOURCE s WITH ("
                + broker.options("SCRAM-SHA-512", "scram")
                + "); CREATE TOPIC $in; CREATE TOPIC $hops;"
                + create("CHECKPOINT_INTERVAL = 'PT1S'", HOP_COUNT.replace("`$in`", "s.`$in`")));
        kafka.send("in", "a,1000", "a,1100");
        sql.awaitCheckpointed("$q");
        assertThat(store.files())
            .anyMatch(file -> file.endsWith("/_metadata"))
            .anyMatch(file -> file.contains("/shared/"));
        sql.run(set("PARALLELISM = 2"));
        kafka.send("in", "a,1200");
        sql.awaitCheckpointed("$q");
      }
      // Only the checkpoint can now bring the three rows back.
      kafka.expireBelow("in", 0, 3);
      // The new processes' first login fails, which must not spoil their later ones.
      broker.setScramPassword("another");
      cluster.close();
      cluster.startJobManager();
      cluster.startTaskManager(0);

      try (Child gateway = cluster.startGateway(gatewayPort, endpoint)) {
        Sql sql = FlinkProcesses.connect(gateway, gatewayPort);
        eventually(
            () ->
                assertThat(sql.show("$q").get("last_error"))
                    .containsIgnoringCase("authentication failed"));
        Files.writeString(directory.resolve("scram"), "another");
        kafka.send("in", "a,2000");
        eventually(() -> assertThat(kafka.values("hops")).containsExactly("a,2000,3"));
        eventually(
            () ->
                assertThat(store.files())
                    .filteredOn(file -> file.endsWith("/_metadata"))
                    .hasSize(1));
        sql.awaitCheckpointed("$q");
        dropAndRestore(sql, store);
      }
    }
  }

  private void dropAndRestore(Sql sql, S3Server store) {
    Backups backups = new Backups(URI.create("http://" + Ports.HOST + ":" + gatewayPort));
    backups.backUp("s3://state/backup");
    assertThat(sql.run("DROP STREAMING QUERY $q")).extracting("offset").containsExactly("4");
    assertThat(store.files()).isNotEmpty().allMatch(file -> file.contains("backup/"));

    backups.restore("s3://state/backup", false);
    assertThat(sql.run("SHOW STREAMING QUERY STATE $q"))
        .extracting("count")
        .containsExactly("4", "4", "1");
    sql.run("DROP STREAMING QUERY $q");
    assertThat(store.files()).allMatch(file -> file.contains("backup/"));
  }

  private String settings(Kafka kafka) {
    return """
        streamq.kafka: %s
        streamq.secrets-dir: %s
        execution.checkpointing.data-inline-threshold: 0 b
        """
        .formatted(kafka.address(), directory);
  }
}
