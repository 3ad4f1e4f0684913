package dev.streamq.yql.function.library;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions that read the times of standards: ISO 8601, mail, HTTP and certificates. */
public final class InternetTimes {
  private static final String CLOCK =
      "(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}))?";

  private static final Pattern SHORT_ISO =
      Pattern.compile(
          "([0-9]{4})-?([0-9]{2})-?([0-9]{2})(?:[Tt ]([0-9]{2}):?([0-9]{2})(?::?([0-9]{2})([.,][0-9]+)?)?(?:[Zz]|([+-][0-9]{2}):?([0-9]{2})?)?)?");

  /** Such as "Sun, 06 Nov 1994 08:49:37 GMT", or with hyphens and a short year. */
  private static final Pattern MAIL =
      Pattern.compile(
          "\\s*(?:[A-Za-z]{3,9},\\s*)?(?<day>[0-9]{1,2})[\\s-]+(?<month>[A-Za-z]{3})[\\s-]+(?<year>[0-9]{4}|[0-9]{2})\\s+"
              + CLOCK
              + "\\s+(?<zone>[A-Za-z]{1,3}|[+-][0-9]{4})\\s*");

  /** Such as "Sun Nov 6 08:49:37 1994", which HTTP allows too. */
  private static final Pattern ASCTIME =
      Pattern.compile(
          "\\s*[A-Za-z]{3}\\s+(?<month>[A-Za-z]{3})\\s+(?<day>[0-9]{1,2})\\s+"
              + CLOCK
              + "\\s+(?<year>[0-9]{4})(?<zone>)\\s*");

  private static final List<String> MONTHS =
      List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");

  /** The zones that RFC 822 names, with their hours. */
  private static final Map<String, Integer> ZONES =
      Map.of(
          "EDT", -4, "EST", -5, "CDT", -5, "CST", -6, "MDT", -6, "MST", -7, "PDT", -7, "PST", -8);

  private InternetTimes() {}

  public static void define(Library library) {
    parser(
        library.function("DateTime::ParseIso8601"),
        text ->
            Optional.ofNullable(Times.parseInstant(text, Kind.TIMESTAMP))
                .orElseGet(() -> ofShortIso(text)));
    parser(library.function("DateTime::ParseX509"), InternetTimes::ofCertificate);
    parser(library.function("DateTime::ParseRfc822"), text -> ofWords(MAIL.matcher(text)));
    parser(
        library.function("DateTime::ParseHttp"),
        text -> ofWords((ASCTIME.matcher(text).matches() ? ASCTIME : MAIL).matcher(text)));
  }

  private static void parser(Definition function, Function<String, @Nullable Long> parser) {
    function.takes(Type.STRING).returns(Type.TIMESTAMP, args -> parser.apply(args.raw(0)));
  }

  private static @Nullable Long ofShortIso(String text) {
    Matcher parts = SHORT_ISO.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    IntFunction<String> digits = group -> requireNonNullElse(parts.group(group), "00");
    return Times.parseInstant(
        String.join("-", parts.group(1), parts.group(2), parts.group(3))
            + "T"
            + String.join(":", digits.apply(4), digits.apply(5), digits.apply(6))
            + requireNonNullElse(parts.group(7), "").replace(',', '.')
            + (parts.group(8) == null ? "Z" : parts.group(8) + ":" + digits.apply(9)),
        Kind.TIMESTAMP);
  }

  /** A year of two digits is from 1950 to 2049. */
  private static @Nullable Long ofCertificate(String text) {
    String century = text.compareTo("50") < 0 ? "20" : "19";
    String whole = text.length() == "YYMMDDhhmmssZ".length() ? century + text : text;
    return whole.matches("[0-9]{14}Z")
        ? ofShortIso(whole.substring(0, 8) + "T" + whole.substring(8))
        : null;
  }

  private static @Nullable Long ofWords(Matcher parts) {
    if (!parts.matches()) {
      return null;
    }
    ToIntFunction<String> number =
        group -> Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    int year = number.applyAsInt("year");
    int century = year < 70 ? 2000 : 1900;
    try {
      return Times.of(
          LocalDateTime.of(
                  year < 100 ? century + year : year,
                  MONTHS.indexOf(parts.group("month").toUpperCase(Locale.ROOT)) + 1,
                  number.applyAsInt("day"),
                  number.applyAsInt("hour"),
                  number.applyAsInt("minute"),
                  number.applyAsInt("second"))
              .toInstant(offsetOf(parts.group("zone").toUpperCase(Locale.ROOT))));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static ZoneOffset offsetOf(String zone) {
    if (List.of("", "UT", "UTC", "GMT").contains(zone)) {
      return ZoneOffset.UTC;
    }
    return ZONES.containsKey(zone) ? ZoneOffset.ofHours(ZONES.get(zone)) : ZoneOffset.of(zone);
  }
}
