package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.Parameters;
import dev.streamq.yql.ast.Selection;
import java.util.List;

/** Lowers the statements of a body, of its actions and of its subqueries. */
final class Blocks {
  /** A subquery that is given itself can call itself. */
  private static final int MAX_CALLS = 50;

  private final Compilation compilation;
  private int openCalls;

  Blocks(Compilation compilation) {
    this.compilation = compilation;
  }

  /** The definitions that hold after the step. */
  Definitions define(Body.Step step, Definitions earlier) {
    if (step instanceof Body.DefineValue value) {
      return earlier.with(value.name(), new Definitions.Deferred(value.value(), earlier));
    }
    if (step instanceof Body.DefineRows rows) {
      return earlier.with(
          rows.name(), new Definitions.Rows(new Selects(compilation, earlier).lower(rows.rows())));
    }
    return step instanceof Body.DefineBlock block
        ? earlier.with(block.name(), new Definitions.Block(block, earlier))
        : earlier;
  }

  /** As {@link #define}, and adds what the step writes to {@code inserts}. */
  Definitions perform(Body.Step step, Definitions earlier, Inserts inserts) {
    if (step instanceof Body.Show show) {
      throw StreamQException.invalid(
          show.rows().position(),
          "The rows of this SELECT go nowhere. Put INSERT INTO topic before it, or run it with PREVIEW.");
    }
    if (step instanceof Body.Insert insert) {
      inserts.add(insert, earlier);
    } else if (step instanceof Body.Nested nested) {
      performAll(nested.steps(), earlier, inserts, nested.position());
    } else if (step instanceof Body.Do action && !action.call().calls("EMPTY_ACTION")) {
      Definitions.Block block = callee(action.call(), earlier, true);
      performAll(
          block.definition().steps(),
          within(block, action.call(), earlier),
          inserts,
          action.call().position());
    }
    return define(step, earlier);
  }

  private void performAll(
      List<Body.Step> steps, Definitions outer, Inserts inserts, SourcePosition position) {
    enter(steps, position);
    Definitions definitions = outer;
    for (Body.Step step : steps) {
      definitions = perform(step, definitions, inserts);
    }
    openCalls--;
  }

  /** The rows of a subquery. */
  Relation select(Selection.Call call, Definitions outer) {
    Definitions.Block block = callee(call, outer, false);
    List<Body.Step> steps = block.definition().steps();
    enter(steps, call.position());
    Definitions definitions = within(block, call, outer);
    for (Body.Step step : steps) {
      definitions = define(step, definitions);
    }
    Relation rows =
        new Selects(compilation, definitions)
            .lower(((Body.Show) steps.get(steps.size() - 1)).rows());
    openCalls--;
    return rows;
  }

  private void enter(List<Body.Step> steps, SourcePosition position) {
    compilation.budget().step(1L + steps.size(), position);
    if (++openCalls > MAX_CALLS) {
      throw StreamQException.invalid(
          position,
          "Actions and subqueries are nested deeper than the limit of "
              + MAX_CALLS
              + ". None may call itself.");
    }
  }

  private Definitions.Block callee(Selection.Call call, Definitions definitions, boolean action) {
    if (call.callee() instanceof Expr.Variable variable
        && definitions.get(variable, compilation.budget()) instanceof Definitions.Block block
        && block.definition().isAction() == action) {
      return block;
    }
    throw StreamQException.invalid(
        call.position(),
        action
            ? "DO needs the $name of a DEFINE ACTION."
            : "Only AS_TABLE and the $name of a DEFINE SUBQUERY can be called here.");
  }

  /** What a block sees: the names that were defined before it, and its parameters. */
  private Definitions within(Definitions.Block block, Selection.Call call, Definitions caller) {
    Parameters parameters = block.definition().parameters();
    parameters.requireCount(call.arguments().size(), block.definition().name(), call.position());
    compilation.budget().step(parameters.names().size(), call.position());
    Definitions visible = block.visible();
    for (int i = 0; i < parameters.names().size(); i++) {
      visible =
          visible.with(
              parameters.names().get(i),
              i < call.arguments().size()
                  ? meaning(call.arguments().get(i), caller)
                  : Definitions.ABSENT);
    }
    return visible;
  }

  /** A name is passed as it is, since it may stand for a SELECT or another block. */
  private Definitions.Meaning meaning(Expr argument, Definitions caller) {
    return argument instanceof Expr.Variable variable
        ? caller.get(variable, compilation.budget())
        : new Definitions.Deferred(argument, caller);
  }
}
