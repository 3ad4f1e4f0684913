package dev.streamq.connector.source.reader;

import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.WriteTimes;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.connector.source.time.ReaderClock;
import dev.streamq.connector.source.time.SourceClock;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads topics of a {@link MemoryCluster}, with the decoding and the clocks of a real read. Each
 * message is taken as if it had arrived alone. Only one thread may use it.
 */
public final class MemoryRead<T> implements AutoCloseable {
  /**
   * An idle timeout up to this, which is the default, has passed whenever the read settles. A
   * longer one goes by the clock.
   */
  private static final Duration SOON_IDLE = Duration.ofSeconds(5);

  private record Partition(PartitionProgress progress, WriteTimes.Recent recent) {}

  private record Clocks<T>(ReaderClock<T> reader, SourceClock source) {}

  private final MemoryCluster cluster;
  private final Map<TopicPartition, Partition> partitions = new LinkedHashMap<>();
  private final MessageEmitter<T> emitter;
  private final @Nullable Clocks<T> clocks;
  private int passed;

  /** The decoder must be open. {@code time} is null unless the read keeps event time. */
  public MemoryRead(
      MemoryCluster cluster,
      List<String> topics,
      MessageDecoder<T> decoder,
      @Nullable EventTime<T> time) {
    this.cluster = cluster;
    this.clocks =
        time == null
            ? null
            : new Clocks<>(
                new ReaderClock<>(time, cluster.clock()::millis),
                new SourceClock(
                    time.idleTimeout().compareTo(SOON_IDLE) > 0
                        ? time
                        : time.withIdleTimeout(Duration.ZERO),
                    decoder::readsPartition));
    this.emitter =
        new MessageEmitter<>(
            decoder,
            new ReaderMetrics(UnregisteredMetricsGroup.createSourceReaderMetricGroup()),
            clocks == null ? null : clocks.reader());
    for (String topic : TopicPatterns.expand(topics, cluster.topics())) {
      IntStream.range(0, cluster.partitionCount(topic))
          .filter(decoder::readsPartition)
          .forEach(number -> add(new TopicPartition(topic, number)));
    }
    report();
  }

  private void add(TopicPartition partition) {
    PartitionProgress progress =
        new PartitionProgress(
            new PartitionSplit(partition, TopicId.parse(""), 0, PartitionSplit.NO_STOP));
    partitions.put(partition, new Partition(progress, new WriteTimes.Recent()));
    if (clocks != null) {
      clocks.reader().add(progress);
    }
  }

  /** As {@link MemoryCluster.Reader#catchUp}. */
  public boolean catchUp(SourceOutput<T> output) throws IOException {
    boolean any = false;
    for (ConsumerRecord<byte[], byte[]> message : cluster.after(passed)) {
      passed++;
      Partition partition =
          partitions.get(new TopicPartition(message.topic(), message.partition()));
      if (partition != null) {
        any = true;
        partition.progress().expect(partition.recent().next(List.of(message), true));
        emitter.emitRecord(message, output, partition.progress());
        advance(output);
      }
    }
    report();
    return any;
  }

  /** As {@link MemoryCluster.Reader#settle}. Call it when the read has caught up. */
  public void settle(SourceOutput<T> output) {
    if (clocks != null) {
      Map<TopicPartition, Long> ends = new HashMap<>();
      partitions.forEach((name, partition) -> ends.put(name, partition.progress().nextOffset()));
      clocks.source().survey(ends, cluster.clock().millis());
      report();
      clocks.reader().settle();
      advance(output);
    }
  }

  private void report() {
    if (clocks != null) {
      clocks
          .reader()
          .follow(clocks.source().answer(clocks.reader().report(), cluster.clock().millis()));
    }
  }

  private void advance(SourceOutput<T> output) {
    if (clocks != null) {
      clocks.reader().batchEmitted();
      long watermark = clocks.reader().advance();
      if (watermark != EventTime.NONE) {
        output.emitWatermark(new Watermark(watermark));
      }
    }
  }

  /** How far each partition has been read, and what was skipped in it. */
  public List<PartitionSplit> splits() {
    return partitions.values().stream().map(partition -> partition.progress().toSplit()).toList();
  }

  @Override
  public void close() {
    if (clocks != null) {
      clocks.source().close();
    }
  }
}
