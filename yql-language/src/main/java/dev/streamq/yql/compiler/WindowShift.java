package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds by how much a time that is computed from a window's bounds is later than the window's end.
 *
 * <p>It tries the expression on some windows, since CASTs and functions can say the same in many
 * ways. The answer only moves the watermark. Each row is still grouped by its own time, so an
 * expression that differs elsewhere can make rows late, and never puts them into a wrong window.
 */
final class WindowShift {
  private static final long FIRST = Instant.parse("2001-02-03T00:00:00Z").toEpochMilli();
  private static final long LAST = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

  /** With hops of a day, that many pass both changes of a time zone's clocks. */
  private static final int IN_A_ROW = 400;

  private WindowShift() {}

  /** In milliseconds. {@code time} is over the window's rows. */
  static long of(Operation.Window window, Expression time, SourcePosition position) {
    Set<Optional<Long>> shifts = isOverBounds(window, time) ? tried(window, time) : Set.of();
    if (shifts.size() != 1 || shifts.contains(Optional.<Long>empty())) {
      throw StreamQException.invalid(
          position,
          "The time of a window over a window must stay at a fixed distance from the first one's HOP_END(), as a CAST of it does, or HOP_END() - Interval(\"PT1S\")."
              + " Select that in the inner SELECT, and use the column as the time.");
    }
    return shifts.iterator().next().orElseThrow();
  }

  private static boolean isOverBounds(Operation.Window window, Expression time) {
    return Evaluators.isConstant(
        time.rewrite(
            part ->
                part instanceof Expression.Column column
                        && column.index() >= window.keys().size()
                        && column.index() < window.firstAggregate()
                    ? Optional.of(new Expression.Constant(Type.TIMESTAMP, null))
                    : Optional.empty()));
  }

  private static Set<Optional<Long>> tried(Operation.Window window, Expression time) {
    Hops hops = new Hops(window);
    long first = hops.of(FIRST + window.length());
    Evaluator evaluator = new Evaluators(null).of(time);
    Set<Optional<Long>> shifts = new HashSet<>();
    for (long i = 0; i == 0 || hops.start(first + i) < LAST; i = i < IN_A_ROW ? i + 1 : 3 * i + 1) {
      long end = hops.start(first + i);
      @Nullable Object[] values = new Object[window.firstAggregate()];
      values[values.length - 2] =
          hops.start(first + i - window.length() / window.hop()) * Times.MILLISECOND;
      values[values.length - 1] = end * Times.MILLISECOND;
      long millis = TimeValues.millisOf(evaluator, Row.of(values));
      shifts.add(millis == Row.NO_TIME ? Optional.empty() : Optional.of(millis - end));
    }
    return shifts;
  }
}
