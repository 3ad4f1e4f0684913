package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Hopping windows over the keys of some key groups. A window is identified by the number of the hop
 * at whose start it ends. This class knows which windows have closed, and its subclasses hold the
 * aggregates.
 */
public abstract sealed class HopWindows permits KeyWindows, SumWindows {
  /**
   * Lower than every window, yet far enough from Long.MIN_VALUE that subtraction cannot overflow.
   */
  private static final long NONE_CLOSED = Long.MIN_VALUE / 2;

  final Hops hops;
  final long hopsPerWindow;
  final int firstGroup;
  final int firstAggregate;

  private final Operation.Window shape;
  private final WindowStore store;

  private final DataInputDeserializer keyReader = new DataInputDeserializer();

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

  HopWindows(Operation.Window shape, WindowStore store) throws Exception {
    this.shape = shape;
    this.hops = new Hops(shape);
    this.hopsPerWindow = shape.length() / shape.hop();
    this.store = store;
    this.firstAggregate = shape.firstAggregate();
    this.firstGroup = store.groups().get(0);
    this.storedClosed = new long[store.groups().size()];
    for (int group : store.groups()) {
      storedClosed[group - firstGroup] = requireNonNullElse(store.closed(group), NONE_CLOSED);
    }
  }

  public static HopWindows of(
      Operation.Window shape, KeyedStore store, WindowMemory memory, Consumer<Row> out)
      throws Exception {
    return SumWindows.canHold(shape)
        ? new SumWindows(shape, store, memory.cache(), out)
        : new KeyWindows(shape, store, memory, out);
  }

  /** The key of a row that holds its encoded keys and then an input for each aggregate. */
  public static String keyOf(Row row) {
    return Texts.raw(keyBytesOf(row));
  }

  static byte[] keyBytesOf(Row row) {
    return (byte[]) requireNonNull(row.values()[0]);
  }

  /**
   * Returns false if all of the row's windows have closed. Throws {@link BadValueException} if its
   * key is too large.
   */
  public abstract boolean add(Row row) throws Exception;

  /** Emits the windows after {@link #lastClosed} and up to {@code last}, the earliest first. */
  abstract void closeUpTo(long last) throws Exception;

  /**
   * Emits what each open window holds so far, for as long as more is {@code wanted}. It may take
   * state out of the store, so use it on a copy.
   */
  public abstract void emitOpen(BooleanSupplier wanted) throws Exception;

  abstract void storeAggregates() throws Exception;

  public abstract long cachedBytes();

  /** Rows up to that time may be missing. Returns whether that makes more windows partial. */
  final boolean noteGap(long until) {
    long before = lastPartialEnd;
    lastPartialEnd = Math.max(before, lastEnd(until));
    return lastPartialEnd > before;
  }

  /** Closes the windows that the input's watermark allows. Returns the watermark of the output. */
  public final long advance(long inputWatermark) throws Exception {
    long delayed = inputWatermark - shape.delay();
    long watermark = delayed - Math.floorMod(delayed, shape.granularity());
    long last = hops.of(watermark);
    if (last > closed) {
      closeUpTo(last);
      closed = last;
    }
    return watermark;
  }

  /** Brings the store up to date. */
  public final void flush() throws Exception {
    storeAggregates();
    for (int i = 0; i < storedClosed.length; i++) {
      if (storedClosed[i] < closed) {
        store.setClosed(firstGroup + i, closed);
        storedClosed[i] = closed;
      }
    }
  }

  /** The first hop that counts in any window after {@code last}. */
  final long firstHopAfter(long last) {
    return last + 1 - hopsPerWindow;
  }

  /**
   * The first window after {@code last} that holds the hop. For no hop it is {@link Slices#NONE}.
   */
  static long firstWindowOf(long hop, long last) {
    return hop == Slices.NONE ? hop : Math.max(hop, last) + 1;
  }

  /** The last window that has closed in the group. */
  final long lastClosed(int group) {
    return Math.max(closed, storedClosed[group - firstGroup]);
  }

  /** The end of the last window that has closed in the group, or {@link Cut#NEVER}. */
  public final long closedUpTo(int group) {
    long last = lastClosed(group);
    return last == NONE_CLOSED ? Cut.NEVER : hops.start(last);
  }

  /** Whether the watermark has passed the window that ends then. */
  final boolean hasClosed(long end) {
    return closed != NONE_CLOSED && end <= hops.start(closed);
  }

  /** The end of the last window that a row of that time counts in. */
  final long lastEnd(long time) {
    return hops.start(hops.of(time) + hopsPerWindow);
  }

  /** The start of the first window that ends after that time. */
  public final long startAfter(long time) {
    return hops.start(hops.of(time) + 1 - hopsPerWindow);
  }

  /** The start of the window that ends then. */
  final long startOf(long end) {
    return hops.start(hops.of(end) - hopsPerWindow);
  }

  /** Makes the rows of one window. */
  final class Results {
    private final long end;
    private final @Nullable Long startValue;
    private final @Nullable Long endValue;

    Results(long window) {
      end = hops.start(window);
      startValue = Times.scaled(startOf(end), Times.MILLISECOND, Kind.TIMESTAMP);
      endValue = Times.scaled(end, Times.MILLISECOND, Kind.TIMESTAMP);
    }

    /** The caller fills in the aggregates, from {@link #firstAggregate} on. */
    Row row(byte[] key) throws IOException {
      int keys = shape.keys().size();
      keyReader.setBuffer(key);
      @Nullable Object[] values =
          Arrays.copyOf(
              ValueCodec.readItems(keyReader), firstAggregate + shape.aggregates().size());
      values[keys] = startValue;
      values[keys + 1] = endValue;
      return new Row(values, end, new Origin.Window(Texts.raw(key), end, end <= lastPartialEnd));
    }
  }
}
