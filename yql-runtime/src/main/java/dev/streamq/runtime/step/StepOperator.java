package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.value.row.Row;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs a {@link StepChain} in Flink. Rows that fail go to {@link Rejection#OUTPUT}. */
public final class StepOperator extends AbstractStreamOperator<Row>
    implements OneInputStreamOperator<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final List<Stage> stages;
  private final Rejector rejector;
  private transient @Nullable StepChain chain;

  /** The timestamp of the record that is being processed, which its results keep. */
  private transient long timestamp;

  private transient boolean hasTimestamp;

  public StepOperator(List<Stage> stages, Rejector rejector) {
    this.stages = List.copyOf(stages);
    this.rejector = rejector;
  }

  @Override
  public void open() throws Exception {
    super.open();
    // A new record costs less than the collector's barrier for a store into an old one.
    chain =
        new StepChain(
            rejector,
            row ->
                output.collect(
                    hasTimestamp ? new StreamRecord<>(row, timestamp) : new StreamRecord<>(row)),
            rejection -> output.collect(Rejection.OUTPUT, new StreamRecord<>(rejection)));
    chain.open(stages, getRuntimeContext(), true);
  }

  @Override
  public void processElement(StreamRecord<Row> record) {
    hasTimestamp = record.hasTimestamp();
    timestamp = record.getTimestamp();
    requireNonNull(chain).accept(record.getValue());
  }

  @Override
  public void close() throws Exception {
    if (chain != null) {
      chain.close();
    }
    super.close();
  }
}
