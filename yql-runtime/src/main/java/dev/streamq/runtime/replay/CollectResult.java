package dev.streamq.runtime.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * In a warm-up, takes the place of an updating result's sink. Its first input is the new body's
 * result, and its second the old body's.
 */
public final class CollectResult extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData>,
        TwoInputStreamOperator<RowData, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final ResultShape shape;
  private final boolean remembersDeletes;
  private transient @Nullable HeldRows held;

  /** {@code remembersDeletes} is for a table whose rows are not known from a second input. */
  public CollectResult(ResultShape shape, boolean remembersDeletes) {
    this.shape = shape;
    this.remembersDeletes = remembersDeletes;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    ReleaseResult.unreleasedIn(context).update(List.of(1L));
  }

  @Override
  public void open() throws Exception {
    super.open();
    held = new HeldRows(shape, getRuntimeContext());
  }

  @Override
  public void processElement(StreamRecord<RowData> record) throws IOException {
    processElement1(record);
  }

  @Override
  public void processElement1(StreamRecord<RowData> record) throws IOException {
    requireNonNull(held).applyNew(record.getValue(), remembersDeletes);
  }

  @Override
  public void processElement2(StreamRecord<RowData> record) throws IOException {
    requireNonNull(held).applyOld(record.getValue());
  }
}
