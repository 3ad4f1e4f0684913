package dev.streamq.yql.function;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.function.operator.DecimalLiterals;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** YQL's implicit conversions. */
public final class Coercions {
  /** Values that have been converted to one type. */
  public record Unified(Type type, List<Expression> values) {}

  private Coercions() {}

  /** Empty unless the value can stand where {@code wanted} is expected. */
  public static Optional<Expression> implicit(Expression value, Type wanted) {
    if (wanted.kind() == Kind.DECIMAL && value.type().kind().isNumber()) {
      Expression number = DecimalLiterals.of(value);
      return number instanceof Expression.Constant constant
              && constant.text() != null
              && !fits(number, wanted)
          ? Optional.empty()
          : Optional.of(Conversions.exact(number, wanted));
    }
    return accepts(wanted, value.type()) || fits(value, wanted) || itemsFit(value, wanted)
        ? Optional.of(convert(value, wanted))
        : Optional.empty();
  }

  /** Empty if the values have no common type. A literal takes the others' type if it fits. */
  public static Optional<Unified> unify(List<Expression> given) {
    List<Expression> values = DecimalLiterals.among(given);
    Type common = Type.NULL;
    // Literals come last, the widest first.
    Comparator<Expression> order =
        Comparator.comparingInt(
            value ->
                value instanceof Expression.Constant
                    ? Kind.TUPLE.compareTo(value.type().kind())
                    : -1);
    for (Expression value : values.stream().sorted(order).toList()) {
      common = common == null || fits(value, common) ? common : common(common, value.type());
    }
    if (common == null) {
      return Optional.empty();
    }
    Type type = common;
    return Optional.of(
        new Unified(type, values.stream().map(value -> widen(value, type)).toList()));
  }

  /**
   * Converts the value to {@code to}. It keeps its type if both types have the same representation.
   */
  public static Expression convert(Expression value, Type to) {
    if (hasSameRepresentation(value.type(), to)) {
      return value;
    }
    return value instanceof Expression.Constant constant
        ? Expression.Constant.of(to, Conversions.convert(constant.value(), value.type(), to))
        : Conversions.cast(value, optionalThroughout(to));
  }

  /**
   * As {@link #convert}, for a common type. A Uint64 or Decimal that does not fit that type fails
   * its row instead of becoming NULL.
   */
  public static Expression widen(Expression value, Type to) {
    boolean decimals =
        !value.type().equals(to)
            && (value.type().contains(Kind.DECIMAL) || to.contains(Kind.DECIMAL));
    return (decimals || uint64s(value.type()) > uint64s(to)) && !fits(value, to)
        ? new Expression.Call(
            "Widen", Conversions.cast(value, optionalThroughout(to)).children(), to)
        : convert(value, to);
  }

  /**
   * Whether converting to the common type of these types could make two different values equal, or
   * could fail for some value.
   */
  public static boolean mayRound(Type left, Type right) {
    if (left.contains(Kind.DECIMAL) || right.contains(Kind.DECIMAL)) {
      return true;
    }
    Kind common = wider(left.kind(), right.kind());
    Kind narrower = common == left.kind() ? right.kind() : left.kind();
    return common.isFloating()
        && narrower.isInteger()
        && narrower.compareTo(common == Kind.FLOAT ? Kind.UINT32 : Kind.UINT64) >= 0;
  }

  private static int uint64s(Type type) {
    return type.kind() == Kind.UINT64
        ? 1
        : type.items().stream().mapToInt(Coercions::uint64s).sum();
  }

  /** Null if there is none. */
  public static @Nullable Type common(Type left, Type right) {
    Kind one = left.kind();
    Kind other = right.kind();
    if (left.equals(right) || other == Kind.NULL) {
      return left;
    }
    if (one == Kind.NULL) {
      return right;
    }
    if (one.isNumber() && other.isNumber()) {
      return one == Kind.DECIMAL || other == Kind.DECIMAL
          ? withDecimal(left, right)
          : Type.of(commonNumber(one, other));
    }
    if (areTimesAlike(one, other)) {
      return Type.of(commonTime(one, other));
    }
    if (one.isText() && other.isText()) {
      return one.isDocument() && other.isDocument() ? Type.JSON : Type.STRING;
    }
    return one == other ? commonContainer(left, right) : null;
  }

  public static Kind wider(Kind one, Kind other) {
    return one.compareTo(other) > 0 ? one : other;
  }

  private static boolean areTimesAlike(Kind one, Kind other) {
    return (one.isTime() && other.isTime()) || (one.isInterval() && other.isInterval());
  }

