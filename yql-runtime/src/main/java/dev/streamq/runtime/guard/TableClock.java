package dev.streamq.runtime.guard;

import dev.streamq.connector.source.time.EventTime;
import dev.streamq.yql.value.row.Row;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * How a table's WATERMARK becomes the event time of its partitions, and that time a watermark
 * again.
 *
 * <p>A TIMESTAMP does not say whether it is in UTC or in the query's zone. It is taken to be in
 * whichever makes it earlier when it is compared with the clock, and in whichever makes it later
 * when it follows the clock.
 *
 * @param delayMillis the constant that the expression subtracts
 * @param aheadMillis how far the table's times can be ahead of UTC
 * @param behindMillis how far they can be behind UTC
 */
public record TableClock(long delayMillis, boolean readsClock, long aheadMillis, long behindMillis)
    implements EventTime.Extractor<Row> {
  /** {@code zone} is UTC for a TIMESTAMP_LTZ. */
  public static TableClock of(long delayMillis, boolean readsClock, ZoneId zone, Instant now) {
    LongSummaryStatistics offsets =
        IntStream.range(0, 12)
            .mapToLong(
                months ->
                    1000L
                        * zone.getRules()
                            .getOffset(now.plus(Duration.ofDays(30L * months)))
                            .getTotalSeconds())
            .summaryStatistics();
    return new TableClock(
        delayMillis, readsClock, Math.max(0, offsets.getMax()), Math.max(0, -offsets.getMin()));
  }

  long timeOf(long watermark) {
    return watermark + delayMillis - aheadMillis;
  }

  /**
   * The distance at which event time must follow the clock, so that it is at least {@code wanted}
   * in either zone.
   */
  public Duration idleAdvance(Duration wanted) {
    return wanted.plusMillis(aheadMillis + behindMillis);
  }

  @Override
  public long millisOf(Row row) {
    return row.hasTime() ? row.time() : EventTime.NONE;
  }

  @Override
  public OptionalLong watermarkOffset() {
    return OptionalLong.of(aheadMillis - delayMillis);
  }
}
