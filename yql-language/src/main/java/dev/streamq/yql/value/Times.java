package dev.streamq.yql.value;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Instants and intervals as microseconds, and their ISO 8601 text. */
public final class Times {
  public static final long MILLISECOND = 1000;
  public static final long SECOND = 1000 * MILLISECOND;
  public static final long MINUTE = 60 * SECOND;
  public static final long HOUR = 60 * MINUTE;
  public static final long DAY = 24 * HOUR;

  /** The start of 2106, where YQL's time ends. It begins in 1970. */
  public static final long END = 49_673 * DAY;

  /** The wide kinds hold the years from 0 to 9999. */
  private static final long WIDE_START = -719_528 * DAY;

  private static final long WIDE_END = 2_932_897 * DAY;

  /** No two times are this far apart. */
  public static final long WIDE_SPAN = WIDE_END - WIDE_START;

  private static final Pattern WEEKS = Pattern.compile("(-?)P([0-9]{1,6})W");

  private Times() {}

  /** Null outside the kind's range; rounded down to its unit. */
  public static @Nullable Long checked(long micros, Kind kind) {
    long start = kind.isWide() ? WIDE_START : 0;
    long end = kind.isWide() ? WIDE_END : END;
    boolean fits =
        kind.isInterval()
            ? micros > start - end && micros < end - start
            : micros >= start && micros < end;
    return fits ? micros - Math.floorMod(micros, kind.unit()) : null;
  }

  public static @Nullable Long scaled(long count, long unit, Kind kind) {
    return count > WIDE_SPAN / unit || count < -WIDE_SPAN / unit
        ? null
        : checked(count * unit, kind);
  }

  public static LocalDateTime split(long micros) {
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, SECOND), (int) Math.floorMod(micros, SECOND) * 1000, ZoneOffset.UTC);
  }

  public static @Nullable Long of(Instant time) {
    return of(time, Kind.TIMESTAMP);
  }

  public static @Nullable Long of(Instant time, Kind kind) {
    Long seconds = scaled(time.getEpochSecond(), SECOND, Kind.TIMESTAMP64);
    return seconds == null ? null : checked(seconds + time.getNano() / 1000, kind);
  }

  /**
   * Reads {@code 2031-02-03T04:05:06Z}, also with a fraction, a space for the T, an offset, or no
   * zone for UTC.
   */
  public static @Nullable Long parseInstant(String text, Kind kind) {
    byte[] bytes = Texts.fromRaw(text);
    return IsoInstant.parse(bytes, 0, bytes.length, kind);
  }

  /** With six digits of fraction, or none. */
  public static String formatInstant(long micros, Kind kind) {
    LocalDateTime time = split(micros);
    StringBuilder text = new StringBuilder(27);
    pad(text, time.getYear(), 1000);
    pad(text.append('-'), time.getMonthValue(), 10);
    pad(text.append('-'), time.getDayOfMonth(), 10);
    if (kind.unit() == DAY) {
      return text.toString();
    }
    pad(text.append('T'), time.getHour(), 10);
    pad(text.append(':'), time.getMinute(), 10);
    pad(text.append(':'), time.getSecond(), 10);
    if (micros % SECOND != 0) {
      pad(text.append('.'), (int) Math.floorMod(micros, SECOND), 100_000);
    }
    return text.append('Z').toString();
  }

  private static void pad(StringBuilder text, int value, int highestPlace) {
    for (int place = highestPlace; place > 0; place /= 10) {
      text.append((char) ('0' + value / place % 10));
    }
  }

  public static @Nullable Long parseInterval(String text) {
    return parseInterval(text, Kind.INTERVAL);
  }

  public static @Nullable Long parseInterval(String text, Kind kind) {
    Matcher weeks = WEEKS.matcher(text);
    try {
      Duration duration =
          weeks.matches()
              ? Duration.ofDays(7 * Long.parseLong(weeks.group(1) + weeks.group(2)))
              : Duration.parse(text);
      return checked(TimeUnit.MICROSECONDS.convert(duration), kind);
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  public static String formatInterval(long micros) {
    long size = Math.abs(micros);
    String days = size < DAY ? "" : size / DAY + "D";
    String rest = Duration.of(size % DAY, ChronoUnit.MICROS).toString().substring(1);
    return (micros < 0 ? "-P" : "P") + days + (size % DAY == 0 && size > 0 ? "" : rest);
  }
}
