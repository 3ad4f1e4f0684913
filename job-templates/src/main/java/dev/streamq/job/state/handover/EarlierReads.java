package dev.streamq.job.state.handover;

import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds a topic's partitions in the last snapshot. Topics are matched by cluster and id as well as
 * by name, since a name can be reused.
 */
final class EarlierReads {
  private static final String UNREAD = "";

  /** A partition as an earlier read left it. */
  record EarlierPartition(String readUid, PartitionSplit split) {
    static EarlierPartition nothingRead(TopicPartition partition, TopicInfo topic, long offset) {
      return new EarlierPartition(
          UNREAD, new PartitionSplit(partition, topic.id(), offset, PartitionSplit.NO_STOP));
    }
  }

  private final QueryPlan plan;
  private final Lineage lineage;
  private final DataSources sources;
  private final List<EarlierPartition> all;

  EarlierReads(QueryPlan plan, Lineage lineage, @Nullable Progress earlier, DataSources sources) {
    this.plan = plan;
    this.lineage = lineage;
    this.sources = sources;
    Map<String, List<PartitionSplit>> reads = earlier == null ? Map.of() : earlier.reads();
    this.all =
        reads.entrySet().stream()
            .flatMap(
                old ->
                    old.getValue().stream().map(split -> new EarlierPartition(old.getKey(), split)))
            .toList();
  }

  /**
   * The id that the snapshot has for the topic under this read's uid, or an empty id if it has
   * none.
   */
  TopicId idOf(TopicRead read, String topic) {
    return named(topic)
        .filter(before -> before.readUid().equals(read.uid()))
        .map(before -> before.split().topicId())
        .findFirst()
        .orElse(TopicId.parse(""));
  }

  /**
   * The saved positions in the topic's partitions, taken from the earlier reads that {@code read}
   * replaces.
   */
  List<EarlierPartition> known(TopicInfo topic, TopicRead read) {
    List<EarlierPartition> found =
        named(topic.name()).filter(before -> belongsToTopic(before, topic.id(), read)).toList();
    // If the topic was created again before the earlier read noticed, the new read must report the
    // loss.
    List<EarlierPartition> replaced =
        named(topic.name())
            .filter(
                before ->
                    before.split().topicId().isSurelyNot(topic.id())
                        && read.sharesSourceWith(before.readUid()))
            .toList();
    if (!replaced.isEmpty()) {
      List<TopicId> others = otherTopicsNamedAlike(topic, read);
      replaced =
          replaced.stream()
              .filter(before -> others.stream().allMatch(before.split().topicId()::isSurelyNot))
              .filter(
                  before ->
                      found.isEmpty()
                          || !before.split().topicId().isOnAnotherClusterThan(topic.id()))
              .toList();
    }
    List<EarlierPartition> candidates = Stream.concat(found.stream(), replaced.stream()).toList();
    List<String> predecessors = lineage.predecessors().getOrDefault(read.uid(), List.of());
    List<EarlierPartition> own =
        candidates.stream().filter(before -> predecessors.contains(before.readUid())).toList();
    return own.isEmpty() ? candidates : own;
  }

  private Stream<EarlierPartition> named(String topic) {
    return all.stream().filter(before -> before.split().partition().topic().equals(topic));
  }

  /**
   * Whether the saved partition belongs to this topic. If the brokers give no topic ids, the data
   * source decides.
   */
  private static boolean belongsToTopic(EarlierPartition before, TopicId id, TopicRead read) {
    TopicId then = before.split().topicId();
    return then.isSurely(id) || (!then.isSurelyNot(id) && read.sharesSourceWith(before.readUid()));
  }

  private List<TopicId> otherTopicsNamedAlike(TopicInfo topic, TopicRead read) {
    return plan.reads().stream()
        .filter(
            other ->
                other.topics().contains(topic.name()) && !other.cluster().equals(read.cluster()))
        .map(
            other -> {
              try (TopicAdmin admin = sources.admin(other.cluster())) {
                return admin.describe(List.of(topic.name())).get(0).id();
              }
            })
        .filter(topic.id()::isSurelyNot)
        .toList();
  }

  /**
   * One starting position for each partition. If several earlier reads had the partition, the
   * lowest offset is taken, because it skips no message.
   */
  static Map<TopicPartition, EarlierPartition> lowest(
      TopicInfo topic, List<EarlierPartition> known) {
    Map<TopicPartition, EarlierPartition> partitions =
        known.stream()
            .collect(
                toMap(
                    before -> before.split().partition(),
                    before -> before,
                    EarlierReads::merge,
                    HashMap::new));
    // A partition added since is read from 0, so that anything it has already lost is reported.
    topic
        .partitions()
        .forEach(
            partition ->
                partitions.putIfAbsent(
                    partition, EarlierPartition.nothingRead(partition, topic, 0)));
    return partitions;
  }

  /**
   * Merges two saved positions in one partition. The result has the lower offset, but the event
   * time and the time index of the position with the later event time, since a read that feeds no
   * window has no index.
   */
  private static EarlierPartition merge(EarlierPartition one, EarlierPartition other) {
    long firstUnseen = Math.min(one.split().firstUnseen(), other.split().firstUnseen());
    EarlierPartition withLaterTime =
        one.split().latestTime() >= other.split().latestTime() ? one : other;
    PartitionSplit split = withLaterTime.split();
    return new EarlierPartition(
        withLaterTime.readUid(),
        new PartitionSplit(
            split.partition(),
            split.topicId(),
            Math.min(split.nextOffset(), firstUnseen),
            split.stopOffset(),
            List.of(),
            split.eventTime(),
            split.earlyTime(),
            new ReadHistory(
                Math.min(one.split().history().origin(), other.split().history().origin()),
                firstUnseen,
                split.history().marks(),
                split.history().gap(),
                split.nextOffset() <= firstUnseen
                    ? split.history().leaderEpoch()
                    : ReadHistory.NO_EPOCH)));
  }
}
