package dev.streamq.connector.source.reader;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.SkippedRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Decodes a message, emits what it held and then moves the partition's offset past it. */
final class MessageEmitter<T>
    implements RecordEmitter<ConsumerRecord<byte[], byte[]>, T, PartitionProgress> {
  private final MessageDecoder<T> decoder;
  private final ReaderMetrics metrics;
  // Decoding ends before emitting begins, so a failure downstream is never blamed on the message.
  private final List<T> decoded = new ArrayList<>();
  private final Collector<T> intoDecoded = new ListCollector<>(decoded);

  MessageEmitter(MessageDecoder<T> decoder, ReaderMetrics metrics) {
    this.decoder = decoder;
    this.metrics = metrics;
  }

  @Override
  public void emitRecord(
      ConsumerRecord<byte[], byte[]> message, SourceOutput<T> output, PartitionProgress progress)
      throws IOException {
    metrics.read(message);
    long offset = message.offset();
    if (message.value() == null && !decoder.readsTombstones()) {
      metrics.skippedTombstone();
      progress.recordSkip(
          new SkippedRange(
              SkippedRange.Kind.TOMBSTONE, offset, offset, 1, System.currentTimeMillis()));
    } else {
      decode(message);
      for (T element : decoded) {
        output.collect(element, message.timestamp());
      }
    }
    progress.moveTo(offset + 1);
  }

  private void decode(ConsumerRecord<byte[], byte[]> message) throws UndecodableMessageException {
    decoded.clear();
    try {
      decoder.decode(message, intoDecoded);
    } catch (IOException | RuntimeException e) {
      metrics.decodingFailed();
      throw new UndecodableMessageException(message, e);
    }
  }
}
