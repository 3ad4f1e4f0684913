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
import java.util.stream.IntStream;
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

  /** Those whose state is a few longs. */
  static final List<Aggregate> SUMS =
      IntStream.of(0, 1, 2, 3, 6, 7, 8, 12, 13, 14).mapToObj(AGGREGATES::get).toList();

  static final int KEYS = 12;

  final List<String> results = new ArrayList<>();

  private final Operation.Window shape;
  private final long[] closedUpTo = new long[KEYS];
  private final List<NavigableMap<Long, List<Long>>> windows =
      Stream.<NavigableMap<Long, List<Long>>>generate(TreeMap::new).limit(KEYS).toList();

  WindowModel(Operation.Window shape) {
    this.shape = shape;
  }

  /** Returns false if the row is late. */
  boolean add(long key, long time, Long value) {
    boolean counted = false;
    for (long end = time - time % HOP + HOP; end - shape.length() <= time; end += HOP) {
      if (end > closedUpTo[(int) key]) {
        windows.get((int) key).computeIfAbsent(end, any -> new ArrayList<>()).add(value);
        counted = true;
      }
    }
    return counted;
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

  private String describe(long key, long end, List<Long> rows) {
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
    List<Object> results =
        Arrays.asList(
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
            known ? small % 2 == 1 : null);
    return List.of(key, end)
        + " "
        + shape.aggregates().stream().map(AGGREGATES::indexOf).map(results::get).toList();
  }

  /** A row of the operator, in the form of {@link #results}. */
  String describe(Object[] row) {
    return List.of(row[0], (Long) row[2] / 1000)
        + " "
        + IntStream.range(0, shape.aggregates().size())
            .mapToObj(i -> comparable(shape.aggregates().get(i).method(), row[3 + i]))
            .toList();
  }

  private static Object comparable(Aggregate.Method method, Object result) {
    if (result instanceof Object[] items) {
      return method == Aggregate.Method.AGGREGATE_LIST
          ? Stream.of(items).sorted().toList()
          : List.of(items);
    }
    return result instanceof Double real && method != Aggregate.Method.AVG ? rounded(real) : result;
  }

  /** The offset keeps exact halves from rounding either way. */
  private static Long rounded(Double value) {
    return value == null ? null : Math.round(value * 1000 + Math.PI);
  }

  /** What the aggregate is given for a row's number. */
  static Object input(Aggregate aggregate, Long value) {
    Expression input = aggregate.input();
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
