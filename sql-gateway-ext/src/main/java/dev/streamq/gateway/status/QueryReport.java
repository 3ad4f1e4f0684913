package dev.streamq.gateway.status;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.yql.plan.TopicRead;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that is shown about a query.
 *
 * @param reads those of its plan, or none if that cannot be read
 * @param replay null unless a warm-up is building the state of a revision
 */
public record QueryReport(
    Query query,
    Status status,
    @Nullable Progress progress,
    List<TopicRead> reads,
    List<PartitionStatus> partitions,
    Skips skips,
    LiveJob live,
    @Nullable ReplayProgress replay,
    List<String> notes) {

  /** Null unless it is known for every partition of every topic. */
  public @Nullable Long lag() {
    boolean hasAllTopics =
        IntStream.range(0, reads.size())
            .allMatch(
                read ->
                    reads.get(read).topics().stream()
                        .allMatch(
                            topic ->
                                TopicPatterns.isPattern(topic)
                                    || partitions.stream()
                                        .anyMatch(
                                            row ->
                                                row.read() == read
                                                    && row.partition().topic().equals(topic))));
    return partitions.isEmpty()
            || !hasAllTopics
            || partitions.stream().anyMatch(partition -> partition.lag() == null)
        ? null
        : partitions.stream().mapToLong(partition -> requireNonNull(partition.lag())).sum();
  }

  public @Nullable String jobId() {
    return query.job() == null ? null : query.job().id();
  }

  public @Nullable String note() {
    return notes.isEmpty() ? null : String.join(" ", notes);
  }

  public @Nullable Instant lastCheckpointAt() {
    return progress == null ? null : progress.snapshot().completedAt();
  }
}
