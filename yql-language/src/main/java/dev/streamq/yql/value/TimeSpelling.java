package dev.streamq.yql.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the messages of one read write their times. ISO 8601 is always understood. Only one thread
 * may use it.
 */
public final class TimeSpelling {
  public static final String TIMESTAMP_NAME = "data.timestamp.format_name";

  /** The options in a read's WITH. */
  public static final List<String> OPTIONS =
      List.of(
          TIMESTAMP_NAME,
          "data.timestamp.format",
          "data.datetime.format_name",
          "data.datetime.format",
          "data.date.format");

  /** What an option that ends in {@code format_name} may say. */
  public static final List<String> NAMES =
      List.of(
          "UNIX_TIME_SECONDS", "UNIX_TIME_MILLISECONDS", "UNIX_TIME_MICROSECONDS", "ISO", "POSIX");

  public static final TimeSpelling ISO = new TimeSpelling(Map.of());

  private static final List<Long> UNITS = List.of(Times.SECOND, Times.MILLISECOND, 1L, 0L, 0L);

  /** {@code unit} is 0 unless a time may be a number. */
  private record Form(long unit, @Nullable TimePattern pattern) {
    static Form of(Map<String, String> options, String family, Form otherwise) {
      String name = options.get("data." + family + ".format_name");
      String pattern = options.get("data." + family + ".format");
      if (name == null && pattern == null) {
        return otherwise;
      }
      return new Form(
          name == null ? 0 : UNITS.get(NAMES.indexOf(name)),
          pattern == null ? null : new TimePattern(pattern));
    }
  }

  private final Form timestamps;
  private final Form datetimes;
  private final Form dates;

  /** The keys are among {@link #OPTIONS}. */
  public TimeSpelling(Map<String, String> options) {
    timestamps = Form.of(options, "timestamp", new Form(0, null));
    datetimes = Form.of(options, "datetime", timestamps);
    dates = Form.of(options, "date", new Form(0, null));
  }

  private TimeSpelling(TimeSpelling other, Form dates) {
    this.timestamps = other.timestamps;
    this.datetimes = other.datetimes;
    this.dates = dates;
  }

  /** As Avro and Debezium write dates: as the number of days since 1970. */
  public TimeSpelling withDays() {
    return new TimeSpelling(this, new Form(Times.DAY, dates.pattern()));
  }

  /** Whether a value of the kind is written only in ISO 8601. */
  public boolean isIso(Kind kind) {
    return formOf(kind).unit() == 0 && formOf(kind).pattern() == null;
  }

  /** For an instant kind. Null if the text is no value of it. */
  public @Nullable Long parse(String text, Kind kind) {
    Form form = formOf(kind);
    Long time = form.pattern() == null ? null : form.pattern().parse(text, kind);
    BigDecimal number = form.unit() == 0 ? null : Decimals.parse(text);
    if (number != null) {
      return count(number, form.unit(), kind);
    }
    return time == null ? Times.parseInstant(text, kind) : time;
  }

  /** Null if the number is no value of the instant kind, or its unit is unknown. */
  public @Nullable Long count(long number, Kind kind) {
    long unit = formOf(kind).unit();
    return unit == 0 ? null : Times.scaled(number, unit, kind);
  }

  /** What is finer than a microsecond is dropped, as in ISO 8601. */
  private static @Nullable Long count(BigDecimal number, long unit, Kind kind) {
    BigDecimal micros =
        Decimals.rounded(
            number.multiply(BigDecimal.valueOf(unit)), Type.decimal(18, 0), RoundingMode.FLOOR);
    return micros == null ? null : Times.checked(micros.longValueExact(), kind);
  }

  /** What to do about a text that is no value of the type, if that is a time. */
  public Optional<String> remedy(String text, Kind kind) {
    if (!kind.isInstant()) {
      return Optional.of(
              "That type is written as in \"2026-01-31T13:00:00,Europe/Berlin\". For a time with an offset, declare Timestamp")
          .filter(any -> kind.isZoned());
    }
    boolean isNumber = Decimals.parse(text.strip()) != null;
    if (isNumber && formOf(kind).unit() == 0) {
      return Optional.of(
          kind.unit() == Times.DAY
              ? "A number does not say its unit: declare Int64, and CAST it to Date if it counts days"
              : "A number does not say its unit: add `"
                  + TIMESTAMP_NAME
                  + "` = \"UNIX_TIME_SECONDS\", \"UNIX_TIME_MILLISECONDS\" or \"UNIX_TIME_MICROSECONDS\" to the WITH");
    }
    boolean isDate = kind.unit() == Times.DAY;
    if (!kind.isWide() && parse(text.strip(), isDate ? Kind.DATE32 : Kind.TIMESTAMP64) != null) {
      return Optional.of(
          "That type has the years 1970 to 2105: declare Date32, Datetime64 or Timestamp64");
    }
    if (formOf(kind).pattern() != null) {
      return Optional.of("It is no real time in the pattern that the WITH gives");
    }
    return Optional.of(
        isNumber
            ? "Check the unit in `" + TIMESTAMP_NAME + "`"
            : "For a form other than ISO 8601, give its pattern as `data."
                + (isDate ? "date" : "timestamp")
                + ".format`");
  }

  private Form formOf(Kind kind) {
    if (kind.unit() == Times.DAY) {
      return dates;
    }
    return kind.unit() == Times.SECOND ? datetimes : timestamps;
  }
}
