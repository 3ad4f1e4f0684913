package dev.streamq.topic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.ast.TopicName;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.Position;
import dev.streamq.error.StreamQException;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the committed messages that a topic holds now, with no group and no job. */
public final class StoredMessages {
  /** A preview is held in memory. */
  public static final int MAX_MESSAGES = 10_000;

  private static final long MAX_BYTES = 32 << 20;
  private static final Duration POLL = Duration.ofMillis(100);

  private StoredMessages() {}

  /** The values, partition by partition; an empty one is a tombstone. */
  public static List<Optional<byte[]>> read(
      DataSources sources, TopicName topic, @Nullable Integer limit) {
    KafkaCluster cluster = KafkaCluster.of(topic.source());
    Map<TopicPartition, Long> ends;
    try (TopicAdmin admin = sources.admin(cluster)) {
      ends = admin.resolve(admin.describe(List.of(topic.name())), Position.latest()).offsets();
    }
    Properties config = ClientProperties.consumer(sources.clientProperties(cluster));
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
    Collected collected = new Collected(topic, requireNonNullElse(limit, Integer.MAX_VALUE));
    try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(config)) {
      ends.keySet().stream()
          .sorted(Comparator.comparingInt(TopicPartition::partition))
          .forEach(
              partition ->
                  readPartition(
                      consumer, partition, requireNonNull(ends.get(partition)), collected));
    }
    return collected.values;
  }

  private static void readPartition(
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition partition,
      long end,
      Collected collected) {
    consumer.assign(List.of(partition));
    long deadline = 0;
    long reached = -1;
    while (!collected.isFull()) {
      long position = consumer.position(partition, TopicAdmin.DEFAULT_TIMEOUT);
      if (position >= end) {
        return;
      }
      if (position > reached) {
        reached = position;
        deadline = System.nanoTime() + TopicAdmin.DEFAULT_TIMEOUT.toNanos();
      } else if (System.nanoTime() > deadline) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE,
            "Kafka stopped answering for " + partition + ". Check the broker.");
      }
      consumer.poll(POLL).records(partition).stream()
          .filter(message -> message.offset() < end)
          .forEach(message -> collected.add(message.value()));
    }
  }

  private static final class Collected {
    private final List<Optional<byte[]>> values = new ArrayList<>();
    private final TopicName topic;
    private final int limit;
    private long bytes;

    Collected(TopicName topic, int limit) {
      this.topic = topic;
      this.limit = limit;
    }

    boolean isFull() {
      return values.size() >= limit;
    }

    void add(byte @Nullable [] value) {
      if (isFull()) {
        return;
      }
      bytes += value == null ? 0 : value.length;
      if (values.size() == MAX_MESSAGES || bytes > MAX_BYTES) {
        throw StreamQException.invalid(
            "A preview shows at most "
                + MAX_MESSAGES
                + " messages and "
                + (MAX_BYTES >> 20)
                + " MiB, and "
                + topic
                + " holds more. Add LIMIT "
                + values.size()
                + " or less.");
      }
      values.add(Optional.ofNullable(value));
    }
  }
}
