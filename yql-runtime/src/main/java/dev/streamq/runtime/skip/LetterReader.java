package dev.streamq.runtime.skip;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ClientProperties;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the dead letters of a redrive, one partition after the other, so always in the same order.
 * It never waits.
 */
final class LetterReader implements AutoCloseable {
  private final Redrive redrive;
  private final Deque<Integer> left;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private @Nullable TopicPartition current;

  LetterReader(Redrive redrive, Map<String, String> properties) {
    this.redrive = redrive;
    this.left = new ArrayDeque<>(new TreeSet<>(redrive.from().keySet()));
    Properties config = ClientProperties.consumer(properties);
    config.remove(ConsumerConfig.CLIENT_ID_CONFIG);

    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    this.consumer = new KafkaConsumer<>(config);
  }

  boolean isDone() {
    return left.isEmpty();
  }

  List<ConsumerRecord<byte[], byte[]>> poll() {
    int partition = left.getFirst();
    long until = requireNonNull(redrive.until().get(partition));
    if (current == null) {
      current = new TopicPartition(redrive.topic(), partition);
      consumer.assign(List.of(current));
      consumer.seek(current, requireNonNull(redrive.from().get(partition)));
    }
    List<ConsumerRecord<byte[], byte[]>> letters =
        consumer.poll(Duration.ZERO).records(current).stream()
            .filter(letter -> letter.offset() < until)
            .toList();
    if (hasReached(current, until)) {
      left.removeFirst();
      current = null;
    }
    return letters;
  }

  private boolean hasReached(TopicPartition partition, long offset) {
    try {
      return consumer.position(partition, Duration.ZERO) >= offset;
    } catch (TimeoutException e) {
      return false;
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
