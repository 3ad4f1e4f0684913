package dev.streamq.connector.source.split;

import dev.streamq.connector.config.ReadHistory;
import org.apache.kafka.common.TopicPartition;

/** A split while it is being read. Only the task's thread touches it. */
public final class PartitionProgress {

  private final TopicPartition partition;
  private final long stopOffset;
  private final SkippedRanges skipped = new SkippedRanges();
  private final TimeIndex index = new TimeIndex();
  private long origin;
  private long seenUntil;
  private String topicId;
  private long nextOffset;
  private long eventTime;
  private long timedElements;

  public PartitionProgress(PartitionSplit split) {
    this.partition = split.partition();
    this.stopOffset = split.stopOffset();
    this.origin = split.history().origin();
    this.seenUntil = split.history().seenUntil();
    this.topicId = split.topicId();
    this.nextOffset = split.nextOffset();
    this.eventTime = split.eventTime();
    split.skipped().forEach(skipped::add);
    split.history().marks().forEach(mark -> index.add(mark.offset(), mark.time()));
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

  /** Whether an earlier read has had the message at that offset. */
  public boolean hasSeen(long offset) {
    return offset < seenUntil;
  }

  /** Call it before moving past the element's message. */
  public void observe(long elementTime) {
    if (elementTime > eventTime) {
      index.add(nextOffset, eventTime);
      eventTime = elementTime;
    }
    timedElements++;
  }

  public void moveTo(long offset) {
    nextOffset = offset;
  }

  public void moveTo(String newTopicId, long offset) {
    if (!newTopicId.equals(topicId) || offset < nextOffset) {
      // These offsets now belong to other messages.
      origin = Math.min(origin, offset);
      seenUntil = Math.min(seenUntil, offset);
      index.dropAfter(newTopicId.equals(topicId) ? offset : -1);
    }
    topicId = newTopicId;
    nextOffset = offset;
  }

  public void recordSkip(SkippedRange range) {
    skipped.add(range);
  }

  public PartitionSplit toSplit() {
    return new PartitionSplit(
        partition,
        topicId,
        nextOffset,
        stopOffset,
        skipped.list(),
        eventTime,
        new ReadHistory(origin, seenUntil, index.marks()));
  }
}
