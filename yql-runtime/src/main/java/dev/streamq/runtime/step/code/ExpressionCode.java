package dev.streamq.runtime.step.code;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.Environment;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the code for the expressions of one step. That code computes at least all that the
 * interpreter would, so that it misses no failure. A call that it does not know goes to the
 * interpreter, together with its arguments.
 */
final class ExpressionCode {
  private final JavaMethod method;
  private final ScalarCode scalars;
  private final Evaluators interpreter;
  private final IntFunction<JavaValue> columns;

  ExpressionCode(JavaMethod method, Environment environment, IntFunction<JavaValue> columns) {
    this.method = method;
    this.scalars = new ScalarCode(method);
    this.interpreter = new Evaluators(environment);
    this.columns = columns;
  }

  JavaValue of(Expression expression) {
    if (expression instanceof Expression.Column column) {
      return as(column.type(), columns.apply(column.index()));
    }
    if (expression instanceof Expression.Constant constant) {
      return constant(constant.type(), constant.value());
    }
    JavaValue value = expression instanceof Expression.Call call ? call(call) : null;
    return value == null ? interpreted(expression) : value;
  }

  /** A value of the type NULL may stand where another type is expected. */
  private static JavaValue as(Type type, JavaValue value) {
    return value.kind() == type.kind() ? value : JavaValue.unboxed(type, value.boxed());
  }

  private JavaValue constant(Type type, @Nullable Object value) {
    return value == null
        ? JavaValue.unboxed(type, method.variable(Object.class, "null"))
        : new JavaValue(type, "false", method.constant(JavaValue.javaType(type.kind()), value));
  }

  private @Nullable JavaValue call(Expression.Call call) {
    List<Expression> arguments = call.arguments();
    ScalarCode.Operator operator = scalars.of(call);
    if (operator != null) {
      return operator.apply(all(arguments));
    }
    return switch (call.function()) {
      case "AND", "OR" -> connective(arguments, call.function().equals("OR"));
      case "IF", "CASE" -> choice(arguments, call.type());
      case "COALESCE" -> firstOf(arguments, call.type());
      case "AsStruct", "AsTuple" -> JavaValue.of(call.type(), all(arguments));
      case "Member" ->
          as(
              call.type(),
              of(arguments.get(0))
                  .member(
                      ((Long) requireNonNull(Evaluators.constant(arguments.get(1)))).intValue()));
      case "ToJson" -> JsonCode.of(of(arguments.get(0)), method);
      default -> null;
    };
  }

  private List<JavaValue> all(List<Expression> expressions) {
    List<JavaValue> values = new ArrayList<>();
    expressions.forEach(expression -> values.add(of(expression)));
    return values;
  }

  /** The code that tells whether a condition is TRUE. */
  String holds(Expression condition) {
    JavaValue value = as(Type.BOOL, of(condition));
    return "(!" + value.isNull() + " & " + value.code() + ")";
  }

  /** {@code decisive} is the value of an operand that settles the result. */
  private JavaValue connective(List<Expression> operands, boolean decisive) {
    String isNull = method.variable(boolean.class, "false");
    String result = method.variable(boolean.class, Boolean.toString(!decisive));
    String block = openBlock();
    for (Expression operand : operands) {
      JavaValue value = as(Type.BOOL, of(operand));
      method.line("if (" + value.isNull() + ") " + isNull + " = true;");
      method.line("else if (" + (decisive ? "" : "!") + value.code() + ") {");
      method.line(isNull + " = false; " + result + " = " + decisive + "; break " + block + "; }");
    }
    method.line("}");
    return new JavaValue(Type.BOOL, isNull, result);
  }

  /** The parts are pairs of a condition and a value, and perhaps a last value. */
  private JavaValue choice(List<Expression> parts, Type type) {
    JavaValue result = unassigned(type);
    String block = openBlock();
    for (int at = 0; at + 1 < parts.size(); at += 2) {
      method.line("if (" + method.variable(boolean.class, holds(parts.get(at))) + ") {");
      assign(result, parts.get(at + 1));
      method.line("break " + block + "; }");
    }
    if (parts.size() % 2 == 1) {
      assign(result, parts.get(parts.size() - 1));
    }
    method.line("}");
    return result;
  }

  private JavaValue firstOf(List<Expression> candidates, Type type) {
    JavaValue result = unassigned(type);
    for (Expression candidate : candidates) {
      method.line("if (" + result.isNull() + ") {");
      assign(result, candidate);
      method.line("}");
    }
    return result;
  }

  private String openBlock() {
    String label = method.name("block");
    method.line(label + ": {");
    return label;
  }

  /** Variables that hold NULL. */
  private JavaValue unassigned(Type type) {
    return new JavaValue(
        type,
        method.variable(boolean.class, "true"),
        method.variable(JavaValue.javaType(type.kind()), constant(type, null).code()));
  }

  private void assign(JavaValue variables, Expression expression) {
    JavaValue value = as(variables.type(), of(expression));
    method.line(variables.isNull() + " = " + value.isNull() + ";");
    // In a variable, a Struct could be repeated until it is huge, and the code would stay short.
    method.line(
        variables.code()
            + " = "
            + (value.members() == null ? value.code() : "small(" + value.code() + ")")
            + ";");
  }

  private JavaValue interpreted(Expression expression) {
    BitSet read = expression.columns();
    String row = "row";
    if (!read.isEmpty()) {
      String values = method.variable(Object[].class, "new Object[" + read.length() + "]");
      read.stream()
          .forEach(i -> method.line(values + "[" + i + "] = " + columns.apply(i).boxed() + ";"));
      row = "row.with(" + values + ")";
    }
    String value =
        method.constant(Evaluator.class, interpreter.of(expression)) + ".eval(" + row + ")";
    return JavaValue.unboxed(
        expression.type(),
        method.variable(
            Object.class,
            RowBudget.mayBeLarge(expression.type()) ? "small(" + value + ")" : value));
  }
}
