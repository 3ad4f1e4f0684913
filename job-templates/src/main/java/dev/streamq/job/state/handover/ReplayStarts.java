package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Gap;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.job.state.handover.EarlierReads.EarlierPartition;
import dev.streamq.job.state.replay.Need;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/** Finds the offsets from which a replay reads one topic again, and what is missing there. */
final class ReplayStarts {
  private static final int MAX_LOSSES = 5;

  private final TopicAdmin admin;
  private final TopicInfo topic;
  private final Need need;
  private final boolean beyondOrigin;
  private final Predicate<EarlierPartition> isIndexed;
  private final EarlierMessages before;
  private final Map<TopicPartition, Long> written;
  private final Set<String> losses = new LinkedHashSet<>();
  private final Set<String> remarks = new LinkedHashSet<>();

  /**
   * @param beyondOrigin whether messages from before the query's beginning count too
   * @param isIndexed whether a partition's saved time index is valid for the new read
   */
  ReplayStarts(
      TopicAdmin admin,
      TopicInfo topic,
      Need need,
      boolean beyondOrigin,
      Predicate<EarlierPartition> isIndexed) {
    this.admin = admin;
    this.topic = topic;
    this.need = need;
    this.beyondOrigin = beyondOrigin;
    this.isIndexed = isIndexed;
    this.before = new EarlierMessages(admin, topic, need.lead());
    this.written = admin.resolve(List.of(topic), need.writtenFrom(need.time())).offsets();
  }

  /** Clauses. They are complete after {@link #of}. */
  Set<String> losses() {
    return losses;
  }

  /** Sentences. They are complete after {@link #of}. */
  Set<String> remarks() {
    return remarks;
  }

  Map<TopicPartition, Resumption> of(Map<TopicPartition, EarlierPartition> partitions) {
    Map<TopicPartition, Resumption> starts = new HashMap<>();
    partitions.forEach((partition, earlier) -> starts.put(partition, startOf(earlier)));
    if (starts.values().stream().anyMatch(start -> start.messagesReadAgain() > 0)
        && losesByCompaction()) {
      starts.replaceAll(
          (partition, start) -> {
            EarlierPartition earlier = requireNonNull(partitions.get(partition));
            long latest =
                isIndexed.test(earlier)
                    ? earlier.split().latestTime()
                    : before.latestTime(partition);
            return start.messagesReadAgain() == 0
                ? start
                : start.withGap(start.history().gap().reaching(latest));
          });
    }
    return starts;
  }

  private Resumption startOf(EarlierPartition earlier) {
    PartitionSplit split = earlier.split();
    boolean indexed = isIndexed.test(earlier);
    boolean sameTopic = !split.topicId().isSurelyNot(topic.id());
    if (!sameTopic || (indexed && Resumption.precedesTopic(need.enough(), split))) {
      recordLoss(
          "the topic "
              + topic.name()
              + " was created again, so messages are gone that "
              + need.holder()
              + " may need");
    }
    if (!sameTopic) {
      return Resumption.after(split).withGap(Gap.NONE.opened(before.latestTime(split.partition())));
    }
    Resumption start =
        refined(
            indexed ? Resumption.before(need.time(), split) : Resumption.fromOrigin(split),
            split,
            indexed);
    return start.withGap(gapOf(start, split, indexed));
  }

  /**
   * Adjusts the start that the saved time index suggests, using the broker's write times and its
   * oldest retained offset.
   */
  private Resumption refined(Resumption fromIndex, PartitionSplit split, boolean indexed) {
    long retained = before.oldest(split.partition());
    long first = requireNonNull(written.get(split.partition()));
    boolean beyond = beyondOrigin && !fromIndex.isMarked();
    if (first > retained && (beyond || first > fromIndex.offset())) {
      return Resumption.at(first, need.time(), split);
    }
    if (beyond && fromIndex.offset() >= retained) {
      return Resumption.beginningAt(retained, split);
    }
    long goneUntil = Math.min(retained, split.firstUnseen());
    if (fromIndex.offset() >= goneUntil) {
      return fromIndex;
    }
    if (need.use() == Need.Use.TABLE
        && cleanupPolicy().equals(Optional.of(TopicConfig.CLEANUP_POLICY_COMPACT))) {
      return Resumption.fromOrigin(split).startingAt(goneUntil);
    }
    if (need.enough() > need.time() && holdsEnough(split, indexed, retained)) {
      remarks.add(
          "Older messages of "
              + topic.name()
              + " are gone, so "
              + need.holder()
              + " may pair up rows otherwise than if it had run from the start.");
      return Resumption.fromOrigin(split).startingAt(goneUntil);
    }
    recordLoss(
        "retention has removed offsets "
            + fromIndex.offset()
            + " to "
            + (goneUntil - 1)
            + " of "
            + topic.name()
            + " partition "
            + split.partition().partition()
            + ", which "
            + need.holder()
            + " may need");
    // The offset stays, so that the read reports the missing range.
    return fromIndex;
  }

  private boolean holdsEnough(PartitionSplit split, boolean indexed, long retained) {
    return (indexed && Resumption.before(need.enough(), split).offset() >= retained)
        || requireNonNull(
                admin
                    .resolve(List.of(topic), need.writtenFrom(need.enough()))
                    .offsets()
                    .get(split.partition()))
            > retained;
  }

  /**
   * The gap before the start offset: how late the event times may be of the messages that neither
   * this read nor a later replay will see.
   */
  private Gap gapOf(Resumption start, PartitionSplit split, boolean indexed) {
    TopicPartition partition = split.partition();
    if (start.offset() <= requireNonNull(written.get(partition))
        && start.offset() > before.oldest(partition)) {
      // Every message before the start offset was written too early to belong to these windows.
      return start.history().origin() == 0 ? Gap.NONE : Gap.NONE.reaching(need.time() - 1);
    }
    Gap known =
        indexed && start.history().origin() == split.history().origin()
            ? split.history().gap()
            : Gap.NONE;
    return known.equals(Gap.NONE) && !start.isMarked()
        ? before.before(partition, start.offset())
        : known;
  }

  /**
   * Records the loss too. Compaction can remove any message at any time, so even one that is there
   * now may be gone when the replay reaches it.
   */
  private boolean losesByCompaction() {
    if (need.use() == Need.Use.TABLE) {
      return false;
    }
    String policy = cleanupPolicy().orElse(null);
    if (policy == null) {
      recordLoss(
          "the topic "
              + topic.name()
              + " may be compacted, which cannot be ruled out without the permission DescribeConfigs on it");
      return false;
    }
    boolean compacted = policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    if (compacted) {
      recordLoss(
          "the topic "
              + topic.name()
              + " is compacted, so it may no longer hold every message that "
              + need.holder()
              + " may need");
    }
    return compacted;
  }

  private Optional<String> cleanupPolicy() {
    return Optional.ofNullable(admin.settings(topic.name()).get(TopicConfig.CLEANUP_POLICY_CONFIG));
  }

  private void recordLoss(String what) {
    if (need.findsOldKeys()) {
      remarks.add(
          "Some messages of "
              + topic.name()
              + " may be gone, so not every key that the old body wrote can be known. Such keys stay.");
    } else if (losses.size() < MAX_LOSSES) {
      losses.add(what);
    }
  }
}
