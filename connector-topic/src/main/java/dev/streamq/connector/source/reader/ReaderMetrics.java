package dev.streamq.connector.source.reader;

import dev.streamq.connector.source.split.SkippedRange;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Flink's standard source metrics, the checkpoint's age, and counts of what was skipped. */
final class ReaderMetrics {
  private static final long UNKNOWN = -1;

  private final Map<TopicPartition, Long> lags = new ConcurrentHashMap<>();
  private final Counter bytesIn;
  private final Counter decodingErrors;
  private final Counter skippedTombstones;
  private final Counter expiredMessages;
  private final Counter dataLossEvents;
  private volatile long fetchLagMillis = UNKNOWN;
  private volatile long checkpointedAt = System.nanoTime();

  ReaderMetrics(SourceReaderMetricGroup group) {
    bytesIn = group.getIOMetricGroup().getNumBytesInCounter();
    decodingErrors = group.getNumRecordsInErrorsCounter();
    skippedTombstones = group.counter("skippedTombstones");
    expiredMessages = group.counter("expiredMessages");
    dataLossEvents = group.counter("dataLossEvents");
    group.setPendingRecordsGauge(() -> lags.values().stream().mapToLong(Long::longValue).sum());
    group.gauge("currentFetchEventTimeLag", () -> fetchLagMillis);
    group.gauge(
        "checkpointAge", () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - checkpointedAt));
  }

  /** Called on the fetcher thread. */
  void fetched(TopicPartition partition, long lag, List<ConsumerRecord<byte[], byte[]>> messages) {
    lags.put(partition, Math.max(0, lag));
    if (!messages.isEmpty()) {
      fetchLagMillis = System.currentTimeMillis() - messages.get(messages.size() - 1).timestamp();
    }
  }

  /** Called on the fetcher thread. */
  void finished(TopicPartition partition) {
    lags.remove(partition);
  }

  void read(ConsumerRecord<byte[], byte[]> message) {
    // Kafka reports an absent key or value as size -1.
    bytesIn.inc(
        (long) Math.max(0, message.serializedKeySize())
            + Math.max(0, message.serializedValueSize()));
  }

  void checkpointed() {
    checkpointedAt = System.nanoTime();
  }

  void decodingFailed() {
    decodingErrors.inc();
  }

  void skippedTombstone() {
    skippedTombstones.inc();
  }

  void lost(SkippedRange range) {
    dataLossEvents.inc();
    expiredMessages.inc(range.count());
  }
}
