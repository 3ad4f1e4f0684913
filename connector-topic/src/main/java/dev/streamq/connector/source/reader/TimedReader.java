package dev.streamq.connector.source.reader;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.ClockReply;
import dev.streamq.connector.source.time.ClockReport;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.connector.source.time.ReaderClock;
import dev.streamq.connector.source.time.ReplayClock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A reader that keeps {@link EventTime}: it emits watermarks, reports, and pauses partitions. */
public final class TimedReader<T> extends TopicReader<T> {
  private final ReaderClock<T> clock;
  private final ClockMetrics metrics;

  /** Makes the watermarks of a read that is to park. */
  private final @Nullable ReplayClock replay;

  private Set<TopicPartition> paused = Set.of();

  private long reportedAt = System.nanoTime();

  public TimedReader(
      ReadSettings settings,
      MessageDecoder<T> decoder,
      SourceReaderContext context,
      EventTime<T> time) {
    this(
        settings,
        decoder,
        context,
        new ReaderClock<>(time, System::currentTimeMillis),
        settings.parking() == null ? null : new ReplayClock(time, settings.parking()));
  }

  private TimedReader(
      ReadSettings settings,
      MessageDecoder<T> decoder,
      SourceReaderContext context,
      ReaderClock<T> clock,
      @Nullable ReplayClock replay) {
    super(
        settings,
        decoder,
        context,
        new ProgressTable(new ReaderMetrics(context.metricGroup())),
        clock);
    this.clock = clock;
    this.replay = replay;
    this.metrics = new ClockMetrics(context.metricGroup());
    afterEachBatch(this::pauseAndReport);
  }

  @Override
  void afterPoll(ReaderOutput<T> output) {
    emit(replay == null ? clock.advance() : replay.advance(), output);
  }

  @Override
  void park(ReaderOutput<T> output) {
    emit(requireNonNull(replay).arrive(), output);
    if (replay.isIdle()) {
      output.markIdle();
    }
  }

  private void emit(long watermark, ReaderOutput<T> output) {
    T gap = clock.takeGap();
    if (gap != null) {
      output.collect(gap);
    }
    if (watermark != EventTime.NONE) {
      output.emitWatermark(new Watermark(watermark));
    }
  }

  /**
   * Pauses the partitions that are too far ahead, and reports to the enumerator. This runs at least
   * once per report interval, because the fetcher also hands over empty batches.
   */
  private void pauseAndReport() {
    clock.batchEmitted();
    if (replay != null) {
      replay.batchEmitted();
    }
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
      clock.follow(replay == null ? reply : reply.onlyForPacing());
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
    if (replay != null) {
      replay.add(progress);
    }
    if (reads(split)) {
      clock.add(progress);
      metrics.add(split);
    }
    return progress;
  }
}
