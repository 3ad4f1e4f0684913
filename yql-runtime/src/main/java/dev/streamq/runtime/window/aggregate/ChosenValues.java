package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.value.ValueCodec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The accumulators that keep values. */
final class ChosenValues {
  private ChosenValues() {}

  /** The first of the greatest values in an order. */
  static final class Best implements Accumulator {
    private final Comparator<Object> order;
    private final boolean byKey;
    private @Nullable Object best;

    /** With {@code byKey}, each value is a tuple of the result and what it is ordered by. */
    Best(Comparator<Object> order, boolean byKey) {
      this.order = order;
      this.byKey = byKey;
    }

    @Override
    public void add(Object value) {
      Object rank = rank(value);
      if (rank != null && (best == null || order.compare(rank, rank(best)) > 0)) {
        best = value;
      }
    }

    private @Nullable Object rank(Object value) {
      return byKey ? ((Object[]) value)[1] : value;
    }

    @Override
    public @Nullable Object save() {
      return best;
    }

    @Override
    public void merge(Object saved) {
      add(saved);
    }

    @Override
    public @Nullable Object result() {
      return byKey && best != null ? ((Object[]) best)[0] : best;
    }

    @Override
    public long weight() {
      return 24 + ValueCodec.weight(best);
    }
  }

  /** All values, or all different ones, from which the result is made at the end. */
  static final class Collected implements Accumulator {
    private final Collection<Object> values;
    private final long limit;
    private final Function<Collection<Object>, @Nullable Object> summary;
    private long weight = 96;

    Collected(
        Collection<Object> values,
        long limit,
        Function<Collection<Object>, @Nullable Object> summary) {
      this.values = values;
      this.limit = limit == 0 ? Long.MAX_VALUE : limit;
      this.summary = summary;
    }

    @Override
    public void add(Object value) {
      if (values.size() < limit && values.add(value)) {
        weight += ValueCodec.weight(value) + (values instanceof Set ? 40 : 8);
      }
    }

    @Override
    public Object save() {
      return values.toArray();
    }

    @Override
    public List<Object> saveInParts(long partWeight) {
      List<Object> parts = new ArrayList<>();
      List<Object> part = new ArrayList<>();
      long filled = 0;
      for (Object value : values) {
        part.add(value);
        filled += ValueCodec.weight(value);
        if (filled >= partWeight) {
          parts.add(part.toArray());
          part.clear();
          filled = 0;
        }
      }
      parts.add(part.toArray());
      return parts;
    }

    @Override
    public void merge(Object saved) {
      for (Object value : (Object[]) saved) {
        add(value);
      }
    }

    @Override
    public @Nullable Object result() {
      return summary.apply(values);
    }

    @Override
    public long weight() {
      return weight;
    }
  }
}
