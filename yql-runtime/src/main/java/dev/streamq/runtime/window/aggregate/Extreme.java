package dev.streamq.runtime.window.aggregate;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import dev.streamq.yql.value.Kind;
import org.jspecify.annotations.Nullable;

/**
 * MIN or MAX of values that are held as Longs or Doubles: the bits of the first extreme value, and
 * 1 if there was any. The order is that of {@link ValueOrder}.
 *
 * @param sign 1 for MAX, and -1 for MIN
 */
record Extreme(Kind kind, int sign) implements Sum {
  @Override
  public int width() {
    return 2;
  }

  @Override
  public void add(long[] state, int at, Object value) {
    offer(state, at, value instanceof Long bits ? bits : doubleToRawLongBits((Double) value));
  }

  @Override
  public void merge(long[] state, int at, long[] other, int otherAt) {
    if (other[otherAt + 1] != 0) {
      offer(state, at, other[otherAt]);
    }
  }

  private void offer(long[] state, int at, long bits) {
    if (state[at + 1] == 0 || sign * compare(bits, state[at]) > 0) {
      state[at] = bits;
      state[at + 1] = 1;
    }
  }

  private int compare(long one, long other) {
    if (kind.isFloating()) {
      // Adding zero turns a negative zero into zero.
      return Double.compare(longBitsToDouble(one) + 0.0, longBitsToDouble(other) + 0.0);
    }
    return kind == Kind.UINT64 ? Long.compareUnsigned(one, other) : Long.compare(one, other);
  }

  @Override
  public @Nullable Object save(long[] state, int at) {
    if (state[at + 1] == 0) {
      return null;
    }
    return kind.isFloating() ? (Object) longBitsToDouble(state[at]) : (Object) state[at];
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
