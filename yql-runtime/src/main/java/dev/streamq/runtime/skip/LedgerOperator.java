package dev.streamq.runtime.skip;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.runtime.row.SerializableJson;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes all of a job's rejections: it keeps their ranges in its state, logs and counts them, and
 * emits the dead letters.
 */
public final class LedgerOperator extends AbstractStreamOperator<TopicMessage>
    implements OneInputStreamOperator<Rejection, TopicMessage> {
  private static final long serialVersionUID = 1L;
  private static final Logger SKIPS = LoggerFactory.getLogger(LedgerOperator.class);

  /**
   * This many rows are logged one by one. After that only ranges are logged, at each checkpoint.
   */
  private static final int ALWAYS_LOGGED = 100;

  private final List<Input> inputs;
  private final SerializableJson<SkipRecord> initial;
  private final @Nullable DeadLetters letters;
  private final boolean warmsUp;
  private final @Nullable SerializableJson<Redrive> redrive;
  private final SerializableJson<ReplayRecord> replayStarts;
  private transient @Nullable FailedAgain failedAgain;
  private transient @Nullable ReplayLog replay;
  private transient @Nullable HeldLetters held;
  private transient @Nullable ListState<byte[]> state;
  private transient @Nullable Ledger ledger;
  private transient @Nullable RecentRejections recent;
  private transient @Nullable Counter bad;
  private transient @Nullable Counter late;
  private transient @Nullable Set<Skip> logged;
  private transient boolean changed;

  /**
   * {@code initial} is used only if there is no checkpoint to restore, except that a warm-up always
   * takes from it what was reported before. {@code letters} is null if the query has no dead-letter
   * topic.
   */
  public LedgerOperator(
      List<Input> inputs,
      SkipRecord initial,
      @Nullable DeadLetters letters,
      @Nullable Redrive redrive,
      List<ReplayRecord.Start> replayStarts,
      boolean warmsUp) {
    this.replayStarts =
        SerializableJson.of(new ReplayRecord(replayStarts, List.of()), ReplayRecord.class);
    this.redrive = redrive == null ? null : SerializableJson.of(redrive, Redrive.class);
    this.warmsUp = warmsUp;
    this.inputs = inputs;
    this.initial = SerializableJson.of(initial, SkipRecord.class);
    this.letters = letters;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    SkipRecord.STATE, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    Iterator<byte[]> stored = state.get().iterator();
    changed = warmsUp || !stored.hasNext();
    SkipRecord record = stored.hasNext() ? SkipRecord.of(stored.next()) : initial.get();
    ledger = new Ledger(warmsUp ? record.after(initial.get()) : record, inputs);
    held = new HeldLetters(context.getOperatorStateStore());
    replay = new ReplayLog(context.getOperatorStateStore(), replayStarts.get().starts());
    failedAgain =
        redrive == null ? null : new FailedAgain(context.getOperatorStateStore(), redrive.get());
    recent = new RecentRejections();
    logged = Set.copyOf(ledger.stored().skips());
    bad = getRuntimeContext().getMetricGroup().counter("badRecords");
    late = getRuntimeContext().getMetricGroup().counter("lateRows");
  }

  @Override
  public void processElement(StreamRecord<Rejection> element) throws Exception {
    Rejection rejection = element.getValue();
    if (rejection.kind() == SkippedRange.Kind.PARTIAL_WINDOW) {
      requireNonNull(ledger).addPartial(rejection, System.currentTimeMillis());
      changed = true;
      return;
    }
    Input topic = inputOf(rejection);
    if (warmsUp && topic != null) {
      requireNonNull(replay).addSkipped(topic, rejection.partition(), rejection.offset());
    }
    if (rejection.replayed() && requireNonNull(ledger).hasReported(topic, rejection)) {
      return;
    }
    if (rejection.fatal()) {
      throw rejection.asException(jobId());
    }
    report(topic, rejection);
  }

  private void report(@Nullable Input topic, Rejection rejection) throws Exception {
    boolean isLate = rejection.kind() == SkippedRange.Kind.LATE;
    RecentRejections.Standing standing = requireNonNull(recent).add(topic, rejection);
    boolean reported =
        topic != null
            && failedAgain != null
            && failedAgain.add(topic, rejection, standing.isFirst());
    if (!reported && standing.counts()) {
      requireNonNull(ledger).add(topic, rejection, System.currentTimeMillis());
      changed = true;
      count(requireNonNull(isLate ? late : bad), rejection);
    }
    if (standing.isFirst() && letters != null) {
      writeOrHold(rejection);
    }
  }

  private void writeOrHold(Rejection rejection) throws Exception {
    if (!warmsUp) {
      write(rejection);
    } else if (!requireNonNull(held).add(rejection)) {
      throw new FailureException(
          jobId(),
          new Failure(
              Failure.Kind.TOO_LARGE,
              "The replay has found over "
                  + HeldLetters.MAX
                  + " dead letters, which is more than it can hold back. The last: "
                  + rejection.describe()),
          null);
    }
  }

  private void write(Rejection rejection) {
    if (letters != null) {
      output.collect(new StreamRecord<>(letters.of(inputOf(rejection), rejection)));
    }
  }

  /** Until the job has a checkpoint, its change can still be undone. */
  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (!warmsUp) {
      requireNonNull(held).release(this::write);
    }
  }

  private String jobId() {
    return getRuntimeContext().getJobInfo().getJobId().toHexString();
  }

  private @Nullable Input inputOf(Rejection rejection) {
    if (rejection.input() == Rejection.NO_INPUT) {
      return null;
    }
    Input input = inputs.get(rejection.input());
    return input.topic().equals(rejection.topic()) ? input : new Input(rejection.topic(), "");
  }

  private static void count(Counter counter, Rejection rejection) {
    counter.inc();
    if (counter.getCount() <= ALWAYS_LOGGED) {
      SKIPS.warn("Skipped. {}", rejection.describe());
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(replay).store();
    if (failedAgain != null) {
      failedAgain.store();
    }
    if (changed) {
      SkipRecord record = requireNonNull(ledger).stored();
      requireNonNull(state).update(List.of(record.toBytes()));
      log(record.skips());
      changed = false;
      recent = new RecentRejections();
    }
  }

  private void log(List<Skip> skips) {
    for (Skip skip : skips) {
      SkippedRange range = skip.range();
      if (skip.topic() != null && !requireNonNull(logged).contains(skip)) {
        SKIPS.warn(
            "Skipped {} ({}) among offsets {} to {} of topic '{}', partition {}.",
            range.count(),
            range.kind(),
            range.firstOffset(),
            range.lastOffset(),
            skip.topic(),
            skip.partition());
      }
    }
    logged = Set.copyOf(skips);
  }

  /** A job whose input ends leaves no checkpoint, so the ledger goes into the job's result. */
  @Override
  public void finish() {
    SkipRecord record = requireNonNull(ledger).stored();
    ListAccumulator<byte[]> last = new ListAccumulator<>();
    last.add(record.toBytes());
    getRuntimeContext().addAccumulator(SkipRecord.UID, last);
    log(record.skips());
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(letters);
    super.close();
  }
}
