package dev.streamq.runtime.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stands before an updating result's sink, and writes what {@link CollectResult} has stored. It
 * begins once the job has a checkpoint, since the change can be undone until then, and pauses for
 * rows and checkpoints.
 */
public final class ReleaseResult extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final int KEYS_AT_A_TIME = 2000;

  /**
   * The name of a list of longs in the operator's state, which is empty once all rows have been
   * written.
   */
  public static final String UNRELEASED = "unreleased-1";

  private transient @Nullable ListState<Long> unreleased;

  private final ResultShape shape;
  private transient @Nullable HeldRows held;
  private transient @Nullable Stream<RowData> keys;
  private transient @Nullable Iterator<RowData> left;
  private transient int statesBegun;
  private transient boolean done;

  public ReleaseResult(ResultShape shape) {
    this.shape = shape;
  }

  static ListState<Long> unreleasedIn(StateInitializationContext context) throws Exception {
    return context
        .getOperatorStateStore()
        .getListState(new ListStateDescriptor<>(UNRELEASED, LongSerializer.INSTANCE));
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    unreleased = unreleasedIn(context);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(unreleased).update(done ? List.of() : List.of(1L));
  }

  @Override
  public void open() throws Exception {
    super.open();
    held = new HeldRows(shape, getRuntimeContext());
  }

  @Override
  public void processElement(StreamRecord<RowData> record) throws IOException {
    if (!done) {
      requireNonNull(held).release((RowData) getCurrentKey(), this::emit);
    }
    output.collect(record);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (statesBegun == 0) {
      releaseSome();
    }
  }

  private void releaseSome() throws IOException {
    release(KEYS_AT_A_TIME);
    if (!done) {
      var unused =
          getProcessingTimeService()
              .registerTimer(
                  getProcessingTimeService().getCurrentProcessingTime(), time -> releaseSome());
    }
  }

  private void release(long count) throws IOException {
    for (long i = 0; i < count && !done; i++) {
      if (left != null && left.hasNext()) {
        RowData key = left.next();
        setCurrentKey(key);
        requireNonNull(held).release(key, this::emit);
      } else {
        beginNextState();
      }
    }
  }

  private void beginNextState() {
    IOUtils.closeQuietly(keys);
    done = statesBegun == HeldRows.STATES.size();
    keys =
        done
            ? Stream.empty()
            : this.<RowData>getKeyedStateBackend()
                .getKeys(HeldRows.STATES.get(statesBegun++), VoidNamespace.INSTANCE);
    left = keys.iterator();
  }

  private void emit(RowKind kind, RowData row) {
    row.setRowKind(kind);
    output.collect(new StreamRecord<>(row));
  }

  @Override
  public void finish() throws IOException {
    release(Long.MAX_VALUE);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(keys);
    super.close();
  }
}
