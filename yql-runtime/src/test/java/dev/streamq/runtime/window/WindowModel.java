package dev.streamq.runtime.window;

import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Windows that keep every row, and compute {@link #AGGREGATES} from them in the plainest way. */
final class WindowModel {
  static final long HOP = 10;
  static final Expression NUMBER = new Expression.Column(0, Type.INT64);

  /** The number's square, and the number. */
  private static final Expression PAIR =
      new Expression.Column(0, Type.tuple(List.of(Type.INT64, Type.INT64)));

  /** Whether the number is below 3. */
  private static final Expression FLAG = new Expression.Column(0, Type.tuple(List.of(Type.BOOL)));

  static final List<Aggregate> AGGREGATES =
      List.of(
          new Aggregate(Aggregate.Method.COUNT, NUMBER, false, 0, Type.UINT64),
          new Aggregate(Aggregate.Method.SUM, NUMBER, false, 0, Type.INT64),
          new Aggregate(Aggregate.Method.MAX, NUMBER, false, 0, Type.INT64),
          new Aggregate(Aggregate.Method.AVG, NUMBER, false, 0, Type.DOUBLE),
          new Aggregate(Aggregate.Method.COUNT, NUMBER, true, 0, Type.UINT64),
          new Aggregate(Aggregate.Method.AGGREGATE_LIST, NUMBER, false, 0, Type.list(Type.INT64)),
          new Aggregate(Aggregate.Method.VARIANCE_POPULATION, NUMBER, false, 0, Type.DOUBLE),
          new Aggregate(Aggregate.Method.BIT_XOR, NUMBER, false, 0, Type.INT64),
          new Aggregate(Aggregate.Method.BIT_AND, NUMBER, false, 0, Type.INT64),
          new Aggregate(Aggregate.Method.TOP, NUMBER, false, 3, Type.list(Type.INT64)),
          new Aggregate(Aggregate.Method.BOTTOM_BY, PAIR, false, 2, Type.list(Type.INT64)),
          new Aggregate(Aggregate.Method.MAX_BY, PAIR, false, 2, Type.list(Type.INT64)),
          new Aggregate(Aggregate.Method.COVARIANCE_POPULATION, PAIR, false, 0, Type.DOUBLE),
          new Aggregate(Aggregate.Method.BOOL_OR, FLAG, false, 0, Type.BOOL),
          new Aggregate(Aggregate.Method.BOOL_XOR, FLAG, false, 0, Type.BOOL));

  static final int KEYS = 12;

  final List<String> results = new ArrayList<>();
  int late;

  private final Operation.Window shape;
  private final long[] closedUpTo = new long[KEYS];
  private final List<NavigableMap<Long, List<Long>>> windows =
      Stream.<NavigableMap<Long, List<Long>>>generate(TreeMap::new).limit(KEYS).toList();

  WindowModel(Operation.Window shape) {
    this.shape = shape;
  }

  void add(long key, long time, Long value) {
    boolean counted = false;
    for (long end = time - time % HOP + HOP; end - shape.length() <= time; end += HOP) {
      if (end > closedUpTo[(int) key]) {
        windows.get((int) key).computeIfAbsent(end, any -> new ArrayList<>()).add(value);
        counted = true;
      }
    }
    late += counted ? 0 : 1;
  }

  void advance(long watermark, LongPredicate keys) {
    LongStream.range(0, KEYS)
        .filter(keys)
        .forEach(
            key -> {
              closedUpTo[(int) key] = Math.max(closedUpTo[(int) key], watermark - shape.delay());
              Map<Long, List<Long>> closing =
                  windows.get((int) key).headMap(closedUpTo[(int) key], true);
              closing.forEach((end, rows) -> results.add(describe(key, end, rows)));
              closing.clear();
            });
  }

  private static String describe(long key, long end, List<Long> rows) {
    List<Long> values = rows.stream().filter(Objects::nonNull).sorted().toList();
    LongSummaryStatistics all = values.stream().mapToLong(Long::longValue).summaryStatistics();
    double variance =
        values.stream().mapToDouble(value -> Math.pow(value - all.getAverage(), 2)).sum()
            / values.size();
    List<Long> zeroed = rows.stream().map(value -> value == null ? 0 : value).toList();
    double mean = (double) all.getSum() / rows.size();
    double covariance =
        zeroed.stream().mapToDouble(value -> value * value * (value - mean)).sum() / rows.size();
    long small = values.stream().filter(value -> value < 3).count();
    boolean known = values.size() == rows.size();
    Function<Object, Object> ifAny = value -> values.isEmpty() ? null : value;
    return Arrays.asList(
            key,
            end,
            values.size(),
            ifAny.apply(all.getSum()),
            ifAny.apply(all.getMax()),
            ifAny.apply(all.getAverage()),
            values.stream().distinct().count(),
            values,
            ifAny.apply(rounded(variance)),
            values.stream().reduce((one, other) -> one ^ other).orElse(null),
            values.stream().reduce((one, other) -> one & other).orElse(null),
            values.stream().sorted(Comparator.reverseOrder()).limit(3).toList(),
            values.stream().limit(2).map(value -> value * value).toList(),
            values.stream()
                .filter(value -> value == all.getMax())
                .limit(2)
                .map(value -> value * value)
                .toList(),
            rounded(covariance),
            small > 0 || known ? small > 0 : null,
            known ? small % 2 == 1 : null)
        .toString();
  }

  static String describe(Object[] row) {
    Object[] list = ((Object[]) row[8]).clone();
    Arrays.sort(list);
    return Arrays.asList(
            row[0],
            (Long) row[2] / 1000,
            row[3],
            row[4],
            row[5],
            row[6],
            row[7],
            List.of(list),
            rounded((Double) row[9]),
            row[10],
            row[11],
            List.of((Object[]) row[12]),
            List.of((Object[]) row[13]),
            List.of((Object[]) row[14]),
            rounded((Double) row[15]),
            row[16],
            row[17])
        .toString();
  }

  /** The offset keeps exact halves from rounding either way. */
  private static Long rounded(Double value) {
    return value == null ? null : Math.round(value * 1000 + Math.PI);
  }

  /** What the aggregate with that index is given for a row's number. */
  static Object input(int aggregate, Long value) {
    Expression input = AGGREGATES.get(aggregate).input();
    if (input.equals(PAIR)) {
      return new Object[] {value == null ? null : value * value, value};
    }
    return input.equals(FLAG) ? new Object[] {value == null ? null : value < 3} : value;
  }

  /** The numbers in the open window that a row of results is for, in order. */
  List<Long> valuesOf(Object[] row) {
    return windows.get(((Long) row[0]).intValue()).get((Long) row[2] / 1000).stream()
        .sorted()
        .toList();
  }
}
