package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.function.library.TimeValues;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OwnTime;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Traces a window's time back to the reads, which compute it and derive the watermark from it. */
final class EventTimes {
  /** A time over the rows of a scan or a window. */
  private record Source(Draft node, Expression time, @Nullable Draft nearestWatermark) {}

  /** {@code own} is null if the rows carry the time to the window. */
  record Timing(List<Draft.Watermark> watermarks, @Nullable OwnTime own) {}

  private final Budget budget;

  EventTimes(Budget budget) {
    this.budget = budget;
  }

  /** Records a WATERMARK on {@code marker}, a node that only passes rows on. */
  void declare(Draft marker, Draft.Watermark watermark, SourcePosition position) {
    for (Source source : trace(marker, watermark.time(), position)) {
      marker.watermarks.put(
          source.node(),
          new Draft.Watermark(source.time(), watermark.lag(), watermark.granularity()));
    }
  }

  void setIdleTimeout(Draft node, long millis, SourcePosition position) {
    trace(node, new Expression.Constant(Type.TIMESTAMP, null), position)
        .forEach(source -> source.node().idleTimeoutMillis = millis);
  }

  /**
   * Makes {@code time} the event time of the rows of {@code input}.
   *
   * @param declared whether every read must have one
   */
  Timing carry(Draft input, Expression time, boolean declared, SourcePosition position) {
    List<Draft.Watermark> watermarks = new ArrayList<>();
    List<Source> sources = trace(input, time, position);
    for (Source source : sources) {
      Draft node = source.node();
      Draft.Watermark watermark =
          source.nearestWatermark() == null ? null : source.nearestWatermark().watermarks.get(node);
      if (watermark != null && watermark.time().equals(source.time())) {
        watermarks.add(watermark);
      } else if (declared && !(node.operation instanceof Operation.Window)) {
        throw StreamQException.invalid(
            position,
            "HoppingWindow needs a WATERMARK on this same time in the read's WITH, such as"
                + " WATERMARK = __ydb_write_time - Interval(\"PT5S\"). Add it, or use HOP(time, hop, length, delay).");
      }
      if (!(node.operation instanceof Operation.Window)) {
        assignTime(source, position);
      }
    }
    return new Timing(
        watermarks,
        sources.stream().allMatch(EventTimes::isCarried) ? null : own(sources, time, position));
  }

  private static boolean isCarried(Source source) {
    return source.node().operation instanceof Operation.Window window
        ? source.time().equals(new Expression.Column(window.keys().size() + 1, Type.TIMESTAMP))
        : source.time().type().kind() != Kind.LIST;
  }

  private OwnTime own(List<Source> sources, Expression time, SourcePosition position) {
    Set<Long> shifts = new HashSet<>();
    long step = 0;
    for (Source source : sources) {
      if (source.time().readsClock()) {
        throw StreamQException.invalid(
            position,
            "This time mixes the clock with a time from a FLATTEN or a window. Use only one of them.");
      }
      if (source.node().operation instanceof Operation.Window window) {
        shifts.add(WindowShift.of(window, source.time(), position));
        step =
            BigInteger.valueOf(step)
                .gcd(BigInteger.valueOf(window.zone() == null ? window.hop() : 1))
                .longValue();
      } else {
        shifts.add(0L);
      }
    }
    if (shifts.size() > 1) {
      throw StreamQException.invalid(
          position,
          "The SELECTs of the UNION ALL move this time by different amounts. Use HOP_END() unchanged in each.");
    }
    return new OwnTime(
        budget.store(withoutUnwrap(time), position), shifts.iterator().next(), Math.max(1, step));
  }

  private static void assignTime(Source source, SourcePosition position) {
    Draft node = source.node();
    if (node.read == null) {
      throw StreamQException.invalid(position, "A window needs the rows of a topic.");
    } else if (!variesByRow(source.time())) {
      throw StreamQException.invalid(
          position,
          "This time is the same for every row, so no window would close. For the time of arrival, write CurrentUtcTimestamp(TableRow()).");
    } else if (node.time != null && !node.time.equals(source.time())) {
      throw StreamQException.invalid(
          position,
          "Another window over the same read uses a different time, and a read has only one."
              + " Read the topic again for this window, with a separate FROM.");
    } else {
      node.time = source.time();
    }
  }

  private static boolean variesByRow(Expression time) {
    if (time instanceof Expression.Call call && call.function().startsWith("CurrentUtc")) {
      return call.arguments().get(0).equals(Expression.Constant.of(Type.BOOL, true));
    }
    return time instanceof Expression.Column
        || RowFunctions.systemColumns().containsValue(time)
        || time.children().stream().anyMatch(EventTimes::variesByRow);
  }

  private List<Source> trace(Draft start, Expression time, SourcePosition position) {
    List<Source> sources = new ArrayList<>();
    Deque<Source> open = new ArrayDeque<>(List.of(new Source(start, time, null)));
    while (!open.isEmpty()) {
      Source next = open.pop();
      Draft node = next.node();
      Expression value = budget.check(next.time(), position);
      if (node.inputs.isEmpty() || node.operation instanceof Operation.Window) {
        sources.add(
            new Source(
                node, withoutUnwrap(budget.store(value, position)), next.nearestWatermark()));
        continue;
      }
      value = overInput(node, budget.store(value, position), position);
      Draft marker =
          (next.nearestWatermark() == null && !node.watermarks.isEmpty())
              ? node
              : next.nearestWatermark();
      for (Draft input : node.inputs) {
        open.push(new Source(input, value, marker));
      }
    }
    return sources;
  }

  private static Expression overInput(Draft node, Expression time, SourcePosition position) {
    if (node.operation instanceof Operation.Limit) {
      throw StreamQException.invalid(
          position,
          "A window cannot follow a LIMIT, since a replay would pick other rows. Put the LIMIT after the GROUP BY.");
    }
    if (node.operation instanceof Operation.Total) {
      throw StreamQException.invalid(
          position,
          "A window cannot follow a total of all rows. Give the inner SELECT a window too.");
    }
    if (node.operation instanceof Operation.Project project) {
      return time.over(project.values());
    }
    if (time.columns().length() <= node.inputs.get(0).width) {
      return time;
    }
    if (node.operation instanceof Operation.Flatten flatten) {
      return TimeValues.ofItems(flatten, withoutUnwrap(time));
    }
    throw StreamQException.invalid(
        position,
        "A window's time must follow from the message, and not from a JOIN. Use a column of the message, or __ydb_write_time.");
  }

  /**
   * Removes Unwrap around a time. It adds nothing, since a row without a time is rejected anyway.
   */
  static Expression withoutUnwrap(Expression time) {
    return time instanceof Expression.Call call && call.function().equals("Unwrap")
        ? withoutUnwrap(call.arguments().get(0))
        : time;
  }
}
