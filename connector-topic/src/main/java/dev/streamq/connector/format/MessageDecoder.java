package dev.streamq.connector.format;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Turns one message into any number of elements. */
@PublicEvolving
public interface MessageDecoder<T> extends Serializable, ResultTypeQueryable<T> {

  /** Passes each message on whole, tombstones included. */
  static MessageDecoder<TopicMessage> raw() {
    return new RawDecoder();
  }

  /** Decodes each message's value; tombstones are skipped and counted. */
  static <T> MessageDecoder<T> value(DeserializationSchema<T> schema) {
    return new ValueDecoder<>(schema);
  }

  default void open(DeserializationSchema.InitializationContext context) throws Exception {}

  /**
   * Whether a message without a value means anything here. If not, the source skips and counts it.
   */
  boolean readsTombstones();

  /** Whether the source skips and counts a message that cannot be decoded, rather than fail. */
  default boolean skipsUndecodable() {
    return false;
  }

  /**
   * An element to emit in place of a message that cannot be decoded, which leaves that message to a
   * later operator. Null if the source itself is to fail or skip.
   */
  default @Nullable T standIn(ConsumerRecord<byte[], byte[]> message, String reason) {
    return null;
  }

  /**
   * Whether the messages of the partitions with that number are needed. If not, the source fetches
   * none of them, and lets its offset follow their end. It may be called in any thread, and before
   * {@link #open}.
   */
  default boolean readsPartition(int partition) {
    return true;
  }

  /** Whether the subtask is to end now. It asks before each message, and about once a second. */
  default boolean isEndOfStream() {
    return false;
  }

  /** Marks an element whose message was already processed before the current replay. */
  default T replayed(T element) {
    return element;
  }

  void decode(ConsumerRecord<byte[], byte[]> message, Collector<T> out) throws IOException;
}
