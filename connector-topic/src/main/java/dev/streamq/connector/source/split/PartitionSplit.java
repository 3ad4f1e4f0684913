package dev.streamq.connector.source.split;

import dev.streamq.connector.config.ReadHistory;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;

/**
 * How far one partition has been read.
 *
 * @param topicId the topic to which the offsets belong
 * @param nextOffset always a real offset, never a marker such as "latest"
 * @param stopOffset exclusive; {@link #NO_STOP} for a read that never ends
 * @param eventTime the largest so far, in milliseconds; {@link Long#MIN_VALUE} if none is known
 */
public record PartitionSplit(
    TopicPartition partition,
    String topicId,
    long nextOffset,
    long stopOffset,
    List<SkippedRange> skipped,
    long eventTime,
    ReadHistory history)
    implements SourceSplit {
  public static final long NO_STOP = Long.MAX_VALUE;

  public PartitionSplit {
    if (nextOffset < 0) {
      throw new IllegalArgumentException("Not a real offset for " + partition + ": " + nextOffset);
    }
    skipped = List.copyOf(skipped);
  }

  /** A partition of which nothing has been read. */
  public PartitionSplit(TopicPartition partition, String topicId, long offset, long stopOffset) {
    this(
        partition,
        topicId,
        offset,
        stopOffset,
        List.of(),
        Long.MIN_VALUE,
        ReadHistory.beginningAt(offset));
  }

  /**
   * Where the messages begin that no read has had yet. During a replay that is ahead of the next
   * one.
   */
  public long firstUnseen() {
    return Math.max(nextOffset, history.seenUntil());
  }

  public static String idOf(TopicPartition partition) {
    return partition.toString();
  }

  @Override
  public String splitId() {
    return idOf(partition);
  }
}
