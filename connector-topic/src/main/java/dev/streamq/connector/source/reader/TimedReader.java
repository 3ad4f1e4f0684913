package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.ClockReply;
import dev.streamq.connector.source.time.ClockReport;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.connector.source.time.ReaderClock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.common.TopicPartition;

/** A reader that keeps {@link EventTime}: it emits watermarks, reports, and pauses partitions. */
public final class TimedReader<T> extends TopicReader<T> {
  private final ReaderClock<T> clock;
  private final ClockMetrics metrics;
  private Set<TopicPartition> paused = Set.of();

  private long reportedAt = System.nanoTime();

  public TimedReader(
      ReadSettings settings,
      MessageDecoder<T> decoder,
      SourceReaderContext context,
      ReaderClock<T> clock) {
    super(
        settings,
        decoder,
        context,
        new ProgressTable(new ReaderMetrics(context.metricGroup())),
        clock);
    this.clock = clock;
    this.metrics = new ClockMetrics(context.metricGroup());
    afterEachBatch(this::pauseAndReport);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {

    InputStatus status = super.pollNext(output);
    long watermark = clock.advance();
    T gap = clock.takeGap();
    if (gap != null) {
      output.collect(gap);
    }
    if (watermark != EventTime.NONE) {
      output.emitWatermark(new Watermark(watermark));
    }
    return status;
  }

  /**
   * Pauses the partitions that are too far ahead, and reports to the enumerator. This runs at least
   * once per report interval, because the fetcher also hands over empty batches.
   */
  private void pauseAndReport() {
    clock.batchEmitted();
    Set<TopicPartition> ahead = clock.tooFarAhead();
    if (!ahead.equals(paused)) {
      pauseOrResumeSplits(splitIds(ahead, paused), splitIds(paused, ahead));
      paused = ahead;
    }
    long now = System.nanoTime();
    if (now - reportedAt >= EventTime.REPORT_INTERVAL.toNanos() / 2) {
      reportedAt = now;
      ClockReport report = clock.report();
      metrics.reported(report);
      context.sendSourceEventToCoordinator(report);
    }
  }

  private static List<String> splitIds(Set<TopicPartition> partitions, Set<TopicPartition> except) {
    return partitions.stream()
        .filter(partition -> !except.contains(partition))
        .map(PartitionSplit::idOf)
        .toList();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof ClockReply reply) {
      clock.follow(reply);
      metrics.replied(reply);
    } else {
      super.handleSourceEvents(event);
    }
  }

  @Override
  protected void onSplitFinished(Map<String, PartitionProgress> finished) {
    finished.values().forEach(clock::remove);
  }

  @Override
  protected PartitionProgress initializedState(PartitionSplit split) {
    PartitionProgress progress = super.initializedState(split);
    clock.add(progress);
    metrics.add(split);
    return progress;
  }
}
