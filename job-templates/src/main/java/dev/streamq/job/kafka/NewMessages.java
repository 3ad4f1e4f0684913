package dev.streamq.job.kafka;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.preview.Arrivals;
import dev.streamq.runtime.preview.LocalRun;
import dev.streamq.yql.plan.TopicRead;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the committed messages that arrive in topics from now on, for a minute at most. */
public record NewMessages(DataSources sources) implements LocalRun.Messages {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(100);

  @Override
  public void read(
      TopicRead read,
      IntPredicate partitions,
      BooleanSupplier wanted,
      Consumer<ConsumerRecord<byte[], byte[]>> messages) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try (Arrivals arrivals = open(read, partitions)) {
      while (!arrivals.partitions().isEmpty()
          && wanted.getAsBoolean()
          && System.nanoTime() - deadline < 0) {
        for (ConsumerRecord<byte[], byte[]> message : arrivals.poll()) {
          if (wanted.getAsBoolean()) {
            messages.accept(message);
          }
        }
      }
    }
  }

  /** Has no limit of time. */
  public Arrivals open(TopicRead read, IntPredicate partitions) {
    StoredMessages stored = new StoredMessages(sources);
    Map<TopicPartition, Long> ends = stored.ends(read, partitions);
    KafkaConsumer<byte[], byte[]> consumer = stored.consumer(read.cluster());
    consumer.assign(ends.keySet());
    ends.forEach(consumer::seek);
    return new Arrivals() {
      @Override
      public Set<TopicPartition> partitions() {
        return ends.keySet();
      }

      @Override
      public Iterable<ConsumerRecord<byte[], byte[]>> poll() {
        if (ends.isEmpty()) {
          throw StreamQException.invalid(
              "The SELECT reads no partition, so nothing can arrive. Check its WHERE.");
        }
        return consumer.poll(POLL);
      }

      @Override
      public void close() {
        consumer.close();
      }
    };
  }

  @Override
  public @Nullable RegistryAccess registry(TopicRead read) {
    return sources.registry(read.cluster());
  }
}
