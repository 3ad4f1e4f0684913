package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OwnTime;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link HopWindows} in Flink, on the batches of a {@link RowBatcher}. Results that an earlier
 * job has written, according to the {@link Cut}, are dropped or marked as replayed.
 */
public final class WindowOperator extends AbstractStreamOperator<Row>
    implements OneInputStreamOperator<Tuple2<String, byte[]>, Row> {
  private static final long serialVersionUID = 1L;

  private final SerializableJson<Operation.Window> shape;
  private final SerializableJson<WindowMark> initial;
  private final Rejector rejector;
  private final WindowMemory memory;

  private final boolean warmsUp;
  private final LateRows lateRows;
  private final long delay;
  private transient @Nullable ListState<byte[]> marks;
  private transient @Nullable WindowRole role;
  private transient @Nullable Cut cut;
  private transient @Nullable KeyedStore store;
  private transient @Nullable HopWindows windows;
  private transient @Nullable Counter late;
  private transient @Nullable Counter adjusted;
  private transient @Nullable OwnTime ownTime;
  private transient long adjustedUntil;
  private transient long partialEndReported;

  /**
   * The cut of {@code initial} is used if there is no checkpoint to restore, and in a warm-up,
   * where no window closes beyond it.
   */
  public WindowOperator(
      Operation.Window shape,
      WindowMark initial,
      Rejector rejector,
      WindowMemory memory,
      LateRows lateRows,
      boolean warmsUp) {
    this.lateRows = lateRows;
    this.warmsUp = warmsUp;
    this.delay = shape.delay();
    this.shape = SerializableJson.of(shape, Operation.Window.class);
    this.initial = SerializableJson.of(initial, WindowMark.class);
    this.rejector = rejector;
    this.memory = memory;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    marks =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>(
                    WindowMark.STATE, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    List<byte[]> stored = new ArrayList<>();
    marks.get().forEach(stored::add);
    role = initial.get().role();
    WindowMark mark = warmsUp || stored.isEmpty() ? initial.get() : WindowMark.of(stored);
    adjustedUntil = requireNonNullElse(mark.adjustedUntil(), Cut.NEVER);
    Cut given = mark.cut();
    cut = given.groupCount() == groupCount() ? given : given.flattened();
  }

  @Override
  public void open() throws Exception {
    super.open();
    StreamRecord<Row> carrier = new StreamRecord<>(Row.EMPTY);
    store = new KeyedStore(this);
    partialEndReported = Cut.NEVER;
    HopWindows opened = HopWindows.of(shape.get(), store, memory, row -> emit(row, carrier));
    windows = opened;
    late = getMetricGroup().counter("numLateRecordsDropped");
    adjusted = getMetricGroup().counter("numLateRecordsAdjusted");
    ownTime = shape.get().time();
    getMetricGroup().gauge("cachedBytes", opened::cachedBytes);
  }

  /** Most rows never reach the state backend, so it need not be told their keys. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void processElement(StreamRecord<Tuple2<String, byte[]>> batch) throws Exception {
    RowBatch.read(
        batch.getValue().f1,
        row -> {
          if (row.isGap()) {
            noteGap(row.gapEnd() + (ownTime == null ? 0 : ownTime.shift()));
          } else {
            add(row);
          }
        },
        rows -> add(rows, requireNonNull(store).groupOf(batch.getValue().f0)));
  }

  /**
   * Passes the gap on. A later window uses the ends of this window's results as their event times,
   * so its own gap reaches to the end of the last partial result.
   */
  private void noteGap(long until) {
    if (requireNonNull(windows).noteGap(until)) {
      output.collect(new StreamRecord<>(Row.gapUntil(windows.lastEnd(until))));
    }
  }

  private void add(Row row) throws Exception {
    HopWindows open = requireNonNull(windows);
    try {
      if ((!row.replayed() && isMissed(row.time())) || (isNeeded(row.time()) && !open.add(row))) {
        if (lateRows == LateRows.DROP || row.replayed()) {
          rejectAsLate(row);
        } else {
          long time = adjustedTime(requireNonNull(store).groupOf(HopWindows.keyOf(row)), 1);
          open.add(new Row(row.values(), time, row.origin()));
        }
      }
    } catch (BadValueException e) {
      output.collect(
          Rejection.OUTPUT,
          new StreamRecord<>(rejector.failed(row, "aggregate", String.valueOf(e.getMessage()))));
    }
  }

  private void add(SummedRows rows, int group) throws Exception {
    SumWindows open = (SumWindows) requireNonNull(windows);
    long time = rows.hopStart();
    if (isMissed(time) || (isNeeded(time) && !open.add(rows, group, time))) {
      if (lateRows == LateRows.DROP) {
        rows.origins().forEach(this::rejectAsLate);
      } else {
        open.add(rows, group, adjustedTime(group, rows.origins().size()));
      }
    }
  }

  /** Whether a new row of that time is late for all key groups. */
  private boolean isMissed(long time) {
    long lastEnd = requireNonNull(windows).lastEnd(time);
    return lastEnd <= requireNonNull(cut).closed() || windows.hasClosed(lastEnd);
  }

  private boolean isNeeded(long time) {
    return requireNonNull(windows).lastEnd(time) > requireNonNull(cut).floor();
  }

  private void rejectAsLate(Row row) {
    requireNonNull(late).inc();
    output.collect(Rejection.OUTPUT, new StreamRecord<>(rejector.late(row)));
  }

  /** The time at which that many late rows count only in the group's earliest open window. */
  private long adjustedTime(int group, int rows) {
    Cut earlier = requireNonNull(cut);
    long done =
        Math.max(
            requireNonNull(windows).closedUpTo(group),
            Math.max(earlier.closed(), earlier.writtenIn(group)));
    long time = windows.startAfter(done);
    adjustedUntil = Math.max(adjustedUntil, windows.lastEnd(time));
    requireNonNull(adjusted).inc(rows);
    return time;
  }

  private void emit(Row result, StreamRecord<Row> carrier) {
    Cut earlier = requireNonNull(cut);
    if (result.time() > earlier.floor()) {
      int group =
          earlier.written().size() == 1
              ? earlier.written().firstKey()
              : requireNonNull(store).groupOf(((Origin.Window) result.origin()).key());
      boolean written = result.time() <= earlier.writtenIn(group);
      if (result.isPartial() && !written && result.time() != partialEndReported) {
        partialEndReported = result.time();
        output.collect(
            Rejection.OUTPUT,
            new StreamRecord<>(
                Rejection.partialWindow(
                    requireNonNull(windows).startOf(result.time()), result.time())));
      }
      output.collect(carrier.replace(written ? result.asReplayed() : result));
    }
  }

  @Override
  public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark mark)
      throws Exception {
    long written = warmsUp ? Math.min(requireNonNull(cut).least(), cut.closed()) : 0;
    if (written == Cut.NEVER) {
      return;
    }
    long input = ownTime == null ? mark.getTimestamp() : ownTime.watermark(mark.getTimestamp());
    long watermark =
        requireNonNull(windows).advance(warmsUp ? Math.min(input, written + delay) : input);
    output.emitWatermark(new org.apache.flink.streaming.api.watermark.Watermark(watermark));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(windows).flush();
    Cut earlier = requireNonNull(cut);
    NavigableMap<Integer, Long> written = new TreeMap<>();
    long closed = Long.MAX_VALUE;
    for (int group : requireNonNull(store).groups()) {
      long time = Math.max(earlier.writtenIn(group), windows.closedUpTo(group));
      if (written.isEmpty() || written.lastEntry().getValue() != time) {
        written.put(group, time);
      }
      closed = Math.min(closed, windows.closedUpTo(group));
    }
    Cut now = new Cut(written, groupCount(), earlier.floor(), Math.max(earlier.closed(), closed));
    requireNonNull(marks)
        .update(
            List.of(
                new WindowMark(
                        requireNonNull(role),
                        now,
                        adjustedUntil > now.least() ? adjustedUntil : null)
                    .toBytes()));
  }

  private int groupCount() {
    return getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
  }
}
