package dev.streamq.connector.source.enumerator;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ClientShutdown;
import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadHistory;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.AssignmentComplete;
import dev.streamq.connector.source.split.EnumeratorState;
import dev.streamq.connector.source.split.Parked;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.time.ClockReport;
import dev.streamq.connector.source.time.SourceClock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Discovers partitions and assigns them to readers. Each partition gets a numeric start offset
 * before any checkpoint can include it.
 */
public final class TopicEnumerator implements SplitEnumerator<PartitionSplit, EnumeratorState> {
  private static final Logger LOG = LoggerFactory.getLogger(TopicEnumerator.class);

  private final SplitEnumeratorContext<PartitionSplit> context;
  private final ReadSettings settings;
  private final @Nullable SourceClock clock;
  private final boolean fresh;
  private final Set<TopicPartition> known = new HashSet<>();
  private final List<PartitionSplit> unassigned = new ArrayList<>();
  private final Set<Integer> parkedReaders = new HashSet<>();
  private volatile int unassignedCount;
  private boolean holdingBack;

  /** The topics that once matched a pattern, and have been deleted. */
  private Set<String> deleted = Set.of();

  private @Nullable TopicAdmin admin;

  /** {@code restored} is null for a read that has no checkpoint yet. */
  public TopicEnumerator(
      SplitEnumeratorContext<PartitionSplit> context,
      ReadSettings settings,
      @Nullable SourceClock clock,
      @Nullable EnumeratorState restored) {
    this.clock = clock;
    this.context = context;
    this.settings = settings;
    this.fresh = restored == null;
    this.holdingBack = fresh && settings.hold() != ReadSettings.Hold.NEVER;
    if (restored != null) {
      known.addAll(restored.known());
      unassigned.addAll(restored.unassigned());
    }
  }

  @Override
  public void start() {
    if (settings.retainedCheckpoints() > 1) {
      RetainedCheckpoints.keepAtLeast(settings.retainedCheckpoints(), context);
    }
    ClientShutdown.preloadForAdmin();
    TopicAdmin client = new TopicAdmin(settings.properties());
    admin = client;
    if (fresh) {
      // Blocks on purpose: checkpoints queue behind this call, so none is taken without offsets.
      addInitialSplits(client);
    }
    Parking parking = settings.parking();
    if (parking != null) {
      context.setIsProcessingBacklog(true);
      // The readers must not park before they have these, which discovery would find too late.
      parking
          .at()
          .offsets()
          .keySet()
          .forEach(
              partition -> add(partition, parking.topicIdOf(partition), 0, PartitionSplit.NO_STOP));
    }
    unassignedCount = unassigned.size();
    context.metricGroup().setUnassignedSplitsGauge(() -> (long) unassignedCount);
    if (settings.stop() == null && parking == null) {
      context.callAsync(
          () -> client.describe(settings.topics()),
          this::addNewPartitions,
          0,
          settings.discoveryInterval().toMillis());
    }
  }

  private void addInitialSplits(TopicAdmin client) {
    List<TopicInfo> topics = client.describe(settings.topics());
    Position.Offsets start = client.resolve(topics, settings.start());
    Position stop = settings.stop();
    Map<TopicPartition, Long> stops =
        stop == null ? Map.of() : client.resolve(topics, stop).offsets();
    start
        .offsets()
        .forEach(
            (partition, offset) ->
                add(
                    partition,
                    TopicId.parse(requireNonNull(start.topicIds().get(partition.topic()))),
                    offset,
                    stops.getOrDefault(partition, PartitionSplit.NO_STOP)));
  }

