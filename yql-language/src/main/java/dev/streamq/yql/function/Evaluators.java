package dev.streamq.yql.function;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.row.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles expressions. */
public final class Evaluators {
  private record Fixed(@Nullable Object value) implements Evaluator {
    @Override
    public @Nullable Object eval(Row row) {
      return value;
    }
  }

  /** Where a lambda's parameter has its value while the lambda runs. */
  static final class Slot implements Evaluator {
    @Nullable Object value;

    @Override
    public @Nullable Object eval(Row row) {
      return value;
    }
  }

  private static final long MAX_FOLDED_BYTES = 128 << 20;

  private final @Nullable Environment environment;
  private final Compiler compiler = new Compiler();
  private final RowBudget budget = new RowBudget();
  private long foldedBytes;
  private final Map<Integer, Slot> slots = new HashMap<>();
  private byte[] lastDocument = new byte[0];
  private @Nullable JsonNode lastTree;

  public Evaluators(@Nullable Environment environment) {
    this.environment = environment;
  }

  /** Whether the expression has the same value for every row of every job. */
  public static boolean isConstant(Expression expression) {
    if (expression instanceof Expression.Call call) {
      for (Expression argument : call.arguments()) {
        if (!isConstant(argument)) {
          return false;
        }
      }
      return Library.get(call.function()).pure();
    }
    return expression instanceof Expression.Constant;
  }

  /** The value of an expression that {@link #isConstant}. */
  public static @Nullable Object constant(Expression expression) {
    return new Evaluators(null).of(expression).eval(Row.EMPTY);
  }

  public Evaluator of(Expression expression) {
    return expression.accept(compiler);
  }

  private final class Compiler implements Expression.Visitor<Evaluator> {
    @Override
    public Evaluator constant(Expression.Constant constant) {
      return new Fixed(constant.value());
    }

    @Override
    public Evaluator column(Expression.Column column) {
      int index = column.index();
      return row -> row.values()[index];
    }

    @Override
    public Evaluator call(Expression.Call call) {
      return bindAndFold(call);
    }

    @Override
    public Evaluator selected(Expression.Selected selected) {
      return new Fixed(environment().valueOf(selected));
    }

    @Override
    public Evaluator lambda(Expression.Lambda lambda) {
      return of(lambda.body());
    }

    @Override
    public Evaluator parameter(Expression.Parameter parameter) {
      return slot(parameter.id());
    }
  }

  public Evaluator[] all(List<Expression> expressions) {
    Evaluator[] evaluators = new Evaluator[expressions.size()];
    for (int i = 0; i < evaluators.length; i++) {
      evaluators[i] = of(expressions.get(i));
    }
    return evaluators;
  }

  public static @Nullable Object[] evalAll(Evaluator[] evaluators, Row row) {
    @Nullable Object[] values = new Object[evaluators.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = evaluators[i].eval(row);
    }
    return values;
  }

  private Evaluator bindAndFold(Expression.Call call) {
    Builtin function = Library.get(call.function());
    Evaluator[] operands = all(call.arguments());
    Evaluator evaluator =
        budget.metered(call, function.binder().apply(new Operands(call, operands, this)));
    if (!function.pure() || !Stream.of(operands).allMatch(Evaluators::isFixed)) {
      return evaluator;
    }
    Object value;
    try {
      value = evaluator.eval(Row.EMPTY);
    } catch (BadValueException e) {
      // The call may be in a branch that no row takes, so it fails only when it is evaluated.
      return evaluator;
    } finally {
      budget.hold(0, null);
    }
    foldedBytes += ValueCodec.weight(value, MAX_FOLDED_BYTES);
    if (foldedBytes > MAX_FOLDED_BYTES) {
      throw new BadValueException("The constants of one step are larger than the limit of 128 MiB");
    }
    return new Fixed(value);
  }

  static boolean isFixed(Evaluator evaluator) {
    return evaluator instanceof Fixed;
  }

  Slot slot(int id) {
    return slots.computeIfAbsent(id, unused -> new Slot());
  }

  public RowBudget budget() {
    return budget;
  }

  public Environment environment() {
    return requireNonNull(environment);
  }

  /** Parses a document once, however many expressions look into it. */
  @SuppressWarnings("ReferenceEquality")
  public JsonNode tree(byte[] document) {
    if (lastTree == null || document != lastDocument) {
      lastTree = JsonText.parse(document);
      lastDocument = document;
    }
    return lastTree;
  }
}
