package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.Type;
import java.util.IdentityHashMap;

/**
 * Bounds the work of compiling a body, and the size of its plan. A short text can expand to a huge
 * plan, since each named expression may use the previous one twice.
 */
final class Budget {
  static final int MAX_COLUMNS = 2000;
  static final int MAX_NODES = 1000;
  static final int MAX_CHAIN = 250;

  private static final long MAX_PARTS = 1_000_000;
  private static final int MAX_TYPE_DEPTH = 202;
  private static final int CHARACTERS_PER_PART = 16;

  private record Size(long parts, int depth) {
    Size around(Size inner) {
      return new Size(parts + inner.parts, Math.max(depth, inner.depth + 1));
    }
  }

  // By identity, because the trees share their parts.
  private final IdentityHashMap<Object, Size> sizes = new IdentityHashMap<>();
  private long steps;
  private long stored;

  void step(long count, SourcePosition position) {
    steps += count;
    if (steps > MAX_PARTS) {
      throw tooLarge(position);
    }
  }

  /** Refuses an expression that is too deep or too large to be walked. */
  Expression check(Expression expression, SourcePosition position) {
    step(1, position);
    Size size = size(expression);
    if (size.depth() > Expression.MAX_DEPTH || size(expression.type()).depth() > MAX_TYPE_DEPTH) {
      throw tooDeep(position);
    }
    if (size.parts() > MAX_PARTS) {
      throw tooLarge(position);
    }
    return expression;
  }

  /** Counts an expression as part of the plan. */
  Expression store(Expression expression, SourcePosition position) {
    stored += size(check(expression, position)).parts();
    if (stored > MAX_PARTS) {
      throw tooLarge(position);
    }
    return expression;
  }

  private Size size(Expression expression) {
    Size size = sizes.get(expression);
    if (size == null) {
      String text = expression instanceof Expression.Constant constant ? constant.text() : null;
      size =
          new Size(
              size(expression.type()).parts()
                  + (text == null ? 0 : text.length() / CHARACTERS_PER_PART),
              1);
      for (Expression child : expression.children()) {
        size = size.around(size(child));
      }
      if (expression instanceof Expression.Selected selected) {
        size = size.around(size(selected));
      }
      sizes.put(expression, size);
    }
    return size;
  }

  private Size size(Expression.Selected selected) {
    StoredTable table = selected.table();
    return selected.steps().stream()
        .flatMap(Operation::expressions)
        .map(this::size)
        .reduce(
            new Size(selected.steps().size() + (table == null ? 0L : table.columns().size()), 1),
            Size::around);
  }

  private Size size(Type type) {
    Size size = sizes.get(type);
    if (size == null) {
      size = new Size(1, 1);
      for (Type item : type.items()) {
        size = size.around(size(item));
      }
      sizes.put(type, size);
    }
    return size;
  }

  static StreamQException tooDeep(SourcePosition position) {
    return StreamQException.invalid(
        position,
        "With its named expressions written out, this is nested deeper than the limit of "
            + Expression.MAX_DEPTH
            + " operators, or 200 types. Compute parts of it in a SELECT of their own.");
  }

  static StreamQException tooLarge(SourcePosition position) {
    return StreamQException.invalid(
        position,
        "With its named expressions written out, the body exceeds a limit: "
            + MAX_PARTS
            + " values and operators, "
            + MAX_NODES
            + " steps, "
            + MAX_CHAIN
            + " steps in a row, or "
            + MAX_COLUMNS
            + " columns in a step. Split it into several queries.");
  }
}
