package dev.streamq.flow;

import static java.util.Objects.requireNonNull;

import dev.streamq.plan.Operation;
import dev.streamq.row.Row;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Step} in Flink. */
public final class StepFunction extends RichFlatMapFunction<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final Task task;
  private transient @Nullable Surroundings around;
  private transient @Nullable Step step;

  public StepFunction(Task task) {
    this.task = task;
  }

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    around = new Surroundings(task, runtime.getUserCodeClassLoader(), runtime);
    Counter setAside =
        task.operation() instanceof Operation.Window
            ? runtime.getMetricGroup().counter("rowsWithoutTime")
            : new SimpleCounter();
    step = Steps.of(around, setAside);
  }

  @Override
  public void flatMap(Row row, Collector<Row> out) {
    requireNonNull(step).process(row, out::collect);
  }

  @Override
  public void close() {
    if (around != null) {
      around.close();
    }
  }
}
