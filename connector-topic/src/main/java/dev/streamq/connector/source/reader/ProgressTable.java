package dev.streamq.connector.source.reader;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the progress of a reader's partitions. It applies the changes of offset that come without a
 * message, such as transaction markers and jumps over lost data.
 */
final class ProgressTable implements FetchedBatch.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressTable.class);

  private final Map<TopicPartition, PartitionProgress> partitions = new HashMap<>();
  private final ReaderMetrics metrics;
  private Runnable afterEachBatch = () -> {};

  private boolean failOnDataLoss;
  private boolean closed;

  ProgressTable(ReaderMetrics metrics) {
    this.metrics = metrics;
  }

  ReaderMetrics metrics() {
    return metrics;
  }

  void afterEachBatch(Runnable action) {
    afterEachBatch = action;
  }

  void failOnDataLoss(boolean fail) {
    failOnDataLoss = fail;
  }

  /**
   * Ignores all further batches. Flink also recycles the batches that a closing reader never
   * emitted, and those must not move the offsets.
   */
  void close() {
    closed = true;
  }

  boolean isReplaying() {
    return partitions.values().stream().anyMatch(PartitionProgress::isReplaying);
  }

  PartitionProgress add(PartitionSplit split) {
    PartitionProgress progress = new PartitionProgress(split);
    partitions.put(split.partition(), progress);
    return progress;
  }

  @Override
  public void batchBegins(FetchedBatch batch) {
    batch.writeTimes().forEach((partition, times) -> progressOf(partition).expect(times));
  }

  @Override
  public void batchEmitted(FetchedBatch batch) {
    if (closed) {
      return;
    }
    batch
        .positions()
        .forEach(
            (partition, position) ->
                progressOf(partition)
                    .moveTo(
                        position.offset(), position.leaderEpoch().orElse(ReadHistory.NO_EPOCH)));
    batch
        .passedOver()
        .forEach(
            (partition, offset) ->
                progressOf(partition).passOver(offset, System.currentTimeMillis()));
    for (Jump jump : batch.jumps()) {
      SkippedRange lost = jump.lost();
      if (failOnDataLoss) {
        throw new DataLossException(jump);
      }
      LOG.warn("{} Continuing at offset {}.", DataLossException.describe(jump), jump.offset());
      metrics.lost(lost);
      progressOf(jump.partition()).jump(jump.topicId(), jump.offset(), lost);
    }
    batch.topicIds().forEach((partition, id) -> progressOf(partition).identify(id));
    afterEachBatch.run();
  }

  private PartitionProgress progressOf(TopicPartition partition) {
    return requireNonNull(partitions.get(partition));
  }
}
