package dev.streamq.yql.function.library;

import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Library;
import dev.streamq.yql.function.Operands;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Computes event times: that of a row, and for a read's watermark those of the rows that a FLATTEN
 * will make.
 */
public final class TimeValues {
  private static final String FUNCTION = "ItemTimes";

  private TimeValues() {}

  public static void define(Library library) {
    library
        .function(FUNCTION)
        .binds(
            operands -> {
              Operands.Closure time = operands.lambda(1);
              return operands.onFirst(args -> timesOf(args.list(0), time, args.row));
            });
  }

  /**
   * A List over the input of the FLATTEN. {@code time} is over its rows, and may be such a List
   * itself.
   */
  public static Expression ofItems(Operation.Flatten flatten, Expression time) {
    boolean nested = time.type().kind() == Kind.LIST;
    // The parameters of users' lambdas count up from 0.
    int id = nested ? ((Expression.Lambda) time.children().get(1)).parameters().get(0) - 1 : -1;
    Expression ofItem =
        time.rewrite(
            part ->
                part instanceof Expression.Column column && column.index() == flatten.width()
                    ? Optional.of(new Expression.Parameter(id, column.type()))
                    : Optional.empty());
    return new Expression.Call(
        FUNCTION,
        List.of(flatten.list(), new Expression.Lambda(List.of(id), ofItem)),
        nested ? time.type() : Type.list(time.type()));
  }

  private static Object[] timesOf(@Nullable Object[] items, Operands.Closure time, Row row) {
    List<Object> times = new ArrayList<>();
    for (Object item : items) {
      Object value = orNull(unused -> time.call(row, item), row);
      if (value instanceof Object[] several) {
        times.addAll(Arrays.asList(several));
      } else if (value != null) {
        times.add(value);
      }
    }
    return times.toArray();
  }

  /** A time that cannot be computed is no failure yet, as a WHERE may remove its row. */
  public static @Nullable Object orNull(Evaluator time, Row row) {
    try {
      return time.eval(row);
    } catch (BadValueException e) {
      return null;
    }
  }

  /** {@link Row#NO_TIME} unless the value is a time that a Timestamp can hold. */
  public static long millis(@Nullable Object time) {
    Long micros = time == null ? null : Times.checked(ZonedTimes.micros(time), Kind.TIMESTAMP);
    return micros == null ? Row.NO_TIME : micros / Times.MILLISECOND;
  }

  public static long millisOf(Evaluator time, Row row) {
    return millis(orNull(time, row));
  }
}
