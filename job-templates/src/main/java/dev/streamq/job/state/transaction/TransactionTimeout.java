package dev.streamq.job.state.transaction;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.error.StreamQException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Refuses exactly once on brokers that cannot give it, or with a transaction timeout that they
 * would reject or that would expire between checkpoints.
 */
public final class TransactionTimeout {
  private static final String BROKER_MAXIMUM = "transaction.max.timeout.ms";
  private static final String PROPERTY =
      "'"
          + TopicOptions.PROPERTIES_PREFIX
          + ProducerConfig.TRANSACTION_TIMEOUT_CONFIG
          + "' on the data source or table";

  private TransactionTimeout() {}

  public static void check(Map<String, String> properties, Duration checkpointInterval) {
    long timeout = timeoutMillis(properties);
    requireSupport(properties);
    if (checkpointInterval.multipliedBy(2).toMillis() > timeout) {
      throw StreamQException.invalid(
          "Exactly once needs a transaction timeout of at least twice the CHECKPOINT_INTERVAL ("
              + checkpointInterval
              + "), and it is "
              + timeout
              + " ms. Shorten the interval, or raise "
              + PROPERTY
              + ".");
    }
    brokerMaximum(properties)
        .filter(maximum -> timeout > maximum)
        .ifPresent(
            maximum -> {
              throw StreamQException.invalid(
                  "The transaction timeout of "
                      + timeout
                      + " ms is above the broker's "
                      + BROKER_MAXIMUM
                      + " of "
                      + maximum
                      + ". Raise that, or lower "
                      + PROPERTY
                      + ".");
            });
  }

  private static void requireSupport(Map<String, String> properties) {
    try (TransactionAdmin admin = new TransactionAdmin(properties)) {
      if (!admin.isSupported()) {
        throw StreamQException.invalid(
            "Exactly once needs brokers that can list and describe transactions, as those of Kafka 3.0 and later can. Those at "
                + properties.get(ClientProperties.BOOTSTRAP_SERVERS)
                + " cannot. Use DELIVERY_GUARANTEE = \"at_least_once\".");
      }
    }
  }

  private static long timeoutMillis(Map<String, String> properties) {
    String given = properties.get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    if (given != null && !given.strip().matches("[0-9]{1,10}")) {
      throw StreamQException.invalid(
          "Give " + PROPERTY + " in milliseconds, not as '" + given + "'.");
    }
    return given == null
        ? TopicSink.DEFAULT_TRANSACTION_TIMEOUT.toMillis()
        : Long.parseLong(given.strip());
  }

  /** Empty if the broker does not tell; it then refuses too long a timeout when the job starts. */
  private static Optional<Long> brokerMaximum(Map<String, String> properties) {
    try (TopicAdmin admin = new TopicAdmin(properties)) {
      return Optional.ofNullable(admin.brokerSettings().get(BROKER_MAXIMUM)).map(Long::valueOf);
    }
  }
}
