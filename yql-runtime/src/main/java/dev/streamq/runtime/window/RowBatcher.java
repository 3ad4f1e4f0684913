package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows for a window into batches of one key group each. That saves Flink's overhead for
 * each record, and lets the window work on a few keys at a time, whose state stays in the
 * processor's cache. Where the window's aggregates are all sums, a batch has one partial sum for
 * each key and hop.
 *
 * <p>All batches are sent before each watermark and checkpoint, so batching neither changes nor
 * delays the window's results.
 */
public final class RowBatcher extends AbstractStreamOperator<Tuple2<String, byte[]>>
    implements OneInputStreamOperator<Row, Tuple2<String, byte[]>> {
  /** The key and the bytes of a {@link RowBatch}. */
  public static final TypeInformation<Tuple2<String, byte[]>> BATCHES =
      Types.TUPLE(Types.STRING, Types.PRIMITIVE_ARRAY(Types.BYTE));

  private static final long serialVersionUID = 1L;
  private static final int MAX_HELD_BYTES = 4 << 20;

  /**
   * Batches are also sent after this time, so that late rows are reported even if no watermark or
   * checkpoint comes.
   */
  private static final long MAX_HELD_MILLIS = 200;

  private final SerializableJson<Operation.Window> shape;

  private transient @Nullable RowBatch @Nullable [] byGroup;
  private transient @Nullable List<RowBatch> held;
  private transient long heldBytes;
  private transient @Nullable Future<?> timer;
  private transient @Nullable Hops hops;

  /** Null if rows are sent one by one. */
  private transient @Nullable Aggregates sums;

  public RowBatcher(Operation.Window shape) {
    this.shape = SerializableJson.of(shape, Operation.Window.class);
  }

  @Override
  public void open() throws Exception {
    super.open();
    hops = new Hops(shape.get());
    sums = SumWindows.canHold(shape.get()) ? new Aggregates(shape.get().aggregates()) : null;
    byGroup = new RowBatch[KeyedStore.groupsDownstreamOf(this)];
    held = new ArrayList<>();
  }

  @Override
  public void processElement(StreamRecord<Row> element) throws IOException {
    Row row = element.getValue();
    if (row.isGap()) {
      packForEveryGroup(row);
    } else {
      pack(HopWindows.keyBytesOf(row), row);
    }
  }

  /** Sends a row to all subtasks. Flink routes only by key, so a key is made up for each group. */
  private void packForEveryGroup(Row row) throws IOException {
    int groups = requireNonNull(byGroup).length;
    BitSet reached = new BitSet();
    for (int key = 0; reached.nextClearBit(0) < groups; key++) {
      int group = KeyedStore.groupOf(Integer.toString(key), groups);
      if (!reached.get(group)) {
        reached.set(group);
        pack(Texts.bytes(Integer.toString(key)), row);
      }
    }
  }

  private void pack(byte[] key, Row row) throws IOException {
    @Nullable RowBatch[] batches = requireNonNull(byGroup);
    int group = KeyedStore.groupOf(key, batches.length);
    RowBatch batch = batches[group];
    if (batch == null) {
      batch = new RowBatch(group, Texts.raw(key));
      batches[group] = batch;
      requireNonNull(held).add(batch);
      setTimer();
    }
    heldBytes +=
        sums != null && !row.replayed() && row.origin() instanceof Origin.Message origin
            ? batch.sum(row, origin, requireNonNull(hops), sums)
            : batch.add(row);
    if (heldBytes > MAX_HELD_BYTES) {
      send();
    }
  }

  private void setTimer() {
    if (timer == null) {
      timer =
          getProcessingTimeService()
              .registerTimer(
                  getProcessingTimeService().getCurrentProcessingTime() + MAX_HELD_MILLIS,
                  time -> {
                    timer = null;
                    send();
                  });
    }
  }

  private void send() throws IOException {
    List<RowBatch> batches = requireNonNull(held);
    for (RowBatch batch : batches) {
      requireNonNull(byGroup)[batch.group] = null;
      output.collect(new StreamRecord<>(Tuple2.of(batch.key, batch.toBytes())));
    }
    batches.clear();
    heldBytes = 0;
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    send();
    super.processWatermark(mark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    send();
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    send();
  }

  @Override
  public void finish() throws IOException {
    send();
  }
}
