package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.step.write.MessageStep;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a chain of {@link Step}s in Flink. Rows that fail go to {@link Rejection#OUTPUT}. */
public final class StepFunction extends ProcessFunction<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final List<Stage> stages;
  private final Rejector rejector;
  private transient @Nullable List<NodeContext> opened;
  private transient @Nullable Consumer<Row> first;
  private transient @Nullable Collector<Row> results;
  private transient ProcessFunction<Row, Row>.@Nullable Context rejections;

  public StepFunction(List<Stage> stages, Rejector rejector) {
    this.stages = List.copyOf(stages);
    this.rejector = rejector;
  }

  @Override
  public void open(OpenContext context) {
    opened = new ArrayList<>();
    Consumer<Row> next = row -> requireNonNull(results).collect(row);
    for (int i = stages.size() - 1; i >= 0; i--) {
      next = guarded(step(stages.get(i)), stages.get(i).feedsWindow(), next);
    }
    first = next;
  }

  private Step step(Stage stage) {
    Operation operation = stage.task().operation();
    if (operation instanceof Operation.Scan scan) {
      return rejectUndecodable(scan.decoding().skipsUndecodable() ? rejector.skipping() : rejector);
    }
    RuntimeContext runtime = getRuntimeContext();
    NodeContext nodeContext =
        new NodeContext(stage.task(), runtime.getUserCodeClassLoader(), runtime);
    requireNonNull(opened).add(nodeContext);
    if (stage.target() != null) {
      return new MessageStep(
          nodeContext,
          new TopicLimits(stage.target().properties(), stage.target().topic()),
          stage.target().registry());
    }
    Counter withoutTime =
        operation instanceof Operation.Window
            ? runtime.getMetricGroup().counter("rowsWithoutTime")
            : new SimpleCounter();
    return Steps.of(
        nodeContext,
        row -> {
          withoutTime.inc(row.replayed() ? 0 : 1);
          reject(rejector.withoutTime(row));
        });
  }

  private Step rejectUndecodable(Rejector policy) {
    return (row, out) -> {
      String reason = row.whyUndecodable();
      if (reason == null) {
        out.accept(row);
      } else {
        reject(policy.undecodable(row, reason));
      }
    };
  }

  private Consumer<Row> guarded(Step step, boolean feedsWindow, Consumer<Row> next) {
    return row -> {
      try {
        if (!row.replayed() || (feedsWindow && !row.isGap())) {
          step.process(row, next);
        } else if (feedsWindow) {
          next.accept(row);
        }
      } catch (BadRowException e) {
        // This also catches what later steps throw. The rejector throws again if the failure is
        // fatal.
        reject(rejector.failed(row, e));
      }
    };
  }

  private void reject(Rejection rejection) {
    requireNonNull(rejections).output(Rejection.OUTPUT, rejection);
  }

  @Override
  public void processElement(
      Row row, ProcessFunction<Row, Row>.Context context, Collector<Row> out) {
    results = out;
    rejections = context;
    requireNonNull(first).accept(row);
  }

  @Override
  public void close() {
    if (opened != null) {
      opened.forEach(NodeContext::close);
    }
  }
}
