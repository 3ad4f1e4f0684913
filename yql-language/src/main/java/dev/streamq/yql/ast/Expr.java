package dev.streamq.yql.ast;

import dev.streamq.error.SourcePosition;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A YQL expression as written. Operators, CASE and the literals of containers are calls. */
public sealed interface Expr {
  SourcePosition position();

  /** {@code value} is held as {@link Kind} describes. */
  record Literal(Type type, @Nullable Object value, SourcePosition position) implements Expr {}

  /** A column, a table's alias, a function or a primitive type, depending on where it stands. */
  record Name(String name, SourcePosition position) implements Expr {}

  /** {@code name} includes the dollar sign. */
  record Variable(String name, SourcePosition position) implements Expr {}

  /** A type as an argument. */
  record TypeName(Type type, SourcePosition position) implements Expr {}

  /** {@code owner.name}. */
  record Member(Expr owner, String name, SourcePosition position) implements Expr {}

  /** {@code COUNT(*)} has no arguments. */
  record Call(Expr callee, List<Named> arguments, boolean distinct, SourcePosition position)
      implements Expr {
    /** A call of a built-in function or operator. */
    public static Call of(String function, List<Expr> arguments, SourcePosition position) {
      return new Call(
          new Name(function, position),
          arguments.stream().map(argument -> new Named(argument, null)).toList(),
          false,
          position);
    }

    /** Whether it calls the function with that name, in any case. */
    public boolean calls(String function) {
      return callee instanceof Name called && called.name().equalsIgnoreCase(function);
    }

    public Expr argument(int index) {
      return arguments.get(index).value();
    }
  }

  /** {@code locals} are the named expressions before its RETURN. */
  record Lambda(Parameters parameters, List<Named> locals, Expr result, SourcePosition position)
      implements Expr {}

  /** A SELECT in brackets. */
  record Subquery(Selection rows, SourcePosition position) implements Expr {}

  /** {@code value [AS name]}. */
  record Named(Expr value, @Nullable String name) {}
}
