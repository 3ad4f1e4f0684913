package dev.streamq.connector.transaction;

import java.time.Duration;
import java.util.Properties;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.utils.ProducerIdAndEpoch;

/** What exactly once needs of Kafka's producer beyond its public interface. */
public final class TransactionInternals {
  private TransactionInternals() {}

  /** The producer's open transaction. */
  public static SealedTransaction transactionOf(
      KafkaProducer<byte[], byte[]> producer, String id, long after) {
    try {
      ProducerIdAndEpoch identity =
          (ProducerIdAndEpoch) FieldUtils.readField(manager(producer), "producerIdAndEpoch", true);
      return new SealedTransaction(id, identity.producerId, identity.epoch, after);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A producer that can commit a transaction which another one began. Kafka's own cannot. */
  public static KafkaProducer<byte[], byte[]> resume(
      Properties config, String id, long producerId, short epoch) {
    FlinkKafkaInternalProducer<byte[], byte[]> producer =
        new FlinkKafkaInternalProducer<>(config, id);
    try {
      keepProtocol(producer);
      producer.resumeTransaction(producerId, epoch);
      return producer;
    } catch (RuntimeException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
  }

  /**
   * A producer that learns of a newer protocol for transactions initializes its id again just after
   * its next commit. The broker then no longer says that it was committed, and it would pass for
   * aborted. This keeps the producer to the protocol that it has.
   */
  public static void keepProtocol(KafkaProducer<byte[], byte[]> producer) {
    try {
      FieldUtils.writeField(
          manager(producer), "latestFinalizedFeaturesEpoch", Long.MAX_VALUE, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object manager(KafkaProducer<byte[], byte[]> producer)
      throws IllegalAccessException {
    return FieldUtils.readField(producer, "transactionManager", true);
  }
}
