package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Gap;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.OffsetList;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.handover.EarlierReads.EarlierPartition;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Works out where the first job of a generation starts reading and which windows it writes, from
 * the last snapshot of the previous generation if there is one.
 */
public final class Handover {

  /** A scan whose rows the windows need from some event time on. */
  private record Need(Operation.Scan scan, long time) {
    /** The earliest position that can hold a needed row, judging by the messages' write times. */
    Position written() {

      return time == Cut.NEVER
          ? Position.earliest()
          : new Position.AtTime(time - EarlierMessages.leadOf(scan));
    }
  }

  private final QueryPlan plan;
  private final Lineage lineage;
  private final @Nullable Progress earlier;
  private final @Nullable Cuts cuts;
  private final EarlierReads earlierReads;
  private final Map<List<String>, TopicId> startedIds = new HashMap<>();
  private final List<String> losses = new ArrayList<>();

  /** The topics of the snapshot that the new windows read too. */
  private final Set<List<Object>> readAgain = new HashSet<>();

  private long messagesReadAgain;

  public Handover(
      QueryPlan plan, Lineage lineage, @Nullable Progress earlier, DataSources sources) {
    this.earlierReads = new EarlierReads(plan, lineage, earlier, sources);
    this.plan = plan;
    this.lineage = lineage;
    this.earlier = earlier;
    if (!lineage.replays()) {
      cuts = null;
      return;
    }
    Map<Integer, WindowRole> roles = WindowRole.allOf(plan);
    WindowMatching matching =
        new WindowMatching(roles.values(), earlier == null ? List.of() : earlier.windows());
    Long outputFrom = lineage.outputFrom();
    cuts =
        new Cuts(
            (YqlPlan) plan.body(),
            node ->
                outputFrom == null
                    ? matching.cutOf(requireNonNull(roles.get(node)))
                    : Cut.at(outputFrom - 1, Cut.NEVER));
    if (!matching.removed().isEmpty()) {
      losses.add(WindowMatching.describeRemoved(matching.removed()));
    }
  }

  public Cut cutOf(int window) {
    return cuts == null ? Cut.NONE : cuts.of(window);
  }

  public SkipRecord skips() {
    return earlier == null || earlier.skips() == null
        ? SkipRecord.EMPTY
        : earlier.skips().handedOver();
  }

  /**
   * Describes the state that the change would lose. The list is complete only after {@link #start}
   * has been called for every read.
   */
  List<String> losses() {
    if (earlier == null || !losses.isEmpty()) {
      return losses;
    }
    // An old window that is matched with a new one only by its output passes on its cut. Its rows
    // are still lost, unless a new window reads the same topic.
    return earlier.windows().stream()
        .map(WindowMark::role)
        .filter(
            role ->
                role.clocks().keySet().stream()
                    .flatMap(uid -> earlier.reads().getOrDefault(uid, List.of()).stream())
                    .noneMatch(split -> readAgain.contains(topicOf(split))))
        .map(
            role ->
                "no window reads "
                    + String.join(", ", role.topics())
                    + " any more, so the rows in its open windows would never be written")
        .distinct()
        .toList();
  }

  private static List<Object> topicOf(PartitionSplit split) {
    return List.of(split.partition().topic(), split.topicId());
  }

  long messagesReadAgain() {
    return messagesReadAgain;
  }

  Optional<Instant> cutTime() {
    return cuts == null ? Optional.empty() : cuts.earliest();
  }

  /**
   * The id of the topic that the read knows by this name. For a read that starts afresh, call
   * {@link #start} first.
   */
  public TopicId idOf(TopicRead read, String topic) {
    return startedIds.getOrDefault(List.of(read.uid(), topic), earlierReads.idOf(read, topic));
  }

