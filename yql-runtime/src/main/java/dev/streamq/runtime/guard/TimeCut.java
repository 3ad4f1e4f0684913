package dev.streamq.runtime.guard;

import java.io.Serializable;
import java.util.List;

/**
 * Where a warm-up leaves one of Flink SQL's operators that go by event time.
 *
 * @param watermark the operator gets no later one, so it keeps all results that the job before has
 *     not written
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
    long written,
    List<Long> padded,
    long sessionGap,
    long arrival,
    boolean passesArrival)
    implements Serializable {
  public static final long NONE = Long.MIN_VALUE;

  /** For an operator that simply follows its input. */
  public static final TimeCut FREE = new TimeCut(Long.MAX_VALUE, NONE, List.of(), 0, NONE, false);

  public TimeCut {
    padded = List.copyOf(padded);
  }

  public static TimeCut at(long watermark) {
    return new TimeCut(watermark, watermark, List.of(), 0, NONE, false);
  }

  public boolean isFree() {
    return watermark == Long.MAX_VALUE;
  }

  public TimeCut arrivingAt(long time, boolean passes) {
    return new TimeCut(watermark, written, padded, sessionGap, time, passes);
  }
}
