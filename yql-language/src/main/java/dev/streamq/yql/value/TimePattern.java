package dev.streamq.yql.value;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pattern such as {@code %d.%m.%Y %H:%M:%S}, to read and write times with. */
public final class TimePattern {
  private final DateTimeFormatter reading;
  private final DateTimeFormatter whole;
  private final DateTimeFormatter fractional;

  /** Throws {@link BadValueException} for a field that it does not know. */
  public TimePattern(String pattern) {
    this(pattern, false, false);
  }

  /**
   * The two flags apply to writing: a fraction that is zero is written too, and an offset gets a
   * colon.
   */
  public TimePattern(String pattern, boolean alwaysFraction, boolean colon) {
    String offset = colon ? "+HH:MM" : "+HHMM";
    reading = compile(pattern, 0, 9, offset);
    fractional = compile(pattern, 6, 6, offset);
    whole = alwaysFraction ? fractional : compile(pattern, 0, 0, offset);
  }

  /** For a value of any time kind. */
  public String format(Object time) {
    long micros = ZonedTimes.micros(time);
    return (micros % Times.SECOND == 0 ? whole : fractional)
        .format(
            Times.split(micros)
                .atOffset(ZoneOffset.UTC)
                .atZoneSameInstant(ZonedTimes.zoneOf(time)));
  }

  public @Nullable Long parse(String text, Kind kind) {
    return parse(text, reading, kind);
  }

  /** Fields that the format lacks are those of the start of 1970. */
  public static @Nullable Long parse(String text, DateTimeFormatter format, Kind kind) {
    try {
      TemporalAccessor fields = format.parse(text);
      LocalDateTime shown =
          LocalDateTime.of(
              field(fields, ChronoField.YEAR, 1970),
              field(fields, ChronoField.MONTH_OF_YEAR, 1),
              field(fields, ChronoField.DAY_OF_MONTH, 1),
              field(fields, ChronoField.HOUR_OF_DAY, 0),
              field(fields, ChronoField.MINUTE_OF_HOUR, 0),
              field(fields, ChronoField.SECOND_OF_MINUTE, 0),
              field(fields, ChronoField.NANO_OF_SECOND, 0));
      ZoneId zone =
          fields.isSupported(ChronoField.OFFSET_SECONDS)
              ? ZoneOffset.from(fields)
              : fields.query(TemporalQueries.zoneId());
      return Times.of(shown.atZone(requireNonNullElse(zone, ZoneOffset.UTC)).toInstant(), kind);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static int field(TemporalAccessor fields, ChronoField field, int otherwise) {
    return fields.isSupported(field) ? fields.get(field) : otherwise;
  }

  /** Seconds have from {@code leastFraction} to {@code mostFraction} digits of fraction. */
  private static DateTimeFormatter compile(
      String pattern, int leastFraction, int mostFraction, String offset) {
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
    parts(pattern)
        .map(part -> Map.of("%F", "%Y-%m-%d", "%T", "%H:%M:%S").getOrDefault(part, part))
        .flatMap(TimePattern::parts)
        .forEach(
            part -> {
              append(format, part, mostFraction > leastFraction, offset);
              if (part.equals("%S") && mostFraction > 0) {
                format.appendFraction(
                    ChronoField.NANO_OF_SECOND, leastFraction, mostFraction, true);
              }
            });
    return format.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }

  private static Stream<String> parts(String pattern) {
    return Pattern.compile("(?s)%?.").matcher(pattern).results().map(MatchResult::group);
  }

  private static void append(
      DateTimeFormatterBuilder format, String part, boolean reads, String offset) {
    switch (part) {
      case "%%" -> format.appendLiteral('%');
      case "%Y" -> format.appendValue(ChronoField.YEAR, 4);
      case "%m" -> format.appendValue(ChronoField.MONTH_OF_YEAR, 2);
      case "%b" -> format.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
      case "%B" -> format.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
      case "%d" -> format.appendValue(ChronoField.DAY_OF_MONTH, 2);
      case "%H" -> format.appendValue(ChronoField.HOUR_OF_DAY, 2);
      case "%M" -> format.appendValue(ChronoField.MINUTE_OF_HOUR, 2);
      case "%S" -> format.appendValue(ChronoField.SECOND_OF_MINUTE, 2);
      case "%z" -> offset(format, reads, offset);
      case "%Z" -> format.appendZoneOrOffsetId();
      default -> literal(format, part);
    }
  }

  /** Read leniently, it is also Z, +01 or +01:00. */
  private static void offset(DateTimeFormatterBuilder format, boolean reads, String written) {
    if (reads) {
      format.parseLenient().appendOffset("+HH", "Z").parseStrict();
    } else {
      format.appendOffset(written, written.replaceAll("[HM]", "0"));
    }
  }

  private static void literal(DateTimeFormatterBuilder format, String part) {
    if (part.startsWith("%")) {
      throw new BadValueException(
          part
              + " is not a field of a time. Use %Y, %m, %b, %B, %d, %F, %H, %M, %S (which takes a fraction), %T, %z, %Z or %%");
    }
    format.appendLiteral(part);
  }
}
