package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.value.ValueCodec;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The greatest few values in an order, as a list that starts with the greatest. */
final class Ranking implements Accumulator {
  private final Comparator<Object> order;
  private final Aggregate aggregate;
  private final boolean byKey;

  /** Its head is the least value, which is the next to go. */
  private final PriorityQueue<Object> values;

  private long weight = 96;

  /**
   * With {@code byKey}, each value is a tuple of the result and the key that {@code ranks} orders.
   */
  Ranking(Aggregate aggregate, Comparator<Object> ranks, boolean byKey) {
    this.aggregate = aggregate;
    this.byKey = byKey;
    order = byKey ? Comparator.comparing(pair -> ((Object[]) pair)[1], ranks) : ranks;
    values = new PriorityQueue<>(order);
  }

  @Override
  public void add(Object value) {
    if (byKey && ((Object[]) value)[1] == null) {
      return;
    }
    int lead = values.isEmpty() ? 0 : order.compare(value, values.element());
    while (lead > 0 && (keepsOnlyTies() ? !values.isEmpty() : values.size() == aggregate.limit())) {
      weight -= weightOf(values.remove());
    }
    if (values.size() < aggregate.limit() && (lead >= 0 || !keepsOnlyTies())) {
      values.add(value);
      weight += weightOf(value);
    }
  }

  private boolean keepsOnlyTies() {
    return aggregate.method() == Aggregate.Method.MIN_BY
        || aggregate.method() == Aggregate.Method.MAX_BY;
  }

  private static long weightOf(Object value) {
    return ValueCodec.weight(value) + 8;
  }

  @Override
  public Object save() {
    return values.toArray();
  }

  @Override
  public void merge(Object saved) {
    for (Object value : (Object[]) saved) {
      add(value);
    }
  }

  @Override
  public Object result() {
    return values.stream()
        .sorted(order.reversed())
        .map(value -> byKey ? ((Object[]) value)[0] : value)
        .toArray();
  }

  @Override
  public long weight() {
    return weight;
  }
}
