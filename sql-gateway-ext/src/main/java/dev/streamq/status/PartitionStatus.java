package dev.streamq.status;

import static java.util.stream.Collectors.toMap;

import dev.streamq.checkpoint.Progress;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.TopicRead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One input partition. An offset that is not known is null. */
public record PartitionStatus(
    TopicPartition partition,
    @Nullable Long checkpointOffset,
    @Nullable Long endOffset,
    @Nullable Long lag) {

  /**
   * A row for each partition that the checkpoint or the broker knows, of each of the plan's reads.
   */
  static List<PartitionStatus> of(QueryPlan plan, @Nullable Progress progress, EndOffsets ends) {
    List<PartitionStatus> rows = new ArrayList<>();
    for (TopicRead read : plan.reads()) {
      List<PartitionSplit> splits =
          progress == null ? List.of() : progress.reads().getOrDefault(read.uid(), List.of());
      for (String topic : read.topics()) {
        Map<TopicPartition, PartitionSplit> saved =
            splits.stream()
                .filter(split -> split.partition().topic().equals(topic))
                .collect(toMap(PartitionSplit::partition, split -> split));
        Position.Offsets end =
            ends.of(read.cluster(), topic).orElse(new Position.Offsets(Map.of(), Map.of()));
        Stream.concat(saved.keySet().stream(), end.offsets().keySet().stream())
            .distinct()
            .sorted(Comparator.comparingInt(TopicPartition::partition))
            .forEach(
                partition -> rows.add(row(partition, saved.get(partition), !saved.isEmpty(), end)));
      }
    }
    return rows;
  }

  private static PartitionStatus row(
      TopicPartition partition,
      @Nullable PartitionSplit saved,
      boolean topicIsRead,
      Position.Offsets ends) {
    Long end = ends.offsets().get(partition);
    Long offset = saved == null ? null : saved.nextOffset();
    if (end == null || !topicIsRead) {
      return new PartitionStatus(partition, offset, end, null);
    }
    // A new partition, or one of a topic that was created again, will be read from 0.
    long next =
        saved != null && saved.topicId().equals(ends.topicIds().get(partition.topic()))
            ? saved.nextOffset()
            : 0;
    return new PartitionStatus(partition, offset, end, Math.max(0, end - next));
  }
}
