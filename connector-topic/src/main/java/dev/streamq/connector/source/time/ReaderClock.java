package dev.streamq.connector.source.time;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.source.split.PartitionProgress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One reader's event time: its watermark, and which of its partitions must wait for others. */
public final class ReaderClock<T> {
  /** Samples of a partition's time per {@link EventTime#maxLead()} elements. */
  private static final int SAMPLES = 16;

  private record Sample(long timedElements, long eventTime) {}

  /** {@code lead} holds the samples that are ahead of the slowest backlog, oldest first. */
  private record TimedPartition(PartitionProgress progress, Deque<Sample> lead) {}

  private final EventTime<T> settings;
  private final LongSupplier clock;
  private final Map<TopicPartition, TimedPartition> partitions = new HashMap<>();
  private final Deque<PartitionProgress> replaying = new ArrayDeque<>();
  private ClockReply reply = ClockReply.NONE;
  private long nextTick = EventTime.NONE + 1;
  private boolean mayAdvance;

  /** The clock's last reading. It is read again only for a time that is ahead of this. */
  private long now;

  private long gapUntil = EventTime.NONE;
  private long gapEmitted = EventTime.NONE;

  /**
   * For watermarks that are not rounded: the reader's time, since when it has stood, and the last
   * one emitted.
   */
  private long standing = EventTime.NONE;

  private long standingSince;
  private long emitted = EventTime.NONE;

  public ReaderClock(EventTime<T> settings, LongSupplier clock) {
    this.settings = settings;
    this.clock = clock;
  }

  public void add(PartitionProgress progress) {
    partitions.put(progress.partition(), new TimedPartition(progress, new ArrayDeque<>()));
    replaying.add(progress);
    gapUntil = Math.max(gapUntil, progress.gap().until());
    mayAdvance = true;
  }

  /** For a partition that has reached the end of a bounded read. */
  public void remove(PartitionProgress progress) {
    partitions.remove(progress.partition());
    replaying.remove(progress);
    mayAdvance = true;
  }

  /** {@code offset} is that of the element's message. */
  public void observe(T element, long offset, PartitionProgress progress) {
    long time = settings.extractor().millisOf(element);
    if (time == EventTime.NONE) {
      return;
    }
    if (progress.gap().isOpen()) {
      closeGap(progress, time + settings.extractor().disorderMillis());
    }
    if (time > now) {
      now = clock.getAsLong();
    }
    long before = progress.eventTime();
    if (time <= now && settings.extractor().readsClock()) {
      progress.believe(time);
    } else {
      progress.observe(time, offset, now);
    }
    mayAdvance |= before < nextTick && progress.eventTime() >= nextTick;
  }

  public void batchEmitted() {
    now = clock.getAsLong();
    partitions.values().forEach(timed -> timed.progress().endFetch(now));
    mayAdvance = true;
  }

  public void follow(ClockReply given) {
    reply = given;
    now = clock.getAsLong();
    given
        .ends()
        .forEach(
            (partition, end) -> {
              PartitionProgress progress = requireNonNull(partitions.get(partition)).progress();
              if (progress.nextOffset() >= end) {
                progress.readUpTo(Math.min(now, given.surveyedAt()));
              }
            });
    mayAdvance = true;
  }

  private void closeGap(PartitionProgress progress, long time) {
    progress.closeGap(time);
    gapUntil = Math.max(gapUntil, progress.gap().until());
  }

  /** The element to emit before the next watermark if the gap has grown, and otherwise null. */
  public @Nullable T takeGap() {
    if (gapUntil == gapEmitted) {
      return null;
    }
    gapEmitted = gapUntil;
    return settings.extractor().gapUntil(gapUntil);
  }

  /** The watermark if it has moved on since the last call, else {@link EventTime#NONE}. */
  public long advance() {
    if (!mayAdvance || isReplaying()) {
      return EventTime.NONE;
    }
    mayAdvance = false;
    long time = time();
    OptionalLong offset = settings.extractor().watermarkOffset();
    if (offset.isPresent() && time != EventTime.NONE) {
      return unrounded(time, offset.getAsLong());
    }
    if (time < nextTick) {
      return EventTime.NONE;
    }
    long watermark = time - Math.floorMod(time, settings.tickMillis());
    nextTick = watermark + settings.tickMillis();
    for (TimedPartition timed : partitions.values()) {
      // The watermark overtakes this partition before any row has narrowed its gap, so the gap
      // closes at its upper bound.
      if (timed.progress().gap().isOpen() && watermark > timed.progress().eventTime()) {
        closeGap(timed.progress(), Long.MAX_VALUE);
      }
    }
    return watermark;
  }

  /**
   * A watermark at the very time of the last element would make the next one with the same time
   * late. So it stays a millisecond behind, until the time has stood still for a moment.
   */
  private long unrounded(long time, long offset) {
    if (time > standing) {
      standing = time;
      standingSince = clock.getAsLong();
      nextTick = time - Math.floorMod(time + offset, settings.tickMillis()) + settings.tickMillis();
    }
    boolean settled = now - standingSince >= EventTime.REPORT_INTERVAL.toMillis();
    long watermark = standing + offset - (settled ? 0 : 1);
    if (watermark <= emitted) {
      return EventTime.NONE;
    }
    emitted = watermark;
    return watermark;
  }

  /** Lets the next watermark be that of a time which has stood still. */
  public void settle() {
    standing = Math.max(standing, time());
    standingSince = now - EventTime.REPORT_INTERVAL.toMillis();
  }

  private long time() {
    long slowest =
        partitions.values().stream()
            .mapToLong(timed -> timed.progress().eventTime())
            .min()
            .orElse(EventTime.NONE);
    return Math.max(slowest, Math.min(reply.granted(), now));
  }

  /**
   * No window may close during a replay, or a row that once came out of order could now be late.
   */
  private boolean isReplaying() {
    while (!replaying.isEmpty() && !replaying.getFirst().isReplaying()) {
      replaying.removeFirst();
    }
    return !replaying.isEmpty();
  }

  public ClockReport report() {
    Map<TopicPartition, ClockReport.Mark> marks = new HashMap<>();
    partitions.forEach(
        (partition, timed) -> {
          PartitionProgress progress = timed.progress();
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
    long slowest = reply.slowestElsewhere();
    for (TopicPartition partition : reply.backlogged()) {
      slowest = Math.min(slowest, requireNonNull(partitions.get(partition)).progress().eventTime());
    }
    Set<TopicPartition> ahead = new HashSet<>();
    for (TimedPartition timed : partitions.values()) {
      if (leadOver(slowest, timed) >= settings.maxLead()) {
        ahead.add(timed.progress().partition());
      }
    }
    return ahead;
  }

  private long leadOver(long slowest, TimedPartition timed) {
    long elements = timed.progress().timedElements();
    Deque<Sample> lead = timed.lead();
    if (lead.isEmpty()
        || elements - lead.getLast().timedElements() > settings.maxLead() / SAMPLES) {
      lead.addLast(new Sample(elements, timed.progress().eventTime()));
    }
    while (!lead.isEmpty() && lead.getFirst().eventTime() <= slowest) {
      lead.removeFirst();
    }
    return lead.isEmpty() ? 0 : elements - lead.getFirst().timedElements();
  }
}
