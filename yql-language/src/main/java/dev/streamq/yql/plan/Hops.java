package dev.streamq.yql.plan;

import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.ZonedTimes;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Where a window's hops begin. Times are in milliseconds. Only one thread may use it. */
public final class Hops {
  /** Shorter hops stay in UTC, since the hour that a clock repeats would otherwise be one hop. */
  public static final long LONGEST_IN_UTC = Duration.ofHours(1).toMillis();

  /** Every time zone of today differs from UTC by a multiple of this. */
  public static final long ZONE_STEP = Duration.ofMinutes(15).toMillis();

  /** Zones' rules are not asked about the watermarks before and after all time. */
  private static final long FAR = Times.WIDE_SPAN / Times.MILLISECOND;

  private final long length;
  private final @Nullable ZoneId zone;

  /** The hop that was last found, and its bounds. */
  private long hop;

  private long from;
  private long to;

  public Hops(Operation.Window window) {
    this.length = window.hop();
    this.zone = window.zone() == null ? null : ZoneId.of(window.zone());
  }

  /** The number of the hop that holds the time. */
  public long of(long time) {
    if (zone == null || time <= -FAR || time >= FAR) {
      return Math.floorDiv(time, length);
    }
    if (time < from || time >= to) {
      hop = Math.floorDiv(time, length);
      while (start(hop) > time) {
        hop--;
      }
      while (start(hop + 1) <= time) {
        hop++;
      }
      from = start(hop);
      to = start(hop + 1);
    }
    return hop;
  }

  public long start(long number) {
    long local = number * length;
    return zone == null || local <= -FAR || local >= FAR
        ? local
        : ZonedTimes.instant(local * Times.MILLISECOND, zone) / Times.MILLISECOND;
  }
}
