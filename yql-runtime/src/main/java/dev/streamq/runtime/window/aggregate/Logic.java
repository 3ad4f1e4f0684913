package dev.streamq.runtime.window.aggregate;

import dev.streamq.yql.plan.Aggregate;
import org.jspecify.annotations.Nullable;

/**
 * BOOL_AND, BOOL_OR and BOOL_XOR, for which NULL is an unknown value. The state is a set of flags.
 */
record Logic(Aggregate.Method method) implements Sum {
  private static final long SOME_FALSE = 1;
  private static final long SOME_TRUE = 2;
  private static final long SOME_NULL = 4;
  private static final long ODD_TRUE = 8;

  @Override
  public int width() {
    return 1;
  }

  @Override
  public void add(long[] state, int at, Object value) {
    Object flag = ((Object[]) value)[0];
    long known = Boolean.TRUE.equals(flag) ? SOME_TRUE | ODD_TRUE : SOME_FALSE;
    combine(state, at, flag == null ? SOME_NULL : known);
  }

  @Override
  public void merge(long[] state, int at, long[] other, int otherAt) {
    combine(state, at, other[otherAt]);
  }

  private static void combine(long[] state, int at, long flags) {
    state[at] = (state[at] | (flags & ~ODD_TRUE)) ^ (flags & ODD_TRUE);
  }

  @Override
  public Object save(long[] state, int at) {
    return state[at];
  }

  @Override
  public void load(long[] state, int at, Object saved) {
    combine(state, at, (Long) saved);
  }

  @Override
  public @Nullable Object result(long[] state, int at) {
    boolean unknown = (state[at] & SOME_NULL) != 0;
    if (method == Aggregate.Method.BOOL_XOR) {
      return unknown ? null : (state[at] & ODD_TRUE) != 0;
    }
    // One value decides the result whatever the others are: TRUE for OR, and FALSE for AND.
    boolean decisive = method == Aggregate.Method.BOOL_OR;
    if ((state[at] & (decisive ? SOME_TRUE : SOME_FALSE)) != 0) {
      return decisive;
    }
    return unknown ? null : !decisive;
  }
}
