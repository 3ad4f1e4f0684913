package dev.streamq.yql.plan;

/**
 * The time that a window computes for each of its rows, because they come from a FLATTEN, or from
 * an earlier window whose end is changed on the way. Times are in milliseconds.
 *
 * @param shift by how much it is later than the earlier window's end; 0 for rows of a FLATTEN
 * @param step the earlier window ends only at multiples of this
 */
public record OwnTime(Expression value, long shift, long step) {
  /** Keeps the watermark of an input that has ended from overflowing. */
  private static final long END_OF_TIME = Long.MAX_VALUE / 2;

  /** The watermark of these times, given that of the input. */
  public long watermark(long ofInput) {
    if (shift == 0) {
      return ofInput;
    }
    long lastEnd = Math.floorDiv(Math.min(ofInput, END_OF_TIME), step) * step;
    // A time such as HOP_START() would otherwise wait for one more of the earlier windows.
    return lastEnd + shift + (shift < 0 ? step : 0);
  }
}
