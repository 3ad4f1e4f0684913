package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.status.PartitionStatus;
import dev.streamq.gateway.status.kafka.TopicRetention;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.EmbeddedBroker;
import dev.streamq.standalone.embedded.Ports;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A topic of which most is no longer on the broker's disk. */
@Tag("production")
class TieredStorageTest {
  private static final TopicPartition PARTITION = new TopicPartition("tiered", 0);
  private static final int MESSAGES = 800;

  @Test
  void retentionBySizeCountsWhatIsInRemoteStorage() throws Exception {
    Path directory = Workspace.newDirectory("tiered");
    try (EmbeddedBroker broker =
            new EmbeddedBroker(
                directory.resolve("kafka"),
                Ports.free(),
                settings -> settings.putAll(tiering(directory)));
        Kafka kafka = new Kafka(broker.address());
        Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
      kafka.create("tiered", 1);
      kafka.configure("tiered", "segment.bytes", "1048576");
      kafka.configure("tiered", "retention.bytes", "10000000");
      kafka.configure("tiered", "local.retention.bytes", "1100000");
      kafka.configure("tiered", "remote.storage.enable", "true");
      kafka.send("tiered", 0, Collections.nCopies(MESSAGES, "x".repeat(10_000)));
      eventually(
          () ->
              assertThat(
                      admin
                          .listOffsets(Map.of(PARTITION, OffsetSpec.earliestLocal()))
                          .partitionResult(PARTITION)
                          .get()
                          .offset())
                  .isGreaterThan(MESSAGES * 2 / 3));

      PartitionStatus unread =
          new PartitionStatus(0, PARTITION, 0L, 0L, 0L, (long) MESSAGES, null, null, null);
      Optional<TopicRetention.Risk> risk =
          new TopicRetention(admin, List.of(unread)).bySize(Instant.EPOCH, 0.5, row -> 1);

      // There is room for about 200 more messages, and one comes each second.
      assertThat(risk.orElseThrow().at().getEpochSecond()).isBetween(180L, 200L);
    }
  }

  private static Map<String, String> tiering(Path directory) {
    return Map.of(
        "remote.log.storage.system.enable", "true",
        "remote.log.storage.manager.class.name",
            "org.apache.kafka.server.log.remote.storage.LocalTieredStorage",
        "rsm.config.dir", directory.resolve("remote").toString(),
        "remote.log.metadata.manager.listener.name", "PLAINTEXT",
        "rlmm.config.remote.log.metadata.topic.replication.factor", "1",
        "rlmm.config.remote.log.metadata.topic.num.partitions", "1",
        "remote.log.manager.task.interval.ms", "200",
        "log.retention.check.interval.ms", "200",
        "log.initial.task.delay.ms", "200");
  }
}
