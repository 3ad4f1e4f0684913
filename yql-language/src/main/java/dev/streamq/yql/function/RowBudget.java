package dev.streamq.yql.function;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.Row;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory of the values that are held at one time while a row is computed. A call's value
 * counts until the call that takes it returns. A value that is used twice counts twice, as it would
 * once it is written.
 */
public final class RowBudget {
  private static final long MAX_BYTES = 128 << 20;

  /** These return an argument, or a part of one, so weighing their results would only take time. */
  private static final Set<String> SELECTING =
      Set.of(
          "Member",
          "[]",
          "DictLookup",
          "DictItems",
          "ListHead",
          "ListLast",
          "IF",
          "CASE",
          "COALESCE",
          "Unwrap",
          "Ensure");

  private @Nullable Row current;
  private long held;

  public static void require(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new BadValueException(
          "The values for one row would take more than the limit of 128 MiB");
    }
  }

  public static void requireFor(@Nullable Object value) {
    require(ValueCodec.weight(value, MAX_BYTES));
  }

  public static boolean mayBeLarge(Type type) {
    return type.kind().isString() || type.kind().isDocument() || type.kind().isContainer();
  }

  /** Whether an argument of the call may be a large value that was made for it. */
  static boolean takesLargeValue(Expression.Call call) {
    return call.arguments().stream()
        .anyMatch(argument -> argument instanceof Expression.Call && mayBeLarge(argument.type()));
  }

  Evaluator metered(Expression.Call call, Evaluator evaluator) {
    boolean large = mayBeLarge(call.type());
    if (large ? SELECTING.contains(call.function()) : !takesLargeValue(call)) {
      return evaluator;
    }
    return row -> {
      long before = heldFor(row);
      Object value = evaluator.eval(row);
      hold(before, large ? value : null);
      return value;
    };
  }

  /** The bytes that are held. Counting begins anew with each row. */
  @SuppressWarnings("ReferenceEquality")
  public long heldFor(Row row) {
    if (row != current) {
      current = row;
      held = 0;
    }
    return held;
  }

  /** Releases all that was made since {@code before} bytes were held, except for {@code value}. */
  public void hold(long before, @Nullable Object value) {
    held = before + (value == null ? 0 : ValueCodec.weight(value, MAX_BYTES));
    require(held);
  }
}
