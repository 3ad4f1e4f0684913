package dev.streamq.runtime.table.format;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Fields;
import dev.streamq.yql.value.IsoInstant;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Reads the text of a field as a value of a Flink SQL type, by the rules of YQL's formats. */
final class ColumnText {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("uuuu-M-d", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);

  /** Gives null for a text that is no value of its type. */
  @FunctionalInterface
  interface Parser {
    @Nullable Object parse(String text);
  }

  private ColumnText() {}

  /** Null for strings, bytes and types that hold others. */
  static @Nullable Parser parser(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> text -> Fields.parse(text, Type.BOOL);
      case TINYINT -> number(Type.of(Kind.INT8), Number::byteValue);
      case SMALLINT -> number(Type.of(Kind.INT16), Number::shortValue);
      case INTEGER, INTERVAL_YEAR_MONTH -> number(Type.INT32, Number::intValue);
      case BIGINT, INTERVAL_DAY_TIME -> number(Type.INT64, Number::longValue);
      case FLOAT -> number(Type.of(Kind.FLOAT), Number::floatValue);
      case DOUBLE -> number(Type.DOUBLE, Number::doubleValue);
      case DECIMAL -> decimal((DecimalType) type);
      case DATE -> time(text -> Math.toIntExact(LocalDate.parse(text, DATE).toEpochDay()));
      case TIME_WITHOUT_TIME_ZONE ->
          time(text -> (int) (LocalTime.parse(text).toNanoOfDay() / 1_000_000));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(LogicalTypeChecks.getPrecision(type));
      default -> null;
    };
  }

  private static Parser number(Type type, Function<Number, Object> narrowing) {
    return text ->
        Fields.parse(text, type) instanceof Number number ? narrowing.apply(number) : null;
  }

  private static Parser decimal(DecimalType type) {
    return number(
        Type.decimal(type.getPrecision(), type.getScale()),
        number ->
            DecimalData.fromBigDecimal((BigDecimal) number, type.getPrecision(), type.getScale()));
  }

  private static Parser time(Function<String, Object> parser) {
    return text -> {
      try {
        return parser.apply(text.strip());
      } catch (DateTimeException | ArithmeticException e) {
        return null;
      }
    };
  }

  /** Flink holds a timestamp with up to three places as whole milliseconds. */
  private static Parser timestamp(int precision) {
    return text -> {
      Instant time = IsoInstant.parse(text.strip());
      if (time == null) {
        return null;
      }
      return TimestampData.isCompact(precision)
          ? TimestampData.fromEpochMillis(time.toEpochMilli())
          : TimestampData.fromInstant(time);
    };
  }

  /**
   * {@code found} describes the value, and {@code text} is what it says, if it is no object or
   * array.
   */
  static BadValueException misfit(String path, String found, String text, LogicalType type) {
    boolean isNumber = Decimals.parse(text.strip()) != null;
    String remedy = "Declare the type that it has";
    if (isNumber && type instanceof DecimalType) {
      remedy = "Input is never rounded: declare more digits, and round with CAST";
    } else if (isNumber && type.is(LogicalTypeFamily.TIMESTAMP)) {
      remedy = "A number does not say its unit: declare BIGINT, and use TO_TIMESTAMP_LTZ";
    } else if (type.is(LogicalTypeFamily.DATETIME)) {
      remedy =
          "It must be a real date or time in ISO 8601, as in 2026-01-31T12:00:00. For another form, declare STRING";
    }
    // A summary of a timestamp would also say whether it is the table's time attribute.
    String name = type.copy(true).asSummaryString().replace(" *ROWTIME*", "");
    return new BadValueException(
        "`" + path + "` is " + found + ", which is no " + name + ". " + remedy);
  }

  static String member(String path, String name) {
    return path.isEmpty() ? name : path + "." + name;
  }
}
