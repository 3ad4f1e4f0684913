package dev.streamq.yql.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The types and values of {@code Decimal(p, s)}. */
public final class Decimals {
  /** As in Flink SQL, so that every table's DECIMAL has a type. */
  public static final int MAX_PRECISION = 38;

  /** How YQL rounds a CAST, a product and a quotient. */
  public static final RoundingMode ROUNDING = RoundingMode.HALF_EVEN;

  /** A DECIMAL(20, 0) is how Flink SQL holds a Uint64. */
  public static final int UINT64_DIGITS = 20;

  /** Reading digits takes time in the square of their number. */
  private static final int MAX_TEXT = 1000;

  private Decimals() {}

  /** Throws {@link BadValueException} if there is no such type. */
  public static Type type(long precision, long scale) {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new BadValueException(
          "A Decimal(p, s) has p digits, from 1 to "
              + MAX_PRECISION
              + ", and s of them, from 0 to p, stand after the point");
    }
    return Type.decimal((int) precision, (int) scale);
  }

  public static Type widest(int scale) {
    return Type.decimal(MAX_PRECISION, scale);
  }

  /** The common type of two Decimal or integer types, cut to the maximum precision. */
  public static Type common(Type left, Type right) {
    int scale = Math.max(left.scale(), right.scale());
    int whole = Math.max(wholeDigits(left), wholeDigits(right));
    return Type.decimal(Math.min(MAX_PRECISION, whole + scale), scale);
  }

  private static int wholeDigits(Type type) {
    return switch (type.kind()) {
      case INT8, UINT8 -> 3;
      case INT16, UINT16 -> 5;
      case INT32, UINT32 -> 10;
      case INT64 -> 19;
      case UINT64 -> UINT64_DIGITS;
      case NULL,
          BOOL,
          FLOAT,
          DOUBLE,
          STRING,
          UTF8,
          JSON,
          YSON,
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
          type.precision() - type.scale();
    };
  }

  /** The least type that holds the number; null if none does. */
  public static @Nullable Type typeOf(BigDecimal number) {
    BigDecimal plain = number.stripTrailingZeros();
    int scale = Math.max(0, plain.scale());
    long precision = Math.max(0, wholeDigits(plain)) + scale;
    return precision > MAX_PRECISION ? null : Type.decimal((int) precision, scale);
  }

  /**
   * The digits before the point. For a number such as 0.001 it is minus the zeros after the point.
   */
  private static long wholeDigits(BigDecimal number) {
    return (long) number.precision() - number.scale();
  }

  /** Null unless the text is a number, such as {@code -1.50} or {@code 2e3}. */
  public static @Nullable BigDecimal parse(String text) {
    for (int at = 0; at < text.length(); at++) {
      // BigDecimal would take the digits of any script.
      if (text.charAt(at) > 'e' || at == MAX_TEXT) {
        return null;
      }
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** The number as a value of the type; null if it would lose a digit. */
  public static @Nullable BigDecimal exact(@Nullable BigDecimal number, Type type) {
    BigDecimal value = rounded(number, type, RoundingMode.DOWN);
    return value != null && value.compareTo(number) == 0 ? value : null;
  }

  /** The number rounded to the type's scale; null if it is too large. */
  public static @Nullable BigDecimal rounded(
      @Nullable BigDecimal number, Type type, RoundingMode mode) {
    if (number == null) {
      return null;
    }
    // Very small and very large numbers are handled first, since rescaling a number with a huge
    // exponent could produce a billion digits.
    if (number.signum() == 0 || wholeDigits(number) < -type.scale()) {
      return BigDecimal.valueOf(0, type.scale());
    }
    if (wholeDigits(number) > wholeDigits(type)) {
      return null;
    }
    BigDecimal value = number.setScale(type.scale(), mode);
    return value.precision() > type.precision() ? null : value;
  }

  /** Without an exponent, and without zeros at the end of its fraction. */
  public static String text(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }

  /** What to tell a user whose input, if it is a number, is no value of the type. */
  public static Optional<String> remedy(String input, Type type) {
    return type.kind() == Kind.DECIMAL && parse(input.strip()) != null
        ? Optional.of("Input is never rounded: declare more digits, and round with CAST")
        : Optional.empty();
  }
}
