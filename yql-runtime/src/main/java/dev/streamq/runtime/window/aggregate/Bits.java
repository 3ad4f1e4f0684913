package dev.streamq.runtime.window.aggregate;

import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** BIT_AND, BIT_OR and BIT_XOR, of integers or Bools: the bits, and 1 if there was any value. */
record Bits(LongBinaryOperator operator, boolean ofBools) implements Sum {
  @Override
  public int width() {
    return 2;
  }

  @Override
  public void add(long[] state, int at, Object value) {
    long bits = value instanceof Long number ? number : Boolean.compare((Boolean) value, false);
    state[at] = state[at + 1] == 0 ? bits : operator.applyAsLong(state[at], bits);
    state[at + 1] = 1;
  }

  @Override
  public void merge(long[] state, int at, long[] other, int otherAt) {
    if (other[otherAt + 1] != 0) {
      add(state, at, other[otherAt]);
    }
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
    return ofBools && state[at + 1] != 0 ? (Object) (state[at] != 0) : save(state, at);
  }
}
