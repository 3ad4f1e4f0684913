package dev.streamq.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.plan.Operation;
import dev.streamq.plan.Shipped;
import dev.streamq.row.Row;
import dev.streamq.row.SetAside;
import java.util.List;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs {@link HopWindows} in Flink, on rows that are keyed by {@link HopWindows#keyOf}. */
public final class WindowOperator extends AbstractStreamOperator<Row>
    implements OneInputStreamOperator<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final Shipped<Operation.Window> shape;
  private final List<String> topics;
  private final long heapBytes;
  private transient @Nullable HopWindows windows;
  private transient @Nullable SetAside late;

  /** {@code topics} has the topic of each of the plan's reads. */
  public WindowOperator(Operation.Window shape, List<String> topics, long heapBytes) {
    this.shape = Shipped.of(shape, Operation.Window.class);
    this.topics = topics;
    this.heapBytes = heapBytes;
  }

  @Override
  public void open() throws Exception {
    super.open();
    StreamRecord<Row> carrier = new StreamRecord<>(Row.EMPTY);
    HopWindows opened =
        new HopWindows(
            shape.get(),
            new KeyedStore(this),
            heapBytes,
            row -> output.collect(carrier.replace(row)));
    windows = opened;
    late = new SetAside(getMetricGroup().counter("numLateRecordsDropped"), topics);
    getMetricGroup().gauge("cachedBytes", opened::cachedBytes);
  }

  /** Most rows never reach the state backend, so it need not be told their keys. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void processElement(StreamRecord<Row> element) throws Exception {
    if (!requireNonNull(windows).add(element.getValue())) {
      requireNonNull(late).add(element.getValue(), "all of its windows have closed");
    }
  }

  @Override
  public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark mark)
      throws Exception {
    long watermark = requireNonNull(windows).advance(mark.getTimestamp());
    output.emitWatermark(new org.apache.flink.streaming.api.watermark.Watermark(watermark));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(windows).flush();
  }
}
