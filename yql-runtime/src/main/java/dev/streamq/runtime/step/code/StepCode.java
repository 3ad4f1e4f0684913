package dev.streamq.runtime.step.code;

import dev.streamq.yql.function.Environment;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonSlots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Generates one method for filters and projections that follow one another. Values pass between
 * them in local variables, and only the result is boxed. See {@link GeneratedEvaluator} for how it
 * fails.
 */
public final class StepCode {
  /** A filter or a projection, of whose columns only the {@code used} are computed. */
  public record Part(Operation operation, BitSet used, Environment environment) {}

  private static final Logger LOG = LoggerFactory.getLogger(StepCode.class);
  private static final JavaValue UNUSED = JavaValue.unboxed(Type.NULL, "((Object) null)");

  private final JavaMethod method = new JavaMethod();
  private IntFunction<JavaValue> columns;

  /** {@code inPlace} is the Struct of an {@link InPlaceRows} row, or null for ordinary rows. */
  private StepCode(@Nullable Type inPlace) {
    String values = method.variable(Object[].class, "row.values()");
    if (inPlace == null) {
      // Such a column gets its type from the expression that reads it.
      columns = i -> JavaValue.unboxed(Type.NULL, "small(" + values + "[" + i + "])");
    } else {
      String slots =
          method.variable(JsonSlots.class, "(" + JsonSlots.class.getName() + ") " + values + "[0]");
      method.line("requireSmall(" + slots + ".messageBytes());");
      columns = i -> JavaValue.in(new JavaValue.Slot(slots, i), inPlace.item(i), null);
    }
  }

  /** A row that the code gives up on is computed twice, so no user's function may run in it. */
  public static boolean canCompute(Stream<Expression> expressions) {
    return expressions.noneMatch(RowFunctions::callsCatalog);
  }

  /**
   * An evaluator that gives null for a row which a filter removes, and otherwise the value of
   * {@code result} over the last part's columns. Null if the code is too long, or does not compile.
   */
  public static @Nullable Evaluator of(
      @Nullable Type inPlace, List<Part> parts, Expression result, Environment environment) {
    try {
      return written(inPlace, parts, result, environment).compile();
    } catch (JavaMethod.TooLongException e) {
      return null;
    } catch (JavaMethod.RefusedException e) {
      LOG.warn("A step of the query runs in the interpreter, which is slower.", e);
      return null;
    }
  }

  static JavaMethod written(
      @Nullable Type inPlace, List<Part> parts, Expression result, Environment environment) {
    StepCode code = new StepCode(inPlace);
    parts.forEach(code::add);
    code.method.line(
        "return "
            + new ExpressionCode(code.method, environment, code.columns).of(result).boxed()
            + ";");
    return code.method;
  }

  private void add(Part part) {
    ExpressionCode code = new ExpressionCode(method, part.environment(), columns);
    if (part.operation() instanceof Operation.Filter filter) {
      method.line(
          "if (!"
              + method.variable(boolean.class, code.holds(filter.condition()))
              + ") return null;");
      return;
    }
    List<JavaValue> values = new ArrayList<>();
    for (Expression value : ((Operation.Project) part.operation()).values()) {
      values.add(part.used().get(values.size()) ? code.of(value) : UNUSED);
    }
    columns = values::get;
  }
}
