package dev.streamq.runtime.guard;

import java.util.List;

/**
 * What a checkpoint holds of an operator that goes by event time.
 *
 * @param written and {@code padded} are those of the {@link TimeCut} from which the operator went
 *     on
 */
public record TimeMark(long watermark, long written, List<Long> padded) {
  /** The name of a state has the version of its form. This one holds a time for each subtask. */
  public static final String WATERMARK = "streamq-watermark-1";

  /**
   * Holds {@code written} and then {@code padded}, from one subtask. Empty if no replay built the
   * operator.
   */
  public static final String CUT = "streamq-cut-1";

  public static TimeMark of(List<Long> watermarks, List<Long> cut) {
    return new TimeMark(
        watermarks.stream().min(Long::compare).orElse(TimeCut.NONE),
        cut.isEmpty() ? TimeCut.NONE : cut.get(0),
        cut.stream().skip(1).toList());
  }

  /** The time up to which an earlier job has written the input's rows that have no partner. */
  public long paddedAt(int input) {
    return input < padded.size() ? padded.get(input) : TimeCut.NONE;
  }
}
