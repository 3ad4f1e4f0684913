package dev.streamq.runtime.guard;

import java.io.Serializable;
import java.util.List;

/**
 * Where a warm-up leaves one of Flink SQL's operators that go by event time.
 *
 * @param watermark the operator gets no later one, so it keeps all results that the job before has
 *     not written
 * @param closed the watermark that the operator must have when the warm-up ends, even if its input
 *     is behind
 * @param written results up to this watermark were written by an earlier job; {@link #NONE} if none
 *     is known to be
 * @param padded for each input of an outer interval join, the time up to which an earlier job has
 *     written the rows that have no partner. Otherwise empty.
 * @param sessionGap if positive, the earlier job's sessions had this longer gap, and the operator
 *     gets only the rows of those that were open
 * @param arrival a watermark that the inputs reach only when all of their reads have parked for the
 *     last time, or {@link #NONE}
 * @param passesArrival whether a later operator waits for that watermark too
 */
public record TimeCut(
    long watermark,
    long closed,
    long written,
    List<Long> padded,
    long sessionGap,
    long arrival,
    boolean passesArrival)
    implements Serializable {
  public static final long NONE = Long.MIN_VALUE;

  /** For an operator that simply follows its input. */
  public static final TimeCut FREE =
      new TimeCut(Long.MAX_VALUE, NONE, NONE, List.of(), 0, NONE, false);

  public TimeCut {
    padded = List.copyOf(padded);
  }

  public static TimeCut at(long watermark) {
    return at(watermark, watermark);
  }

  /** Results between {@code closed} and {@code written} are left out when they become due. */
  public static TimeCut at(long written, long closed) {
    return new TimeCut(written, closed, written, List.of(), 0, NONE, false);
  }

  public boolean isFree() {
    return watermark == Long.MAX_VALUE;
  }

  public TimeCut arrivingAt(long time, boolean passes) {
    return new TimeCut(watermark, closed, written, padded, sessionGap, time, passes);
  }
}
