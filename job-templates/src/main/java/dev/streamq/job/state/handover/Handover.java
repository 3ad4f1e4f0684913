package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.OffsetList;
import dev.streamq.job.state.handover.EarlierReads.EarlierPartition;
import dev.streamq.job.state.replay.Need;
import dev.streamq.job.state.replay.Predecessor;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Works out where the first job of a generation starts reading and, for a replay, where its warm-up
 * stops, from the last snapshot of the previous generation if there is one.
 */
public final class Handover {

  private static final int MAX_LOSSES = 5;

  private final QueryPlan plan;
  private final Lineage lineage;
  private final @Nullable Predecessor earlier;
  private final @Nullable Replay replay;
  private final EarlierReads earlierReads;
  private final Map<List<String>, TopicId> startedIds = new HashMap<>();
  private final Set<String> losses = new LinkedHashSet<>();
  private final Set<String> remarks = new LinkedHashSet<>();

  /** The topics of the snapshot that the new windows read too. */
  private final Set<List<Object>> readAgain = new HashSet<>();

  public Handover(
      QueryPlan wanted, Lineage lineage, @Nullable Predecessor earlier, DataSources sources) {
    this.replay = lineage.replays() ? new Replay(wanted, lineage.outputFrom(), earlier) : null;
    this.plan = replay == null ? wanted : replay.plan();
    this.lineage = lineage;
    this.earlier = earlier;
    Map<String, List<String>> predecessors = new HashMap<>(lineage.predecessors());
    if (replay != null) {
      predecessors.putAll(replay.tables().copiedReads());
      losses.addAll(replay.losses());
      remarks.addAll(replay.remarks());
    }
    this.earlierReads =
        new EarlierReads(
            plan,
            lineage.withPredecessors(predecessors),
            earlier == null ? null : earlier.progress(),
            sources);
  }

  /** Null unless the lineage replays. */
  public @Nullable Replay replay() {
    return replay;
  }

  /** How many rows the LIMIT with that uid has passed so far. */
  public long passedBy(String limit) {
    return earlier == null ? 0 : earlier.progress().limits().getOrDefault(limit, 0L);
  }

  public SkipRecord skips() {
    SkipRecord skips = earlier == null ? null : earlier.progress().skips();
    return skips == null ? SkipRecord.EMPTY : skips.handedOver();
  }

  /**
   * Describes the state that the change would lose. The list is complete only after {@link #start}
   * has been called for every read.
   */
  List<String> losses() {
    if (earlier == null || !losses.isEmpty()) {
      return losses.stream().limit(MAX_LOSSES).toList();
    }
    // An old window that is matched with a new one only by its output passes on its cut. Its rows
    // are still lost, unless a new window reads the same topic.
    return earlier.marks().stream()
        .map(WindowMark::role)
        .filter(earlier::waits)
        .filter(
            role ->
                role.clocks().keySet().stream()
                    .flatMap(
                        uid -> earlier.progress().reads().getOrDefault(uid, List.of()).stream())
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

  /** Sentences, which are complete when the losses are. */
  List<String> remarks() {
    return List.copyOf(remarks);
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
    Need need = lineage.readFrom() == null ? needOf(read).orElse(null) : null;
    try (TopicAdmin admin = new TopicAdmin(declared.properties())) {
      List<TopicInfo> topics = admin.describe(declared.topics());
      for (TopicInfo topic : topics) {
        List<EarlierPartition> known = earlierReads.known(topic, read);
        startedIds.put(List.of(read.uid(), topic.name()), topic.id());
        if (needOf(read).filter(any -> !any.findsOldKeys()).isPresent()) {
          known.forEach(before -> readAgain.add(topicOf(before.split())));
        }
        topicIds.put(topic.name(), idIn(known, topic).text());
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
            });
      }
    }
    return declared.withStart(new Position.Offsets(offsets, topicIds)).withHistories(histories);
  }

