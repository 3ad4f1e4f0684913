package dev.streamq.runtime.step;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.row.Row;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A step that computes some values from each row, and needs no other column to finish it. */
public interface ComputingStep extends Step {
  /** What generated code is to compute for {@link #finish}. */
  List<Expression> expressions();

  /** Does what {@link #process} does after computing. It may overwrite {@code values}. */
  void finish(Row row, @Nullable Object[] values, Consumer<Row> out);
}
