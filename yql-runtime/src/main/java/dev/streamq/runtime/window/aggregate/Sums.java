package dev.streamq.runtime.window.aggregate;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import org.jspecify.annotations.Nullable;

/** The aggregates that add numbers up. */
final class Sums {
  private Sums() {}

  /** COUNT, or COUNT_IF. */
  record Count(boolean onlyTrue) implements Sum {
    @Override
    public int width() {
      return 1;
    }

    @Override
    public void add(long[] state, int at, Object value) {
      state[at] += !onlyTrue || (Boolean) value ? 1 : 0;
    }

    @Override
    public void merge(long[] state, int at, long[] other, int otherAt) {
      state[at] += other[otherAt];
    }

    @Override
    public Object save(long[] state, int at) {
      return state[at];
    }

    @Override
    public void load(long[] state, int at, Object saved) {
      state[at] = (Long) saved;
    }

    @Override
    public Object result(long[] state, int at) {
      return state[at];
    }
  }

  /**
   * SUM of integers or intervals, which wraps at 64 bits: the sum, and 1 if there was any value.
   */
  record Whole() implements Sum {
    @Override
    public int width() {
      return 2;
    }

    @Override
    public void add(long[] state, int at, Object value) {
      state[at] += (Long) value;
      state[at + 1] = 1;
    }

    @Override
    public void merge(long[] state, int at, long[] other, int otherAt) {
      state[at] += other[otherAt];
      state[at + 1] |= other[otherAt + 1];
    }

    @Override
    public @Nullable Object save(long[] state, int at) {
      return state[at + 1] == 0 ? null : state[at];
    }

    @Override
    public void load(long[] state, int at, Object saved) {
      add(state, at, saved);
    }

    @Override
    public @Nullable Object result(long[] state, int at) {
      return save(state, at);
    }
  }

  /** AVG, or SUM of floating numbers: the count and the sum. */
  record Real(Aggregate aggregate) implements Sum {
    @Override
    public int width() {
      return 2;
    }

    @Override
    public void add(long[] state, int at, Object value) {
      combine(state, at, 1, Scalars.real(value, aggregate.input().type().kind()));
    }

    @Override
    public void merge(long[] state, int at, long[] other, int otherAt) {
      combine(state, at, other[otherAt], longBitsToDouble(other[otherAt + 1]));
    }

    private static void combine(long[] state, int at, long count, double sum) {
      state[at] += count;
      state[at + 1] = doubleToRawLongBits(longBitsToDouble(state[at + 1]) + sum);
    }

    @Override
    public Object save(long[] state, int at) {
      return new Object[] {state[at], longBitsToDouble(state[at + 1])};
    }

    @Override
    public void load(long[] state, int at, Object saved) {
      Object[] parts = (Object[]) saved;
      combine(state, at, (Long) parts[0], (Double) parts[1]);
    }

    @Override
    public @Nullable Object result(long[] state, int at) {
      if (state[at] == 0) {
        return null;
      }
      double sum = longBitsToDouble(state[at + 1]);
      double value = aggregate.method() == Aggregate.Method.AVG ? sum / state[at] : sum;
      Kind kind = aggregate.type().kind();
      return kind.isInterval() ? (Object) (long) value : (Object) Scalars.narrow(value, kind);
    }
  }

  /**
   * VARIANCE and STDDEV. The state is the count, the mean and the sum of squared deviations from
   * the mean, which loses less precision than a plain sum of squares.
   */
  record Spread(Aggregate aggregate) implements Sum {
    @Override
    public int width() {
      return 3;
    }

    @Override
    public void add(long[] state, int at, Object value) {
      combine(state, at, 1, Scalars.real(value, aggregate.input().type().kind()), 0);
    }

    @Override
    public void merge(long[] state, int at, long[] other, int otherAt) {
      if (other[otherAt] > 0) {
        combine(
            state,
            at,
            other[otherAt],
            longBitsToDouble(other[otherAt + 1]),
            longBitsToDouble(other[otherAt + 2]));
      }
    }

    private static void combine(
        long[] state, int at, long otherCount, double otherMean, double otherSquares) {
      long count = state[at];
      double mean = longBitsToDouble(state[at + 1]);
      double apart = otherMean - mean;
      double share = (double) otherCount / (count + otherCount);
      double added = otherSquares + count * share * apart * apart;
      state[at] = count + otherCount;
      state[at + 1] = doubleToRawLongBits(mean + apart * share);
      state[at + 2] = doubleToRawLongBits(longBitsToDouble(state[at + 2]) + added);
    }

    @Override
    public @Nullable Object save(long[] state, int at) {
      return state[at] == 0
          ? null
          : new Object[] {
            state[at], longBitsToDouble(state[at + 1]), longBitsToDouble(state[at + 2])
          };
    }

    @Override
    public void load(long[] state, int at, Object saved) {
      Object[] parts = (Object[]) saved;
      combine(state, at, (Long) parts[0], (Double) parts[1], (Double) parts[2]);
    }

    @Override
    public @Nullable Object result(long[] state, int at) {
      Aggregate.Method method = aggregate.method();
      boolean sample = method == Aggregate.Method.VARIANCE || method == Aggregate.Method.STDDEV;
      long divisor = sample ? state[at] - 1 : state[at];
      if (divisor <= 0) {
        return null;
      }
      double variance = longBitsToDouble(state[at + 2]) / divisor;
      boolean root =
          method == Aggregate.Method.STDDEV || method == Aggregate.Method.STDDEV_POPULATION;
      return root ? Math.sqrt(variance) : variance;
    }
  }
}
