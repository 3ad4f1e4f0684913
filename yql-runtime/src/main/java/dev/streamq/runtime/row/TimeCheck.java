package dev.streamq.runtime.row;

import dev.streamq.connector.source.time.EventTime;
import dev.streamq.yql.value.row.Row;
import java.time.InstantSource;

/**
 * Finds the event times that are too far in the future to be believed. Only one thread may use it.
 */
public final class TimeCheck {
  private final boolean readsClock;
  private final InstantSource clock;

  /** The clock's last reading. It is read again only for a time that is ahead of this. */
  private long now;

  /**
   * A time that {@code readsClock} is not checked against the write time, since the message may
   * have waited in the topic for any length of time.
   */
  public TimeCheck(boolean readsClock, InstantSource clock) {
    this.clock = clock;
    this.readsClock = readsClock;
  }

  /** Returns {@code millis}, or {@link Row#FUTURE_TIME}. */
  public long of(long millis, long writeTime) {
    long latest = millis - EventTime.MAX_AHEAD_MILLIS;
    if (latest > now) {
      now = clock.millis();
    }
    // A message without a timestamp is checked against the clock alone.
    return latest > now || (!readsClock && writeTime >= 0 && latest > writeTime)
        ? Row.FUTURE_TIME
        : millis;
  }
}