  /** Asks the broker, and fixes the read's start as offsets. */
  public ReadSettings start(TopicRead read, ReadSettings declared) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Map<TopicPartition, ReadHistory> histories = new HashMap<>();
    Map<String, String> topicIds = new HashMap<>();
    Need need = needOf(read);
    try (TopicAdmin admin = new TopicAdmin(declared.properties())) {
      List<TopicInfo> topics = admin.describe(declared.topics());
      for (TopicInfo topic : topics) {
        List<EarlierPartition> known = earlierReads.known(topic, read);
        startedIds.put(List.of(read.uid(), topic.name()), topic.id());
        if (timedScanOf(read).isPresent()) {
          known.forEach(before -> readAgain.add(topicOf(before.split())));
        }
        topicIds.put(
            topic.name(),
            known.stream()
                .map(partitionBefore -> partitionBefore.split().topicId())
                .filter(topic.id()::isSurelyNot)
                .findFirst()
                .orElse(topic.id())
                .text());
        Map<TopicPartition, EarlierPartition> partitions =
            known.isEmpty()
                ? unread(admin, topic, read, declared)
                : EarlierReads.lowest(topic, known);
        Map<TopicPartition, Resumption> resumptions =
            need == null
                ? carried(admin, topic, partitions, read)
                : replayed(admin, topic, partitions, need, known.isEmpty());
        resumptions.forEach(
            (partition, resumption) -> {
              offsets.put(partition, resumption.offset());
              histories.put(partition, resumption.history());
              messagesReadAgain += resumption.messagesReadAgain();
            });
      }
    }
    return declared.withStart(new Position.Offsets(offsets, topicIds)).withHistories(histories);
  }

  private @Nullable Need needOf(TopicRead read) {
    OptionalInt node = timedScanOf(read);
    if (cuts == null || node.isEmpty() || lineage.readFrom() != null) {
      return null;
    }
    return new Need(scanAt(node.getAsInt()), cuts.neededFrom(node.getAsInt()).orElse(Cut.NEVER));
  }

  private OptionalInt timedScanOf(TopicRead read) {
    List<YqlPlan.Node> nodes = plan.body() instanceof YqlPlan body ? body.nodes() : List.of();
    return IntStream.range(0, nodes.size())
        .filter(
            i ->
                read.uid().equals(nodes.get(i).uid())
                    && ((Operation.Scan) nodes.get(i).operation()).time() != null)
        .findFirst();
  }

  private Map<TopicPartition, EarlierPartition> unread(
      TopicAdmin admin, TopicInfo topic, TopicRead read, ReadSettings declared) {
    // A topic that has come to match a pattern is read from its start, as a running job would.
    if (earlier != null
        && earlier.reads().keySet().stream().anyMatch(uid -> TopicRead.areSiblings(read.uid(), uid))
        && !read.topics().contains(topic.name())) {
      return EarlierReads.lowest(topic, List.of());
    }
    Position start = lineage.readFrom() == null ? declared.start() : lineage.readFrom().position();
    if (lineage.starts().containsKey(read.uid())) {
      Map<TopicPartition, Long> offsets = OffsetList.parse(lineage.starts().get(read.uid()));
      offsets.keySet().removeIf(partition -> !partition.topic().equals(topic.name()));
      start = Position.offsets(offsets);
    }
    return admin.resolve(List.of(topic), start).offsets().entrySet().stream()
        .collect(
            toMap(
                Map.Entry::getKey,
                entry -> EarlierPartition.nothingRead(entry.getKey(), topic, entry.getValue())));
  }

  /**
   * Continues each partition where the earlier read stopped, with no replay. If the read feeds
   * windows, that offset becomes its origin, which is as far as a later replay goes back by
   * default.
   */
  private Map<TopicPartition, Resumption> carried(
      TopicAdmin admin,
      TopicInfo topic,
      Map<TopicPartition, EarlierPartition> partitions,
      TopicRead read) {
    EarlierMessages before =
        timedScanOf(read).stream()
            .mapToObj(node -> new EarlierMessages(admin, topic, scanAt(node)))
            .findFirst()
            .orElse(null);
    Map<TopicPartition, Resumption> resumptions = new HashMap<>();
    partitions.forEach(
        (partition, partitionBefore) -> {
          Resumption next = Resumption.after(partitionBefore.split());
          resumptions.put(
              partition,
              before == null
                  ? next
                  : new Resumption(next.offset(), ReadHistory.beginningAt(next.offset()))
                      .withGap(before.before(partition, next.offset())));
        });
    return resumptions;
  }

  private Operation.Scan scanAt(int node) {
    return (Operation.Scan) ((YqlPlan) plan.body()).nodes().get(node).operation();
  }

  private Map<TopicPartition, Resumption> replayed(
      TopicAdmin admin,
      TopicInfo topic,
      Map<TopicPartition, EarlierPartition> partitions,
      Need need,
      boolean topicIsNew) {
    EarlierMessages before = new EarlierMessages(admin, topic, need.scan());
    Map<TopicPartition, Long> written = admin.resolve(List.of(topic), need.written()).offsets();
    boolean beyondOrigin = lineage.outputFrom() != null || (topicIsNew && need.time() != Cut.NEVER);
    Map<TopicPartition, Resumption> resumptions = new HashMap<>();
    partitions.forEach(
        (partition, partitionBefore) -> {
          PartitionSplit split = partitionBefore.split();
          boolean indexed = isIndexedFor(need.scan(), partitionBefore);
          boolean sameTopic = !split.topicId().isSurelyNot(topic.id());
          if (!sameTopic || (indexed && Resumption.precedesTopic(need.time(), split))) {
            recordLoss(
                "the topic "
                    + topic.name()
                    + " was created again, so messages of the open windows are gone");
          }
          Resumption fromIndex =
              indexed ? Resumption.before(need.time(), split) : Resumption.fromOrigin(split);
          if (!sameTopic) {
            resumptions.put(
                partition,
                Resumption.after(split).withGap(Gap.NONE.opened(before.latestTime(partition))));
            return;
          }
          long firstWritten = requireNonNull(written.get(partition));
          Resumption start =
              refined(
                  fromIndex,
                  split,
                  need,
                  beyondOrigin && !fromIndex.isMarked(),
                  before.oldest(partition),
                  firstWritten);
          resumptions.put(
              partition, start.withGap(gapOf(start, split, indexed, need, firstWritten, before)));
        });
    if (resumptions.values().stream().anyMatch(start -> start.messagesReadAgain() > 0)
        && isCompacted(admin, topic)) {
      resumptions.replaceAll(
          (partition, start) -> {
            EarlierPartition partitionBefore = requireNonNull(partitions.get(partition));
            long latest =
                isIndexedFor(need.scan(), partitionBefore)
                    ? partitionBefore.split().latestTime()
                    : before.latestTime(partition);
            return start.messagesReadAgain() == 0
                ? start
                : start.withGap(start.history().gap().reaching(latest));
          });
    }
    return resumptions;
  }

  /**
   * The gap before the start offset: how late the event times may be of the messages that neither
   * this read nor a later replay will see.
   */
  private static Gap gapOf(
      Resumption start,
      PartitionSplit split,
      boolean indexed,
      Need need,
      long firstWritten,
      EarlierMessages before) {
    TopicPartition partition = split.partition();
    if (start.offset() <= firstWritten && start.offset() > before.oldest(partition)) {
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
   * Whether the topic is compacted, which is also recorded as a loss. Compaction can remove any
   * message at any time, so even a message that is there now may be gone when the replay reaches
   * it.
   */
  private boolean isCompacted(TopicAdmin admin, TopicInfo topic) {
    ConfigEntry policy =
        admin
            .settings(topic.name())
            .map(settings -> settings.get(TopicConfig.CLEANUP_POLICY_CONFIG))
            .orElse(null);
    if (policy == null) {
      recordLoss(
          "the topic "
              + topic.name()
              + " may be compacted, which cannot be ruled out without the permission DescribeConfigs on it");
      return false;
    }
    boolean compacted = policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    if (compacted) {
      recordLoss(
          "the topic "
              + topic.name()
              + " is compacted, so it may no longer hold every message of the windows");
    }
    return compacted;
  }

  /**
   * Adjusts the start offset that the saved time index suggests, using the broker's write times and
   * its oldest retained offset.
   *
   * @param beyondOrigin whether messages from before the query's beginning count too
   * @param written the first offset that was written late enough to matter
   */
  private Resumption refined(
      Resumption fromIndex,
      PartitionSplit split,
      Need need,
      boolean beyondOrigin,
      long retained,
      long written) {
    if (written > retained && (beyondOrigin || written > fromIndex.offset())) {
      return Resumption.at(written, need.time(), split);
    }
    boolean originRetained = fromIndex.offset() >= retained;
    return beyondOrigin && originRetained
        ? Resumption.beginningAt(retained, split)
        : checkRetained(fromIndex, split, retained);
  }

  /**
   * Records a loss if retention has removed the start offset. The offset is returned unchanged, so
   * that the read reports the missing range.
   */
  private Resumption checkRetained(Resumption fromIndex, PartitionSplit split, long retained) {
    String place = split.partition().topic() + " partition " + split.partition().partition();

    if (fromIndex.offset() < Math.min(retained, split.firstUnseen())) {
      recordLoss(
          "retention has removed offsets "
              + fromIndex.offset()
              + " to "
              + (Math.min(retained, split.firstUnseen()) - 1)
              + " of "
              + place
              + ", which the windows may need");
    }
    return fromIndex;
  }

  private void recordLoss(String what) {
    if (losses.size() < 5 && !losses.contains(what)) {
      losses.add(what);
    }
  }

  /**
   * Whether the partition's saved time index is valid for the new scan. It is if the event time is
   * computed in the same way, and the new scan cannot decode a message that the old one had to
   * skip.
   */
  private boolean isIndexedFor(Operation.Scan scan, EarlierPartition partitionBefore) {
    if (earlier == null) {
      return false;
    }
    WindowRole.Clock now = WindowRole.Clock.of(scan);
    SkipRecord skipped = skips();
    boolean allDecoded =
        skipped.earlier().stream()
            .noneMatch(
                skip ->
                    skip.range().kind() == SkippedRange.Kind.UNDECODABLE
                        && partitionBefore.split().partition().topic().equals(skip.topic())
                        && !partitionBefore.split().topicId().isSurelyNot(skip.id()));
    return earlier.windows().stream()
        .flatMap(window -> Stream.ofNullable(window.role().clocks().get(partitionBefore.readUid())))
        .anyMatch(
            then ->
                then.time().equals(now.time())
                    && (allDecoded || now.columns().containsAll(then.columns())));
  }
}
