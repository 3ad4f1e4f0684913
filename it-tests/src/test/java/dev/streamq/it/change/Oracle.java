package dev.streamq.it.change;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What each shape of query gives for all events of a stream, computed without Flink. */
final class Oracle {
  /** {@code time} is the watermark at which it is due. */
  record Result(long time, String text) {}

  private Oracle() {}

  private static Result result(long time, Object... values) {
    return new Result(time, Stream.of(values).map(String::valueOf).collect(joining(",")));
  }

  private static Collection<List<Event>> byKeyInOrder(List<Event> events) {
    return events.stream()
        .sorted(Comparator.comparingLong(Event::ms))
        .collect(groupingBy(Event::k))
        .values();
  }

  private static Result total(List<Event> rows, long end) {
    return result(
        end - 1,
        rows.get(0).k(),
        rows.stream().mapToLong(Event::ms).min().orElseThrow(),
        rows.size(),
        rows.stream().mapToInt(Event::v).sum());
  }

  /** {@code starts} gives the start of the window that has an end. */
  private static List<Result> windows(
      List<Event> events, long step, long length, LongUnaryOperator starts) {
    Map<List<Object>, List<Event>> windows = new HashMap<>();
    for (Event event : events) {
      for (long end = (event.ms() / step + 1) * step; end <= event.ms() + length; end += step) {
        if (starts.applyAsLong(end) <= event.ms()) {
          windows.computeIfAbsent(List.of(event.k(), end), any -> new ArrayList<>()).add(event);
        }
      }
    }
    return windows.entrySet().stream()
        .map(window -> total(window.getValue(), (Long) window.getKey().get(1)))
        .toList();
  }

  static List<Result> hopping(List<Event> events, long step, long length) {
    return windows(events, step, length, end -> end - length);
  }

  static List<Result> cumulating(List<Event> events, long step, long length) {
    return windows(events, step, length, end -> (end - 1) / length * length);
  }

  static List<List<Event>> sessionsOf(List<Event> events, long gap) {
    List<List<Event>> sessions = new ArrayList<>();
    for (List<Event> rows : byKeyInOrder(events)) {
      for (int i = 0; i < rows.size(); i++) {
        if (i == 0 || rows.get(i).ms() > rows.get(i - 1).ms() + gap) {
          sessions.add(new ArrayList<>());
        }
        sessions.get(sessions.size() - 1).add(rows.get(i));
      }
    }
    return sessions;
  }

  static Result ofSession(List<Event> rows, long gap) {
    return total(rows, rows.get(rows.size() - 1).ms() + gap);
  }

  static List<Result> sessions(List<Event> events, long gap) {
    return sessionsOf(events, gap).stream().map(rows -> ofSession(rows, gap)).toList();
  }

  /** For each long window, the greatest count of any key in any of its short ones. */
  static List<Result> peaks(List<Event> events, long shortLength, long longLength) {
    return hopping(events, shortLength, shortLength).stream()
        .collect(
            toMap(
                window -> window.time() / longLength,
                window -> Long.valueOf(window.text().split(",")[2]),
                Math::max))
        .entrySet()
        .stream()
        .map(peak -> result((peak.getKey() + 1) * longLength - 1, "peak", peak.getValue(), 0, 0))
        .toList();
  }

  static List<Result> pairs(
      List<Event> left,
      List<Event> right,
      BiPredicate<Event, Event> match,
      ToLongFunction<Event> due) {
    return left.stream()
        .flatMap(
            one ->
                right.stream()
                    .filter(other -> one.k().equals(other.k()) && match.test(one, other))
                    .map(other -> result(due.applyAsLong(one), one.k(), one.ms(), other.ms(), 0)))
        .toList();
  }

  static List<Result> withVersions(List<Event> rows, List<Event> versions, int least) {
    return rows.stream()
        .filter(row -> row.v() >= least)
        .flatMap(
            row ->
                versions.stream()
                    .filter(version -> version.k().equals(row.k()) && version.ms() <= row.ms())
                    .max(Comparator.comparingLong(Event::ms))
                    .map(version -> result(row.ms(), row.k(), row.ms(), version.v(), 0))
                    .stream())
        .toList();
  }

  static List<Result> firsts(List<Event> events, int modulus) {
    return events.stream()
        .collect(
            toMap(
                event -> event.k() + event.v() % modulus,
                event -> event,
                (one, other) -> one.ms() < other.ms() ? one : other))
        .values()
        .stream()
        .map(first -> result(first.ms(), first.k(), first.ms(), first.v(), 0))
        .toList();
  }

  static List<Result> runningSums(List<Event> events, long range) {
    return byKeyInOrder(events).stream()
        .flatMap(
            rows ->
                rows.stream()
                    .map(
                        row ->
                            result(
                                row.ms(),
                                row.k(),
                                row.ms(),
                                rows.stream()
                                    .filter(
                                        other ->
                                            other.ms() <= row.ms()
                                                && row.ms() - other.ms() <= range)
                                    .mapToInt(Event::v)
                                    .sum(),
                                0)))
        .toList();
  }

  /**
   * Two rows in a row of which the second is greater by more than {@code rise}. No row is in two
   * matches.
   */
  static List<Result> rises(List<Event> events, int rise, long within) {
    List<Result> matches = new ArrayList<>();
    for (List<Event> rows : byKeyInOrder(events)) {
      int i = 1;
      while (i < rows.size()) {
        boolean matched =
            rows.get(i).v() > rows.get(i - 1).v() + rise
                && rows.get(i).ms() - rows.get(i - 1).ms() < within;
        if (matched) {
          matches.add(
              result(rows.get(i).ms(), rows.get(i).k(), rows.get(i - 1).ms(), rows.get(i).ms(), 0));
        }
        i += matched ? 2 : 1;
      }
    }
    return matches;
  }
}
