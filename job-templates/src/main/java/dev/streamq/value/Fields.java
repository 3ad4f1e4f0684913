package dev.streamq.value;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Reads a field of a message, which may be spelt more freely than CAST allows. */
public final class Fields {
  private static final int MAX_NUMBER_LENGTH = 1000;

  private Fields() {}

  /** For the kinds that are not text. Null if the field is no value of the kind. */
  public static @Nullable Object parse(String field, Kind kind) {
    String text = field.strip();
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
    try {
      // Such as 5.0 or 1e3.
      return kind.isInteger() && text.length() <= MAX_NUMBER_LENGTH
          ? Scalars.exactInteger(new BigDecimal(text), kind)
          : null;
    } catch (NumberFormatException | ArithmeticException e) {
      return null;
    }
  }
}
