package dev.streamq.connector.source.split;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A split while it is being read. Only the task's thread touches it. */
public final class PartitionProgress {
  /** Beyond this many ranges the oldest are merged, which keeps their counts and outer offsets. */
  static final int MAX_RANGES = 32;

  private final TopicPartition partition;
  private final long stopOffset;
  private final List<SkippedRange> skipped;
  private String topicId;
  private long nextOffset;
  private long eventTime;
  private long timedElements;

  public PartitionProgress(PartitionSplit split) {
    this.partition = split.partition();
    this.stopOffset = split.stopOffset();
    this.skipped = new ArrayList<>(split.skipped());
    this.topicId = split.topicId();
    this.nextOffset = split.nextOffset();
    this.eventTime = split.eventTime();
  }

  public TopicPartition partition() {
    return partition;
  }

  public long nextOffset() {
    return nextOffset;
  }

  public long eventTime() {
    return eventTime;
  }

  /** How many times {@link #observe} was called. */
  public long timedElements() {
    return timedElements;
  }

  public void observe(long elementTime) {
    eventTime = Math.max(eventTime, elementTime);
    timedElements++;
  }

  public void moveTo(long offset) {
    nextOffset = offset;
  }

  public void moveTo(String newTopicId, long offset) {
    topicId = newTopicId;
    nextOffset = offset;
  }

  public void recordSkip(SkippedRange range) {
    int last = skipped.size() - 1;
    if (last >= 0
        && skipped.get(last).kind() == range.kind()
        && skipped.get(last).lastOffset() + 1 == range.firstOffset()) {
      skipped.set(last, skipped.get(last).mergedWith(range));
      return;
    }
    skipped.add(range);
    if (skipped.size() > MAX_RANGES) {
      mergeOldestOfCommonestKind();
    }
  }

  /** Merges within the commonest kind, so that a flood of one kind leaves the rare ones exact. */
  private void mergeOldestOfCommonestKind() {
    Map<SkippedRange.Kind, List<Integer>> indexes = new EnumMap<>(SkippedRange.Kind.class);
    for (int i = 0; i < skipped.size(); i++) {
      indexes.computeIfAbsent(skipped.get(i).kind(), kind -> new ArrayList<>()).add(i);
    }
    List<Integer> commonest =
        Collections.max(indexes.values(), Comparator.comparingInt(List::size));
    int oldest = commonest.get(0);
    int next = commonest.get(1);
    skipped.set(oldest, skipped.get(oldest).mergedWith(skipped.remove(next)));
  }

  public PartitionSplit toSplit() {
    return new PartitionSplit(partition, topicId, nextOffset, stopOffset, skipped, eventTime);
  }
}
