package dev.streamq.job.state.handover;

import dev.streamq.connector.config.Gap;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.EventTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where one partition's read begins in a new generation, and what it knows of the messages before.
 */
record Resumption(long offset, ReadHistory history) {
  /** Continues with the first message that has never been read. */
  static Resumption after(PartitionSplit split) {
    int epoch =
        split.firstUnseen() == split.nextOffset()
            ? split.history().leaderEpoch()
            : ReadHistory.NO_EPOCH;
    return new Resumption(
        split.firstUnseen(),
        ReadHistory.beginningAt(split.history().origin()).withLeaderEpoch(epoch));
  }

  /** Goes back to where the query began. */
  static Resumption fromOrigin(PartitionSplit split) {
    return new Resumption(
        split.history().origin(),
        new ReadHistory(split.history().origin(), split.firstUnseen(), List.of()));
  }

  /** Goes back to that offset, which from now on counts as where the query began. */
  static Resumption beginningAt(long offset, PartitionSplit split) {
    long start = Math.min(offset, split.firstUnseen());
    return new Resumption(start, new ReadHistory(start, split.firstUnseen(), List.of()));
  }

  /**
   * Goes back to {@code offset}. The caller guarantees that all messages before it have an event
   * time earlier than {@code time}.
   */
  static Resumption at(long offset, long time, PartitionSplit split) {
    long start = Math.min(offset, split.firstUnseen());
    // The read takes a mark's time as the partition's event time, so no mark may lie in the future.
    return start <= split.history().origin() || time > System.currentTimeMillis()
        ? beginningAt(start, split)
        : new Resumption(
            start,
            new ReadHistory(
                split.history().origin(),
                split.firstUnseen(),
                List.of(new ReadHistory.Mark(start, time - 1))));
  }

  /**
   * Goes back as little as the split's index allows, so as to see every message with at least that
   * time.
   */
  static Resumption before(long time, PartitionSplit split) {
    List<ReadHistory.Mark> marks = marksOf(split).takeWhile(mark -> !reaches(mark, time)).toList();
    return marks.isEmpty()
        ? fromOrigin(split)
        : new Resumption(
            marks.get(marks.size() - 1).offset(),
            new ReadHistory(split.history().origin(), split.firstUnseen(), marks));
  }

  /**
   * Whether an earlier topic of the same name, since deleted, may have held a message with at least
   * that event time.
   */
  static boolean precedesTopic(long time, PartitionSplit split) {
    return marksOf(split).limit(1).anyMatch(mark -> mark.offset() == 0 && reaches(mark, time));
  }

  private static Stream<ReadHistory.Mark> marksOf(PartitionSplit split) {
    return Stream.concat(
        split.history().marks().stream().filter(mark -> mark.offset() < split.nextOffset()),
        Stream.of(new ReadHistory.Mark(split.nextOffset(), split.latestTime())));
  }

  /** Whether the index began only after messages had been read whose times it does not know. */
  static boolean lacksEarlyTimes(PartitionSplit split) {
    return marksOf(split)
        .limit(1)
        .anyMatch(
            mark -> mark.time() == EventTime.NONE && mark.offset() > split.history().origin());
  }

  private static boolean reaches(ReadHistory.Mark mark, long time) {
    return mark.time() != EventTime.NONE && mark.time() >= time;
  }

  /**
   * Whether a mark in the time index shows that the messages before this offset are too old to
   * matter. False if the index does not reach back that far.
   */
  boolean isMarked() {
    return history.markedTime() != EventTime.NONE;
  }

  Resumption startingAt(long later) {
    return new Resumption(
        later, later == offset ? history : history.withLeaderEpoch(ReadHistory.NO_EPOCH));
  }

  Resumption withGap(Gap gap) {
    return new Resumption(offset, history.withGap(gap));
  }

  long messagesReadAgain() {
    return Math.max(0, history.seenUntil() - offset);
  }
}
