package dev.streamq.runtime.guard;

/** How it is found out that a row came too late for an operator that goes by event time. */
public enum Lateness {
  /** No row does. The operator only needs each to have a time. */
  NEVER,

  /** The operator drops the row, and counts it. */
  COUNTED,

  /**
   * The operator aggregates rows for a later one that counts, so a row that may be late must travel
   * alone.
   */
  COUNTED_LATER,

  /** An interval join: the row is behind the watermark, and finds no partner. */
  WITHOUT_PARTNER,

  /** A temporal join: a row of the first input is behind the watermark, and finds no version. */
  WITHOUT_VERSION,

  /** A sort by time: the row is behind the watermark, and does not come out. */
  OUT_OF_ORDER
}
