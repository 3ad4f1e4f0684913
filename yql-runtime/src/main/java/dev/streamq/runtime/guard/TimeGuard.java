package dev.streamq.runtime.guard;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.row.CurrentRow;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.value.row.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Guards an operator that goes by event time. It turns away rows whose time is NULL or in the
 * future, reports those that come too late, and gives the operator its watermark back after a
 * restore.
 */
public final class TimeGuard extends Guard {
  private static final long serialVersionUID = 1L;

  /** No time zone is this far ahead. */
  private static final Duration BEYOND_ANY_CLOCK = Duration.ofDays(1);

  private final List<GuardedInput> inputs;
  private final int[] timeFields;
  private final Lateness lateness;
  private final Rejector rejector;
  private final boolean isLast;
  private transient boolean muted;
  private final List<Long> paddingWaits;
  private final @Nullable TimeCut cut;
  private transient @Nullable PaddingTimers padding;
  private transient @Nullable OpenSessions sessions;

  /** For each input, the greatest watermark that has come. */
  private transient long @Nullable [] reached;

  private transient @Nullable StoredWatermark stored;
  private transient @Nullable LongSupplier dropped;
  private transient OperatorInternals.@Nullable Closing closing;
  private transient @Nullable Counter withoutTime;
  private transient boolean resumed;

  /** While the operator has a row that is behind the watermark: that row's input, plus one. */
  private transient int watched;

  private transient boolean cameOut;

  /**
   * @param paddingWaits for an outer interval join, as {@link PaddingTimers} takes them; otherwise
   *     empty
   * @param isLast whether its results reach no further state
   * @param cut null unless this is a warm-up
   */
  public TimeGuard(
      List<GuardedInput> inputs,
      Lateness lateness,
      Rejector rejector,
      List<Long> paddingWaits,
      boolean isLast,
      @Nullable TimeCut cut) {
    this.isLast = isLast;
    this.paddingWaits = List.copyOf(paddingWaits);
    this.cut = cut;
    this.inputs = List.copyOf(inputs);
    this.timeFields = inputs.stream().mapToInt(GuardedInput::timeField).toArray();
    this.lateness = lateness;
    this.rejector = rejector;
  }

  @Override
  public void open() throws Exception {
    // A row from the future may have moved the stored watermark, which would make every row late.
    long now = System.currentTimeMillis();
    OperatorInternals.capRestoredWatermark(operator(), now + BEYOND_ANY_CLOCK.toMillis(), now);
    super.open();
    stored =
        lateness == Lateness.NEVER ? null : new StoredWatermark(operator(), inputs.size(), cut);
    reached = new long[inputs.size()];
    Arrays.fill(reached, Long.MIN_VALUE);
    padding = paddingWaits.isEmpty() ? null : new PaddingTimers(operator(), paddingWaits);
    sessions =
        cut == null || cut.sessionGap() == 0
            ? null
            : new OpenSessions(operator(), inputs.get(0), cut.sessionGap());
    dropped = OperatorInternals.lateRows(operator());
    closing = lateness == Lateness.COUNTED_LATER ? OperatorInternals.closing(operator()) : null;
    withoutTime = getMetricGroup().counter("rowsWithoutTime");
  }

  @Override
  void process(int input, StreamRecord<RowData> record) throws Exception {
    resume();
    RowData row = record.getValue();
    Row origin = inputs.get(input).current();
    if (!hasTime(input, row, origin)) {
      return;
    }
    if (sessions != null) {
      operator().setKeyContextElement1(record);
      sessions.add(row, watermark());
      return;
    }
    boolean late =
        switch (lateness) {
          case NEVER, COUNTED -> isDropped(input, record);
          case COUNTED_LATER -> {
            aggregate(record, origin);
            yield false;
          }
          case WITHOUT_PARTNER, WITHOUT_VERSION, OUT_OF_ORDER -> comesToNothing(input, record);
        };
    if (late && row.getRowKind() != RowKind.UPDATE_BEFORE) {
      report(rejector.late(inputs.get(input).named(row, origin), whyLate()));
    }
  }

  private boolean hasTime(int input, RowData row, @Nullable Row origin) {
    boolean isNull = timeFields[input] >= 0 && row.isNullAt(timeFields[input]);
    // A row that takes another back has that row's time, and not that of its own message.
    if (row.getRowKind() == RowKind.UPDATE_BEFORE || row.getRowKind() == RowKind.DELETE) {
      return !isNull;
    }
    if (!isNull && (origin == null || origin.time() != Row.FUTURE_TIME)) {
      return true;
    }
    requireNonNull(withoutTime).inc();
    Row named = inputs.get(input).named(row, origin);
    report(
        rejector.withoutTime(
            new Row(named.values(), isNull ? Row.NO_TIME : Row.FUTURE_TIME, named.origin())));
    return false;
  }

  private boolean isDropped(int input, StreamRecord<RowData> record) throws Exception {
    long before = requireNonNull(dropped).getAsLong();
    super.process(input, record);
    return dropped.getAsLong() > before;
  }

  /**
   * The next operator's watermark is never ahead of this one's, so only a row that is late here can
   * be late there.
   */
  private void aggregate(StreamRecord<RowData> record, @Nullable Row origin) throws Exception {
    if (requireNonNull(closing).hasClosed(record.getValue(), watermark())) {
      emitting(null, () -> super.prepareSnapshotPreBarrier(0));
      super.process(0, record);
      emitting(origin, () -> super.prepareSnapshotPreBarrier(0));
    } else {
      emitting(null, () -> super.process(0, record));
    }
  }

