package dev.streamq.gateway.status.flink;

import dev.streamq.yql.plan.TopicRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What a job's metrics said when they were last fetched. Rates are per second.
 *
 * @param flow null until the metrics have been fetched twice
 * @param saturated the tasks that have lately had no time to spare
 * @param waitingSinks the sinks on Kafka whose brokers are slow
 * @param slowSinks the other sinks that have lately taken most of their tasks' time
 * @param checkpoints newest first
 * @param unmatched the vertices of the reads that have had rows, and none with any declared column
 */
public record LiveJob(
    @Nullable Flow flow,
    List<TaskMetrics> saturated,
    List<String> waitingSinks,
    List<String> slowSinks,
    Map<Split, Clock> clocks,
    List<CheckpointView> checkpoints,
    Set<String> unmatched) {
  /** For a query without a job, and while the cluster does not answer. */
  public static final LiveJob UNKNOWN =
      new LiveJob(null, List.of(), List.of(), List.of(), Map.of(), List.of(), Set.of());

  /** Messages that the job reads, and rows that it hands to its sinks. */
  public record Flow(Map<String, Double> readByVertex, Map<String, Double> writtenBySink) {
    public static final Flow NONE = new Flow(Map.of(), Map.of());

    public double read() {
      return readByVertex.values().stream().mapToDouble(rate -> rate).sum();
    }

    public double written() {
      return writtenBySink.values().stream().mapToDouble(rate -> rate).sum();
    }

    public @Nullable Double readBy(TopicRead read) {
      return readByVertex.get(TaskMetrics.vertexOf(read.uid()));
    }

    /** Of all sinks for the topic or table. Null if none has its name. */
    public @Nullable Double writtenTo(String name) {
      return writtenBySink.entrySet().stream()
          .filter(sink -> TaskMetrics.writesTo(sink.getKey(), name))
          .map(Map.Entry::getValue)
          .reduce(Double::sum)
          .orElse(null);
    }
  }

  /** A partition of one read, as metrics name it. */
  public record Split(String vertex, String name) {}

  /** A partition's event time, or {@link Long#MIN_VALUE} if it has none. */
  public record Clock(long millis, boolean idle) {}

  public Optional<Clock> clock(TopicRead read, TopicPartition partition) {
    return Optional.ofNullable(
        clocks.get(new Split(TaskMetrics.vertexOf(read.uid()), TaskMetrics.splitName(partition))));
  }
}
