package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.value.row.Row;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a chain of {@link Step}s in Flink. Rows that fail go to {@link Rejection#OUTPUT}. */
public final class StepFunction extends ProcessFunction<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final List<Stage> stages;
  private final Rejector rejector;
  private transient @Nullable StepChain chain;
  private transient @Nullable Collector<Row> results;
  private transient ProcessFunction<Row, Row>.@Nullable Context rejections;

  public StepFunction(List<Stage> stages, Rejector rejector) {
    this.stages = List.copyOf(stages);
    this.rejector = rejector;
  }

  @Override
  public void open(OpenContext context) {
    chain =
        new StepChain(
            rejector,
            row -> requireNonNull(results).collect(row),
            rejection -> requireNonNull(rejections).output(Rejection.OUTPUT, rejection));
    chain.open(stages, getRuntimeContext(), true);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void processElement(
      Row row, ProcessFunction<Row, Row>.Context context, Collector<Row> out) {
    // Flink passes the same two each time, and storing them again would cost a write barrier.
    if (out != results || context != rejections) {
      results = out;
      rejections = context;
    }
    requireNonNull(chain).accept(row);
  }

  @Override
  public void close() {
    if (chain != null) {
      chain.close();
    }
  }
}
