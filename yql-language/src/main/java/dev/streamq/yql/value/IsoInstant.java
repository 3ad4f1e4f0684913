package dev.streamq.yql.value;

import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/**
 * Reads an instant from bytes. {@code DateTimeFormatter} would cost more than the rest of a row.
 */
public final class IsoInstant {
  private static final int DATE_LENGTH = 10;
  private static final int MINUTES_LENGTH = 16;
  private static final int DATETIME_LENGTH = 19;
  private static final long INVALID = Long.MIN_VALUE;

  private byte[] text = {};
  private int from;
  private int length;

  /**
   * The last text up to its minutes, and what that stands for. The times of a stream mostly share
   * it.
   */
  private long lastDate;

  private long lastClock;
  private long lastMinute = INVALID;

  /** The part of the fraction that is below a microsecond. */
  private int nanos;

  private IsoInstant at(byte[] bytes, int start, int end) {
    text = bytes;
    from = start;
    length = end - start;
    return this;
  }

  /** As {@link #parse(byte[], int, int, Kind)}, and faster for many. Only one thread may use it. */
  public @Nullable Long read(byte[] bytes, int start, int end, Kind kind) {
    long micros = at(bytes, start, end).micros(kind);
    return micros == INVALID ? null : Times.checked(micros, kind);
  }

  /** As {@link Times#parseInstant}. */
  public static @Nullable Long parse(byte[] text, int from, int to, Kind kind) {
    return new IsoInstant().read(text, from, to, kind);
  }

  /**
   * The same spellings, for any year from 0 to 9999 and to the nanosecond. Null if the text is no
   * such instant.
   */
  public static @Nullable Instant parse(String text) {
    byte[] bytes = Texts.fromRaw(text);
    IsoInstant reader = new IsoInstant().at(bytes, 0, bytes.length);
    long micros = reader.micros(Kind.TIMESTAMP);
    return micros == INVALID
        ? null
        : Instant.ofEpochSecond(
            Math.floorDiv(micros, Times.SECOND),
            Math.floorMod(micros, Times.SECOND) * 1000 + reader.nanos);
  }

  private long micros(Kind kind) {
    if (length < MINUTES_LENGTH) {
      return length == DATE_LENGTH && kind.unit() == Times.DAY ? day() : INVALID;
    }
    long minute = minute();
    boolean seconds = byteAt(MINUTES_LENGTH) == ':';
    int second = seconds ? pair(MINUTES_LENGTH + 1) : 0;
    if (minute == INVALID || second < 0 || second >= 60) {
      return INVALID;
    }
    long clock = second * Times.SECOND;
    int at = seconds ? DATETIME_LENGTH : MINUTES_LENGTH;
    if (seconds && isFraction(at)) {
      int fraction = 0;
      for (int place = 100_000_000; digit(++at) >= 0; place /= 10) {
        fraction += place * digit(at);
      }
      clock += fraction / 1000;
      nanos = fraction % 1000;
    }
    long offset = offset(byteAt(at) == ' ' ? at + 1 : at);
    return offset == INVALID ? INVALID : minute + clock - offset;
  }

  private boolean isFraction(int at) {
    return (byteAt(at) == '.' || byteAt(at) == ',') && digit(at + 1) >= 0;
  }

  private long minute() {
    long date = Utf8.word(text, from);
    long clock = Utf8.word(text, from + Long.BYTES);
    if (date != lastDate || clock != lastClock) {
      long day = day();
      long time = clock();
      lastMinute = day == INVALID || time < 0 ? INVALID : day + time;
      lastDate = date;
      lastClock = clock;
    }
    return lastMinute;
  }

  private long day() {
    int century = pair(0);
    int year = 100 * century + pair(2);
    int month = pair(5);
    int day = pair(8);
    boolean valid =
        (century | pair(2)) >= 0
            && byteAt(4) == '-'
            && byteAt(7) == '-'
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return valid ? LocalDate.of(year, month, day).toEpochDay() * Times.DAY : INVALID;
  }

  private long clock() {
    int hour = pair(11);
    int minute = pair(14);
    int between = byteAt(DATE_LENGTH);
    boolean valid =
        (between == 'T' || between == 't' || between == ' ')
            && byteAt(13) == ':'
            && (hour | minute) >= 0
            && hour < 24
            && minute < 60;
    return valid ? hour * Times.HOUR + minute * Times.MINUTE : -1;
  }

  private long offset(int at) {
    int left = length - at;
    if (left == 0
        || (left == 1 && (byteAt(at) | ' ') == 'z')
        || (left == 3 && byteAt(at) == 'U' && byteAt(at + 1) == 'T' && byteAt(at + 2) == 'C')) {
      return 0;
    }
    return numericOffset(at, left);
  }

  private long numericOffset(int at, int left) {
    int hours = pair(at + 1);
    int minutes = -1;
    if (left == 3) {
      minutes = 0;
    } else if (left == (byteAt(at + 3) == ':' ? 6 : 5)) {
      minutes = pair(length - 2);
    }
    if ((byteAt(at) != '+' && byteAt(at) != '-')
        || (hours | minutes) < 0
        || hours > 23
        || minutes > 59) {
      return INVALID;
    }
    return (hours * Times.HOUR + minutes * Times.MINUTE) * (byteAt(at) == '-' ? -1 : 1);
  }

  /** Negative unless both are digits. */
  private int pair(int at) {
    int tens = digit(at);
    int ones = digit(at + 1);
    return (tens | ones) < 0 ? -1 : 10 * tens + ones;
  }

  private int digit(int at) {
    int digit = byteAt(at) - '0';
    return digit <= 9 ? digit : -1;
  }

  private int byteAt(int at) {
    return at < length ? text[from + at] : -1;
  }
}
