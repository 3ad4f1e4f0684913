package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.AssignmentComplete;
import dev.streamq.connector.source.split.Parked;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.ReaderClock;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One subtask of the source. It never commits offsets to Kafka. */
public class TopicReader<T>
    extends SingleThreadMultiplexSourceReaderBase<
        ConsumerRecord<byte[], byte[]>, T, PartitionSplit, PartitionProgress> {

  private final ProgressTable progress;
  private final MessageDecoder<T> decoder;
  private final @Nullable Parking parking;
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private CompletableFuture<Void> assignmentComplete = new CompletableFuture<>();
  private boolean assigned;
  private boolean parked;

  public static <T> TopicReader<T> create(
      ReadSettings settings, MessageDecoder<T> decoder, SourceReaderContext context) {
    return new TopicReader<>(
        settings,
        decoder,
        context,
        new ProgressTable(new ReaderMetrics(context.metricGroup())),
        null);
  }

  /** {@code clock} is null unless the reader keeps event time. */
  TopicReader(
      ReadSettings settings,
      MessageDecoder<T> decoder,
      SourceReaderContext context,
      ProgressTable progress,
      @Nullable ReaderClock<T> clock) {
    super(
        () ->
            new PartitionFetcher(
                settings,
                context.getIndexOfSubtask(),
                progress.metrics(),
                clock != null,
                decoder::readsPartition,
                progress),
        new MessageEmitter<>(decoder, progress.metrics(), clock),
        context.getConfiguration(),
        context);
    this.progress = progress;
    this.decoder = decoder;
    this.parking = settings.parking();
    progress.failOnDataLoss(settings.failOnDataLoss());
    if (settings.hold() != ReadSettings.Hold.ALWAYS) {
      released.complete(null);
    }
  }

  final boolean reads(PartitionSplit split) {
    return decoder.readsPartition(split.partition().partition());
  }

  final void afterEachBatch(Runnable action) {
    progress.afterEachBatch(action);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    if (assignmentComplete.isDone()) {
      assigned = true;
      assignmentComplete = new CompletableFuture<>();
      if (getNumberOfCurrentlyAssignedSplits() == 0) {
        // More subtasks than partitions: this one must not hold back the others' watermarks.
        output.markIdle();
      }
    }
    if (!released.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    if (decoder.isEndOfStream()) {
      return InputStatus.END_OF_INPUT;
    }
    try {
      InputStatus status = super.pollNext(output);
      afterPoll(output);
      if (parking != null && assigned && !parked && !progress.isReplaying()) {
        parked = true;
        park(output);
        context.sendSourceEventToCoordinator(new Parked());
      }
      return status;
    } catch (UndecodableMessageException e) {
      throw new FailureException(
          context.metricGroup(),
          new Failure(Failure.Kind.BAD_RECORD, String.valueOf(e.getMessage()), e.place()),
          e);
    } catch (DataLossException e) {
      throw new FailureException(
          context.metricGroup(),
          new Failure(Failure.Kind.DATA_LOSS, String.valueOf(e.getMessage())),
          e);
    }
  }

  void afterPoll(ReaderOutput<T> output) {}

  /** Is called once, when all partitions have reached their parking offsets. */
  void park(ReaderOutput<T> output) {}

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (!released.isDone()) {
      return released;
    }
    if (getNumberOfCurrentlyAssignedSplits() > 0 && (parking == null || assigned)) {
      return super.isAvailable();
    }
    return super.isAvailable().applyToEither(assignmentComplete, Function.identity());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    progress.metrics().checkpointed();
    released.complete(null);
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof AssignmentComplete) {
      assignmentComplete.complete(null);
    }
  }

  @Override
  protected PartitionProgress initializedState(PartitionSplit split) {
    PartitionProgress added = progress.add(split);
    if (parking != null) {
      added.replayUntil(parking);
    }
    return added;
  }

  @Override
  protected PartitionSplit toSplitType(String splitId, PartitionProgress state) {
    return state.toSplit();
  }

  @Override
  protected void onSplitFinished(Map<String, PartitionProgress> finished) {
    // Nothing to ask for: a bounded read is given all its partitions at the start.
  }

  @Override
  public void close() throws Exception {
    progress.close();
    super.close();
  }
}
