package dev.streamq.runtime.window;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Windows that keep all hops of a key together, and so can hold any aggregate and limit a key's
 * size.
 *
 * <p>Every key with open windows is listed in the {@link WindowSchedule} under its earliest open
 * window. So closing windows visits only keys that have a result, however far event time jumps.
 */
public final class KeyWindows extends HopWindows {
  /** The schedule gets 1/SCHEDULE_SHARE of the allowed heap, and the cache gets the rest. */
  private static final int SCHEDULE_SHARE = 8;

  private final WindowStore store;

  private final Consumer<Row> out;
  private final KeyCache cache;
  private final WindowSchedule schedule;
  private final long keyLimit;

  public KeyWindows(
      Operation.Window shape, WindowStore store, WindowMemory memory, Consumer<Row> out)
      throws Exception {
    super(shape, store);
    long heapBytes = memory.cache();
    this.store = store;
    this.keyLimit = memory.keyLimit();

    this.out = out;
    Aggregates aggregates = new Aggregates(shape.aggregates());
    this.cache =
        new KeyCache(
            store,
            () -> new Slices(aggregates, hopsPerWindow),
            heapBytes - heapBytes / SCHEDULE_SHARE);
    this.schedule = new WindowSchedule(store, heapBytes / SCHEDULE_SHARE);
  }

  @Override
  public boolean add(Row row) throws Exception {
    long hop = hops.of(row.time());
    KeyState state = cache.get(keyOf(row));
    long last = lastClosed(state.group);
    if (hop + hopsPerWindow <= last) {
      return false;
    }
    if (state.cachedWeight == 0) {
      state.trim(last, hopsPerWindow);
    }
    requireRoom(state);
    long due = nextWindow(state, last);
    long first = firstWindowOf(hop, last);
    if (first < due) {
      schedule.add(first, state.group, state.key);
      if (due != Slices.NONE) {
        state.markScheduled(due);
      }
    }
    state.slices.add(hop, row.values(), 1, hop < last);
    state.dirty = true;
    state.used = state.cachedWeight > 0;
    cache.keep(state);
    return true;
  }

  private void requireRoom(KeyState state) throws Exception {
    if (cache.chunks().weigh(state, keyLimit) > keyLimit) {
      cache.keep(state);
      throw new BadValueException(
          "The open windows of the key "
              + Origin.Window.describeKey(state.key)
              + " hold more than the limit of "
              + (keyLimit < (2 << 20) ? (keyLimit >> 10) + " KiB" : (keyLimit >> 20) + " MiB")
              + ". Collect fewer values, as with AGGREGATE_LIST(x, 1000), or raise '"
              + WindowMemory.KEY_SETTING
              + "' and the heap of the process that runs the query");
    }
  }

  @Override
  void closeUpTo(long last) throws Exception {
    schedule.drain(last, this::close);
  }

  @Override
  public void emitOpen(BooleanSupplier wanted) throws Exception {
    try (Stream<String> keys = store.keys()) {
      for (Iterator<String> next = keys.iterator(); wanted.getAsBoolean() && next.hasNext(); ) {
        KeyState state = cache.get(next.next());
        cache.chunks().gather(state);
        for (long window = nextWindow(state, lastClosed(state.group));
            window != Slices.NONE && wanted.getAsBoolean();
            window = nextWindow(state, window)) {
          out.accept(result(state, window));
        }
      }
    }
  }

  @Override
  void storeAggregates() throws Exception {
    cache.flush();
    schedule.flush();
  }

  @Override
  public long cachedBytes() {
    return cache.weight();
  }

  /** The first window after {@code last} in which the key has rows, or {@link Slices#NONE}. */
  private long nextWindow(KeyState state, long last) {
    return firstWindowOf(state.slices.first(firstHopAfter(last)), last);
  }

  private void close(String key, long window) throws Exception {
    KeyState state = cache.get(key);
    cache.chunks().gather(state);
    Row result = result(state, window);
    state.trim(window, hopsPerWindow);
    long next = nextWindow(state, window);
    if (next == Slices.NONE) {
      cache.forget(state);
    } else {
      if (!state.isScheduled(next)) {
        schedule.add(next, state.group, state.key);
      }
      cache.keep(state);
    }
    out.accept(result);
  }

  private Row result(KeyState state, long window) throws IOException {
    Row row = new Results(window).row(Texts.fromRaw(state.key));
    state.slices.sum(window - hopsPerWindow, window).results(0, row.values(), firstAggregate);
    return row;
  }
}
