package dev.streamq.connector.source.time;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.source.split.PartitionProgress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** One reader's event time: its watermark, and which of its partitions must wait for others. */
public final class ReaderClock<T> {
  /** Samples of a partition's time per {@link EventTime#maxLead()} elements. */
  private static final int SAMPLES = 16;

  private record Sample(long timedElements, long eventTime) {}

  /** {@code lead} holds the samples that are ahead of the slowest backlog, oldest first. */
  private record Lane(PartitionProgress progress, Deque<Sample> lead) {}

  private final EventTime<T> settings;
  private final Map<TopicPartition, Lane> lanes = new HashMap<>();
  private final Deque<PartitionProgress> replaying = new ArrayDeque<>();
  private Guidance guidance = Guidance.NONE;
  private long nextTick = EventTime.NONE + 1;
  private boolean mayAdvance;

  public ReaderClock(EventTime<T> settings) {
    this.settings = settings;
  }

  public void add(PartitionProgress progress) {
    lanes.put(progress.partition(), new Lane(progress, new ArrayDeque<>()));
    replaying.add(progress);
    mayAdvance = true;
  }

  public void observe(T element, PartitionProgress progress) {
    long time = settings.extractor().millisOf(element);
    if (time != EventTime.NONE) {
      mayAdvance |= time >= nextTick && progress.eventTime() < nextTick;
      progress.observe(time);
    }
  }

  public void follow(Guidance given) {
    guidance = given;
    mayAdvance |= given.granted() >= nextTick;
  }

  /**
   * The watermark if it has reached another tick since the last call, else {@link EventTime#NONE}.
   */
  public long advance() {
    if (!mayAdvance || isReplaying()) {
      return EventTime.NONE;
    }
    mayAdvance = false;
    long slowest =
        lanes.values().stream()
            .mapToLong(lane -> lane.progress().eventTime())
            .min()
            .orElse(EventTime.NONE);
    long time = Math.max(slowest, guidance.granted());
    if (time < nextTick) {
      return EventTime.NONE;
    }
    long watermark = time - Math.floorMod(time, settings.tickMillis());
    nextTick = watermark + settings.tickMillis();
    return watermark;
  }

  /**
   * No window may close during a replay, or a row that once came out of order could now be late.
   */
  private boolean isReplaying() {
    while (!replaying.isEmpty()
        && !replaying.getFirst().hasSeen(replaying.getFirst().nextOffset())) {
      replaying.removeFirst();
    }
    return !replaying.isEmpty();
  }

  public ClockReport report() {
    Map<TopicPartition, ClockReport.Mark> marks = new HashMap<>();
    lanes.forEach(
        (partition, lane) -> {
          PartitionProgress progress = lane.progress();
          marks.put(
              partition,
              new ClockReport.Mark(
                  progress.nextOffset(), progress.eventTime(), progress.timedElements()));
        });
    return new ClockReport(marks);
  }

  /**
   * The partitions that must pause. The lead is counted in elements and not in time: that is what
   * bounds the state downstream, and it lets sparse data jump years without waiting.
   */
  public Set<TopicPartition> tooFarAhead() {
    long slowest = guidance.slowestElsewhere();
    for (TopicPartition partition : guidance.backlogged()) {
      slowest = Math.min(slowest, requireNonNull(lanes.get(partition)).progress().eventTime());
    }
    Set<TopicPartition> ahead = new HashSet<>();
    for (Lane lane : lanes.values()) {
      if (leadOver(slowest, lane) >= settings.maxLead()) {
        ahead.add(lane.progress().partition());
      }
    }
    return ahead;
  }

  private long leadOver(long slowest, Lane lane) {
    long emitted = lane.progress().timedElements();
    Deque<Sample> lead = lane.lead();
    if (lead.isEmpty() || emitted - lead.getLast().timedElements() > settings.maxLead() / SAMPLES) {
      lead.addLast(new Sample(emitted, lane.progress().eventTime()));
    }
    while (!lead.isEmpty() && lead.getFirst().eventTime() <= slowest) {
      lead.removeFirst();
    }
    return lead.isEmpty() ? 0 : emitted - lead.getFirst().timedElements();
  }
}
