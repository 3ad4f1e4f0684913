package dev.streamq.runtime.window.aggregate;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of an aggregate that keeps objects, and not just a few longs as a {@link Sum} does. */
interface Accumulator {
  /** The value is never NULL, since all aggregates ignore NULL. */
  void add(Object value);

  /** Its state as a value. Checkpoints store this, so its shape never changes. */
  @Nullable Object save();

  /**
   * As {@link #save}, in parts of about that weight. Merging them in order gives the same state.
   */
  default List<Object> saveInParts(long weight) {
    return Stream.ofNullable(save()).toList();
  }

  /** Merges the state that another accumulator of the same aggregate saved. */
  void merge(Object saved);

  @Nullable Object result();

  /** Roughly the heap that it takes. */
  long weight();
}
