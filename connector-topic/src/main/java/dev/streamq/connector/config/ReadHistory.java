package dev.streamq.connector.config;

import java.io.Serializable;
import java.util.List;

/**
 * What a replay needs to know about the earlier reads of a partition.
 *
 * @param origin the offset where reading first began
 * @param seenUntil an earlier read has processed the messages before this offset
 * @param marks an index from event time to offset, in the order of the offsets
 * @param gap the messages that every read so far has missed
 * @param leaderEpoch that of the log just before the next offset, or {@link #NO_EPOCH}. Kafka tells
 *     by it whether the log was cut back and filled again.
 */
public record ReadHistory(long origin, long seenUntil, List<Mark> marks, Gap gap, int leaderEpoch)
    implements Serializable {
  public static final int NO_EPOCH = -1;

  /**
   * No message from the origin up to {@code offset}, exclusive, has an event time after {@code
   * time}.
   */
  public record Mark(long offset, long time) implements Serializable {}

  public ReadHistory {
    marks = List.copyOf(marks);
  }

  public ReadHistory(long origin, long seenUntil, List<Mark> marks) {
    this(origin, seenUntil, marks, Gap.NONE, NO_EPOCH);
  }

  public ReadHistory withGap(Gap missed) {
    return new ReadHistory(origin, seenUntil, marks, missed, leaderEpoch);
  }

  public ReadHistory withLeaderEpoch(int epoch) {
    return new ReadHistory(origin, seenUntil, marks, gap, epoch);
  }

  public static ReadHistory beginningAt(long offset) {
    return new ReadHistory(offset, 0, List.of());
  }

  /** The time of the last mark, or {@link Long#MIN_VALUE}. */
  public long markedTime() {
    return marks.isEmpty() ? Long.MIN_VALUE : marks.get(marks.size() - 1).time();
  }
}
