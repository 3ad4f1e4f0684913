package dev.streamq.runtime.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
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

  private final ResultShape shape;
  private transient @Nullable HeldRows held;
  private transient @Nullable Stream<RowData> keys;
  private transient @Nullable Iterator<RowData> left;
  private transient int statesBegun;
  private transient boolean done;

  public ReleaseResult(ResultShape shape) {
    this.shape = shape;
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
