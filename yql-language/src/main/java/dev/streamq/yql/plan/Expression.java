package dev.streamq.yql.plan;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A typed YQL expression, as plans store it. It holds no position and no name of a column. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Expression.Constant.class, name = "constant"),
  @JsonSubTypes.Type(value = Expression.Column.class, name = "column"),
  @JsonSubTypes.Type(value = Expression.Call.class, name = "call"),
  @JsonSubTypes.Type(value = Expression.Selected.class, name = "selected"),
  @JsonSubTypes.Type(value = Expression.Lambda.class, name = "lambda"),
  @JsonSubTypes.Type(value = Expression.Parameter.class, name = "parameter")
})
public sealed interface Expression {
  /** How deep the tree may be, so that everything which walks it fits in a thread's stack. */
  int MAX_DEPTH = 400;

  Type type();

  <R> R accept(Visitor<R> visitor);

  /** Does one thing for each kind of expression. */
  interface Visitor<R> {
    R constant(Constant constant);

    R column(Column column);

    R call(Call call);

    R selected(Selected selected);

    R lambda(Lambda lambda);

    R parameter(Parameter parameter);
  }

  /**
   * A primitive value, or NULL of any type.
   *
   * @param text for a string, a character for each byte. For a Double it may have more digits than
   *     a Double holds, which are used if the literal is combined with a Decimal.
   */
  record Constant(Type type, @Nullable String text) implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.constant(this);
    }

    public static Constant of(Type type, @Nullable Object value) {
      if (value instanceof byte[] bytes) {
        return new Constant(type, Texts.raw(bytes));
      }
      return new Constant(type, value == null ? null : value.toString());
    }

    public @Nullable Object value() {
      Kind kind = type.kind();
      if (text == null) {
        return null;
      }
      if (kind.isText() || kind == Kind.UUID || kind.isZoned()) {
        return Texts.fromRaw(text);
      }
      if (kind == Kind.DECIMAL) {
        return new BigDecimal(text);
      }
      if (kind.isFloating()) {
        return Double.valueOf(text);
      }
      return kind == Kind.BOOL ? Boolean.valueOf(text) : Long.valueOf(text);
    }
  }

  /** A value of the input row. */
  record Column(int index, Type type) implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.column(this);
    }
  }

  /** A function or operator of the library. Their names are part of the stored format. */
  record Call(String function, List<Expression> arguments, Type type) implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.call(this);
    }
  }

  /**
   * A SELECT of one column that reads no topic. It is run once, when its operator starts.
   *
   * @param table null if the steps make the rows from one empty row
   * @param isList whether the value is a List of all rows, and not that of the only row
   */
  record Selected(@Nullable StoredTable table, List<Operation> steps, boolean isList, Type type)
      implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.selected(this);
    }
  }

  /** Only ever an argument of a call. {@code parameters} are the ids that it binds. */
  record Lambda(List<Integer> parameters, Expression body) implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.lambda(this);
    }

    @Override
    public Type type() {
      return body.type();
    }
  }

  /** A parameter of an enclosing lambda. */
  record Parameter(int id, Type type) implements Expression {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.parameter(this);
    }
  }

  default List<Expression> children() {
    if (this instanceof Call call) {
      return call.arguments();
    }
    return this instanceof Lambda lambda ? List.of(lambda.body()) : List.of();
  }

  /** Replaces each outermost part for which {@code rule} has a replacement. */
  default Expression rewrite(Function<Expression, Optional<Expression>> rule) {
    Optional<Expression> replaced = rule.apply(this);
    if (replaced.isPresent() || children().isEmpty()) {
      return replaced.orElse(this);
    }
    List<Expression> parts = new ArrayList<>();
    for (Expression child : children()) {
      parts.add(child.rewrite(rule));
    }
    return this instanceof Call call
        ? new Call(call.function(), parts, call.type())
        : new Lambda(((Lambda) this).parameters(), parts.get(0));
  }

  /** Replaces each reference to input column {@code i} by {@code columns.get(i)}. */
  default Expression over(List<Expression> columns) {
    return rewrite(
        part ->
            part instanceof Column column
                ? Optional.of(columns.get(column.index()))
                : Optional.empty());
  }

  /** Whether its value depends on when it is computed. */
  default boolean readsClock() {
    return (this instanceof Call call && call.function().startsWith("CurrentUtc"))
        || children().stream().anyMatch(Expression::readsClock);
  }

  /** The tables that its SELECTs read. */
  default Stream<StoredTable> tables() {
    return this instanceof Selected selected
        ? Stream.concat(
            Stream.ofNullable(selected.table()),
            selected.steps().stream().flatMap(Operation::expressions).flatMap(Expression::tables))
        : children().stream().flatMap(Expression::tables);
  }

  /** The indexes of the columns that it reads. */
  default BitSet columns() {
    BitSet read = new BitSet();
    if (this instanceof Column column) {
      read.set(column.index());
    }
    for (Expression child : children()) {
      read.or(child.columns());
    }
    return read;
  }
}
