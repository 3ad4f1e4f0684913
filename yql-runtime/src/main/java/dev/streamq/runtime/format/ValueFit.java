package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns the scalars of a format that has types of its own into those of a declared type, and
 * refuses any that would change.
 */
public final class ValueFit {
  public static final String VARIABLE_DECIMAL = "io.debezium.data.VariableScaleDecimal";
  public static final String ZONED_TIMESTAMP = "io.debezium.time.ZonedTimestamp";

  /** For a decimal whose schema does not say its digits. */
  public static final Type ANY_DECIMAL = Decimals.widest(9);

  private static final int MAX_DECIMAL_BYTES = 400;
  private static final int MAX_SCALE = 1000;

  private ValueFit() {}

  /** {@code path} names the field in errors. The function throws {@link BadValueException}. */
  public static UnaryOperator<Object> of(
      Kind from, Type declared, TimeSpelling times, String path) {
    Kind to = declared.kind();
    if ((from == to && to != Kind.DECIMAL) || (from.isText() && to == Kind.STRING)) {
      return value -> value;
    }
    Function<Object, @Nullable Object> conversion =
        to.isDocument() ? toDocument(from, to) : conversion(from, declared, times);
    return value -> {
      Object fitted = conversion.apply(value);
      if (fitted == null) {
        String text = Scalars.text(value, from);
        throw misfit(
            path,
            from.isText() ? "the string " + Texts.quote(text) : text,
            declared,
            Fields.remedy(text, declared, times).orElse(null));
      }
      return fitted;
    };
  }

  private static Function<Object, @Nullable Object> toDocument(Kind from, Kind to) {
    JsonWriter writer = new JsonWriter(Type.of(from), false);
    return value -> Scalars.parse(writer.write(value), to);
  }

  private static Function<Object, @Nullable Object> conversion(
      Kind from, Type declared, TimeSpelling times) {
    Kind to = declared.kind();
    if (from.isNumber() && (from != Kind.DECIMAL || !to.isString())) {
      return number(from, declared, times);
    }
    if (to.isString() && from != Kind.BOOL) {
      return value -> Scalars.parse(Scalars.format(value, from), to);
    }
    if (from.isText()
        && (to == Kind.DECIMAL || !(to.isNumber() || to == Kind.BOOL || to.isContainer()))) {
      return value -> Fields.parse(Texts.string((byte[]) value), declared, times);
    }
    boolean alike = (from.isInstant() && to.isInstant()) || (from.isInterval() && to.isInterval());
    return value -> alike ? Times.checked((Long) value, to) : null;
  }

  private static Function<Object, @Nullable Object> number(
      Kind from, Type declared, TimeSpelling times) {
    Kind to = declared.kind();
    if (to.isFloating()) {
      return value -> {
        // A float counts as its shortest text, so that 0.1 does not become 0.10000000149.
        double real =
            from == Kind.FLOAT
                ? (Double) requireNonNull(Scalars.parse(Scalars.text(value, from), to))
                : Scalars.real(value, from);
        double near = Scalars.narrow(real, to);
        return Double.isInfinite(near) && Double.isFinite(real) ? null : near;
      };
    }
    if (to.isInstant()) {
      return from == Kind.INT64
          ? value -> times.count((Long) value, to)
          : value -> times.parse(Scalars.text(value, from), to);
    }
    return value -> to.isNumber() ? Numbers.exact(value, from, declared) : null;
  }

  /** {@code found} says what the message has instead. */
  public static BadValueException misfit(
      String path, String found, Type declared, @Nullable String remedy) {
    return new BadValueException(
        subject(path)
            + " is "
            + found
            + ", which is no "
            + declared.withOptional(false)
            + ". "
            + requireNonNullElse(remedy, "Declare the type that it has, or Json for any"));
  }

  /** NULL, if the type allows it. {@code how} is such as "is null". */
  public static @Nullable Object absent(String path, String how, Type declared) {
    if (declared.optional()) {
      return null;
    }
    throw new BadValueException(
        subject(path)
            + " "
            + how
            + ", but its column is never NULL. Declare it as optional in a SCHEMA");
  }

  public static BadValueException otherType(String name) {
    return new BadValueException(
        "It is of the type "
            + Texts.quote(name)
            + ", which has none of the columns. Declare some of its fields in a SCHEMA, or skip such messages");
  }

  public static String subject(String path) {
    return path.isEmpty() ? "The value" : "`" + path + "`";
  }

  /** From two's complement, highest byte first. */
  public static BigDecimal decimal(byte[] unscaled, int scale) {
    if (unscaled.length > MAX_DECIMAL_BYTES || scale > MAX_SCALE || scale < -MAX_SCALE) {
      throw new BadValueException("It has a decimal with more digits than any column");
    }
    return unscaled.length == 0 ? BigDecimal.ZERO : new BigDecimal(new BigInteger(unscaled), scale);
  }

  /** The nearest type for a decimal with those digits. Text holds any. */
  public static Type decimalType(int precision, int scale) {
    return scale < 0 || scale > Decimals.MAX_PRECISION
        ? Type.UTF8
        : Type.decimal(
            Math.min(Decimals.MAX_PRECISION, Math.max(1, Math.max(scale, precision))), scale);
  }

  /** The bytes of a string, for a format whose strings must be UTF-8. */
  public static byte[] utf8(byte[] text, String path) {
    if (!Texts.isUtf8(text)) {
      throw new BadValueException(
          subject(path)
              + " is "
              + Texts.quote(Texts.string(text))
              + ", which is not UTF-8. Encode it, as with String::Base64Encode");
    }
    return text;
  }
}
