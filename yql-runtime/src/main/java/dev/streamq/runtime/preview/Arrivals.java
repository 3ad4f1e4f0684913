package dev.streamq.runtime.preview;

import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The messages that arrive in some partitions. */
public interface Arrivals extends AutoCloseable {
  Set<TopicPartition> partitions();

  /** Waits briefly if there are none. */
  Iterable<ConsumerRecord<byte[], byte[]>> poll();

  @Override
  void close();
}
