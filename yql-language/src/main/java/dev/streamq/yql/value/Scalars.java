package dev.streamq.yql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.json.YsonText;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Primitive values from text and to text, as CAST does it. */
public final class Scalars {
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?+(?:[0-9]++\\.?+[0-9]*+|\\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** Doubles from 1e-6 and below 1e21 are written without an exponent. */
  private static final int LEAST_PLAIN_EXPONENT = -6;

  private static final int MOST_PLAIN_EXPONENT = 20;

  private static final Type WHOLE = Decimals.widest(0);

  private Scalars() {}

  /** Null if the text is no value of the type. A Decimal is never rounded. */
  public static @Nullable Object parse(byte[] text, Type type) {
    return type.kind() == Kind.DECIMAL
        ? Decimals.exact(Decimals.parse(Texts.raw(text)), type)
        : parse(text, type.kind());
  }

  /** For a plain kind. Null if the text is no value of it. */
  public static @Nullable Object parse(byte[] text, Kind kind) {
    return switch (kind) {
      case STRING -> text;
      case UTF8 -> Texts.isUtf8(text) ? text : null;
      case JSON -> JsonText.isValid(text) ? text : null;
      case YSON -> parseYson(text);
      case NULL,
          BOOL,
          UINT8,
          INT8,
          UINT16,
          INT16,
          UINT32,
          INT32,
          UINT64,
          INT64,
          FLOAT,
          DOUBLE,
          UUID,
          DATE,
          DATETIME,
          TIMESTAMP,
          INTERVAL,
          DATE32,
          DATETIME64,
          TIMESTAMP64,
          INTERVAL64,
          TZDATE,
          TZDATETIME,
          TZTIMESTAMP,
          DECIMAL,
          LIST,
          DICT,
          STRUCT,
          TUPLE ->
          parse(Texts.raw(text), kind);
    };
  }

  /** The text is JSON, or else Yson's own. */
  private static byte @Nullable [] parseYson(byte[] text) {
    byte[] json = JsonText.isValid(text) ? text : YsonText.toJson(text);
    return json == null ? null : JsonText.canonical(JsonText.parse(json));
  }

  /** For the plain kinds that are not text. */
  public static @Nullable Object parse(String text, Kind kind) {
    return switch (kind) {
      case BOOL ->
          (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))
              ? Boolean.valueOf(text)
              : null;
      case FLOAT, DOUBLE -> parseFloating(text, kind);
      case UUID ->
          UUID_TEXT.matcher(text).matches() ? Texts.bytes(text.toLowerCase(Locale.ROOT)) : null;
      case DATE, DATETIME, TIMESTAMP, DATE32, DATETIME64, TIMESTAMP64 ->
          Times.parseInstant(text, kind);
      case TZDATE, TZDATETIME, TZTIMESTAMP -> ZonedTimes.parse(text, kind);
      case INTERVAL, INTERVAL64 -> Times.parseInterval(text, kind);
      case NULL,
          UINT8,
          INT8,
          UINT16,
          INT16,
          UINT32,
          INT32,
          UINT64,
          INT64,
          STRING,
          UTF8,
          JSON,
          YSON,
          DECIMAL,
          LIST,
          DICT,
          STRUCT,
          TUPLE ->
          parseInteger(text, kind);
    };
  }

  private static @Nullable Long parseInteger(String text, Kind kind) {
    try {
      if (kind == Kind.UINT64) {
        return Long.parseUnsignedLong(text);
      }
      long value = Long.parseLong(text);
      return kind.holds(value, Kind.INT64) ? value : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Double parseFloating(String text, Kind kind) {
    if (DECIMAL.matcher(text).matches()) {
      return kind == Kind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> null;
    };
  }

  /** The number as a value of an integer kind; null if it has a fraction or does not fit. */
  public static @Nullable Long exactInteger(BigDecimal number, Kind kind) {
    BigDecimal whole = Decimals.exact(number, WHOLE);
    return whole == null ? null : parseInteger(whole.toPlainString(), kind);
  }

  public static byte[] format(Object value, Kind kind) {
    return value instanceof byte[] text && !kind.isZoned() ? text : Texts.bytes(text(value, kind));
  }

  public static String text(Object value, Kind kind) {
    return switch (kind) {
      case UINT64 -> Long.toUnsignedString((Long) value);
      case FLOAT, DOUBLE -> floatingText((Double) value, kind);
      case DECIMAL -> Decimals.text((BigDecimal) value);
      case DATE, DATETIME, TIMESTAMP, DATE32, DATETIME64, TIMESTAMP64 ->
          Times.formatInstant((Long) value, kind);
      case TZDATE, TZDATETIME, TZTIMESTAMP -> ZonedTimes.format(value, kind);
      case INTERVAL, INTERVAL64 -> Times.formatInterval((Long) value);
      case NULL,
          BOOL,
          UINT8,
          INT8,
          UINT16,
          INT16,
          UINT32,
          INT32,
          INT64,
          STRING,
          UTF8,
          JSON,
          YSON,
          UUID,
          LIST,
          DICT,
          STRUCT,
          TUPLE ->
          value instanceof byte[] bytes ? Texts.string(bytes) : value.toString();
    };
  }

  /** The shortest text that reads back as the same number. */
  private static String floatingText(double value, Kind kind) {
    if (!Double.isFinite(value)) {
      return Double.toString(value).replace("Infinity", "inf").replace("NaN", "nan");
    }
    String shortest =
        kind == Kind.FLOAT
            ? NumberOutput.toString((float) value, true)
            : NumberOutput.toString(value, true);
    if (shortest.indexOf('E') < 0) {
      return shortest.endsWith(".0") ? shortest.substring(0, shortest.length() - 2) : shortest;
    }
    return shortest(new BigDecimal(shortest));
  }

  public static String shortest(BigDecimal value) {
    BigDecimal number = value.stripTrailingZeros();
    long exponent = number.precision() - (long) number.scale() - 1;
    return exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT
        ? number.toPlainString()
        : number.toString().replace('E', 'e');
  }

  /** A value of any number kind as a double. */
  public static double real(Object number, Kind kind) {
    if (number instanceof Long bits) {
      // Halved with the last bit kept, so that it rounds as the whole would.
      return kind == Kind.UINT64 && bits < 0 ? 2.0 * ((bits >>> 1) | (bits & 1)) : (double) bits;
    }
    return ((Number) number).doubleValue();
  }

  /** Rounds to the precision of a floating kind. */
  public static double narrow(double value, Kind kind) {
    return kind == Kind.FLOAT ? (float) value : value;
  }
}
