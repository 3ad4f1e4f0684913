package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.AssignmentComplete;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One subtask of the source. A checkpoint that completes commits nothing. */
public class TopicReader<T>
    extends SingleThreadMultiplexSourceReaderBase<
        ConsumerRecord<byte[], byte[]>, T, PartitionSplit, PartitionProgress> {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final ProgressTable progress;
  private CompletableFuture<Void> assignmentComplete = new CompletableFuture<>();

  public static <T> TopicReader<T> create(
      ReadSettings settings, MessageDecoder<T> decoder, SourceReaderContext context) {
    return new TopicReader<>(
        settings,
        decoder,
        context,
        new ProgressTable(new ReaderMetrics(context.metricGroup())),
        (element, progress) -> {},
        POLL);
  }

  /** {@code observer} sees each element as it is emitted. */
  TopicReader(
      ReadSettings settings,
      MessageDecoder<T> decoder,
      SourceReaderContext context,
      ProgressTable progress,
      BiConsumer<T, PartitionProgress> observer,
      Duration poll) {
    super(
        () ->
            new PartitionFetcher(
                settings,
                context.getIndexOfSubtask(),
                progress.metrics(),
                poll,
                progress::batchEmitted),
        new MessageEmitter<>(decoder, progress.metrics(), observer),
        context.getConfiguration(),
        context);
    this.progress = progress;
    progress.failOnDataLoss(settings.failOnDataLoss());
  }

  final void afterEachBatch(Runnable action) {
    progress.afterEachBatch(action);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    if (assignmentComplete.isDone()) {
      assignmentComplete = new CompletableFuture<>();
      if (getNumberOfCurrentlyAssignedSplits() == 0) {
        // More subtasks than partitions: this one must not hold back the others' watermarks.
        output.markIdle();
      }
    }
    return super.pollNext(output);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (getNumberOfCurrentlyAssignedSplits() > 0) {
      return super.isAvailable();
    }
    return super.isAvailable().applyToEither(assignmentComplete, Function.identity());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    progress.metrics().checkpointed();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof AssignmentComplete) {
      assignmentComplete.complete(null);
    }
  }

  @Override
  protected PartitionProgress initializedState(PartitionSplit split) {
    return progress.add(split);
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
