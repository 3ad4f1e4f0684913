package dev.streamq.connector.source.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which failures of a format are the message's fault. */
class MessageEmitterTest {
  private final PartitionProgress progress =
      new PartitionProgress(
          new PartitionSplit(
              new TopicPartition("t", 0), TopicId.parse("id"), 0, PartitionSplit.NO_STOP));

  /** Named and worded as in Confluent's client. */
  private static final class RestClientException extends Exception {
    private static final long serialVersionUID = 1L;

    RestClientException(int code) {
      super("The registry says no; error code: " + code);
    }
  }

  private record Failing(Exception cause) implements MessageDecoder<String> {
    @Override
    public boolean readsTombstones() {
      return false;
    }

    @Override
    public boolean skipsUndecodable() {
      return true;
    }

    @Override
    public void decode(ConsumerRecord<byte[], byte[]> message, Collector<String> out)
        throws IOException {
      throw new IOException("Failed to deserialize", cause);
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }
  }

  static Stream<Exception> outages() {
    return Stream.of(
        new ConnectException(),
        new SocketTimeoutException(),
        new UnknownHostException(),
        new RestClientException(50003),
        new RestClientException(401));
  }

  static Stream<Exception> faults() {
    return Stream.of(new EOFException(), new RestClientException(40403));
  }

  @ParameterizedTest
  @MethodSource("outages")
  void anOutageLeavesTheMessageToBeReadAgain(Exception cause) {
    assertThatThrownBy(() -> emit(cause)).hasMessageContaining("does not answer");
    assertThat(progress.nextOffset()).isZero();
    assertThat(progress.toSplit().skipped()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFaultOfTheMessageIsSkippedWithItsReason(Exception cause) throws IOException {
    emit(cause);
    assertThat(progress.toSplit().skipped())
        .extracting(SkippedRange::reason)
        .containsExactly(
            "Failed to deserialize: "
                + (cause instanceof EOFException ? "EOFException" : cause.getMessage()));
  }

  private void emit(Exception cause) throws IOException {
    new MessageEmitter<>(
            new Failing(cause),
            new ReaderMetrics(UnregisteredMetricsGroup.createSourceReaderMetricGroup()),
            null)
        .emitRecord(new ConsumerRecord<>("t", 0, 0, null, new byte[1]), null, progress);
  }
}
