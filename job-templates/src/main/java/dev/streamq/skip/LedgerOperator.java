package dev.streamq.skip;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.plan.Shipped;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes all of a job's rejections: it keeps their ranges in its state, logs and counts them, and
 * emits the dead letters.
 */
public final class LedgerOperator extends RichFlatMapFunction<Rejection, TopicMessage>
    implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(LedgerOperator.class);

  /** After so many, only each doubling of the count is logged. */
  private static final int ALWAYS_LOGGED = 100;

  /** The rows of one message arrive close together, and between the same two checkpoints. */
  private static final int REMEMBERED = 20_000;

  private record Message(String topic, int partition, long offset, boolean late) {}

  private final List<String> topics;
  private final Shipped<SkipRecord> initial;
  private final @Nullable DeadLetters letters;
  private transient @Nullable ListState<byte[]> state;
  private transient @Nullable Ledger ledger;
  private transient @Nullable Set<Message> recent;
  private transient @Nullable Counter bad;
  private transient @Nullable Counter late;
  private transient boolean changed;

  /**
   * {@code initial} counts only without a checkpoint. {@code letters} is null if the query has no
   * topic for them.
   */
  public LedgerOperator(List<String> topics, SkipRecord initial, @Nullable DeadLetters letters) {
    this.topics = topics;
    this.initial = Shipped.of(initial, SkipRecord.class);
    this.letters = letters;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    SkipRecord.STATE, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    Iterator<byte[]> stored = state.get().iterator();
    changed = !stored.hasNext();
    ledger = new Ledger(changed ? initial.get() : SkipRecord.of(stored.next()));
    recent = new LinkedHashSet<>();
    bad = getRuntimeContext().getMetricGroup().counter("badRecords");
    late = getRuntimeContext().getMetricGroup().counter("lateRows");
  }

  @Override
  public void flatMap(Rejection rejection, Collector<TopicMessage> out) {
    String topic = rejection.input() == Rejection.NO_INPUT ? null : topics.get(rejection.input());
    if (rejection.replayed() && requireNonNull(ledger).hasReported(topic, rejection)) {
      return;
    }
    if (rejection.fatal()) {
      throw rejection.asException();
    }
    boolean isLate = rejection.kind() == SkippedRange.Kind.LATE;
    boolean firstOfKind = true;
    boolean firstOfMessage = true;
    if (topic != null) {
      firstOfKind = remember(new Message(topic, rejection.partition(), rejection.offset(), isLate));
      firstOfMessage =
          firstOfKind
              && !requireNonNull(recent)
                  .contains(new Message(topic, rejection.partition(), rejection.offset(), !isLate));
    }
    if (firstOfKind || isLate) {
      requireNonNull(ledger).add(topic, rejection, System.currentTimeMillis());
      changed = true;
      count(requireNonNull(isLate ? late : bad), rejection);
    }
    if (firstOfMessage && letters != null) {
      out.collect(letters.of(topic, rejection));
    }
  }

  private boolean remember(Message message) {
    Set<Message> messages = requireNonNull(recent);
    if (messages.size() > REMEMBERED) {
      messages.remove(messages.iterator().next());
    }
    return messages.add(message);
  }

  private static void count(Counter counter, Rejection rejection) {
    counter.inc();
    long count = counter.getCount();
    if (count <= ALWAYS_LOGGED || Long.bitCount(count) == 1) {
      LOG.warn("Skipped. {} That makes {}.", rejection.describe(), count);
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    if (changed) {
      requireNonNull(state).update(List.of(requireNonNull(ledger).stored().toBytes()));
      changed = false;
      recent = new LinkedHashSet<>();
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(letters);
  }
}
