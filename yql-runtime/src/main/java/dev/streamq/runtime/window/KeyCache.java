package dev.streamq.runtime.window;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * A write-back cache of keys' states in front of the store, bounded by their estimated heap size.
 */
final class KeyCache {
  /** A key above this weight is too costly to read again for each row. */
  private static final long SPILL_WEIGHT = 16 << 10;

  /** A key above 1/SPILL_SHARE of the cache is too costly to write again for each checkpoint. */
  private static final int SPILL_SHARE = 8;

  private final Chunks chunks;
  private final WindowStore store;
  private final Supplier<Slices> newSlices;
  private final long capacity;
  private final Map<String, KeyState> keys = new LinkedHashMap<>();
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);
  private long weight;

  KeyCache(WindowStore store, Supplier<Slices> newSlices, long capacity) {
    this.store = store;
    this.chunks = new Chunks(store);
    this.newSlices = newSlices;
    this.capacity = capacity;
  }

  Chunks chunks() {
    return chunks;
  }

  long weight() {
    return weight;
  }

  /** The key's state, which may be empty. Hand it back with {@link #keep} or {@link #forget}. */
  KeyState get(String key) throws Exception {
    KeyState state = keys.get(key);
    if (state == null) {
      state = new KeyState(key, store.groupOf(key), newSlices.get());
      byte[] stored = store.get(key);
      if (stored != null) {
        state.read(new DataInputDeserializer(stored));
      }
    }
    return state;
  }

  /**
   * Caches the state. An unchanged state never evicts another, because closing a window visits
   * every key and would otherwise flush the whole cache.
   */
  void keep(KeyState state) throws Exception {
    long newWeight = state.weight();
    if (state.cachedWeight == 0) {
      if (!state.dirty && weight + newWeight > capacity) {
        return;
      }
      keys.put(state.key, state);
    }
    weight += newWeight - state.cachedWeight;
    state.cachedWeight = newWeight;
    // The newest state stays even if it alone exceeds the capacity. Otherwise each of its rows
    // would write it to the store again.
    while (weight > capacity && keys.size() > 1) {
      KeyState eldest = keys.values().iterator().next();
      if (eldest.used || eldest.key.equals(state.key)) {
        // A recently used state goes to the back once, which is cheaper than true LRU order.
        eldest.used = false;
        keys.put(eldest.key, keys.remove(eldest.key));
      } else {
        write(eldest, Math.min(SPILL_WEIGHT, capacity / SPILL_SHARE));
        remove(eldest);
      }
    }
  }

  void forget(KeyState state) throws Exception {
    remove(state);
    if (state.stored) {
      store.put(state.key, null);
    }
  }

  void flush() throws Exception {
    for (KeyState state : keys.values()) {
      write(state, capacity / SPILL_SHARE);
      weight += state.weight() - state.cachedWeight;
      state.cachedWeight = state.weight();
    }
  }

  private void remove(KeyState state) {
    keys.remove(state.key);
    weight -= state.cachedWeight;
    state.cachedWeight = 0;
  }

  private void write(KeyState state, long spillWeight) throws Exception {
    if (state.slices.ownWeight() > spillWeight && state.slices.isMostlyValues() && state.dirty) {
      chunks.spill(state);
    }
    if (state.dirty) {
      buffer.clear();
      state.write(buffer);
      store.put(state.key, buffer.getCopyOfBuffer());
      state.dirty = false;
      state.stored = true;
    }
  }
}
