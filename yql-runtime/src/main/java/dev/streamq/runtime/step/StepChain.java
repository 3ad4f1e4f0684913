package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.runtime.row.InPlaceRows;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.step.write.MessageStep;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.jspecify.annotations.Nullable;

/** Passes rows through stages that follow one another, and applies ON_ERROR to those that fail. */
public final class StepChain implements AutoCloseable {
  private final Rejector rejector;
  private final Consumer<Rejection> rejections;
  private final List<NodeContext> contexts = new ArrayList<>();
  private Consumer<Row> first;
  private boolean feedsWindow;

  /** Null unless the first stage is a scan. */
  private @Nullable Rejector undecodable;

  private boolean takesInPlace;
  private boolean hasCode;

  public StepChain(Rejector rejector, Consumer<Row> results, Consumer<Rejection> rejections) {
    this.rejector = rejector;
    this.first = results;
    this.rejections = rejections;
  }

  /** Opens it outside Flink, where the interpreter computes all rows. */
  public void open(List<Stage> stages, ClassLoader classLoader) {
    open(stages, classLoader, null, false);
  }

  /** Unless it {@code generates} code, the interpreter computes all rows. */
  void open(List<Stage> stages, RuntimeContext runtime, boolean generates) {
    open(stages, runtime.getUserCodeClassLoader(), runtime, generates);
  }

  private void open(
      List<Stage> stages,
      ClassLoader classLoader,
      @Nullable RuntimeContext runtime,
      boolean generates) {
    // Each stage but the last has one consumer, so the answer is the same for all.
    feedsWindow = stages.get(stages.size() - 1).feedsWindow();
    Type inPlace = null;
    List<GeneratedSteps.Opened> opened = new ArrayList<>();
    for (Stage stage : stages) {
      if (stage.task().operation() instanceof Operation.Scan scan) {
        undecodable = scan.decoding().skipsUndecodable() ? rejector.skipping() : rejector;
        inPlace = InPlaceRows.typeOf(scan);
      } else {
        NodeContext context = new NodeContext(stage.task(), classLoader, runtime);
        contexts.add(context);
        opened.add(new GeneratedSteps.Opened(context, step(stage, context, runtime)));
      }
    }
    for (int end = opened.size(); end > 0; ) {
      int start = end;
      while (generates && start > 0 && opened.get(start - 1).isGenerated()) {
        start--;
      }
      if (start == end) {
        first = guarded(opened.get(--end).step(), first);
      } else {
        prepend(opened.subList(start, end), start == 0 ? inPlace : null);
        end = start;
      }
    }
  }

  private void prepend(List<GeneratedSteps.Opened> stages, @Nullable Type inPlace) {
    Consumer<Row> after = first;
    for (int i = stages.size() - 1; i >= 0; i--) {
      first = guarded(stages.get(i).step(), first);
    }
    Step generated = GeneratedSteps.of(stages, inPlace, first);
    if (generated != null) {
      first = guarded(generated, after);
      takesInPlace = inPlace != null;
      hasCode = true;
    }
  }

  private Step step(Stage stage, NodeContext context, @Nullable RuntimeContext runtime) {
    if (stage.target() != null) {
      return new MessageStep(
          context,
          new TopicLimits(stage.target().properties(), stage.target().topic()),
          stage.target().registry());
    }
    Counter withoutTime =
        runtime != null && stage.task().operation() instanceof Operation.Window
            ? runtime.getMetricGroup().counter("rowsWithoutTime")
            : new SimpleCounter();
    return Steps.of(
        context,
        row -> {
          withoutTime.inc(row.replayed() ? 0 : 1);
          rejections.accept(rejector.withoutTime(row));
        });
  }

  private Consumer<Row> guarded(Step step, Consumer<Row> next) {
    return row -> {
      try {
        if (row.isGap()) {
          next.accept(row);
        } else {
          step.process(row, next);
        }
      } catch (BadRowException e) {
        // This also catches what later steps throw. The rejector throws again if the failure is
        // fatal.
        rejections.accept(rejector.failed(row, e));
      }
    };
  }

  /** Whether any of its stages runs as generated code. */
  boolean hasCode() {
    return hasCode;
  }

  public void accept(Row row) {
    if (row.replayed() && !feedsWindow) {
      return;
    }
    String reason = row.whyUndecodable();
    if (reason == null) {
      first.accept(takesInPlace ? row : InPlaceRows.ordinary(row));
    } else {
      rejections.accept(requireNonNull(undecodable).undecodable(row, reason));
    }
  }

  @Override
  public void close() {
    contexts.forEach(NodeContext::close);
  }
}
