package dev.streamq.job.kafka;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.Position;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.preview.LocalRun;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.TopicRead;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads the committed messages that topics hold now, partition by partition, with no group and no
 * job.
 */
public record StoredMessages(DataSources sources) implements LocalRun.Messages {
  private static final Duration POLL = Duration.ofMillis(100);

  /** The last offsets of a partition may be a transaction's marker, or tombstones. */
  private static final int LEAST_SHARE = 10;

  @Override
  public void read(
      TopicRead read,
      IntPredicate partitions,
      BooleanSupplier wanted,
      Consumer<ConsumerRecord<byte[], byte[]>> messages) {
    Map<TopicPartition, Long> ends = ends(read, partitions);
    try (KafkaConsumer<byte[], byte[]> consumer = consumer(read.cluster())) {
      ends.forEach((partition, end) -> readPartition(consumer, partition, end, wanted, messages));
    }
  }

  Map<TopicPartition, Long> ends(TopicRead read, IntPredicate partitions) {
    Map<TopicPartition, Long> ends =
        new TreeMap<>(
            Comparator.comparing(TopicPartition::topic)
                .thenComparingInt(TopicPartition::partition));
    try (TopicAdmin admin = sources.admin(read.cluster())) {
      ends.putAll(admin.resolve(admin.describe(read.topics()), Position.latest()).offsets());
    }
    ends.keySet().removeIf(partition -> !partitions.test(partition.partition()));
    return ends;
  }

  @Override
  public @Nullable RegistryAccess registry(TopicRead read) {
    return sources.registry(read.cluster());
  }

  /** How many messages a topic holds at most, and its newest, oldest first. */
  public record Sample(long size, List<ConsumerRecord<byte[], byte[]>> newest) {}

  /** Takes up to {@code most} messages, from the ends of several partitions. */
  public Sample sample(KafkaCluster cluster, String topic, int most) {
    Map<TopicPartition, Long> starts;
    Map<TopicPartition, Long> ends;
    try (TopicAdmin admin = sources.admin(cluster)) {
      List<TopicInfo> topics = admin.describe(List.of(topic));
      starts = admin.resolve(topics, Position.earliest()).offsets();
      ends = admin.resolve(topics, Position.latest()).offsets();
    }
    ToLongFunction<TopicPartition> size =
        partition -> ends.getOrDefault(partition, 0L) - starts.getOrDefault(partition, 0L);
    List<TopicPartition> filled =
        ends.keySet().stream()
            .filter(partition -> size.applyAsLong(partition) > 0)
            .limit(most / LEAST_SHARE)
            .toList();
    List<ConsumerRecord<byte[], byte[]>> newest = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer = consumer(cluster)) {
      for (TopicPartition partition : filled) {
        long end = ends.getOrDefault(partition, 0L);
        consumer.assign(List.of(partition));
        consumer.seek(partition, end - Math.min(size.applyAsLong(partition), most / filled.size()));
        readPartition(consumer, partition, end, () -> true, newest::add);
      }
    }
    newest.sort(Comparator.comparingLong(ConsumerRecord::timestamp));
    return new Sample(ends.keySet().stream().mapToLong(size).sum(), newest);
  }

  /** Empty if the partition has no committed message at that offset. */
  public Optional<ConsumerRecord<byte[], byte[]>> at(
      KafkaCluster cluster, TopicPartition partition, long offset) {
    long end =
        ends(new TopicRead("", cluster, List.of(partition.topic())), number -> true)
            .getOrDefault(partition, 0L);
    List<ConsumerRecord<byte[], byte[]>> found = new ArrayList<>();
    if (offset >= 0 && offset < end) {
      try (KafkaConsumer<byte[], byte[]> consumer = consumer(cluster)) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, offset);
        readPartition(consumer, partition, offset + 1, () -> true, found::add);
      }
    }
    return found.stream().filter(message -> message.offset() == offset).findAny();
  }

  KafkaConsumer<byte[], byte[]> consumer(KafkaCluster cluster) {
    Properties config = ClientProperties.consumer(sources.clientProperties(cluster));
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
    return new KafkaConsumer<>(config);
  }

  private static void readPartition(
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition partition,
      long end,
      BooleanSupplier wanted,
      Consumer<ConsumerRecord<byte[], byte[]>> messages) {
    consumer.assign(List.of(partition));
    long deadline = 0;
    long reached = -1;
    while (wanted.getAsBoolean()) {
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
      for (ConsumerRecord<byte[], byte[]> message : consumer.poll(POLL).records(partition)) {
        if (message.offset() < end && wanted.getAsBoolean()) {
          messages.accept(message);
        }
      }
    }
  }
}
