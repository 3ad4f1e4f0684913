package dev.streamq.connector.source.time;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's view of event time, over all readers.
 *
 * <p>A partition is never marked idle for a period. Instead, a <i>survey</i> notes the times that
 * the readers have reported, and then asks the broker where the partitions end. Watermarks may pass
 * the partitions that prove quiet and fully read, but only up to the times noted before asking. So
 * a message is never made late by a message written after it, however the readers are scheduled.
 */
public final class SourceClock implements AutoCloseable {
  /** The pause between surveys while no reader has anything new to report. */
  private static final long CALM_INTERVAL_MILLIS = 1000;

  /** All that was known just before the broker was asked. */
  public static final class Survey {
    private final Map<TopicPartition, Observed> partitions;
    private final TimeSummary others;
    private final long atMillis;

    private Survey(Map<TopicPartition, Observed> partitions, TimeSummary others, long atMillis) {
      this.partitions = partitions;
      this.others = others;
      this.atMillis = atMillis;
    }

    public Set<TopicPartition> partitions() {
      return partitions.keySet();
    }
  }

  private record Observed(ClockReport.Mark first, ClockReport.Mark mark, long quietSince) {
    double elementsPerMessage() {
      long messages = Math.max(1, mark.nextOffset() - first.nextOffset());
      return Math.max(1, (double) (mark.timedElements() - first.timedElements()) / messages);
    }
  }

  private final EventTime<?> settings;
  private final ClockGroup group;
  private final IntPredicate read;
  private final Map<Integer, Boolean> isRead = new HashMap<>();
  private final Map<TopicPartition, Observed> seen = new HashMap<>();
  private final Map<TopicPartition, Long> backlogged = new HashMap<>();
  private final Set<TopicPartition> idlePartitions = new HashSet<>();
  private Map<TopicPartition, Long> lastEnds = Map.of();
  private long lastEndsAt;
  private @Nullable Survey pendingSurvey;
  private boolean changed;
  private long surveyedAt;
  private long granted = EventTime.NONE;

  /** Only the partitions whose numbers are {@code read} have a time. */
  public SourceClock(EventTime<?> settings, IntPredicate read) {
    this.read = read;
    this.settings = settings;
    this.group = new ClockGroup(settings.group());
    group.publish(TimeSummary.UNKNOWN);
  }

  /**
   * Forgets all progress when a reader goes back to a checkpoint. The time granted so far would
   * make the messages that it reads again late.
   */
  public void reset() {
    seen.clear();
    idlePartitions.clear();
    backlogged.clear();
    pendingSurvey = null;
    granted = EventTime.NONE;
    group.publish(TimeSummary.UNKNOWN);
  }

  public ClockReply answer(ClockReport report, long nowMillis) {
    report.marks().forEach((partition, mark) -> note(partition, mark, nowMillis));
    Set<TopicPartition> own = new HashSet<>(backlogged.keySet());
    own.retainAll(report.marks().keySet());
    long elsewhere = group.others().slowestBacklogged();
    for (Map.Entry<TopicPartition, Long> other : backlogged.entrySet()) {
      if (!own.contains(other.getKey())) {
        elsewhere = Math.min(elsewhere, other.getValue());
      }
    }
    Set<TopicPartition> idle = new HashSet<>(report.marks().keySet());
    idle.retainAll(idlePartitions);
    Map<TopicPartition, Long> ends = new HashMap<>(lastEnds);
    ends.keySet().retainAll(report.marks().keySet());
    return new ClockReply(granted, own, elsewhere, idle, ends, lastEndsAt);
  }

  private void note(TopicPartition partition, ClockReport.Mark mark, long nowMillis) {
    Observed before = seen.get(partition);
    changed |= before == null || !before.mark().equals(mark);
    long quietSince =
        before != null && before.mark().timedElements() == mark.timedElements()
            ? before.quietSince()
            : nowMillis;
    seen.put(partition, new Observed(before == null ? mark : before.first(), mark, quietSince));
  }

  /** Empty unless a survey is due and every one of the source's partitions has been reported. */
  public Optional<Survey> beginSurvey(Set<TopicPartition> all, long nowMillis) {
    long pause = changed ? EventTime.REPORT_INTERVAL.toMillis() / 2 : CALM_INTERVAL_MILLIS;
    if (pendingSurvey != null
        || Math.abs(nowMillis - surveyedAt) < pause
        || !all.stream()
            .allMatch(
                partition ->
                    seen.containsKey(partition)
                        || !isRead.computeIfAbsent(partition.partition(), read::test))) {
      return Optional.empty();
    }
    changed = false;
    surveyedAt = nowMillis;
    pendingSurvey = new Survey(Map.copyOf(seen), group.others(), nowMillis);
    return Optional.of(pendingSurvey);
  }

  /**
   * {@code ends} is null if the broker did not answer, in which case nothing counts as idle. A
   * partition that it lacks is deleted, and so has nothing left to read.
   */
  public void endSurvey(Survey survey, @Nullable Map<TopicPartition, Long> ends) {
    if (!survey.equals(pendingSurvey)) {
      return;
    }
    pendingSurvey = null;
    idlePartitions.clear();
    if (ends == null) {
      return;
    }
    lastEnds = ends;
    lastEndsAt = survey.atMillis;
    backlogged.clear();
    TimeSummary own = TimeSummary.OF_NONE;
    for (Map.Entry<TopicPartition, Observed> entry : survey.partitions.entrySet()) {
      TopicPartition partition = entry.getKey();
      own =
          own.and(
              summaryOf(
                  partition,
                  entry.getValue(),
                  ends.getOrDefault(partition, entry.getValue().mark().nextOffset()),
                  survey.atMillis));
    }
    group.publish(own);
    granted = Math.max(granted, grantableTime(own.and(survey.others), survey.atMillis));
  }

  /** Makes a whole survey at once, for a caller that knows where the partitions end. */
  public void survey(Map<TopicPartition, Long> ends, long nowMillis) {
    pendingSurvey = new Survey(Map.copyOf(seen), group.others(), nowMillis);
    endSurvey(pendingSurvey, ends);
  }

  private TimeSummary summaryOf(TopicPartition partition, Observed last, long end, long nowMillis) {
    long time = last.mark().eventTime();
    long unread = end - last.mark().nextOffset();
    boolean idle =
        unread == 0 && nowMillis - last.quietSince() >= settings.idleTimeout().toMillis();
    // A live partition is always a little behind its end. It must not slow the others down.
    boolean far = unread * last.elementsPerMessage() > settings.maxLead() / 2.0;
    if (idle) {
      idlePartitions.add(partition);
    }
    if (far) {
      backlogged.put(partition, time);
    }
    return new TimeSummary(
        idle ? Long.MAX_VALUE : time,
        time,
        far ? time : Long.MAX_VALUE,
        unread == 0 ? last.quietSince() : Long.MAX_VALUE);
  }

  private long grantableTime(TimeSummary all, long nowMillis) {
    Duration advance = settings.idleAdvance();
    if (advance != null
        && all.fastest() != EventTime.NONE
        && all.quietSince() <= nowMillis - advance.toMillis()) {
      return nowMillis - advance.toMillis();
    }
    return all.slowestActive() == Long.MAX_VALUE ? all.fastest() : all.slowestActive();
  }

  @Override
  public void close() {
    group.close();
  }
}
