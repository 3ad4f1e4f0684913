package dev.streamq.connector.source.time;

import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.kafka.common.TopicPartition;

/**
 * The enumerator's answer to a {@link ClockReport}: what a reader cannot know by itself.
 *
 * @param granted the watermark may go this far, whatever the reader's own partitions say
 * @param backlogged those of the reader's partitions that are far from their ends
 * @param slowestElsewhere the least event time among such partitions of other readers
 * @param idle those of the reader's partitions that the last survey found idle; only for metrics
 * @param ends where the reader's partitions ended at {@code surveyedAt}, or later
 */
public record ClockReply(
    long granted,
    Set<TopicPartition> backlogged,
    long slowestElsewhere,
    Set<TopicPartition> idle,
    Map<TopicPartition, Long> ends,
    long surveyedAt)
    implements SourceEvent {
  static final ClockReply NONE =
      new ClockReply(EventTime.NONE, Set.of(), Long.MAX_VALUE, Set.of(), Map.of(), 0);

  /** For a replay, whose ends are not those of the topic. */
  public ClockReply onlyForPacing() {
    return new ClockReply(EventTime.NONE, backlogged, slowestElsewhere, Set.of(), Map.of(), 0);
  }
}
