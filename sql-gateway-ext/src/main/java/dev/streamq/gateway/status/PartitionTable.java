package dev.streamq.gateway.status;

import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.gateway.status.kafka.BrokerSurvey;
import dev.streamq.gateway.status.kafka.TopicBounds;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Joins what a query's checkpoint, its brokers and its job know of its partitions. */
record PartitionTable(
    QueryPlan plan, @Nullable Progress progress, BrokerSurvey survey, LiveJob live) {

  /**
   * A row for each partition that the checkpoint or the broker knows, of each of the plan's reads.
   */
  List<PartitionStatus> rows() {

    List<PartitionStatus> rows = new ArrayList<>();
    for (int index = 0; index < plan.reads().size(); index++) {
      TopicRead read = plan.reads().get(index);
      List<Known> partitions = topicsOf(read).flatMap(topic -> partitionsOf(read, topic)).toList();
      OptionalLong delay = WindowInput.delayOf(plan, index);
      for (Known known : partitions) {
        rows.add(known.row(index, delay));
      }
    }
    return rows;
  }

  /** Why offsets are missing, in words. */
  List<String> troubles() {
    return Stream.concat(
            brokerTroubles().stream(),
            plan.reads().stream()
                .filter(read -> topicsOf(read).findAny().isEmpty())
                .map(
                    read -> "No topic is known to match the 'topic-pattern' of one of its tables."))
        .distinct()
        .toList();
  }

  private List<String> brokerTroubles() {
    return plan.reads().stream()
        .flatMap(
            read -> survey.topicsOf(read).stream().map(topic -> survey.of(read.cluster(), topic)))
        .flatMap(bounds -> Stream.ofNullable(bounds.trouble()))
        .distinct()
        .toList();
  }

  /** While the broker does not say what matches a pattern, the checkpoint does. */
  private Stream<String> topicsOf(TopicRead read) {
    List<PartitionSplit> splits =
        progress == null ? List.of() : progress.reads().getOrDefault(read.uid(), List.of());
    return TopicPatterns.expand(
        survey.topicsOf(read), splits.stream().map(split -> split.partition().topic()).toList())
        .stream();
  }

  private Stream<Known> partitionsOf(TopicRead read, String topic) {
    List<PartitionSplit> splits =
        progress == null ? List.of() : progress.reads().getOrDefault(read.uid(), List.of());
    Map<TopicPartition, PartitionSplit> saved =
        splits.stream()
            .filter(split -> split.partition().topic().equals(topic))
            .collect(toMap(PartitionSplit::partition, split -> split));
    TopicBounds bounds = survey.of(read.cluster(), topic);
    return Stream.concat(saved.keySet().stream(), bounds.partitions().stream())
        .distinct()
        .sorted(Comparator.comparingInt(TopicPartition::partition))
        .map(
            partition ->
                new Known(
                    partition,
                    saved.get(partition),
                    !saved.isEmpty(),
                    bounds,
                    live.clock(read, partition).orElse(null)));
  }

  private record Known(
      TopicPartition partition,
      @Nullable PartitionSplit saved,
      boolean topicIsRead,
      TopicBounds bounds,
      LiveJob.@Nullable Clock clock) {
    /**
     * The later of the checkpoint's event time and the metric's. Either may be newer, since metrics
     * are some seconds old.
     */
    long time() {
      return Math.max(
          saved == null ? EventTime.NONE : saved.eventTime(),
          clock == null ? EventTime.NONE : clock.millis());
    }

    @Nullable Long resumeOffset() {
      if (!topicIsRead || bounds.id() == null) {
        return null;
      }
      // A new partition, or one of a topic that was created again, will be read from 0.
      return (saved != null && !saved.topicId().isSurelyNot(bounds.id())) ? saved.nextOffset() : 0;
    }

    /** {@code delay} is empty for a read without event time. */
    PartitionStatus row(int read, OptionalLong delay) {
      boolean hasTime = delay.isPresent() && time() != EventTime.NONE && time() != Long.MAX_VALUE;
      return new PartitionStatus(
          read,
          partition,
          saved == null ? null : saved.nextOffset(),
          resumeOffset(),
          bounds.starts().get(partition),
          bounds.ends().get(partition),
          hasTime ? time() : null,
          hasTime ? Instant.ofEpochMilli(time() - delay.getAsLong()) : null,
          (delay.isEmpty() || clock == null) ? null : clock.idle());
    }
  }
}
