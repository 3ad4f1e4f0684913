package dev.streamq.runtime.window.aggregate;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ValueOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One window's aggregates, and where each keeps its state in a line of {@link Partials} or a {@link
 * SumTable}.
 */
public final class Aggregates {
  /** The aggregate with that index, at that offset among the line's longs. */
  record Summed(int index, int offset, Sum sum) {}

  /** The aggregate with that index, as one of the line's accumulators. */
  record Picked(int index, Supplier<Accumulator> maker) {}

  final Summed[] sums;
  final Picked[] picks;

  /** How many longs a line has. The first is the table's own. */
  final int width;

  private final boolean collects;

  public Aggregates(List<Aggregate> aggregates) {
    List<Summed> summed = new ArrayList<>();
    List<Picked> picked = new ArrayList<>();
    int offset = 1;
    for (int index = 0; index < aggregates.size(); index++) {
      Aggregate aggregate = aggregates.get(index);
      Sum sum = aggregate.distinct() ? null : sumOf(aggregate);
      if (sum == null) {
        picked.add(
            new Picked(index, aggregate.distinct() ? distinct(aggregate) : plain(aggregate)));
      } else {
        summed.add(new Summed(index, offset, sum));
        offset += sum.width();
      }
    }
    sums = summed.toArray(Summed[]::new);
    picks = picked.toArray(Picked[]::new);
    width = offset;
    collects =
        aggregates.stream()
            .anyMatch(
                one ->
                    one.distinct()
                        || one.limit() > 0
                        || one.setting() != null
                        || one.method() == Aggregate.Method.AGGREGATE_LIST);
  }

  /** Whether a line can grow with its rows. */
  public boolean collectsValues() {
    return collects;
  }

  /** Whether the state of each is a few longs, so that a {@link SumTable} can hold them. */
  public boolean areSums() {
    return picks.length == 0;
  }

  /**
   * Adds a row to the sums of the line at {@code at}. Its arguments start at {@code
   * inputs[offset]}.
   */
  void addSums(long[] lines, int at, @Nullable Object[] inputs, int offset) {
    for (Summed column : sums) {
      Object input = inputs[offset + column.index()];
      if (input != null) {
        column.sum().add(lines, at + column.offset(), input);
      }
    }
  }

  void mergeSums(long[] lines, int at, long[] other, int otherAt) {
    for (Summed column : sums) {
      column.sum().merge(lines, at + column.offset(), other, otherAt + column.offset());
    }
  }

  /** Puts the result of each sum at its place after {@code offset}. */
  void sumResults(long[] lines, int at, @Nullable Object[] into, int offset) {
    for (Summed column : sums) {
      into[offset + column.index()] = column.sum().result(lines, at + column.offset());
    }
  }

  public int count() {
    return sums.length + picks.length;
  }

  private static @Nullable Sum sumOf(Aggregate aggregate) {
    if (aggregate.type().kind() == Kind.DECIMAL) {
      return null;
    }
    boolean ofBools = aggregate.type().kind() == Kind.BOOL;
    return switch (aggregate.method()) {
      case COUNT -> new Sums.Count(false);
      case COUNT_IF -> new Sums.Count(true);
      case SUM ->
          aggregate.input().type().kind().isFloating()
              ? new Sums.Real(aggregate)
              : new Sums.Whole();
      case AVG -> new Sums.Real(aggregate);
      case VARIANCE, VARIANCE_POPULATION, STDDEV, STDDEV_POPULATION -> new Sums.Spread(aggregate);
      case CORRELATION, COVARIANCE, COVARIANCE_POPULATION -> new Covariance(aggregate);
      case BOOL_AND, BOOL_OR, BOOL_XOR -> new Logic(aggregate.method());
      case BIT_AND -> new Bits((one, other) -> one & other, ofBools);
      case BIT_OR -> new Bits((one, other) -> one | other, ofBools);
      case BIT_XOR -> new Bits((one, other) -> one ^ other, ofBools);
      case MIN -> extreme(aggregate, -1);
      case MAX -> extreme(aggregate, 1);
      case SOME,
          MIN_BY,
          MAX_BY,
          AGGREGATE_LIST,
          TOP,
          BOTTOM,
          TOP_BY,
          BOTTOM_BY,
          PERCENTILE,
          HLL,
          TOPFREQ ->
          null;
    };
  }

  private static @Nullable Sum extreme(Aggregate aggregate, int sign) {
    Kind kind = aggregate.input().type().kind();
    return aggregate.limit() == 0 && (kind.isHeldAsLong() || kind.isFloating())
        ? new Extreme(kind, sign)
        : null;
  }

  private static Supplier<Accumulator> distinct(Aggregate aggregate) {
    ValueOrder order = new ValueOrder(aggregate.input().type());
    Function<Collection<Object>, @Nullable Object> summary = summary(aggregate);
    // Any values will do for a list, but a ranking must see them all.
    long limit = aggregate.method() == Aggregate.Method.AGGREGATE_LIST ? aggregate.limit() : 0;
    return () -> new ChosenValues.Collected(new TreeSet<>(order), limit, summary);
  }

  private static Function<Collection<Object>, @Nullable Object> summary(Aggregate aggregate) {
    Sum sum = sumOf(aggregate);
    if (sum != null) {
      return values -> {
        long[] state = new long[sum.width()];
        values.forEach(value -> sum.add(state, 0, value));
        return sum.result(state, 0);
      };
    }
    Supplier<Accumulator> maker = plain(aggregate);
    return values -> {
      Accumulator total = maker.get();
      values.forEach(total::add);
      return total.result();
    };
  }

  private static Supplier<Accumulator> plain(Aggregate aggregate) {
    Type input = aggregate.input().type();
    Object setting =
        aggregate.setting() == null ? 0L : requireNonNull(Evaluators.constant(aggregate.setting()));
    return switch (aggregate.method()) {
      case PERCENTILE -> () -> new Percentiles(input.kind(), setting);
      case HLL -> {
        Keys keys = new Keys();
        yield () -> new DistinctEstimate(keys, ((Long) setting).intValue());
      }
      case TOPFREQ -> {
        Keys keys = new Keys();
        ValueOrder order = new ValueOrder(input);
        yield () -> new FrequentValues(keys, order, aggregate.limit(), ((Long) setting).intValue());
      }
      case SUM -> () -> new DecimalSum(false);
      case AVG -> () -> new DecimalSum(true);
      case MIN, BOTTOM -> best(aggregate, new ValueOrder(input).reversed(), false);
      case MAX, TOP -> best(aggregate, new ValueOrder(input), false);
      case SOME -> best(aggregate, Comparator.comparingInt(any -> 0), false);
      case MIN_BY, BOTTOM_BY -> best(aggregate, new ValueOrder(input.item(1)).reversed(), true);
      case MAX_BY, TOP_BY -> best(aggregate, new ValueOrder(input.item(1)), true);
      default ->
          () ->
              new ChosenValues.Collected(new ArrayList<>(), aggregate.limit(), Collection::toArray);
    };
  }

  private static Supplier<Accumulator> best(
      Aggregate aggregate, Comparator<Object> order, boolean byKey) {
    return () ->
        aggregate.limit() == 0
            ? new ChosenValues.Best(order, byKey)
            : new Ranking(aggregate, order, byKey);
  }
}
