package dev.streamq.yql.function;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A stored call with its arguments compiled, from which a function makes its evaluator. */
public final class Operands {
  /** What a function computes from its arguments' values. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(Values arguments);
  }

  /**
   * A lambda, ready to be called. Its results count against the row's budget until the call
   * returns.
   */
  @FunctionalInterface
  public interface Closure {
    @Nullable Object call(Row row, @Nullable Object... arguments);
  }

  private final Expression.Call call;
  private final Evaluator[] evaluators;
  private final Evaluators compiler;

  Operands(Expression.Call call, Evaluator[] evaluators, Evaluators compiler) {
    this.call = call;
    this.evaluators = evaluators;
    this.compiler = compiler;
  }

  public int count() {
    return evaluators.length;
  }

  public Evaluator get(int index) {
    return evaluators[index];
  }

  public Evaluator[] all() {
    return evaluators;
  }

  public Type type(int index) {
    return call.arguments().get(index).type();
  }

  public Kind kind(int index) {
    return type(index).kind();
  }

  public Type result() {
    return call.type();
  }

  public Evaluators compiler() {
    return compiler;
  }

  public boolean isConstant(int index) {
    return Evaluators.isFixed(evaluators[index]);
  }

  public Object constant(int index) {
    return requireNonNull(evaluators[index].eval(Row.EMPTY));
  }

  public Closure lambda(int index) {
    Evaluator body = evaluators[index];
    Evaluators.Slot[] slots =
        ((Expression.Lambda) call.arguments().get(index))
            .parameters().stream().map(compiler::slot).toArray(Evaluators.Slot[]::new);
    RowBudget budget = compiler.budget();
    boolean large = RowBudget.mayBeLarge(type(index));
    return (row, arguments) -> {
      // Parameter ids can repeat where one expression was substituted into another, so the outer
      // lambda's values are restored afterwards.
      swap(slots, arguments);
      long before = budget.heldFor(row);
      Object result = body.eval(row);
      budget.hold(before, large ? result : null);
      swap(slots, arguments);
      return result;
    };
  }

  private static void swap(Evaluators.Slot[] slots, @Nullable Object[] values) {
    for (int i = 0; i < slots.length; i++) {
      Object held = slots[i].value;
      slots[i].value = values[i];
      values[i] = held;
    }
  }

  /** NULL if any argument is. */
  public Evaluator strict(Body body) {
    return strictIn(evaluators.length, body);
  }

  /** NULL if any of the first {@code required} arguments is. */
  public Evaluator strictIn(int required, Body body) {
    Values values = new Values(evaluators.length);
    Evaluator plain =
        row -> {
          values.row = row;
          for (int i = 0; i < evaluators.length; i++) {
            Object value = evaluators[i].eval(row);
            if (value == null && i < required) {
              return null;
            }
            values.items[i] = value;
          }
          return body.apply(values);
        };
    if (!RowBudget.takesLargeValue(call)) {
      return plain;
    }
    return row -> {
      try {
        return plain.eval(row);
      } finally {
        // The budget counts the arguments as released.
        Arrays.fill(values.items, null);
      }
    };
  }

  /** As {@link #strict}, for a list or other value that is followed by lambdas. */
  public Evaluator onFirst(Body body) {
    return new Operands(call, new Evaluator[] {evaluators[0]}, compiler).strict(body);
  }
}
