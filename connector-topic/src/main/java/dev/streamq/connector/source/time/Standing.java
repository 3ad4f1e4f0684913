package dev.streamq.connector.source.time;

/**
 * Where some partitions stand in event time.
 *
 * @param slowestActive {@link Long#MAX_VALUE} if all are idle
 * @param slowestBacklogged {@link Long#MAX_VALUE} if none has a backlog
 * @param quietSince when the last of them had something to read, by the wall clock
 */
record Standing(long slowestActive, long fastest, long slowestBacklogged, long quietSince) {
  static final Standing OF_NONE =
      new Standing(Long.MAX_VALUE, EventTime.NONE, Long.MAX_VALUE, Long.MIN_VALUE);

  /** Holds everything back. */
  static final Standing UNKNOWN =
      new Standing(EventTime.NONE, EventTime.NONE, Long.MAX_VALUE, Long.MAX_VALUE);

  Standing and(Standing other) {
    return new Standing(
        Math.min(slowestActive, other.slowestActive),
        Math.max(fastest, other.fastest),
        Math.min(slowestBacklogged, other.slowestBacklogged),
        Math.max(quietSince, other.quietSince));
  }
}
