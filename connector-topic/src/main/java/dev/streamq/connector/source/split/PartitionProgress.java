package dev.streamq.connector.source.split;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.Gap;
import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.time.EventTime;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A split while it is being read. Only the task's thread touches it. */
public final class PartitionProgress {

  private final TopicPartition partition;
  private final long stopOffset;
  private final SkippedRanges skipped = new SkippedRanges();
  private final TimeIndex index = new TimeIndex();
  private final PartitionTime time;
  private final FutureRows futureRows = new FutureRows();
  private @Nullable WriteTimes written;
  private Gap gap;
  private long origin;
  private long seenUntil;
  private TopicId topicId;
  private long nextOffset;
  private int leaderEpoch;

  /**
   * The latest time of any row, even of a row that did not move the partition's event time. The
   * index is built from this value.
   */
  private long latestTime;

  private long timedElements;

  public PartitionProgress(PartitionSplit split) {
    this.partition = split.partition();
    this.stopOffset = split.stopOffset();
    this.origin = split.history().origin();
    this.seenUntil = split.history().seenUntil();
    this.topicId = split.topicId();
    this.nextOffset = split.nextOffset();
    this.leaderEpoch = split.history().leaderEpoch();
    long now = System.currentTimeMillis();
    this.time = new PartitionTime(split, now);
    this.latestTime = split.latestTime();
    // An earlier release accepted event times far in the future, which made all rows up to now
    // late. Those rows count as missed.
    boolean droppedRowsAsLate =
        split.eventTime() == split.earlyTime()
            && split.eventTime() > now + EventTime.MAX_AHEAD_MILLIS;
    this.gap = split.history().gap().reaching(droppedRowsAsLate ? now : EventTime.NONE);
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
    return time.time();
  }

  public Gap gap() {
    return gap;
  }

  /** Notes that the lost messages have no event time after {@code millis}. */
  public void closeGap(long millis) {
    gap = gap.closedAt(millis);
  }

  /** How many elements with a time there have been. */
  public long timedElements() {
    return timedElements;
  }

  /** Whether the message at {@code offset} was processed before the current replay. */
  public boolean hasSeen(long offset) {
    return offset < seenUntil;
  }

  /** Counts all messages before the parking offset as processed before. */
  public void replayUntil(Parking parking) {
    seenUntil = parking.offsetOf(partition, topicId);
  }

  public boolean isReplaying() {
    return nextOffset < seenUntil;
  }

  /** Call it before the messages of each fetch, if their times are to be observed. */
  public void expect(WriteTimes times) {
    written = times;
  }

  /** Call it before moving past the element's message, which is at {@code offset}. */
  public void observe(long elementTime, long offset, long now) {
    WriteTimes times = requireNonNull(written);
    times.seek(offset);
    time.observe(elementTime, times, now);
    SkippedRange ahead = futureRows.observe(offset, elementTime, times);
    if (ahead != null && !hasSeen(ahead.lastOffset())) {
      skipped.add(ahead);
    }
    count(elementTime);
  }

  /** As {@link #observe}, for a time that comes from the reader's own clock. */
  public void believe(long elementTime) {
    time.believe(elementTime);
    count(elementTime);
  }

  private void count(long elementTime) {
    if (elementTime > latestTime) {
      index.add(nextOffset, latestTime);
      latestTime = elementTime;
    }
    timedElements++;
  }

  /** Call it after the messages of each fetch. */
  public void endFetch(long now) {
    if (written != null && written.isAtEnd()) {
      time.reachEnd(now);
      futureRows.clear();
    }
    written = null;
  }

  /** Notes that every message written before {@code millis} has been read. */
  public void readUpTo(long millis) {
    time.pass(millis);
  }

  /** {@code epoch} is as {@link ReadHistory#leaderEpoch}. */
  public void moveTo(long offset, int epoch) {
    nextOffset = offset;
    leaderEpoch = epoch;
  }

  /** Continues at a later offset, without having seen the messages before it. */
  public void passOver(long offset, long now) {
    if (offset > nextOffset) {
      // A replay that needs this partition must know how late their times can be.
      index.add(nextOffset, latestTime);
      latestTime = Math.max(latestTime, now + EventTime.MAX_AHEAD_MILLIS);
      moveTo(offset, ReadHistory.NO_EPOCH);
    }
  }

  /** Continues at another offset, because messages were lost. */
  public void jump(TopicId newTopicId, long offset, SkippedRange lost) {
    boolean recreated = lost.kind() == SkippedRange.Kind.TOPIC_RECREATED;
    // If a replay was already known to start at expired offsets, its gap has a tighter bound than
    // the present time, and keeps that bound.
    if (lost.kind() != SkippedRange.Kind.EXPIRED || offset > seenUntil || !gap.isOpen()) {
      gap = gap.opened(lost.atMillis());
    }
    if (recreated || offset < nextOffset) {
      // These offsets now belong to other messages.
      origin = Math.min(origin, offset);
      seenUntil = Math.min(seenUntil, offset);
      index.dropAfter(recreated ? -1 : offset);
    }
    skipped.add(lost);
    topicId = newTopicId;
    moveTo(offset, ReadHistory.NO_EPOCH);
  }

  /** Takes a fuller description of the same topic. */
  public void identify(TopicId id) {
    topicId = id;
  }

  public void recordSkip(SkippedRange range) {
    skipped.add(range);
  }

  public PartitionSplit toSplit() {
    if (latestTime > time.time()) {
      index.add(nextOffset, latestTime);
    }
    return new PartitionSplit(
        partition,
        topicId,
        nextOffset,
        stopOffset,
        skipped.list(),
        time.time(),
        time.earlyTime(),
        new ReadHistory(origin, seenUntil, index.marks(), gap, leaderEpoch));
  }
}
