package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.StoredJson;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Row;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Step} of an operation that handles each row by itself. */
public final class Steps implements PlanVisitor<Step> {
  private static final long LARGE_ROW_BYTES = 1 << 20;

  private final BitSet used;
  private final NodeContext nodeContext;
  private final Consumer<Row> withoutTime;

  private Steps(BitSet used, NodeContext nodeContext, Consumer<Row> withoutTime) {
    this.used = used;
    this.nodeContext = nodeContext;
    this.withoutTime = withoutTime;
  }

  /**
   * For a window this is the step that prepares its input rows, and {@code withoutTime} gets the
   * rows that have no usable event time.
   */
  public static Step of(NodeContext nodeContext, Consumer<Row> withoutTime) {
    return nodeContext
        .task()
        .operation()
        .accept(new Steps(nodeContext.task().used(), nodeContext, withoutTime));
  }

  /** For a step of a joined table. Only the {@code used} columns are computed. */
  public static Step of(Operation operation, BitSet used, NodeContext nodeContext) {
    return operation.accept(new Steps(used, nodeContext, row -> {}));
  }

  @Override
  public Step scan(Operation.Scan scan) {
    throw noStep(scan);
  }

  @Override
  public Step tableRows(Operation.TableRows tableRows) {
    throw noStep(tableRows);
  }

  @Override
  public Step oneRow(Operation.OneRow oneRow) {
    throw noStep(oneRow);
  }

  @Override
  public Step filter(Operation.Filter filter) {
    Evaluator condition = guarded(filter.condition(), "compute the condition", nodeContext);
    return (row, out) -> {
      if (Boolean.TRUE.equals(condition.eval(row))) {
        out.accept(row);
      }
    };
  }

  @Override
  public Step project(Operation.Project project) {
    Evaluator[] values = new Evaluator[project.values().size()];
    Arrays.setAll(
        values,
        i ->
            used.get(i)
                ? guarded(
                    project.values().get(i),
                    "compute the column " + Quoting.name(project.names().get(i)),
                    nodeContext)
                : row -> null);
    RowBudget budget = nodeContext.evaluators().budget();
    boolean repeats =
        project.values().stream()
            .filter(Expression.Column.class::isInstance)
            .collect(groupingBy(column -> column, counting()))
            .values()
            .stream()
            .anyMatch(count -> count > 1);
    return (row, out) -> {
      @Nullable Object[] computed = Evaluators.evalAll(values, row);
      // The budget does not know of the columns that are passed on.
      if (repeats || budget.heldFor(row) > LARGE_ROW_BYTES) {
        try {
          RowBudget.requireFor(computed);
        } catch (BadValueException e) {
          throw nodeContext.task().failure("select the columns", row, e, "size");
        }
      }
      out.accept(row.with(computed));
    };
  }

  @Override
  public Step union(Operation.Union union) {
    return (row, out) -> out.accept(row);
  }

  /** This one counts in memory. A job has {@link LimitFunction} instead. */
  @Override
  public Step limit(Operation.Limit limit) {
    AtomicLong seen = new AtomicLong();
    return (row, out) -> {
      if (seen.incrementAndGet() <= limit.count()) {
        out.accept(row);
      }
    };
  }

  @Override
  public Step total(Operation.Total total) {
    throw noStep(total);
  }

  @Override
  public Step join(Operation.Join join) {
    throw noStep(join);
  }

  @Override
  public Step writeTopic(Operation.WriteTopic write) {
    throw noStep(write);
  }

  @Override
  public Step writeTable(Operation.WriteTable write) {
    throw noStep(write);
  }

  private static IllegalArgumentException noStep(Operation operation) {
    return new IllegalArgumentException(
        operation.getClass().getSimpleName() + " has an operator of its own.");
  }

  /** An evaluator whose failures say which row it was. */
  public static Evaluator guarded(Expression expression, String doing, NodeContext nodeContext) {
    Evaluator plain = nodeContext.evaluators().of(expression);
    if (expression instanceof Expression.Column) {
      return plain;
    }
    Map<String, String> checks = new HashMap<>(1);
    return row -> {
      try {
        return plain.eval(row);
      } catch (BadValueException e) {
        throw nodeContext
            .task()
            .failure(
                doing,
                row,
                e,
                checks.computeIfAbsent(doing, firstUse -> StoredJson.write(expression)));
      }
    };
  }

  public static Evaluator[] guarded(
      Stream<Expression> expressions, String doing, NodeContext nodeContext) {
    return expressions
        .map(expression -> guarded(expression, doing, nodeContext))
        .toArray(Evaluator[]::new);
  }

  @Override
  public Step flatten(Operation.Flatten flatten) {
    Evaluator list = guarded(flatten.list(), "compute what to FLATTEN", nodeContext);
    return (row, out) -> {
      for (Object item : (Object[]) requireNonNullElse(list.eval(row), new Object[0])) {
        @Nullable Object[] values = Arrays.copyOf(row.values(), flatten.width() + 1);
        values[flatten.width()] = item;
        out.accept(row.with(values));
      }
    };
  }

  @Override
  public Step window(Operation.Window window) {
    return new WindowStep(window, nodeContext, withoutTime);
  }
}
