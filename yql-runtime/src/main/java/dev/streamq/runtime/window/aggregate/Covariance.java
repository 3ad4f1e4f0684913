package dev.streamq.runtime.window.aggregate;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.value.Scalars;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * COVARIANCE and CORRELATION. The state is the count and then the Doubles of {@link Moments}. As in
 * YQL, NULL counts as 0.
 */
record Covariance(Aggregate aggregate) implements Sum {
  /** The means, and the sums of the products of the deviations from them. */
  private record Moments(long count, double x, double y, double xx, double yy, double xy) {
    static Moments at(long[] state, int at) {
      return new Moments(
          state[at],
          longBitsToDouble(state[at + 1]),
          longBitsToDouble(state[at + 2]),
          longBitsToDouble(state[at + 3]),
          longBitsToDouble(state[at + 4]),
          longBitsToDouble(state[at + 5]));
    }

    void addTo(long[] state, int at) {
      if (count == 0) {
        return;
      }
      Moments old = at(state, at);
      double share = (double) count / (old.count + count);
      double weight = old.count * share;
      double apartX = x - old.x;
      double apartY = y - old.y;
      state[at] = old.count + count;
      state[at + 1] = doubleToRawLongBits(old.x + apartX * share);
      state[at + 2] = doubleToRawLongBits(old.y + apartY * share);
      state[at + 3] = doubleToRawLongBits(old.xx + xx + weight * apartX * apartX);
      state[at + 4] = doubleToRawLongBits(old.yy + yy + weight * apartY * apartY);
      state[at + 5] = doubleToRawLongBits(old.xy + xy + weight * apartX * apartY);
    }
  }

  @Override
  public int width() {
    return 6;
  }

  @Override
  public void add(long[] state, int at, Object value) {
    new Moments(1, side(value, 0), side(value, 1), 0, 0, 0).addTo(state, at);
  }

  private double side(Object pair, int index) {
    Object number = ((Object[]) pair)[index];
    return number == null ? 0 : Scalars.real(number, aggregate.input().type().item(index).kind());
  }

  @Override
  public void merge(long[] state, int at, long[] other, int otherAt) {
    Moments.at(other, otherAt).addTo(state, at);
  }

  @Override
  public Object save(long[] state, int at) {
    return Arrays.stream(state, at, at + width()).boxed().toArray();
  }

  @Override
  public void load(long[] state, int at, Object saved) {
    merge(state, at, Arrays.stream((Object[]) saved).mapToLong(Long.class::cast).toArray(), 0);
  }

  @Override
  public @Nullable Object result(long[] state, int at) {
    Moments all = Moments.at(state, at);
    double divisor =
        switch (aggregate.method()) {
          case CORRELATION -> Math.sqrt(all.xx) * Math.sqrt(all.yy);
          case COVARIANCE -> all.count - 1.0;
          default -> (double) all.count;
        };
    // Rounding can take a correlation just beyond its range.
    double most = aggregate.method() == Aggregate.Method.CORRELATION ? 1 : Double.POSITIVE_INFINITY;
    return divisor <= 0 ? null : Math.max(-most, Math.min(most, all.xy / divisor));
  }
}
