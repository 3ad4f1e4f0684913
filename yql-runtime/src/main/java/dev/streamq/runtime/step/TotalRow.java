package dev.streamq.runtime.step;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.Partials;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.row.Row;
import org.jspecify.annotations.Nullable;

/** The aggregates of rows that have an end. */
public final class TotalRow {
  private final Evaluator[] inputs;
  private final Partials totals;

  public TotalRow(Operation.Total total, NodeContext nodeContext) {
    inputs = Steps.guarded(total.expressions(), "compute an aggregate's argument", nodeContext);
    totals = new Partials(new Aggregates(total.aggregates()));
    totals.lineOf(0);
  }

  public void add(Row row) {
    totals.add(0, Evaluators.evalAll(inputs, row), 0);
    RowBudget.require(totals.weight());
  }

  public Row result() {
    @Nullable Object[] values = new Object[inputs.length];
    totals.results(0, values, 0);
    return Row.of(values);
  }
}
