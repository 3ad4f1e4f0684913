package dev.streamq.value;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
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

  private static final int DATE_LENGTH = 10;
  private static final int MINUTES_LENGTH = 16;
  private static final int DATETIME_LENGTH = 19;
  private static final Pattern WEEKS = Pattern.compile("(-?)P([0-9]{1,6})W");

  private Times() {}

  /** Null outside the kind's range; rounded down to its unit. */
  public static @Nullable Long checked(long micros, Kind kind) {
    if (micros >= END || micros < (kind == Kind.INTERVAL ? 1 - END : 0)) {
      return null;
    }
    return micros - micros % kind.unit();
  }

  public static @Nullable Long scaled(long count, long unit, Kind kind) {
    return count > END / unit || count < -END / unit ? null : checked(count * unit, kind);
  }

  public static LocalDateTime split(long micros) {
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, SECOND), (int) Math.floorMod(micros, SECOND) * 1000, ZoneOffset.UTC);
  }

  public static @Nullable Long of(Instant time) {
    Long seconds = scaled(time.getEpochSecond(), SECOND, Kind.TIMESTAMP);
    return seconds == null ? null : seconds + time.getNano() / 1000;
  }

  /**
   * Reads {@code 2031-02-03T04:05:06Z}, also with a fraction, a space for the T, an offset, or no
   * zone for UTC. It avoids {@code DateTimeFormatter}, which would cost more than the rest of a
   * row.
   */
  public static @Nullable Long parseInstant(String text, Kind kind) {
    long day = parseDay(text);
    if (day == Long.MIN_VALUE || text.length() == DATE_LENGTH) {
      return day != Long.MIN_VALUE && kind == Kind.DATE ? checked(day, kind) : null;
    }
    boolean seconds = has(text, MINUTES_LENGTH, ":");
    long clock = parseClock(text, seconds);
    if (clock < 0) {
      return null;
    }
    int at = seconds ? DATETIME_LENGTH : MINUTES_LENGTH;
    if (seconds && has(text, at, ".,") && digits(text, at + 1, 1) >= 0) {
      for (long place = SECOND / 10; digits(text, ++at, 1) >= 0; place /= 10) {
        clock += place * digits(text, at, 1);
      }
    }
    long offset = parseOffset(text, has(text, at, " ") ? at + 1 : at);
    return offset == Long.MIN_VALUE ? null : checked(day + clock - offset, kind);
  }

  private static long parseDay(String text) {
    int year = digits(text, 0, 4);
    int month = digits(text, 5, 2);
    int day = digits(text, 8, 2);
    boolean valid =
        year >= 0
            && has(text, 4, "-")
            && has(text, 7, "-")
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return valid ? LocalDate.of(year, month, day).toEpochDay() * DAY : Long.MIN_VALUE;
  }

  private static long parseClock(String text, boolean seconds) {
    int hour = digits(text, 11, 2);
    int minute = digits(text, 14, 2);
    int second = seconds ? digits(text, 17, 2) : 0;
    boolean valid =
        has(text, DATE_LENGTH, "T t")
            && has(text, 13, ":")
            && (hour | minute | second) >= 0
            && hour < 24
            && minute < 60
            && second < 60;
    return valid ? hour * HOUR + minute * MINUTE + second * SECOND : -1;
  }

  private static long parseOffset(String text, int at) {
    int left = text.length() - at;
    if (left == 0 || (left == 1 && has(text, at, "Zz")) || (left == 3 && text.endsWith("UTC"))) {
      return 0;
    }
    int hours = digits(text, at + 1, 2);
    int minutes = -1;
    if (left == 3) {
      minutes = 0;
    } else if (left == (has(text, at + 3, ":") ? 6 : 5)) {
      minutes = digits(text, text.length() - 2, 2);
    }
    if (!has(text, at, "+-") || (hours | minutes) < 0 || hours > 23 || minutes > 59) {
      return Long.MIN_VALUE;
    }
    return (hours * HOUR + minutes * MINUTE) * (has(text, at, "-") ? -1 : 1);
  }

  private static boolean has(String text, int at, String choices) {
    return at < text.length() && choices.indexOf(text.charAt(at)) >= 0;
  }

  private static int digits(String text, int from, int count) {
    int value = 0;
    for (int at = from; at < from + count; at++) {
      int digit = at < text.length() ? text.charAt(at) - '0' : -1;
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  /** With six digits of fraction, or none. */
  public static String formatInstant(long micros, Kind kind) {
    LocalDateTime time = split(micros);
    StringBuilder text = new StringBuilder(27).append(time.getYear());
    pad(text.append('-'), time.getMonthValue(), 10);
    pad(text.append('-'), time.getDayOfMonth(), 10);
    if (kind == Kind.DATE) {
      return text.toString();
    }
    pad(text.append('T'), time.getHour(), 10);
    pad(text.append(':'), time.getMinute(), 10);
    pad(text.append(':'), time.getSecond(), 10);
    if (micros % SECOND != 0) {
      pad(text.append('.'), (int) (micros % SECOND), 100_000);
    }
    return text.append('Z').toString();
  }

  private static void pad(StringBuilder text, int value, int highestPlace) {
    for (int place = highestPlace; place > 0; place /= 10) {
      text.append((char) ('0' + value / place % 10));
    }
  }

  public static @Nullable Long parseInterval(String text) {
    Matcher weeks = WEEKS.matcher(text);
    try {
      Duration duration =
          weeks.matches()
              ? Duration.ofDays(7 * Long.parseLong(weeks.group(1) + weeks.group(2)))
              : Duration.parse(text);
      return checked(TimeUnit.MICROSECONDS.convert(duration), Kind.INTERVAL);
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
