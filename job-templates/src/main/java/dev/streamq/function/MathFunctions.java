package dev.streamq.function;

import dev.streamq.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** The functions of {@code Math::}. */
final class MathFunctions {
  private MathFunctions() {}

  static void define(Library library) {
    library.function("Math::Pi").returns(Type.DOUBLE, x -> Math.PI);
    library.function("Math::E").returns(Type.DOUBLE, x -> Math.E);
    unary(library, "Abs", Math::abs);
    unary(library, "Fabs", Math::abs);
    unary(library, "Ceil", Math::ceil);
    unary(library, "Floor", Math::floor);
    unary(library, "Trunc", value -> value < 0 ? Math.ceil(value) : Math.floor(value));
    unary(library, "Rint", Math::rint);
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
    binary(library, "Pow", Math::pow);
    binary(library, "Atan2", Math::atan2);
    binary(library, "Hypot", Math::hypot);
    binary(library, "Fmod", (left, right) -> left % right);
    test(library, "IsNaN", Double::isNaN);
    test(library, "IsInf", Double::isInfinite);
    test(library, "IsFinite", Double::isFinite);
    library
        .function("Math::Round")
        .takes(Type.DOUBLE)
        .option("Precision", Type.INT64)
        .returns(Type.DOUBLE, x -> round(x.real(0), x.has(1) ? x.integer(1) : 0));
    library
        .function("Math::Mod")
        .takes(Type.INT64, Type.INT64)
        .returns(
            Type.INT64, x -> x.integer(1) == 0 ? null : Math.floorMod(x.integer(0), x.integer(1)));
    library
        .function("Math::Rem")
        .takes(Type.INT64, Type.INT64)
        .returns(Type.INT64, x -> x.integer(1) == 0 ? null : x.integer(0) % x.integer(1));
  }

  private static void unary(Library library, String name, DoubleUnaryOperator function) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE)
        .returns(Type.DOUBLE, x -> function.applyAsDouble(x.real(0)));
  }

  private static void binary(Library library, String name, DoubleBinaryOperator function) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE, Type.DOUBLE)
        .returns(Type.DOUBLE, x -> function.applyAsDouble(x.real(0), x.real(1)));
  }

  private static void test(Library library, String name, DoublePredicate test) {
    library
        .function("Math::" + name)
        .takes(Type.DOUBLE)
        .returns(Type.BOOL, x -> test.test(x.real(0)));
  }

  /** Exact for powers of two. */
  private static double log2(double value) {
    int exponent = Math.getExponent(value);
    return exponent + Math.log(Math.scalb(value, -exponent)) / Math.log(2);
  }

  /** To a multiple of ten to the {@code precision}, so -2 keeps two decimals. Halves go outward. */
  private static double round(double value, long precision) {
    int scale = (int) -Math.max(-400, Math.min(400, precision));
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).doubleValue()
        : value;
  }
}