  /** For two different kinds. The zone is kept only if both have one. */
  private static Kind commonTime(Kind one, Kind other) {
    if (one.isInterval() || (one.isZoned() && other.isZoned())) {
      return wider(one, other);
    }
    // Midnight in a zone is not a whole day in UTC.
    long unit = one.isZoned() || other.isZoned() ? 1 : Math.min(one.unit(), other.unit());
    return Stream.of(Kind.values())
        .filter(
            kind ->
                kind.isInstant()
                    && kind.unit() == unit
                    && kind.isWide() == (one.isWide() || other.isWide()))
        .findFirst()
        .orElseThrow();
  }

  private static Type withDecimal(Type left, Type right) {
    return left.kind().isFloating() || right.kind().isFloating()
        ? Type.DOUBLE
        : Decimals.common(left, right);
  }

  private static Kind commonNumber(Kind one, Kind other) {
    Kind wider = wider(one, other);
    if (!wider.isInteger() || one.isUnsigned() == other.isUnsigned()) {
      return wider;
    }
    Kind unsigned = one.isUnsigned() ? one : other;
    return Stream.of(Kind.INT16, Kind.INT32)
        .filter(signed -> signed.compareTo(wider) >= 0 && signed.holds(unsigned.wrap(-1), unsigned))
        .findFirst()
        .orElse(Kind.INT64);
  }

  private static @Nullable Type commonContainer(Type left, Type right) {
    if (left.items().size() != right.items().size() || !left.names().containsAll(right.names())) {
      return null;
    }
    List<Type> items = new ArrayList<>();
    for (int i = 0; i < left.items().size(); i++) {
      int match = left.names().isEmpty() ? i : right.names().indexOf(left.names().get(i));
      Type item = common(left.item(i), right.item(match));
      if (item == null) {
        return null;
      }
      items.add(item);
    }
    return left.withOptional(false).withItems(items);
  }

  private static boolean accepts(Type wanted, Type given) {
    Kind to = wanted.kind();
    Kind from = given.kind();
    if (to == Kind.LIST && from == Kind.LIST) {
      return accepts(wanted.item(0), given.item(0));
    }
    return (to.isInteger() && isWhole(given))
        || (to.isDocument() && from.isDocument())
        || (to.isFloating() && from.isNumber())
        || (to == Kind.UTF8 && from.isDocument())
        || (to == Kind.TIMESTAMP && from.isTime())
        || wanted.equals(common(wanted, given));
  }

  /**
   * A Decimal without places as an integer, for an operator that takes nothing else. Any other
   * value stays as it is.
   */
  public static Expression integer(Expression value) {
    Type type = value.type();
    return type.kind() == Kind.DECIMAL && isWhole(type)
        ? widen(value, type.precision() == Decimals.UINT64_DIGITS ? Type.UINT64 : Type.INT64)
        : value;
  }

  public static boolean isWhole(Type type) {
    return type.kind().isInteger() || (type.kind() == Kind.DECIMAL && type.scale() == 0);
  }

  private static boolean fits(Expression value, Type wanted) {
    if (!(value instanceof Expression.Constant constant) || constant.value() == null) {
      return false;
    }
    Kind from = value.type().kind();
    Kind to = wanted.kind();
    if (to == Kind.DECIMAL && (from.isInteger() || from == Kind.DECIMAL)) {
      return Numbers.exact(requireNonNull(constant.value()), from, wanted) != null;
    }
    return ((from.isInteger() && to.isInteger()) || (from == Kind.STRING && to == Kind.UTF8))
        && Conversions.convert(constant.value(), value.type(), wanted) != null;
  }

  private static boolean itemsFit(Expression value, Type wanted) {
    return wanted.kind() == Kind.LIST
        && value instanceof Expression.Call list
        && list.function().equals("AsList")
        && list.arguments().stream().allMatch(item -> fits(item, wanted.item(0)));
  }

  private static boolean hasSameRepresentation(Type given, Type wanted) {
    Kind from = given.kind();
    Kind to = wanted.kind();
    return given.equals(wanted)
        || (to == Kind.STRING && from.isText())
        || (to == Kind.JSON && from == Kind.YSON)
        || (from.isInstant()
            && (to == Kind.TIMESTAMP64 || (to == Kind.TIMESTAMP && !from.isWide())))
        || (to == Kind.INT64 && from.isInteger() && from != Kind.UINT64);
  }

  public static Type optionalThroughout(Type type) {
    return type.withOptional(true)
        .withItems(type.items().stream().map(Coercions::optionalThroughout).toList());
  }
}
