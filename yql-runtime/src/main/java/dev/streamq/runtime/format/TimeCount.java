package dev.streamq.runtime.format;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Times;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** A time that Avro or Kafka Connect writes as a count of units, each of {@code nanos}. */
public record TimeCount(Kind kind, long nanos) {
  private static final long MICRO = 1000;
  private static final long MILLI = 1000 * MICRO;

  /** For the name of a logical type. Null if it is no such time. */
  public static @Nullable TimeCount named(String name) {
    return switch (name.replaceFirst(
        "^(?:org[.]apache[.]kafka[.]connect[.]data[.]|io[.]debezium[.]time[.]|local-)", "")) {
      case "date", "Date" -> new TimeCount(Kind.DATE32, Times.DAY * MICRO);
      case "timestamp-millis", "Timestamp" -> new TimeCount(Kind.TIMESTAMP64, MILLI);
      case "timestamp-micros", "MicroTimestamp" -> new TimeCount(Kind.TIMESTAMP64, MICRO);
      case "timestamp-nanos", "NanoTimestamp" -> new TimeCount(Kind.TIMESTAMP64, 1);
      case "time-millis", "Time" -> new TimeCount(Kind.INTERVAL, MILLI);
      case "time-micros", "MicroTime", "MicroDuration" -> new TimeCount(Kind.INTERVAL, MICRO);
      case "NanoTime", "NanoDuration" -> new TimeCount(Kind.INTERVAL, 1);
      default -> null;
    };
  }

  /** Null outside the kind's range. */
  public @Nullable Long micros(long count) {
    return nanos < MICRO
        ? Times.checked(Math.floorDiv(count, MICRO), kind)
        : Times.scaled(count, nanos / MICRO, kind);
  }

  /** Rounded down to the unit. */
  public long count(long micros) {
    if (nanos < MICRO && Math.abs(micros) > Long.MAX_VALUE / MICRO) {
      throw new BadValueException("A time is outside the years that 64 bits of nanoseconds hold");
    }
    return nanos < MICRO ? micros * MICRO : Math.floorDiv(micros, nanos / MICRO);
  }

  /**
   * In ISO 8601, where an interval of less than a day is a time of day. Null outside the kind's
   * range.
   */
  public @Nullable String text(long count) {
    Long micros = micros(count);
    if (micros == null) {
      return null;
    }
    return kind == Kind.INTERVAL && micros >= 0 && micros < Times.DAY
        ? DateTimeFormatter.ISO_LOCAL_TIME.format(Times.split(micros))
        : Scalars.text(micros, kind);
  }
}
