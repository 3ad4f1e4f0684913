package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.row.InPlaceRows;
import dev.streamq.runtime.step.code.StepCode;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.operator.Containers;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs generated code in the place of some stages: filters and projections, and the {@link
 * ComputingStep} after them if there is one.
 */
final class GeneratedSteps implements Step {
  /** A stage, ready to run in the interpreter. */
  record Opened(NodeContext context, Step step) {
    Operation operation() {
      return context.task().operation();
    }

    boolean isGenerated() {
      return (step instanceof ComputingStep
              || operation() instanceof Operation.Filter
              || operation() instanceof Operation.Project)
          && StepCode.canCompute(operation().expressions());
    }
  }

  private final Evaluator code;
  private final boolean inPlace;
  private final @Nullable ComputingStep last;
  private final boolean keepsRow;
  private final Consumer<Row> interpreter;

  private GeneratedSteps(
      Evaluator code,
      boolean inPlace,
      @Nullable ComputingStep last,
      boolean keepsRow,
      Consumer<Row> interpreter) {
    this.code = code;
    this.inPlace = inPlace;
    this.last = last;
    this.keepsRow = keepsRow;
    this.interpreter = interpreter;
  }

  /**
   * Null if there is no code for them.
   *
   * @param inPlace as {@link InPlaceRows#typeOf} gives it, if the stages follow a scan
   * @param interpreter runs the same stages, and all after them
   */
  static @Nullable Step of(List<Opened> stages, @Nullable Type inPlace, Consumer<Row> interpreter) {
    Opened end = stages.get(stages.size() - 1);
    ComputingStep last = end.step() instanceof ComputingStep computing ? computing : null;
    List<StepCode.Part> parts =
        stages.subList(0, stages.size() - (last == null ? 0 : 1)).stream()
            .map(
                stage ->
                    new StepCode.Part(
                        stage.operation(), stage.context().task().used(), stage.context()))
            .toList();
    List<Expression> result = last == null ? lastColumns(parts) : last.expressions();
    Evaluator code =
        StepCode.of(
            inPlace, parts, Containers.tuple(requireNonNullElse(result, List.of())), end.context());
    return code == null
        ? null
        : new GeneratedSteps(code, inPlace != null, last, result == null, interpreter);
  }

  /** Null if no part changes the columns. */
  private static @Nullable List<Expression> lastColumns(List<StepCode.Part> parts) {
    List<Expression> columns = null;
    for (StepCode.Part part : parts) {
      if (part.operation() instanceof Operation.Project project) {
        columns =
            IntStream.range(0, project.values().size())
                .<Expression>mapToObj(i -> new Expression.Column(i, project.values().get(i).type()))
                .toList();
      }
    }
    return columns;
  }

  @Override
  public void process(Row row, Consumer<Row> out) {
    if (inPlace && !InPlaceRows.isInPlace(row)) {
      interpreter.accept(row);
      return;
    }
    @Nullable Object[] values;
    try {
      values = (Object[]) code.eval(row);
    } catch (BadValueException e) {
      interpreter.accept(InPlaceRows.ordinary(row));
      return;
    }
    if (values == null) {
      return;
    }
    if (last != null) {
      last.finish(row, values, out);
    } else {
      out.accept(keepsRow ? InPlaceRows.ordinary(row) : row.with(values));
    }
  }
}
