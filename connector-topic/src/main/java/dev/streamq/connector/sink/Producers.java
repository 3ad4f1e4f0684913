package dev.streamq.connector.sink;

import dev.streamq.connector.transaction.TransactionLog;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/** Decides which producer sends a subtask's messages, and when they become visible. */
interface Producers extends AutoCloseable {
  /** The producer for the next message. */
  KafkaProducer<byte[], byte[]> forSending();

  /** Waits until the brokers have answered for every message. */
  void flush();

  /** Ends the transaction that is being written, if there is one. Call it after {@link #flush}. */
  Optional<Committable> seal();

  /** Null if there are no transactions. */
  @Nullable TransactionLog snapshot(long snapshot);

  @Override
  void close();

  /** One producer without transactions. */
  record Plain(KafkaProducer<byte[], byte[]> forSending) implements Producers {
    @Override
    public void flush() {
      forSending.flush();
    }

    @Override
    public Optional<Committable> seal() {
      return Optional.empty();
    }

    @Override
    public @Nullable TransactionLog snapshot(long snapshot) {
      return null;
    }

    @Override
    public void close() {
      forSending.close(Duration.ZERO);
    }
  }
}
