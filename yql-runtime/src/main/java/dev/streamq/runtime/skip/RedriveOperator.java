package dev.streamq.runtime.skip;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.format.Outages;
import dev.streamq.connector.source.reader.UndecodableMessageException;
import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a read, and adds the messages of a redrive's dead letters to its rows. They move no
 * watermark. How far it has got is in the same checkpoints as all that they lead to.
 */
public final class RedriveOperator extends AbstractStreamOperator<Row>
    implements OneInputStreamOperator<Row, Row> {
  private static final long serialVersionUID = 1L;
  private static final long EMPTY_POLL_PAUSE_MILLIS = 10;

  private final SerializableJson<Redrive> redrive;
  private final String read;
  private final Map<String, String> properties;
  private final MessageDecoder<Row> decoder;

  private transient @Nullable RedriveState state;
  private transient @Nullable Map<Integer, Long> next;
  private transient @Nullable RedriveCounts counts;
  private transient boolean done;
  private transient @Nullable LetterSorter sorter;
  private transient @Nullable LetterReader letters;

  /** {@code read} is the read's uid, and {@code properties} reach the dead-letter topic. */
  public RedriveOperator(
      Redrive redrive, String read, Map<String, String> properties, MessageDecoder<Row> decoder) {
    this.redrive = SerializableJson.of(redrive, Redrive.class);
    this.read = read;
    this.properties = properties;
    this.decoder = decoder;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state = new RedriveState(context.getOperatorStateStore(), redrive.get());
    next = new TreeMap<>(state.restored().next());
    counts = state.restored().counts();
    done = state.restored().done();
  }

  @Override
  public void processElement(StreamRecord<Row> row) {
    output.collect(row);
  }

  /** Like the reads, it waits for the job's first checkpoint. */
  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (isFirstSubtask() && !done && letters == null) {
      decoder.open(
          new Context(
              getMetricGroup().addGroup("decoder"),
              SimpleUserCodeClassLoader.create(getUserCodeClassloader())));
      sorter = new LetterSorter(redrive.get(), read);
      letters = new LetterReader(redrive.get(), properties);
      pollAfter(0);
    }
  }

  private void pollAfter(long millis) {
    var unused =
        getProcessingTimeService()
            .registerTimer(
                getProcessingTimeService().getCurrentProcessingTime() + millis, time -> poll());
  }

  private void poll() throws IOException {
    LetterReader reader = requireNonNull(letters);
    List<ConsumerRecord<byte[], byte[]>> batch = reader.isDone() ? List.of() : reader.poll();
    for (ConsumerRecord<byte[], byte[]> letter : batch) {
      // After a restart the earlier letters are sorted again, so that their repeats are known.
      LetterSorter.Sorted sorted = requireNonNull(sorter).sort(letter);
      if (letter.offset() >= requireNonNull(next).getOrDefault(letter.partition(), 0L)) {
        next.put(letter.partition(), letter.offset() + 1);
        counts = requireNonNull(counts).plus(sorted.count());
        if (sorted.message() != null) {
          feed(sorted.message());
        }
      }
    }
    if (reader.isDone()) {
      next = redrive.get().until();
      done = true;
      sorter = null;
      letters = null;
      reader.close();
    } else {
      pollAfter(batch.isEmpty() ? EMPTY_POLL_PAUSE_MILLIS : 0);
    }
  }

  private void feed(ConsumerRecord<byte[], byte[]> message) throws IOException {
    List<Row> rows = new ArrayList<>();
    try {
      if (message.value() != null || decoder.readsTombstones()) {
        decoder.decode(message, new ListCollector<>(rows));
      }
    } catch (IOException | RuntimeException e) {
      if (Outages.explain(e)) {
        throw e;
      }
      rows =
          Stream.ofNullable(decoder.standIn(message, UndecodableMessageException.reasonOf(e)))
              .toList();
    }
    rows.forEach(row -> output.collect(new StreamRecord<>(row, message.timestamp())));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (isFirstSubtask()) {
      requireNonNull(state)
          .store(
              new RedriveMark(
                  redrive.get().number(), requireNonNull(next), done, requireNonNull(counts)));
    }
  }

  private boolean isFirstSubtask() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(letters);
    super.close();
  }

  private record Context(MetricGroup getMetricGroup, UserCodeClassLoader getUserCodeClassLoader)
      implements DeserializationSchema.InitializationContext {}
}
