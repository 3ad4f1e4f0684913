package dev.streamq.runtime.window;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.SumTable;
import java.util.LinkedHashSet;
import java.util.Set;

/** What all key groups of a {@link SumWindows} share: the store, and the heap that they may use. */
final class SumSpace {
  /** Below this, going through a key group in parts would save nothing. */
  private static final long LEAST_TOTAL = 16 << 10;

  final Aggregates aggregates;
  final KeyedStore store;

  /** The hops with sums that the store lacks. */
  final Set<HopSums> changed = new LinkedHashSet<>();

  private final long capacity;

  /** The weight of those sums. */
  long fresh;

  /** The weight of the copies of stored hops, and of the blocks. */
  long cached;

  SumSpace(Aggregates aggregates, KeyedStore store, long capacity) {
    this.aggregates = aggregates;
    this.store = store;
    this.capacity = capacity;
  }

  SumTable table(int expectedKeys) {
    return new SumTable(aggregates, expectedKeys);
  }

  boolean isFull() {
    return fresh + cached > capacity;
  }

  /**
   * Nothing is evicted to make room, since each window goes through all hops and would flush the
   * whole cache. Hops leave room for blocks, which save more.
   */
  boolean hasRoomForHop(long weight) {
    return cached + weight <= capacity / 8 * 5;
  }

  /** Blocks leave room for fresh sums. */
  boolean hasRoomForBlock(long weight) {
    return cached + weight <= capacity / 8 * 7;
  }

  /** Whether the sum of several hops is within the heap that it may take for a moment. */
  boolean fits(SumTable total, KeyShare share) {
    return total.weight() <= Math.max(capacity, LEAST_TOTAL)
        || total.size() == 1
        || !share.canBeHalved();
  }
}
