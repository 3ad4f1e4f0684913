package dev.streamq.status;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.Position;
import dev.streamq.error.StreamQException;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.KafkaCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Asks brokers where topics end, for the span of one statement. A broker that does not answer
 * delays it once.
 */
public final class EndOffsets implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private final DataSources sources;
  private final Map<KafkaCluster, TopicAdmin> admins = new HashMap<>();
  private final Set<KafkaCluster> silent = new HashSet<>();
  private final Map<Topic, Optional<Position.Offsets>> answers = new HashMap<>();

  public EndOffsets(DataSources sources) {
    this.sources = sources;
  }

  /** Empty if the broker does not answer, or has no such topic. */
  Optional<Position.Offsets> of(KafkaCluster cluster, String topic) {
    return answers.computeIfAbsent(new Topic(cluster, topic), this::ask);
  }

  private Optional<Position.Offsets> ask(Topic topic) {
    if (silent.contains(topic.cluster())) {
      return Optional.empty();
    }
    try {
      TopicAdmin admin =
          admins.computeIfAbsent(
              topic.cluster(),
              cluster -> new TopicAdmin(sources.clientProperties(cluster), TIMEOUT));
      return Optional.of(admin.resolve(admin.describe(List.of(topic.name())), Position.latest()));
    } catch (BrokerException | StreamQException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        silent.add(topic.cluster());
      }
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    admins.values().forEach(TopicAdmin::close);
  }

  private record Topic(KafkaCluster cluster, String name) {}
}
