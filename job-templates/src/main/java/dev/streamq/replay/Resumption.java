package dev.streamq.replay;

import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.source.split.PartitionSplit;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where one partition's read begins in a new generation, and what it knows of the messages before.
 */
record Resumption(long offset, ReadHistory history) {
  /** Goes on with the first message that no read has had. */
  static Resumption after(PartitionSplit split) {
    return new Resumption(split.firstUnseen(), ReadHistory.beginningAt(split.history().origin()));
  }

  /** Goes back to where the query began. */
  static Resumption fromOrigin(PartitionSplit split) {
    return new Resumption(
        split.history().origin(),
        new ReadHistory(split.history().origin(), split.firstUnseen(), List.of()));
  }

  /**
   * Goes back as little as the split's index allows, so as to see every message with at least that
   * time.
   */
  static Resumption before(long time, PartitionSplit split) {
    List<ReadHistory.Mark> marks =
        Stream.concat(
                split.history().marks().stream().filter(mark -> mark.offset() < split.nextOffset()),
                Stream.of(new ReadHistory.Mark(split.nextOffset(), split.eventTime())))
            .takeWhile(mark -> mark.time() < time || mark.time() == Long.MIN_VALUE)
            .toList();
    return marks.isEmpty()
        ? fromOrigin(split)
        : new Resumption(
            marks.get(marks.size() - 1).offset(),
            new ReadHistory(split.history().origin(), split.firstUnseen(), marks));
  }

  long messagesReadAgain() {
    return Math.max(0, history.seenUntil() - offset);
  }
}
