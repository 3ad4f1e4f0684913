package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.Partials;
import dev.streamq.runtime.window.aggregate.SumTable;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Windows whose aggregates are all sums. They keep each hop's keys together, so that a checkpoint
 * writes only what has changed, and closing a window reads pages of many keys at a time.
 */
final class SumWindows extends HopWindows {
  /** Each hop of each key group takes some heap, even while its sums are only in the store. */
  private static final long MAX_HOPS = 2048;

  private final SumSpace space;

  private final Consumer<Row> out;

  private final List<GroupSums> groups = new ArrayList<>();

  SumWindows(Operation.Window shape, KeyedStore store, long heapBytes, Consumer<Row> out)
      throws Exception {
    super(shape, store);
    this.space = new SumSpace(new Aggregates(shape.aggregates()), store, heapBytes);

    this.out = out;

    for (int group : store.groups()) {
      groups.add(new GroupSums(space, group, hopsPerWindow));
    }
    takeOverKeys(store);
  }

  /** It depends only on what a window's uid depends on, so it never changes for stored state. */
  static boolean canHold(Operation.Window shape) {
    return shape.length() / shape.hop() <= MAX_HOPS && new Aggregates(shape.aggregates()).areSums();
  }

  /** Before version 4, all windows were stored as {@link KeyWindows} stores them. */
  private void takeOverKeys(KeyedStore store) throws Exception {
    try (Stream<String> keys = store.keys()) {
      for (Iterator<String> next = keys.iterator(); next.hasNext(); ) {
        String key = next.next();
        KeyState state = new KeyState(key, store.groupOf(key), new Slices(space.aggregates, 1));
        state.read(new DataInputDeserializer(requireNonNull(store.get(key))));
        store.put(key, null);
        Partials lines = state.slices.hops();
        for (int i = 0; i < lines.size(); i++) {
          int line = i;
          add(
              state.group,
              lines.hop(line),
              0,
              table -> lines.addTo(table, Texts.fromRaw(key), line));
        }
      }
    }
    for (int group : store.groups()) {
      for (WindowStore.Page page : store.pages(group)) {
        store.takePage(group, page);
      }
    }
  }

  @Override
  public boolean add(Row row) throws Exception {
    return add(
        space.store.groupOf(keyOf(row)),
        hops.of(row.time()),
        0,
        table -> table.add(keyBytesOf(row), row.values(), 1));
  }

  /** Adds the rows as if they had that time. Returns false if all of their windows have closed. */
  boolean add(SummedRows rows, int group, long time) throws Exception {
    return add(group, hops.of(time), rows.keys(), rows::addTo);
  }

  private boolean add(int group, long hop, int keys, ThrowingConsumer<SumTable, IOException> rows)
      throws Exception {
    if (hop + hopsPerWindow <= lastClosed(group)) {
      return false;
    }
    groups.get(group - firstGroup).change(hop).add(keys, rows);
    if (space.isFull()) {
      storeAggregates();
    }
    return true;
  }

  @Override
  void closeUpTo(long last) throws Exception {
    long[] next = new long[groups.size()];
    Arrays.setAll(next, i -> nextWindow(i, lastClosed(firstGroup + i)));
    for (long window = NumberUtils.min(next);
        window <= last && window != Slices.NONE;
        window = NumberUtils.min(next)) {
      Results results = new Results(window);
      for (int i = 0; i < next.length; i++) {
        if (next[i] == window) {
          emit(groups.get(i), window, results, () -> true);
          groups.get(i).dropBefore(firstHopAfter(window));
          next[i] = nextWindow(i, window);
        }
      }
    }
  }

  @Override
  public void emitOpen(BooleanSupplier wanted) throws Exception {
    for (int i = 0; i < groups.size(); i++) {
      for (long window = nextWindow(i, lastClosed(firstGroup + i));
          window != Slices.NONE && wanted.getAsBoolean();
          window = nextWindow(i, window)) {
        emit(groups.get(i), window, new Results(window), wanted);
      }
      groups.get(i).dropBefore(Slices.NONE);
    }
  }

  /** The first window after {@code last} in which the group has rows, or {@link Slices#NONE}. */
  private long nextWindow(int index, long last) {
    return firstWindowOf(groups.get(index).first(firstHopAfter(last)), last);
  }

  private void emit(GroupSums group, long window, Results results, BooleanSupplier wanted)
      throws Exception {
    group.sum(
        window - hopsPerWindow,
        window,
        total -> {
          for (int line = 0; line < total.size() && wanted.getAsBoolean(); line++) {
            Row row = results.row(total.key(line));
            total.results(line, row.values(), firstAggregate);
            out.accept(row);
          }
        });
  }

  @Override
  void storeAggregates() throws Exception {
    for (HopSums hop : List.copyOf(space.changed)) {
      hop.store();
    }
  }

  @Override
  public long cachedBytes() {
    return space.fresh + space.cached;
  }
}
