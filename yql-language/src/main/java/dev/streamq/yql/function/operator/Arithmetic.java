package dev.streamq.yql.function.operator;

import dev.streamq.yql.function.CallSite;
import dev.streamq.yql.function.Coercions;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The operators on numbers and times. Integers wrap, and a division that has no result is NULL. */
public final class Arithmetic {
  static final List<String> OPERATORS = List.of("+", "-", "*", "/", "%");

  private Arithmetic() {}

  public static void define(Library library) {
    for (String operator : OPERATORS) {
      library
          .function(operator)
          .checks(
              site ->
                  site.count() == 1
                      ? sign(site, operator)
                      : check(site.expect(2, 2), operator.charAt(0)))
          .binds(operands -> bind(operands, operator.charAt(0)));
    }
    bitwise(library, "&", (left, right) -> left & right);
    bitwise(library, "|", (left, right) -> left | right);
    bitwise(library, "^", (left, right) -> left ^ right);
    bitwise(library, "<<", (bits, by) -> by < 0 || by >= Long.SIZE ? 0 : bits << by);
    bitwise(library, ">>", (bits, by) -> by < 0 || by >= Long.SIZE ? 0 : bits >>> by);
    library
        .function("~")
        .checks(site -> site.call(integer(site.expect(1, 1), 0).type(), integer(site, 0)))
        .binds(operands -> operands.strict(args -> operands.kind(0).wrap(~args.integer(0))));
    library
        .function("ABS")
        .checks(site -> site.call(site.expect(1, 1).typeOf(0), signed(site)))
        .binds(
            operands ->
                operands.strict(
                    args -> {
                      Kind kind = operands.kind(0);
                      boolean negative = Numbers.compare(args.get(0), kind, 0L, Kind.INT64) < 0;
                      return negative ? negate(args.get(0), kind) : args.get(0);
                    }));
  }

  private static void bitwise(Library library, String operator, LongBinaryOperator operation) {
    boolean shift = operator.length() == 2;
    library
        .function(operator)
        .checks(
            site -> {
              Expression left = integer(site.expect(2, 2), 0);
              Expression right = integer(site, 1);
              Kind kind = left.type().kind();
              return site.call(
                  Type.of(shift ? kind : Coercions.wider(kind, right.type().kind())), left, right);
            })
        .binds(
            operands -> {
              Kind kind = operands.result().kind();
              // Signed values are sign-extended to a long. A right shift must not pull in those
              // extra bits.
              long mask =
                  shift && !kind.isUnsigned() && kind.isInteger() ? unsignedOf(kind).wrap(-1) : -1;
              return operands.strict(
                  args ->
                      kind.wrap(operation.applyAsLong(args.integer(0) & mask, args.integer(1))));
            });
  }

  private static Kind unsignedOf(Kind signed) {
    return Kind.valueOf("U" + signed.name());
  }

  private static Expression integer(CallSite site, int index) {
    return Coercions.integer(site.such(index, Coercions::isWhole, "an integer"));
  }

  private static Expression signed(CallSite site) {
    return site.such(0, type -> type.kind().isNumber() || type.kind() == Kind.INTERVAL, "a number");
  }

  private static Expression sign(CallSite site, String operator) {
    Expression value = signed(site);
    if (!operator.equals("-")) {
      site.expect(operator.equals("+") ? 1 : 2, 2);
      return value;
    }
    Object known = null;
    if (value instanceof Expression.Constant constant) {
      BigDecimal longer = DecimalLiterals.longer(constant);
      known = longer == null ? constant.value() : longer;
    }
    return known == null
        ? site.call(value.type(), value)
        : Expression.Constant.of(value.type(), negate(known, value.type().kind()));
  }

  private static Object negate(Object value, Kind kind) {
    if (value instanceof BigDecimal decimal) {
      return decimal.negate();
    }
    return value instanceof Long bits ? (Object) kind.wrap(-bits) : (Object) (-(Double) value);
  }

