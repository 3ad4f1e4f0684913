package dev.streamq.yql.compiler;

import dev.streamq.error.StreamQException;
import dev.streamq.error.Suggestions;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each {@code $name} stands for at one place. A later definition hides an earlier one. */
final class Definitions {
  /** A parameter that a call leaves out. */
  static final Meaning ABSENT = new Known(new Expression.Constant(Type.NULL, null));

  static final Definitions NONE = new Definitions("", ABSENT, null);

  /** The meaning of a name. */
  sealed interface Meaning {}

  record Rows(Relation relation) implements Meaning {}

  /** Checked where it is used, because a lambda's types are known only there. */
  record Deferred(Expr value, Definitions visible) implements Meaning {}

  record Known(Expression value) implements Meaning {}

  /** An action or a subquery, which is lowered anew for each call. */
  record Block(Body.DefineBlock definition, Definitions visible) implements Meaning {}

  private static final int COMPARISONS_PER_STEP = 64;

  private final String name;
  private final Meaning meaning;
  private final @Nullable Definitions earlier;

  private Definitions(String name, Meaning meaning, @Nullable Definitions earlier) {
    this.name = name;
    this.meaning = meaning;
    this.earlier = earlier;
  }

  Definitions with(String newName, Meaning newMeaning) {
    return new Definitions(newName, newMeaning, this);
  }

  /** What the expression stands for, as it was written, if it is a name for another. */
  Deferred resolve(Expr expr, Budget budget) {
    Deferred meant = new Deferred(expr, this);
    while (meant.value() instanceof Expr.Variable variable
        && meant.visible().get(variable, budget) instanceof Deferred next) {
      meant = next;
    }
    return meant;
  }

  Meaning get(Expr.Variable variable, Budget budget) {
    List<String> passed = new ArrayList<>();
    for (Definitions next = this; next != null; next = next.earlier) {
      if (next.name.equals(variable.name())) {
        budget.step(passed.size() / COMPARISONS_PER_STEP, variable.position());
        return next.meaning;
      }
      passed.add(next.name);
    }
    throw StreamQException.invalid(
        variable.position(),
        "Unknown name "
            + variable.name()
            + ". Define it first: "
            + variable.name()
            + " = ...;"
            + Suggestions.among(variable.name(), passed));
  }
}
