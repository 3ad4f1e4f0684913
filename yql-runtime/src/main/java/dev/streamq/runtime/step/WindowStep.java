package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prepares a window's input. Each of its rows has the encoded keys, and then the arguments. */
final class WindowStep implements ComputingStep {
  private final Operation.Window window;
  private final Consumer<Row> withoutTime;
  private final Evaluator[] keys;
  private final Evaluator[] inputs;
  private final @Nullable Evaluator ownTime;
  private final Keys encoder = new Keys();

  /** {@code withoutTime} gets the rows that have no usable event time. */
  WindowStep(Operation.Window window, NodeContext nodeContext, Consumer<Row> withoutTime) {
    this.window = window;
    this.withoutTime = withoutTime;
    this.keys = Steps.guarded(window.keys().stream(), "compute a key of GROUP BY", nodeContext);
    this.inputs =
        Steps.guarded(
            window.aggregates().stream().map(Aggregate::input),
            "compute an aggregate's argument",
            nodeContext);
    this.ownTime =
        window.time() == null ? null : nodeContext.evaluators().of(window.time().value());
  }

  @Override
  public void process(Row given, Consumer<Row> out) {
    Row row = ownTime == null ? given : retimed(given, TimeValues.millisOf(ownTime, given));
    if (!row.hasTime()) {
      withoutTime.accept(row);
      return;
    }
    @Nullable Object[] values = new Object[1 + inputs.length];
    values[0] = Evaluators.evalAll(keys, row);
    for (int i = 0; i < inputs.length; i++) {
      values[1 + i] = inputs[i].eval(row);
    }
    emit(row, values, out);
  }

  /** A Tuple of the keys, the arguments, and the window's own time if it has one. */
  @Override
  public List<Expression> expressions() {
    return Stream.concat(
            Stream.of(Containers.tuple(window.keys())), window.expressions().skip(keys.length))
        .toList();
  }

  @Override
  public void finish(Row given, @Nullable Object[] values, Consumer<Row> out) {
    int width = 1 + inputs.length;
    Row row = ownTime == null ? given : retimed(given, TimeValues.millis(values[width]));
    if (row.hasTime()) {
      emit(row, ownTime == null ? values : Arrays.copyOf(values, width), out);
    } else {
      withoutTime.accept(row);
    }
  }

  private void emit(Row row, @Nullable Object[] values, Consumer<Row> out) {
    values[0] = encoder.encode((Object[]) requireNonNull(values[0]));
    out.accept(row.with(values));
  }

  private static Row retimed(Row row, long millis) {
    // A message carries the latest of its items' times that is not in the future.
    boolean future = row.origin() instanceof Origin.Message && millis > row.time();
    return new Row(row.values(), future ? Row.FUTURE_TIME : millis, row.origin(), row.replayed());
  }
}
