package dev.streamq.connector.sink;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * What a table's sink does with a message between making and sending it.
 *
 * @param checked whether a message that its topic would refuse is found before it is sent
 * @param partitioner null to leave the choice to Kafka's client
 * @param bufferedKeys if above 0, only the last message of each key is sent, once that many keys
 *     are waiting
 * @param bufferInterval how long a message waits at most
 */
public record Writing<T>(
    boolean checked,
    @Nullable KafkaPartitioner<T> partitioner,
    int bufferedKeys,
    Duration bufferInterval)
    implements Serializable {
  static <T> Writing<T> plain() {
    return new Writing<>(false, null, 0, Duration.ZERO);
  }
}
