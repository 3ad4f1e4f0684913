package dev.streamq.runtime.step.code;

import static java.util.stream.Collectors.joining;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the operators that compute with primitives and take all their arguments. Each method gives
 * null for the types that it leaves to the interpreter.
 */
final class ScalarCode {
  private static final Map<String, Long> UNITS =
      Map.of(
          "DateTime::FromSeconds", Times.SECOND,
          "DateTime::FromMilliseconds", Times.MILLISECOND,
          "DateTime::FromMicroseconds", 1L);

  /** Writes one call. */
  @FunctionalInterface
  interface Operator {
    JavaValue apply(List<JavaValue> arguments);
  }

  private final JavaMethod method;

  ScalarCode(JavaMethod method) {
    this.method = method;
  }

  @Nullable Operator of(Expression.Call call) {
    List<Kind> kinds = call.arguments().stream().map(argument -> argument.type().kind()).toList();
    Type type = call.type();
    String name = call.function();
    if (UNITS.containsKey(name)) {
      return values -> time(values.get(0), UNITS.get(name));
    }
    return switch (name) {
      case "+", "-", "*", "/", "%" -> kinds.size() == 2 ? arithmetic(name, kinds, type) : null;
      case "==", "!=", "<", "<=", ">", ">=" -> comparison(name, kinds.get(0), kinds.get(1));
      case "NOT" -> values -> result(type, values, "!" + values.get(0).code());
      case "IS NULL" ->
          values ->
              new JavaValue(type, "false", method.variable(boolean.class, values.get(0).isNull()));
      case "Widen" -> widen(kinds.get(0), type);
      case "CAST", "ExactCast" -> cast(name.equals("CAST"), kinds.get(0), type);
      default -> null;
    };
  }

  private @Nullable Operator arithmetic(String sign, List<Kind> kinds, Type type) {
    if (!kinds.stream().allMatch(kind -> kind.isInteger() || kind.isFloating())) {
      return null;
    }
    if (type.kind().isInteger()) {
      return values -> integers(sign, values, type);
    }
    return values ->
        result(
            type,
            values,
            narrowed(values.get(0).real() + " " + sign + " " + values.get(1).real(), type));
  }

  private JavaValue integers(String sign, List<JavaValue> values, Type type) {
    Kind kind = type.kind();
    String left = method.variable(long.class, wrapped(values.get(0).code(), kind));
    String right = method.variable(long.class, wrapped(values.get(1).code(), kind));
    if (!sign.equals("/") && !sign.equals("%")) {
      return result(type, values, wrapped(left + " " + sign + " " + right, kind));
    }
    String overflows =
        kind.isUnsigned()
            ? ""
            : " || (%2$s == -1L && %1$s != 0L && %3$s == %1$s)"
                .formatted(left, right, wrapped("-" + left, kind));
    String isNull =
        method.variable(boolean.class, anyNull(values) + " || " + right + " == 0L" + overflows);
    String quotient =
        kind == Kind.UINT64
            ? (sign.equals("/") ? "Long.divideUnsigned(" : "Long.remainderUnsigned(")
                + left
                + ", "
                + right
                + ")"
            : left + " " + sign + " " + right;
    return new JavaValue(type, isNull, method.variable(long.class, isNull + " ? 0L : " + quotient));
  }

  private String wrapped(String code, Kind kind) {
    return kind == Kind.INT64 || kind == Kind.UINT64
        ? code
        : method.constant(Kind.class, kind) + ".wrap(" + code + ")";
  }

  private static String narrowed(String code, Type type) {
    return type.kind() == Kind.FLOAT ? "(double) (float) (" + code + ")" : code;
  }

  private @Nullable Operator comparison(String sign, Kind left, Kind right) {
    if (left.isString() && right.isString()) {
      return values -> strings(sign, values);
    }
    if (left.isHeldAsLong() && right.isHeldAsLong()) {
      return values ->
          result(Type.BOOL, values, integerOrder(values.get(0), values.get(1)) + " " + sign + " 0");
    }
    if (isExactAsDouble(left) && isExactAsDouble(right)) {
      return values ->
          result(Type.BOOL, values, values.get(0).real() + " " + sign + " " + values.get(1).real());
    }
    return null;
  }

  private static boolean isExactAsDouble(Kind kind) {
    return kind.isFloating() || (kind.isInteger() && kind != Kind.INT64 && kind != Kind.UINT64);
  }

  private static String integerOrder(JavaValue left, JavaValue right) {
    String both = left.code() + ", " + right.code();
    if ((left.kind() == Kind.UINT64) == (right.kind() == Kind.UINT64)) {
      return (left.kind() == Kind.UINT64 ? "Long.compareUnsigned(" : "Long.compare(") + both + ")";
    }
    // A negative long is either a signed value below zero, or a Uint64 above every signed value.
    return "((%s | %s) < 0L ? %s : Long.compare(%s))"
        .formatted(left.code(), right.code(), left.kind() == Kind.UINT64 ? "1" : "-1", both);
  }

  private JavaValue strings(String sign, List<JavaValue> values) {
    JavaValue left = values.get(0);
    String right = "(byte[]) " + values.get(1).code();
    String order =
        left.slot() == null
            ? "java.util.Arrays.compareUnsigned((byte[]) " + left.code() + ", " + right + ")"
            : left.slot().call("compare", right);
    String isNull = method.variable(boolean.class, anyNull(values));
    return new JavaValue(
        Type.BOOL,
        isNull,
        method.variable(boolean.class, "!" + isNull + " && " + order + " " + sign + " 0"));
  }

  private @Nullable Operator cast(boolean mayRound, Kind from, Type to) {
    if (from.isInteger() && to.kind().isInteger()) {
      return values -> {
        JavaValue value = values.get(0);
        String fits =
            method.constant(Kind.class, to.kind())
                + ".holds("
                + value.code()
                + ", "
                + method.constant(Kind.class, from)
                + ")";
        return new JavaValue(
            to, method.variable(boolean.class, value.isNull() + " || !" + fits), value.code());
      };
    }
    return mayRound && (from.isInteger() || from.isFloating()) && to.kind().isFloating()
        ? values -> result(to, values.subList(0, 1), narrowed(values.get(0).real(), to))
        : null;
  }

  /** As a CAST, but it fails where that gives NULL. */
  private @Nullable Operator widen(Kind from, Type to) {
    Operator cast = cast(true, from, to);
    if (cast == null) {
      return null;
    }
    return values -> {
      JavaValue value = cast.apply(values);
      method.line("require(" + value.isNull() + " == " + values.get(0).isNull() + ");");
      return value;
    };
  }

  private JavaValue time(JavaValue count, long unit) {
    String isNull =
        method.variable(
            boolean.class,
            "%s || %2$s < 0L || %2$s >= %3$sL"
                .formatted(count.isNull(), count.code(), Times.END / unit));
    return new JavaValue(
        Type.TIMESTAMP, isNull, method.variable(long.class, count.code() + " * " + unit + "L"));
  }

  /** It is NULL if any argument is. */
  private JavaValue result(Type type, List<JavaValue> arguments, String code) {
    return new JavaValue(
        type,
        method.variable(boolean.class, anyNull(arguments)),
        method.variable(JavaValue.javaType(type.kind()), code));
  }

  private static String anyNull(List<JavaValue> values) {
    return values.stream().map(JavaValue::isNull).collect(joining(" | ", "(", ")"));
  }
}