  /** Whatever the operator emits meanwhile has that origin. */
  private static void emitting(@Nullable Row origin, ThrowingRunnable<Exception> work)
      throws Exception {
    Row outer = CurrentRow.get();
    CurrentRow.set(origin);
    work.run();
    CurrentRow.set(outer);
  }

  private boolean comesToNothing(int input, StreamRecord<RowData> record) throws Exception {
    long time = record.getValue().getTimestamp(timeFields[input], 3).getMillisecond();
    boolean behind = lateness == Lateness.OUT_OF_ORDER ? time <= watermark() : time < watermark();
    if (!behind || (lateness == Lateness.WITHOUT_VERSION && input == 1)) {
      if (padding == null) {
        super.process(input, record);
      } else {
        padding.around(input, record, time, () -> super.process(input, record));
      }
      return false;
    }
    watched = input + 1;
    cameOut = false;
    super.process(input, record);
    if (lateness != Lateness.WITHOUT_PARTNER) {
      OperatorInternals.fireTimers(operator(), watermark());
    }
    watched = 0;
    return !cameOut;
  }

  @Override
  void emit(StreamRecord<Object> record) {
    if (muted) {
      return;
    }
    if (watched > 0 && lateness == Lateness.OUT_OF_ORDER) {
      cameOut = true;
    } else if (watched > 0 && hasSide(record, watched - 1)) {
      // An outer join would claim that the row has no partner, which can no longer be known.
      if (!hasSide(record, 2 - watched)) {
        return;
      }
      cameOut = true;
    }
    if (padding == null || !(wasPadded(record, 0) || wasPadded(record, 1))) {
      super.emit(record);
    }
  }

  /**
   * Whether it is a row of that input without a partner, which a job with a shorter interval has
   * written already.
   */
  private boolean wasPadded(StreamRecord<Object> joined, int input) {
    return !hasSide(joined, 1 - input)
        && ((RowData) joined.getValue()).getTimestamp(timeFieldInResult(input), 3).getMillisecond()
            <= requireNonNull(stored).restored().paddedAt(input);
  }

  private int timeFieldInResult(int input) {
    return timeFields[input] + input * inputs.get(0).type().getFieldCount();
  }

  private boolean hasSide(StreamRecord<Object> joined, int input) {
    return !((RowData) joined.getValue()).isNullAt(timeFieldInResult(input));
  }

  private String whyLate() {
    String passed =
        watermark() == Long.MIN_VALUE
            ? "the watermark has passed it"
            : "the watermark is at " + Instant.ofEpochMilli(watermark());
    return switch (lateness) {
      case WITHOUT_PARTNER -> passed + ", and the join no longer holds a partner for it";
      case WITHOUT_VERSION -> passed + ", and the join no longer holds a version for its time";
      case NEVER, COUNTED, COUNTED_LATER, OUT_OF_ORDER ->
          passed + ", and the results for its time have been written";
    };
  }

  private long watermark() {
    return stored == null ? Long.MIN_VALUE : stored.current();
  }

  /** Not when it is opened, because the watermark goes on to operators that may not be open yet. */
  private void resume() throws Exception {
    if (!resumed) {
      resumed = true;
      for (int input = 0;
          stored != null
              && stored.restored().watermark() != Long.MIN_VALUE
              && input < inputs.size();
          input++) {
        advance(input, stored.restored().watermark());
      }
    }
  }

  @Override
  void watermark(int input, Watermark mark) throws Exception {
    resume();
    long before = requireNonNull(reached)[input];
    reached[input] = Math.max(before, mark.getTimestamp());
    long time = cut == null ? mark.getTimestamp() : Math.min(mark.getTimestamp(), cut.watermark());
    if (time > before && (stored == null || time > stored.restored().watermark())) {
      advance(input, time);
    }
    if (cut != null
        && before < cut.arrival()
        && Arrays.stream(reached).allMatch(last -> last >= cut.arrival())) {
      arrive(cut);
    }
  }

  private void arrive(TimeCut at) throws Exception {
    if (sessions != null) {
      sessions.release(at.watermark(), row -> super.process(0, new StreamRecord<>(row)));
    }
    if (at.passesArrival()) {
      emit(new Watermark(at.arrival()));
    }
  }

  /** Results that become due before the time that OUTPUT_FROM has named are left out. */
  private void advance(int input, long watermark) throws Exception {
    long written = stored == null || !isLast ? TimeCut.NONE : stored.restored().written();
    if (watermark() < written) {
      muted = true;
      advanceTo(input, Math.min(watermark, written));
      muted = false;
    }
    advanceTo(input, watermark);
  }

  private void advanceTo(int input, long watermark) throws Exception {
    if (stored != null) {
      stored.advance(input, watermark);
    }
    if (sessions == null) {
      emitting(null, () -> super.watermark(input, new Watermark(watermark)));
    }
  }

  @Override
  void status(int input, WatermarkStatus status) throws Exception {
    resume();
    if (stored != null) {
      stored.setIdle(input, status.isIdle());
    }
    super.status(input, status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    emitting(null, () -> super.prepareSnapshotPreBarrier(checkpointId));
  }

  @Override
  void beforeSnapshot() throws Exception {
    if (stored != null) {
      stored.store();
    }
  }
}
