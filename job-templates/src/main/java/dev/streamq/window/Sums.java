package dev.streamq.window;

import dev.streamq.plan.Aggregate;
import dev.streamq.value.Kind;
import dev.streamq.value.Scalars;
import org.jspecify.annotations.Nullable;

/** The accumulators that add numbers up. */
final class Sums {
  private Sums() {}

  /** COUNT, or COUNT_IF. */
  static final class Count implements Accumulator {
    private final boolean onlyTrue;
    private long count;

    Count(boolean onlyTrue) {
      this.onlyTrue = onlyTrue;
    }

    @Override
    public void add(Object value) {
      count += !onlyTrue || (Boolean) value ? 1 : 0;
    }

    @Override
    public Object save() {
      return count;
    }

    @Override
    public void merge(Object saved) {
      count += (Long) saved;
    }

    @Override
    public Object result() {
      return count;
    }
  }

  /** SUM of integers or intervals. It wraps at 64 bits. */
  static final class Whole implements Accumulator {
    private long sum;
    private boolean any;

    @Override
    public void add(Object value) {
      sum += (Long) value;
      any = true;
    }

    @Override
    public @Nullable Object save() {
      return any ? sum : null;
    }

    @Override
    public void merge(Object saved) {
      add(saved);
    }

    @Override
    public @Nullable Object result() {
      return save();
    }
  }

  /** AVG, or SUM of floating numbers. */
  static final class Real implements Accumulator {
    private final Aggregate aggregate;
    private double sum;
    private long count;

    Real(Aggregate aggregate) {
      this.aggregate = aggregate;
    }

    @Override
    public void add(Object value) {
      sum += Scalars.real(value, aggregate.input().type().kind());
      count++;
    }

    @Override
    public Object save() {
      return new Object[] {count, sum};
    }

    @Override
    public void merge(Object saved) {
      Object[] other = (Object[]) saved;
      count += (Long) other[0];
      sum += (Double) other[1];
    }

    @Override
    public @Nullable Object result() {
      if (count == 0) {
        return null;
      }
      double value = aggregate.method() == Aggregate.Method.AVG ? sum / count : sum;
      Kind kind = aggregate.type().kind();
      return kind == Kind.INTERVAL ? (Object) (long) value : (Object) Scalars.narrow(value, kind);
    }
  }

  /** VARIANCE and STDDEV, from the mean and the squares around it, which do not cancel out. */
  static final class Spread implements Accumulator {
    private final Aggregate aggregate;
    private long count;
    private double mean;
    private double squares;

    Spread(Aggregate aggregate) {
      this.aggregate = aggregate;
    }

    @Override
    public void add(Object value) {
      combine(1, Scalars.real(value, aggregate.input().type().kind()), 0);
    }

    @Override
    public @Nullable Object save() {
      return count == 0 ? null : new Object[] {count, mean, squares};
    }

    @Override
    public void merge(Object saved) {
      Object[] other = (Object[]) saved;
      combine((Long) other[0], (Double) other[1], (Double) other[2]);
    }

    private void combine(long otherCount, double otherMean, double otherSquares) {
      double apart = otherMean - mean;
      double share = (double) otherCount / (count + otherCount);
      squares += otherSquares + count * share * apart * apart;
      mean += apart * share;
      count += otherCount;
    }

    @Override
    public @Nullable Object result() {
      Aggregate.Method method = aggregate.method();
      boolean sample = method == Aggregate.Method.VARIANCE || method == Aggregate.Method.STDDEV;
      long divisor = sample ? count - 1 : count;
      if (divisor <= 0) {
        return null;
      }
      boolean root =
          method == Aggregate.Method.STDDEV || method == Aggregate.Method.STDDEV_POPULATION;
      return root ? Math.sqrt(squares / divisor) : squares / divisor;
    }

    @Override
    public long weight() {
      return 48;
    }
  }
}
