package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.Partials;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hopping windows over the keys of some key groups. A window is identified by the number of the hop
 * at whose start it ends.
 *
 * <p>Every key with open windows is listed in the {@link WindowSchedule} under its earliest open
 * window. So closing windows visits only keys that have a result, however far event time jumps.
 */
public final class HopWindows {
  /**
   * Lower than every window, yet far enough from Long.MIN_VALUE that subtraction cannot overflow.
   */
  private static final long NONE_CLOSED = Long.MIN_VALUE / 2;

  /** The schedule gets 1/SCHEDULE_SHARE of the allowed heap, and the cache gets the rest. */
  private static final int SCHEDULE_SHARE = 8;

  private final Operation.Window shape;
  private final Hops hops;
  private final long hopsPerWindow;
  private final WindowStore store;
  private final Consumer<Row> out;
  private final KeyCache cache;
  private final WindowSchedule schedule;
  private final int firstGroup;
  private final long keyLimit;

  /**
   * The last closed window of each key group, as stored. After a rescaling the groups may differ,
   * until the watermark has passed them all.
   */
  private final long[] storedClosed;

  private long closed = NONE_CLOSED;

  /**
   * The end of the last partial window. It is not stored: the sources repeat their gaps at each
   * start.
   */
  private long lastPartialEnd = Cut.NEVER;

  public HopWindows(
      Operation.Window shape, WindowStore store, WindowMemory memory, Consumer<Row> out)
      throws Exception {
    long heapBytes = memory.cache();
    this.keyLimit = memory.keyLimit();
    this.shape = shape;
    this.hops = new Hops(shape);
    this.hopsPerWindow = shape.length() / shape.hop();
    this.store = store;
    this.out = out;
    Aggregates aggregates = new Aggregates(shape.aggregates());
    this.cache =
        new KeyCache(
            store,
            () -> new Slices(aggregates, hopsPerWindow),
            heapBytes - heapBytes / SCHEDULE_SHARE);
    this.schedule = new WindowSchedule(store, heapBytes / SCHEDULE_SHARE);
    this.firstGroup = store.groups().get(0);
    this.storedClosed = new long[store.groups().size()];
    for (int group : store.groups()) {
      storedClosed[group - firstGroup] = requireNonNullElse(store.closed(group), NONE_CLOSED);
    }
  }

  /** The key of a row that holds its encoded keys and then an input for each aggregate. */
  public static String keyOf(Row row) {
    return Texts.raw((byte[]) requireNonNull(row.values()[0]));
  }

  /**
   * Returns false if all of the row's windows have closed. Throws {@link BadValueException} if its
   * key is too large.
   */
  public boolean add(Row row) throws Exception {
    long hop = hops.of(row.time());
    KeyState state = cache.get(keyOf(row));
    long last = Math.max(closed, storedClosed[state.group - firstGroup]);
    if (hop + hopsPerWindow <= last) {
      return false;
    }
    if (state.cachedWeight == 0) {
      state.trim(last, hopsPerWindow);
    }
    requireRoom(state);
    long due = nextWindow(state, last);
    long first = Math.max(hop, last) + 1;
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
              + (keyLimit >> 20)
              + " MiB. Collect fewer values, or raise '"
              + WindowMemory.KEY_SETTING
              + "' and the heap of the process that runs the query");
    }
  }

  /** Rows up to that time may be missing. Returns whether that makes more windows partial. */
  boolean noteGap(long until) {
    long before = lastPartialEnd;
    lastPartialEnd = Math.max(before, lastEnd(until));
    return lastPartialEnd > before;
  }

  /** Closes the windows that the input's watermark allows. Returns the watermark of the output. */
  public long advance(long inputWatermark) throws Exception {
    long delayed = inputWatermark - shape.delay();
    long watermark = delayed - Math.floorMod(delayed, shape.granularity());
    closed = Math.max(closed, hops.of(watermark));
    schedule.drain(closed, this::close);
    return watermark;
  }

  /**
   * Emits what each of the key's open windows holds so far, for as long as more is {@code wanted}.
   * It takes the key's chunks out of the store, so use it on a copy.
   */
  public void emitOpen(String key, BooleanSupplier wanted) throws Exception {
    KeyState state = cache.get(key);
    cache.chunks().gather(state);
    for (long window = nextWindow(state, storedClosed[state.group - firstGroup]);
        window != Slices.NONE && wanted.getAsBoolean();
        window = nextWindow(state, window)) {
      out.accept(result(key, hops.start(window), state.slices.sum(window - hopsPerWindow, window)));
    }
  }

  /** Brings the store up to date. */
  public void flush() throws Exception {
    cache.flush();
    schedule.flush();
    for (int i = 0; i < storedClosed.length; i++) {
      if (storedClosed[i] < closed) {
        store.setClosed(firstGroup + i, closed);
        storedClosed[i] = closed;
      }
    }
  }

  /** The end of the last window that has closed in the group, or {@link Cut#NEVER}. */
  long closedUpTo(int group) {
    long last = Math.max(closed, storedClosed[group - firstGroup]);
    return last == NONE_CLOSED ? Cut.NEVER : hops.start(last);
  }

  /** Whether the watermark has passed the window that ends then. */
  boolean hasClosed(long end) {
    return closed != NONE_CLOSED && end <= hops.start(closed);
  }

  /** The end of the last window that a row of that time counts in. */
  long lastEnd(long time) {
    return hops.start(hops.of(time) + hopsPerWindow);
  }

  /** The start of the first window that ends after that time. */
  long startAfter(long time) {
    return hops.start(hops.of(time) + 1 - hopsPerWindow);
  }

  /** The start of the window that ends then. */
  long startOf(long end) {
    return hops.start(hops.of(end) - hopsPerWindow);
  }

  public long cachedBytes() {
    return cache.weight();
  }

  /** The first window after {@code last} in which the key has rows, or {@link Slices#NONE}. */
  private long nextWindow(KeyState state, long last) {
    long hop = state.slices.first(last + 1 - hopsPerWindow);
    return hop == Slices.NONE ? hop : Math.max(hop, last) + 1;
  }

  private void close(String key, long window) throws Exception {
    KeyState state = cache.get(key);
    cache.chunks().gather(state);
    Partials totals = state.slices.sum(window - hopsPerWindow, window);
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
    out.accept(result(key, hops.start(window), totals));
  }

  private Row result(String key, long end, Partials totals) {
    int keys = shape.keys().size();
    @Nullable Object[] values =
        Arrays.copyOf(Keys.decode(key), keys + 2 + shape.aggregates().size());
    values[keys] = Times.scaled(startOf(end), Times.MILLISECOND, Kind.TIMESTAMP);
    values[keys + 1] = Times.scaled(end, Times.MILLISECOND, Kind.TIMESTAMP);
    totals.results(0, values, keys + 2);
    return new Row(values, end, new Origin.Window(key, end, end <= lastPartialEnd));
  }
}
