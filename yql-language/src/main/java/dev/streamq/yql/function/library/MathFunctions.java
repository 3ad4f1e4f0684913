package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Definition;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.function.Values;
import dev.streamq.yql.function.operator.DecimalArithmetic;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The functions of {@code Math::}. */
public final class MathFunctions {
  private MathFunctions() {}

  public static void define(Library library) {
    library.function("Math::Pi").returns(Type.DOUBLE, args -> Math.PI);
    library.function("Math::E").returns(Type.DOUBLE, args -> Math.E);
    library.function("Math::Eps").returns(Type.DOUBLE, args -> Math.ulp(1.0));
    exact(library, "Abs", Math::abs, BigDecimal::abs);
    exact(library, "Fabs", Math::abs, BigDecimal::abs);
    exact(library, "Ceil", Math::ceil, value -> value.setScale(0, RoundingMode.CEILING));
    exact(library, "Floor", Math::floor, value -> value.setScale(0, RoundingMode.FLOOR));
    exact(
        library,
        "Trunc",
        value -> value < 0 ? Math.ceil(value) : Math.floor(value),
        value -> value.setScale(0, RoundingMode.DOWN));
    exact(library, "Rint", Math::rint, value -> value.setScale(0, RoundingMode.HALF_EVEN));
    unary(library, "Sqrt", Math::sqrt);
    unary(library, "Cbrt", Math::cbrt);
    unary(library, "Exp", Math::exp);
    unary(library, "Exp2", value -> Math.pow(2, value));
    unary(library, "Log", Math::log);
    unary(library, "Log2", MathFunctions::log2);
    unary(library, "Log10", Math::log10);
    unary(library, "Sigmoid", value -> 1 / (1 + Math.exp(-value)));
    unary(library, "Sin", Math::sin);
    unary(library, "Cos", Math::cos);
    unary(library, "Tan", Math::tan);
    unary(library, "Asin", Math::asin);
    unary(library, "Acos", Math::acos);
    unary(library, "Atan", Math::atan);
    unary(library, "Sinh", Math::sinh);
    unary(library, "Cosh", Math::cosh);
    unary(library, "Tanh", Math::tanh);
    unary(library, "Asinh", MathFunctions::asinh);
    binary(library, "Remainder", Math::IEEEremainder);
    binary(library, "Pow", Math::pow);
    binary(library, "Atan2", Math::atan2);
    binary(library, "Hypot", Math::hypot);
    binary(library, "Fmod", (left, right) -> left % right);
    test(library, "IsNaN", Double::isNaN);
    test(library, "IsInf", Double::isInfinite);
    test(library, "IsFinite", Double::isFinite);
    defineWithMoreArguments(library);
  }

  private static void defineWithMoreArguments(Library library) {
    library
        .function("Math::Ldexp")
        .takes(Type.DOUBLE, Type.INT64)
        .returns(
            Type.DOUBLE,
            args ->
                Math.scalb(
                    args.real(0), (int) Math.max(-1e6, Math.min(1e6, (double) args.integer(1)))));
    library
        .function("Math::FuzzyEquals")
        .takes(Type.DOUBLE, Type.DOUBLE)
        .option("Epsilon", Type.DOUBLE)
        .returns(
            Type.BOOL,
            args ->
                Math.abs(args.real(0) - args.real(1))
                    <= (args.has(2) ? args.real(2) : 1e-13)
                        * Math.min(Math.abs(args.real(0)), Math.abs(args.real(1))));
    exact(
        library.function("Math::Round").takes(Type.DOUBLE).option("Precision", Type.INT64),
        args ->
            Double.isFinite(args.real(0))
                ? round(BigDecimal.valueOf(args.real(0)), args).doubleValue()
                : args.real(0),
        args -> round((BigDecimal) args.get(0), args));
    library
        .function("Math::Mod")
        .takes(Type.INT64, Type.INT64)
        .returns(
            Type.INT64,
            args -> args.integer(1) == 0 ? null : Math.floorMod(args.integer(0), args.integer(1)));
    library
        .function("Math::Rem")
        .takes(Type.INT64, Type.INT64)
        .returns(
            Type.INT64, args -> args.integer(1) == 0 ? null : args.integer(0) % args.integer(1));
  }

  private static void unary(Library library, String name, DoubleUnaryOperator function) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE)
        .returns(Type.DOUBLE, args -> function.applyAsDouble(args.real(0)));
  }

  private static void exact(
      Library library,
      String name,
      DoubleUnaryOperator ofReal,
      UnaryOperator<BigDecimal> ofDecimal) {
    exact(
        library.function("Math::" + name).takes(Type.DOUBLE),
        args -> ofReal.applyAsDouble(args.real(0)),
        args -> ofDecimal.apply((BigDecimal) args.get(0)));
  }

  /** A function of a Double that also takes a Decimal, and then gives one of the same scale. */
  private static void exact(
      Definition function, Operands.Body ofReal, Function<Values, BigDecimal> ofDecimal) {
    function
        .checks(
            site -> {
              List<Expression> arguments = function.arguments(site);
              if (site.kind(0) != Kind.DECIMAL) {
                return site.call(Type.DOUBLE, arguments);
              }
              arguments.set(0, site.value(0));
              return site.call(Decimals.widest(site.typeOf(0).scale()), arguments);
            })
        .binds(
            operands ->
                operands.strictIn(
                    1,
                    operands.kind(0) == Kind.DECIMAL
                        ? args -> DecimalArithmetic.fitted(ofDecimal.apply(args), operands.result())
                        : ofReal));
  }

  private static void binary(Library library, String name, DoubleBinaryOperator function) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE, Type.DOUBLE)
        .returns(Type.DOUBLE, args -> function.applyAsDouble(args.real(0), args.real(1)));
  }

  private static void test(Library library, String name, DoublePredicate test) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE)
        .returns(Type.BOOL, args -> test.test(args.real(0)));
  }

  /** In a form that keeps its precision near 0, and does not overflow. */
  private static double asinh(double value) {
    double size = Math.abs(value);
    return Math.copySign(
        size > 1e150
            ? Math.log(size) + Math.log(2)
            : Math.log1p(size + size * size / (1 + Math.hypot(1, size))),
        value);
  }

  /** Exact for powers of two. */
  private static double log2(double value) {
    int exponent = Math.getExponent(value);
    return exponent + Math.log(Math.scalb(value, -exponent)) / Math.log(2);
  }

  /**
   * Rounds to a multiple of 10^n, where n is the second argument, so -2 keeps two decimals. Halves
   * are rounded away from zero.
   */
  private static BigDecimal round(BigDecimal value, Values args) {
    long precision = args.has(1) ? args.integer(1) : 0;
    return value.setScale((int) -Math.max(-400, Math.min(400, precision)), RoundingMode.HALF_UP);
  }
}
