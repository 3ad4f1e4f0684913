package dev.streamq.job;

import static java.util.stream.Collectors.toMap;

import dev.streamq.checkpoint.Progress;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.plan.TopicRead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Decides where each read of a job without a snapshot of its own begins. */
@FunctionalInterface
interface StartOffsets {
  /** Leaves the read as its table declares it. */
  StartOffsets DECLARED = (read, declared) -> declared;

  ReadSettings apply(TopicRead read, ReadSettings declared);

  /** Fixed as offsets now; with a null {@code position}, at the start that each read declares. */
  static StartOffsets pinned(@Nullable Position position) {
    return (read, declared) -> {
      try (TopicAdmin admin = new TopicAdmin(declared.properties())) {
        return admin.pinStart(position == null ? declared : declared.withStart(position));
      }
    };
  }

  /** Where an earlier plan stopped, for each topic that it read too; as declared for the others. */
  static StartOffsets carriedFrom(Progress earlier) {
    return (read, declared) -> {
      Map<TopicPartition, Long> offsets = new HashMap<>();
      Map<String, String> topicIds = new HashMap<>();
      try (TopicAdmin admin = new TopicAdmin(declared.properties())) {
        for (TopicInfo topic : admin.describe(declared.topics())) {
          List<PartitionSplit> known = splitsOf(topic, read, earlier);
          if (known.isEmpty()) {
            offsets.putAll(admin.resolve(List.of(topic), declared.start()).offsets());
            topicIds.put(topic.name(), topic.id());
          } else {
            // A partition added since is read from 0, so that anything it has already lost is
            // reported.
            topic.partitions().forEach(partition -> offsets.put(partition, 0L));
            offsets.putAll(
                known.stream()
                    .collect(
                        toMap(PartitionSplit::partition, PartitionSplit::nextOffset, Math::min)));
            topicIds.put(
                topic.name(),
                known.stream()
                    .map(PartitionSplit::topicId)
                    .filter(id -> !id.equals(topic.id()))
                    .findFirst()
                    .orElse(topic.id()));
          }
        }
      }
      return declared.withStart(new Position.Offsets(offsets, topicIds));
    };
  }

  /**
   * Those of every earlier read of the topic. Which of several became this one cannot be known, and
   * the lowest offsets lose nothing.
   */
  private static List<PartitionSplit> splitsOf(TopicInfo topic, TopicRead read, Progress earlier) {
    return earlier.reads().entrySet().stream()
        .flatMap(
            old ->
                old.getValue().stream()
                    .filter(
                        split ->
                            split.partition().topic().equals(topic.name())
                                && (split.topicId().equals(topic.id())
                                    || read.sharesSourceWith(old.getKey()))))
        .toList();
  }
}
