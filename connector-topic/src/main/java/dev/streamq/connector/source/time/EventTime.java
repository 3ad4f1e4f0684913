package dev.streamq.connector.source.time;

import java.io.Serializable;
import java.time.Duration;
import java.util.OptionalLong;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Makes a source keep event time itself. Its watermark is the smallest of its partitions' largest
 * times, with no delay subtracted. Unlike with a watermark strategy, a partition with unread
 * messages never counts as idle, the times survive a restart, and no time counts before the clock
 * and the write times of the messages have reached it.
 *
 * @param tickMillis watermarks are the multiples of this, each emitted right after the message that
 *     reaches it
 * @param idleAdvance once all input has been quiet this long, event time follows the clock at this
 *     distance; null to turn that off
 * @param maxLead how many elements a partition may emit ahead of one that has a backlog
 * @param group sources that feed the same windows share this; it must be unique to their job
 */
@PublicEvolving
public record EventTime<T>(
    EventTime.Extractor<T> extractor,
    long tickMillis,
    Duration idleTimeout,
    @Nullable Duration idleAdvance,
    long maxLead,
    String group)
    implements Serializable {
  /** The time of an element that has none, and of a partition that has had no element with one. */
  public static final long NONE = Long.MIN_VALUE;

  /** A row that is further ahead of its write time, or of the clock, is worth a report. */
  public static final long MAX_AHEAD_MILLIS = Duration.ofMinutes(5).toMillis();

  /** How often a reader reports to the enumerator. */
  public static final Duration REPORT_INTERVAL = Duration.ofMillis(200);

  /** Gives an element's time in milliseconds, or {@link #NONE}. */
  @FunctionalInterface
  public interface Extractor<T> extends Serializable {
    long millisOf(T element);

    /**
     * Whether an element's time may be the time of reading, which is always after its write time.
     */
    default boolean readsClock() {
      return false;
    }

    /**
     * By how much the times of earlier elements in a partition are expected to exceed an element's
     * time.
     */
    default long disorderMillis() {
      return 0;
    }

    /**
     * If present, watermarks are not rounded to ticks, and this many milliseconds are added to
     * them. They then mean what they do in Flink SQL: that no element with that time or an earlier
     * one is to come.
     */
    default OptionalLong watermarkOffset() {
      return OptionalLong.empty();
    }

    /**
     * Returns an element that tells later operators that messages with times up to {@code millis}
     * may be missing, or null to tell them nothing. The element is emitted before the next
     * watermark, and again whenever the reader starts.
     */
    default @Nullable T gapUntil(long millis) {
      return null;
    }
  }

  public EventTime {
    if (tickMillis <= 0 || maxLead <= 0) {
      throw new IllegalArgumentException("The tick and the lead must be positive.");
    }
  }

  public EventTime<T> withIdleTimeout(Duration other) {
    return new EventTime<>(extractor, tickMillis, other, idleAdvance, maxLead, group);
  }
}
