package dev.streamq.runtime.window.aggregate;

import org.jspecify.annotations.Nullable;

/**
 * An aggregate whose state is a few longs, which start as zeros and stand at {@code at} in an
 * array. Checkpoints store these longs, so their meaning never changes.
 */
interface Sum {
  /** How many longs the state takes. */
  int width();

  /** The value is never NULL, since all aggregates ignore NULL. */
  void add(long[] state, int at, Object value);

  void merge(long[] state, int at, long[] other, int otherAt);

  /** Its state as a value. Checkpoints store this, so its shape never changes. */
  @Nullable Object save(long[] state, int at);

  void load(long[] state, int at, Object saved);

  @Nullable Object result(long[] state, int at);
}
