package dev.streamq.yql.value;

import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a field of a message, which may be spelt more freely than CAST allows. */
public final class Fields {

  private Fields() {}

  /** As the other form, for a read that says how it writes times. */
  public static @Nullable Object parse(String field, Type type, TimeSpelling times) {
    return type.kind().isInstant() ? times.parse(field.strip(), type.kind()) : parse(field, type);
  }

  /**
   * What to do about a field that is no value of the type, if there is more to say than to declare
   * another.
   */
  public static Optional<String> remedy(String field, Type type, TimeSpelling times) {
    return times
        .remedy(field, type.kind())
        .or(() -> Decimals.remedy(field, type))
        .or(
            () ->
                Optional.of(
                        "If it is Kafka Connect's Base64, keep the `schema` wrapper, or set Debezium's decimal.handling.mode to string")
                    .filter(
                        any ->
                            type.kind() == Kind.DECIMAL
                                && field.matches("(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}){1,20}")));
  }

  /** A time of day, as the time since midnight. */
  private static @Nullable Long timeOfDay(String text) {
    Long time = Times.parseInstant("1970-01-01T" + text, Kind.TIMESTAMP64);
    return time == null ? null : Math.floorMod(time, Times.DAY);
  }

  /** For the types that are not text. Null if the field is no value of the type. */
  public static @Nullable Object parse(String field, Type type) {
    String text = field.strip();
    Kind kind = type.kind();
    if (kind == Kind.DECIMAL) {
      return Decimals.exact(Decimals.parse(text), type);
    }
    Object value = Scalars.parse(text, kind);
    if (value instanceof Double real
        && real.isInfinite()
        && Character.isDigit(text.charAt(text.length() - 1))) {
      return null;
    }
    if (value != null) {
      return value;
    }
    if (kind == Kind.BOOL) {
      return (text.equals("0") || text.equals("1")) ? text.equals("1") : null;
    }
    if (kind.isInterval()) {
      return timeOfDay(text);
    }
    // Such as 5.0 or 1e3.
    BigDecimal number = kind.isInteger() ? Decimals.parse(text) : null;
    return number == null ? null : Scalars.exactInteger(number, kind);
  }
}
