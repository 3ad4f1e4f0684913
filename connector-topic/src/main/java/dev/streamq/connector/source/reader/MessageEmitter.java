package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.format.Outages;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.connector.source.time.ReaderClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes a message, emits what it held and then moves the partition's offset past it. */
final class MessageEmitter<T>
    implements RecordEmitter<ConsumerRecord<byte[], byte[]>, T, PartitionProgress> {
  private final MessageDecoder<T> decoder;
  private final ReaderMetrics metrics;
  private final @Nullable ReaderClock<T> clock;

  MessageEmitter(MessageDecoder<T> decoder, ReaderMetrics metrics, @Nullable ReaderClock<T> clock) {
    this.clock = clock;
    this.decoder = decoder;
    this.metrics = metrics;
  }

  @Override
  public void emitRecord(
      ConsumerRecord<byte[], byte[]> message, SourceOutput<T> output, PartitionProgress progress)
      throws IOException {
    metrics.read(message);
    long offset = message.offset();
    boolean seen = progress.hasSeen(offset);
    // Decoding ends before emitting begins, so a failure downstream is never blamed on the message.
    List<T> decoded = new ArrayList<>(1);
    if (message.value() != null || decoder.readsTombstones()) {
      decode(message, progress, decoded);
    } else if (!seen) {
      metrics.skippedTombstone();
      skip(SkippedRange.Kind.TOMBSTONE, offset, "", progress);
    }
    for (T element : decoded) {
      output.collect(seen ? decoder.replayed(element) : element, message.timestamp());
      if (clock != null) {
        clock.observe(element, message.offset(), progress);
      }
    }
    progress.moveTo(offset + 1, message.leaderEpoch().orElse(ReadHistory.NO_EPOCH));
  }

  private static void skip(
      SkippedRange.Kind why, long offset, String reason, PartitionProgress progress) {
    progress.recordSkip(
        new SkippedRange(why, offset, offset, 1, System.currentTimeMillis(), reason));
  }

  private void decode(
      ConsumerRecord<byte[], byte[]> message, PartitionProgress progress, List<T> decoded)
      throws IOException {
    try {
      decoder.decode(message, new ListCollector<>(decoded));
    } catch (IOException | RuntimeException e) {
      if (Outages.explain(e)) {
        throw new IOException(
            "A service that the format of topic '" + message.topic() + "' needs does not answer.",
            e);
      }
      metrics.decodingFailed();
      decoded.clear();
      String reason = UndecodableMessageException.reasonOf(e);
      T standIn = decoder.standIn(message, reason);
      if (standIn != null) {
        decoded.add(standIn);
      } else if (decoder.skipsUndecodable()) {
        skip(SkippedRange.Kind.UNDECODABLE, message.offset(), reason, progress);
      } else {
        throw new UndecodableMessageException(message, e);
      }
    }
  }
}
