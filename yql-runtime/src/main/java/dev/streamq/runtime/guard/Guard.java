package dev.streamq.runtime.guard;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.skip.Rejection;
import java.util.List;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.KeyContextHandler;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.RecordProcessorUtils;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in an operator's place, under its uid, and hands everything on to it. Subclasses step in
 * by overriding the methods that are not final. Inputs are numbered from 0.
 */
public abstract class Guard
    implements OneInputStreamOperator<RowData, Object>,
        TwoInputStreamOperator<RowData, RowData, Object>,
        BoundedMultiInput,
        KeyContextHandler {
  private static final long serialVersionUID = 1L;

  private transient @Nullable StreamOperator<Object> wrapped;
  private transient @Nullable Output<StreamRecord<Object>> output;
  private transient @Nullable List<ThrowingConsumer<StreamRecord<RowData>, Exception>> processors;

  final void wrap(StreamOperator<Object> operator, Output<StreamRecord<Object>> downstream) {
    wrapped = operator;
    output = downstream;
    processors =
        operator instanceof OneInputStreamOperator
            ? List.of(RecordProcessorUtils.getRecordProcessor(one()))
            : List.of(
                RecordProcessorUtils.getRecordProcessor1(two()),
                RecordProcessorUtils.getRecordProcessor2(two()));
  }

  final StreamOperator<Object> operator() {
    return requireNonNull(wrapped);
  }

  /** Gives the operator a row. */
  void process(int input, StreamRecord<RowData> record) throws Exception {
    requireNonNull(processors).get(input).accept(record);
  }

  void watermark(int input, Watermark mark) throws Exception {
    if (hasOneInput()) {
      one().processWatermark(mark);
    } else if (input == 0) {
      two().processWatermark1(mark);
    } else {
      two().processWatermark2(mark);
    }
  }

  void status(int input, WatermarkStatus status) throws Exception {
    if (hasOneInput()) {
      one().processWatermarkStatus(status);
    } else if (input == 0) {
      two().processWatermarkStatus1(status);
    } else {
      two().processWatermarkStatus2(status);
    }
  }

  /** Passes on what the operator emits. */
  void emit(StreamRecord<Object> record) {
    requireNonNull(output).collect(record);
  }

  /** Sends a watermark past the operator. */
  final void emit(Watermark mark) {
    requireNonNull(output).emitWatermark(mark);
  }

  /** Runs just before the operator's state is stored. */
  void beforeSnapshot() throws Exception {}

  final void report(Rejection rejection) {
    requireNonNull(output).collect(Rejection.OUTPUT, new StreamRecord<>(rejection));
  }

  private boolean hasOneInput() {
    return wrapped instanceof OneInputStreamOperator;
  }

  @SuppressWarnings("unchecked") // Every operator of Flink SQL takes RowData.
  private OneInputStreamOperator<RowData, Object> one() {
    return (OneInputStreamOperator<RowData, Object>) operator();
  }

  @SuppressWarnings("unchecked") // Every operator of Flink SQL takes RowData.
  private TwoInputStreamOperator<RowData, RowData, Object> two() {
    return (TwoInputStreamOperator<RowData, RowData, Object>) operator();
  }

  @Override
  public void open() throws Exception {
    operator().open();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    operator().prepareSnapshotPreBarrier(checkpointId);
  }

  @Override
  public final void processElement(StreamRecord<RowData> record) throws Exception {
    process(0, record);
  }

  @Override
  public final void processElement1(StreamRecord<RowData> record) throws Exception {
    process(0, record);
  }

  @Override
  public final void processElement2(StreamRecord<RowData> record) throws Exception {
    process(1, record);
  }

  @Override
  public final void processWatermark(Watermark mark) throws Exception {
    watermark(0, mark);
  }

  @Override
  public final void processWatermark1(Watermark mark) throws Exception {
    watermark(0, mark);
  }

  @Override
  public final void processWatermark2(Watermark mark) throws Exception {
    watermark(1, mark);
  }

  @Override
  public final void processWatermarkStatus(WatermarkStatus status) throws Exception {
    status(0, status);
  }

  @Override
  public final void processWatermarkStatus1(WatermarkStatus status) throws Exception {
    status(0, status);
  }

  @Override
  public final void processWatermarkStatus2(WatermarkStatus status) throws Exception {
    status(1, status);
  }

  @Override
  public final void processLatencyMarker(LatencyMarker marker) throws Exception {
    one().processLatencyMarker(marker);
  }

  @Override
  public final void processLatencyMarker1(LatencyMarker marker) throws Exception {
    two().processLatencyMarker1(marker);
  }

  @Override
  public final void processLatencyMarker2(LatencyMarker marker) throws Exception {
    two().processLatencyMarker2(marker);
  }

  @Override
  public final void processRecordAttributes(RecordAttributes attributes) throws Exception {
    one().processRecordAttributes(attributes);
  }

  @Override
  public final void processRecordAttributes1(RecordAttributes attributes) throws Exception {
    two().processRecordAttributes1(attributes);
  }

  @Override
  public final void processRecordAttributes2(RecordAttributes attributes) throws Exception {
    two().processRecordAttributes2(attributes);
  }

  @Override
  public final void endInput(int inputFromOne) throws Exception {
    if (wrapped instanceof BoundedOneInput bounded) {
      bounded.endInput();
    } else if (wrapped instanceof BoundedMultiInput bounded) {
      bounded.endInput(inputFromOne);
    }
  }

  @Override
  public final void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    operator().initializeState(initializer);
  }

  @Override
  public final OperatorSnapshotFutures snapshotState(
      long checkpointId,
      long timestamp,
      CheckpointOptions options,
      CheckpointStreamFactory location)
      throws Exception {
    beforeSnapshot();
    return operator().snapshotState(checkpointId, timestamp, options, location);
  }

  @Override
  public final void notifyCheckpointComplete(long checkpointId) throws Exception {
    operator().notifyCheckpointComplete(checkpointId);
  }

  @Override
  public final void notifyCheckpointAborted(long checkpointId) throws Exception {
    operator().notifyCheckpointAborted(checkpointId);
  }

  @Override
  public final void finish() throws Exception {
    operator().finish();
  }

  @Override
  public final void close() throws Exception {
    operator().close();
  }

  /** {@link #process} sets the key, so that a row which is turned away needs none. */
  @Override
  public final boolean hasKeyContext1() {
    return false;
  }

  @Override
  public final boolean hasKeyContext2() {
    return false;
  }

  @Override
  public final void setKeyContextElement1(StreamRecord<?> record) throws Exception {
    operator().setKeyContextElement1(record);
  }

  @Override
  public final void setKeyContextElement2(StreamRecord<?> record) throws Exception {
    operator().setKeyContextElement2(record);
  }

  @Override
  public final void setCurrentKey(Object key) {
    operator().setCurrentKey(key);
  }

  @Override
  public final Object getCurrentKey() {
    return operator().getCurrentKey();
  }

  @Override
  public final OperatorMetricGroup getMetricGroup() {
    return operator().getMetricGroup();
  }

  @Override
  public final OperatorID getOperatorID() {
    return operator().getOperatorID();
  }
}