  private static Expression check(CallSite site, char operator) {
    Kind left = site.kind(0);
    Kind right = site.kind(1);
    if (left == Kind.NULL || right == Kind.NULL) {
      return new Expression.Constant(Type.NULL, null);
    }
    boolean numbers = left.isNumber() && right.isNumber();
    if (numbers && (left == Kind.DECIMAL || right == Kind.DECIMAL)) {
      return DecimalArithmetic.check(site, operator);
    }
    List<Expression> sides = site.values().stream().map(Coercions::integer).toList();
    Kind result =
        numbers
            ? Coercions.wider(left, right)
            : timeResult(sides.get(0).type().kind(), operator, sides.get(1).type().kind());
    if (result == null) {
      String remedy = remedy(left, operator, right);
      throw site.refuse(
          "There is no " + site.typeOf(0) + " " + operator + " " + site.typeOf(1) + ". " + remedy);
    }
    return site.call(Type.of(result), sides);
  }

  private static String remedy(Kind left, char operator, Kind right) {
    if (left.isString() && right.isString() && operator == '+') {
      return "Strings are joined with ||.";
    }
    return left.isTime()
        ? "A time takes an interval, such as Interval(\"PT1M\")."
        : "Convert one side with CAST.";
  }

  private static @Nullable Kind timeResult(Kind left, char operator, Kind right) {
    return switch (role(left) + operator + role(right)) {
      case "time+span", "time-span" -> left;
      case "span+time" -> right;
      case "time-time", "span+span", "span-span", "span*integer", "integer*span", "span/integer" ->
          left.isWide() || right.isWide() ? Kind.INTERVAL64 : Kind.INTERVAL;
      default -> null;
    };
  }

  private static String role(Kind kind) {
    if (kind.isTime()) {
      return "time";
    }
    if (kind.isInteger()) {
      return "integer";
    }
    return kind.isInterval() ? "span" : "other";
  }

  private static Evaluator bind(Operands operands, char operator) {
    Kind kind = operands.result().kind();
    Kind left = operands.kind(0);
    if (operands.count() == 1) {
      return operands.strict(args -> negate(args.get(0), kind));
    }
    if (kind == Kind.DECIMAL) {
      return DecimalArithmetic.bind(operands, operator);
    }
    Kind right = operands.kind(1);
    if (kind.isFloating()) {
      return operands.strict(
          args ->
              Scalars.narrow(
                  reals(
                      Scalars.real(args.get(0), left), operator, Scalars.real(args.get(1), right)),
                  kind));
    }
    if (kind.isInteger()) {
      return operands.strict(
          args -> integers(kind.wrap(args.integer(0)), operator, kind.wrap(args.integer(1)), kind));
    }
    return operands.strict(args -> times(args.get(0), left, operator, args.get(1), right, kind));
  }

  private static @Nullable Object times(
      Object one, Kind left, char operator, Object other, Kind right, Kind kind) {
    long first = ZonedTimes.micros(one);
    long second = ZonedTimes.micros(other);
    double rough = reals(Scalars.real(first, left), operator, Scalars.real(second, right));
    Long exact = integers(first, operator, second, Kind.INT64);
    if (exact == null || Math.abs(rough) > 2.0 * Times.WIDE_SPAN) {
      return null;
    }
    Object time = left.isZoned() ? one : other;
    if (kind == Kind.TZDATE) {
      // Days count by the calendar, whatever their length.
      return ZonedTimes.showing(
          ZonedTimes.local(time) + exact - ZonedTimes.micros(time), time, kind);
    }
    return kind.isZoned()
        ? ZonedTimes.of(exact, ZonedTimes.zoneOf(time), kind)
        : Times.checked(exact, kind);
  }

  private static double reals(double left, char operator, double right) {
    return switch (operator) {
      case '+' -> left + right;
      case '-' -> left - right;
      case '*' -> left * right;
      case '/' -> left / right;
      default -> left % right;
    };
  }

  private static @Nullable Long integers(long left, char operator, long right, Kind kind) {
    if (operator == '/' || operator == '%') {
      return divide(left, operator == '%', right, kind);
    }
    return kind.wrap(
        switch (operator) {
          case '+' -> left + right;
          case '-' -> left - right;
          default -> left * right;
        });
  }

  private static @Nullable Long divide(long left, boolean remainder, long right, Kind kind) {
    if (right == 0) {
      return null;
    }
    if (kind == Kind.UINT64) {
      return remainder ? Long.remainderUnsigned(left, right) : Long.divideUnsigned(left, right);
    }
    if (right == -1 && left != 0 && kind.wrap(-left) == left) {
      return null;
    }
    return remainder ? left % right : left / right;
  }
}