  private void addNewPartitions(List<TopicInfo> topics, @Nullable Throwable failure) {
    if (failure != null) {
      LOG.warn("Cannot look for new partitions, will try again: {}", failure.getMessage());
      return;
    }
    Set<String> existing = topics.stream().map(TopicInfo::name).collect(Collectors.toSet());
    deleted =
        known.stream()
            .map(TopicPartition::topic)
            .filter(topic -> !existing.contains(topic))
            .collect(Collectors.toSet());
    for (TopicInfo topic : topics) {
      // Start at 0 and not at the oldest offset, so that messages which retention has already
      // deleted are reported as lost.
      topic
          .partitions()
          .forEach(partition -> add(partition, topic.id(), 0, PartitionSplit.NO_STOP));
    }
    assign();
  }

  private void add(TopicPartition partition, TopicId topicId, long offset, long stopOffset) {
    if (known.add(partition)) {
      ReadHistory history =
          settings.histories().getOrDefault(partition, ReadHistory.beginningAt(offset));
      unassigned.add(
          new PartitionSplit(
              partition,
              topicId,
              offset,
              stopOffset,
              List.of(),
              history.markedTime(),
              Long.MIN_VALUE,
              history));
    }
  }

  @Override
  public void addReader(int reader) {
    if (!holdingBack) {
      assign();
      completeAssignment(reader);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (holdingBack) {
      holdingBack = false;
      assign();
      context.registeredReaders().keySet().forEach(this::completeAssignment);
    }
  }

  private void assign() {
    if (!holdingBack) {
      Map<Integer, List<PartitionSplit>> byReader =
          unassigned.stream().collect(Collectors.groupingBy(this::ownerOf));
      byReader.keySet().retainAll(context.registeredReaders().keySet());
      if (!byReader.isEmpty()) {
        context.assignSplits(new SplitsAssignment<>(byReader));
        unassigned.removeIf(split -> byReader.containsKey(ownerOf(split)));
      }
    }
    unassignedCount = unassigned.size();
  }

  private int ownerOf(PartitionSplit split) {
    TopicPartition partition = split.partition();
    return Math.floorMod(
        (long) partition.topic().hashCode() + partition.partition(), context.currentParallelism());
  }

  private void completeAssignment(int reader) {
    if (settings.ends()) {
      context.signalNoMoreSplits(reader);
    } else {
      ReaderEvents.send(context, reader, new AssignmentComplete());
    }
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof Parked && parkedReaders.add(reader) && isParked()) {
      // Flink then goes over to the shorter of its two checkpoint intervals.
      context.setIsProcessingBacklog(false);
    }
    if (clock == null || !(event instanceof ClockReport report)) {
      return;
    }
    long now = System.currentTimeMillis();
    ReaderEvents.send(context, reader, clock.answer(report, now));
    clock.beginSurvey(known, now).ifPresent(survey -> survey(requireNonNull(clock), survey));
  }

  private void survey(SourceClock sourceClock, SourceClock.Survey survey) {
    TopicAdmin client = requireNonNull(admin);
    List<TopicPartition> existing =
        survey.partitions().stream()
            .filter(partition -> !deleted.contains(partition.topic()))
            .toList();
    context.callAsync(
        () -> endsOf(existing, client),
        (ends, failure) -> {
          if (failure != null) {
            LOG.warn("Cannot tell which partitions are idle: {}", failure.getMessage());
          }
          sourceClock.endSurvey(survey, ends);
        });
  }

  /** A partition that has parked has no backlog for which others would have to wait. */
  private Map<TopicPartition, Long> endsOf(List<TopicPartition> partitions, TopicAdmin client) {
    Parking parking = settings.parking();
    return parking == null ? client.logEnds(partitions) : parking.at().offsets();
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    parkedReaders.remove(reader);
    if (clock != null) {
      clock.reset();
    }
    unassigned.addAll(splits);
    assign();
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String hostname) {
    // Readers never ask: partitions are pushed to them.
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(known, unassigned, isParked());
  }

  private boolean isParked() {
    return parkedReaders.size() == context.currentParallelism();
  }

  @Override
  public void close() {
    if (clock != null) {
      clock.close();
    }
    if (admin != null) {
      admin.close();
    }
  }
}