  /**
   * Asks the broker where a warm-up's read is to stop: at the first message that the job before has
   * not processed.
   */
  public Parking parking(TopicRead read, ReadSettings declared, boolean last) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Map<String, String> topicIds = new HashMap<>();
    int index = plan.reads().indexOf(read);
    try (TopicAdmin admin = new TopicAdmin(declared.properties())) {
      for (TopicInfo topic : admin.describe(declared.topics())) {
        List<EarlierPartition> known = earlierReads.known(topic, read);
        startedIds.put(List.of(read.uid(), topic.name()), topic.id());
        topicIds.put(topic.name(), idIn(known, topic).text());
        offsets.putAll(endsOf(admin, topic, read, declared, known));
      }
      return new Parking(
          new Position.Offsets(offsets, topicIds),
          idleAt(offsets, index, admin),
          requireNonNull(replay).cutOfRead(index),
          last);
    }
  }

  private Map<TopicPartition, Long> endsOf(
      TopicAdmin admin,
      TopicInfo topic,
      TopicRead read,
      ReadSettings declared,
      List<EarlierPartition> known) {
    boolean needed = needOf(read).isPresent();
    Optional<Instant> writesFrom = requireNonNull(replay).writesFrom();
    if (needed && writesFrom.isPresent()) {
      return admin.resolve(List.of(topic), Position.timestamp(writesFrom.get())).offsets();
    }
    if (!known.isEmpty() || hasComeToMatch(topic, read)) {
      return firstUnseen(EarlierReads.lowest(topic, known));
    }
    if (needed && plan.body() instanceof FlinkSqlPlan) {
      return admin.resolve(List.of(topic), Position.latest()).offsets();
    }
    return needed && lineage.readFrom() == null
        ? firstUnseen(unread(admin, topic, read, declared))
        : Map.of();
  }

  private static Map<TopicPartition, Long> firstUnseen(
      Map<TopicPartition, EarlierPartition> partitions) {
    return partitions.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().split().firstUnseen()));
  }

  /**
   * The partitions of a table that end at these offsets, and have been quiet for its idle timeout.
   */
  private Set<TopicPartition> idleAt(
      Map<TopicPartition, Long> offsets, int read, TopicAdmin admin) {
    TableTime time =
        plan.body() instanceof FlinkSqlPlan body
            ? TableTime.allOf(body, Instant.now()).get(read)
            : null;
    if (time == null || offsets.isEmpty()) {
      return Set.of();
    }
    long quietSince = System.currentTimeMillis() - time.idleTimeout().toMillis();
    Map<TopicPartition, Long> written = admin.latestTimestamps(offsets.keySet());
    return admin.logEnds(offsets.keySet()).entrySet().stream()
        .filter(
            end ->
                end.getValue() <= offsets.getOrDefault(end.getKey(), 0L)
                    && written.getOrDefault(end.getKey(), 0L) <= quietSince)
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  /**
   * The id of a topic that has been created again since it was read stays, so that the read reports
   * the loss.
   */
  private static TopicId idIn(List<EarlierPartition> known, TopicInfo topic) {
    return known.stream()
        .map(before -> before.split().topicId())
        .filter(topic.id()::isSurelyNot)
        .findFirst()
        .orElse(topic.id());
  }

  /** A topic that has come to match a pattern is read from its start, as a running job would. */
  private boolean hasComeToMatch(TopicInfo topic, TopicRead read) {
    return earlier != null
        && earlier.progress().reads().keySet().stream()
            .anyMatch(uid -> TopicRead.areSiblings(read.uid(), uid))
        && !read.topics().contains(topic.name());
  }

  private Optional<Need> needOf(TopicRead read) {
    return replay == null ? Optional.empty() : replay.needOf(read);
  }

  private Optional<Operation.Scan> timedScanOf(TopicRead read) {
    List<YqlPlan.Node> nodes = plan.body() instanceof YqlPlan body ? body.nodes() : List.of();
    return nodes.stream()
        .filter(node -> read.uid().equals(node.uid()))
        .map(node -> (Operation.Scan) node.operation())
        .filter(scan -> scan.time() != null)
        .findFirst();
  }

  private Map<TopicPartition, EarlierPartition> unread(
      TopicAdmin admin, TopicInfo topic, TopicRead read, ReadSettings declared) {
    if (hasComeToMatch(topic, read)) {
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
        timedScanOf(read)
            .map(
                scan ->
                    new EarlierMessages(
                        admin,
                        topic,
                        requireNonNull(scan.time()).readsClock() ? 0 : Need.leadOf(scan)))
            .orElse(null);
    Map<TopicPartition, Resumption> resumptions = new HashMap<>();
    partitions.forEach(
        (partition, partitionBefore) -> {
          Resumption next = Resumption.after(partitionBefore.split());
          resumptions.put(
              partition,
              before == null
                  ? next
                  : new Resumption(
                          next.offset(),
                          ReadHistory.beginningAt(next.offset())
                              .withLeaderEpoch(next.history().leaderEpoch()))
                      .withGap(before.before(partition, next.offset())));
        });
    return resumptions;
  }

  private Map<TopicPartition, Resumption> replayed(
      TopicAdmin admin,
      TopicInfo topic,
      Map<TopicPartition, EarlierPartition> partitions,
      Need need,
      boolean topicIsNew) {
    boolean hasHorizon = need.time() != Cut.NEVER;
    boolean beyondOrigin =
        topicIsNew
            ? hasHorizon || lineage.outputFrom() != null || need.use() != Need.Use.STREAM
            : hasHorizon && lineage.outputFrom() != null;
    ReplayStarts starts =
        new ReplayStarts(
            admin, topic, need, beyondOrigin, partition -> isIndexedFor(need.clock(), partition));
    Map<TopicPartition, Resumption> resumptions = starts.of(partitions);
    losses.addAll(starts.losses());
    remarks.addAll(starts.remarks());
    return resumptions;
  }

  /**
   * Whether the partition's saved time index is valid for the new scan. It is if the event time is
   * computed in the same way, and the new scan cannot decode a message that the old one had to
   * skip.
   */
  private boolean isIndexedFor(WindowRole.Clock now, EarlierPartition partitionBefore) {
    if (earlier == null
        || (earlier.isFlinkSql() && Resumption.lacksEarlyTimes(partitionBefore.split()))) {
      return false;
    }
    SkipRecord skipped = skips();
    boolean allDecoded =
        skipped.earlier().stream()
            .noneMatch(
                skip ->
                    skip.range().kind() == SkippedRange.Kind.UNDECODABLE
                        && partitionBefore.split().partition().topic().equals(skip.topic())
                        && !partitionBefore.split().topicId().isSurelyNot(skip.id()));
    return earlier.marks().stream()
        .flatMap(window -> Stream.ofNullable(window.role().clocks().get(partitionBefore.readUid())))
        .anyMatch(
            then ->
                then.time().equals(now.time())
                    && (allDecoded || now.columns().containsAll(then.columns())));
  }
}
