package dev.streamq.window;

import dev.streamq.plan.Aggregate;
import dev.streamq.value.Type;
import dev.streamq.value.ValueOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes and combines the accumulators of one window's aggregates. */
final class Aggregates {
  private final List<Supplier<Accumulator>> makers;

  Aggregates(List<Aggregate> aggregates) {
    makers = aggregates.stream().map(Aggregates::maker).toList();
  }

  Accumulator[] create() {
    Accumulator[] all = new Accumulator[makers.size()];
    for (int i = 0; i < all.length; i++) {
      all[i] = makers.get(i).get();
    }
    return all;
  }

  static void merge(Accumulator[] into, Accumulator[] other) {
    for (int i = 0; i < into.length; i++) {
      merge(into[i], other[i].save());
    }
  }

  static void merge(Accumulator into, @Nullable Object saved) {
    if (saved != null) {
      into.merge(saved);
    }
  }

  static long weight(Accumulator[] all) {
    long weight = 0;
    for (Accumulator accumulator : all) {
      weight += accumulator.weight();
    }
    return weight;
  }

  private static Supplier<Accumulator> maker(Aggregate aggregate) {
    if (!aggregate.distinct()) {
      return plain(aggregate);
    }
    ValueOrder order = new ValueOrder(aggregate.input().type());
    Supplier<Accumulator> summary =
        aggregate.method() == Aggregate.Method.AGGREGATE_LIST ? null : plain(aggregate);
    return () -> new Picks.Collected(new TreeSet<>(order), aggregate.limit(), summary);
  }

  private static Supplier<Accumulator> plain(Aggregate aggregate) {
    Type input = aggregate.input().type();
    return switch (aggregate.method()) {
      case COUNT -> () -> new Sums.Count(false);
      case COUNT_IF -> () -> new Sums.Count(true);
      case SUM -> input.kind().isFloating() ? () -> new Sums.Real(aggregate) : Sums.Whole::new;
      case AVG -> () -> new Sums.Real(aggregate);
      case VARIANCE, VARIANCE_POPULATION, STDDEV, STDDEV_POPULATION ->
          () -> new Sums.Spread(aggregate);
      case MIN -> best(new ValueOrder(input).reversed(), false);
      case MAX -> best(new ValueOrder(input), false);
      case SOME -> best(Comparator.comparingInt(any -> 0), false);
      case MIN_BY -> best(new ValueOrder(input.item(1)).reversed(), true);
      case MAX_BY -> best(new ValueOrder(input.item(1)), true);
      case AGGREGATE_LIST -> () -> new Picks.Collected(new ArrayList<>(), aggregate.limit(), null);
    };
  }

  private static Supplier<Accumulator> best(Comparator<Object> order, boolean byKey) {
    return () -> new Picks.Best(order, byKey);
  }
}
