package dev.streamq.runtime.step;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.table.TableLookup;
import dev.streamq.yql.function.RowBudget;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a SELECT that reads no topic, in this thread. */
public final class SelectedRows {
  private static final int MAX_ROWS = 1 << 20;

  private SelectedRows() {}

  /** Throws if there is none, since no row of the stream is to blame. */
  static @Nullable Object valueOf(Expression.Selected selected, NodeContext nodeContext) {
    StoredTable table = selected.table();

    BitSet first = new BitSet();
    first.set(0);
    try {
      Object[] values =
          rows(table, selected.steps(), first, nodeContext).stream()
              .map(row -> row.values()[0])
              .toArray();
      RowBudget.requireFor(values);
      if (selected.isList()) {
        return values;
      }
      if (values.length > 1) {
        throw new BadValueException(
            "It gives "
                + values.length
                + " rows, and a value is one. Add a WHERE, or LIMIT 1 for any of them");
      }
      return values.length == 0 ? null : values[0];
    } catch (BadValueException | BadRowException e) {
      throw cannotRun(table, e);
    }
  }

  public static StreamQException cannotRun(@Nullable StoredTable table, RuntimeException cause) {
    return StreamQException.invalid(
        "Cannot run the SELECT "
            + (table == null ? "that reads no table or topic" : "from " + table.name())
            + ": "
            + String.valueOf(cause.getMessage()).replaceFirst("\\.?$", "."));
  }

  /**
   * The rows after the steps, with their {@code wanted} columns. Without a table, the steps start
   * from one empty row.
   */
  public static List<Row> rows(
      @Nullable StoredTable table, List<Operation> steps, BitSet wanted, NodeContext nodeContext) {
    List<BitSet> used = UsedColumns.ofSteps(steps, wanted);
    List<Row> rows = new ArrayList<>();
    Consumer<Row> next =
        row -> {
          if (rows.size() == MAX_ROWS) {
            throw new BadValueException(
                "It gives more than the limit of " + MAX_ROWS + " rows. JOIN a table instead");
          }
          rows.add(row);
        };
    Deque<Runnable> endings = new ArrayDeque<>();
    for (int i = steps.size() - 1; i >= 0; i--) {
      Consumer<Row> out = next;
      if (steps.get(i) instanceof Operation.Total total) {
        TotalRow all = new TotalRow(total, nodeContext);
        endings.push(() -> out.accept(all.result()));
        next = all::add;
      } else {
        Step step = Steps.of(steps.get(i), used.get(i + 1), nodeContext);
        next = row -> step.process(row, out);
      }
    }
    if (table == null) {
      next.accept(Row.EMPTY);
    } else {
      try (TableLookup whole = nodeContext.open(table, List.of(), List.of())) {
        whole.all().stream().map(whole.reader(used.get(0))).map(Row::of).forEachOrdered(next);
      }
    }
    endings.forEach(Runnable::run);
    return rows;
  }
}
