package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Gap;
import dev.streamq.connector.config.Position;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Estimates how late the event times can be of messages that precede a read's start offsets.
 * Windows up to that time may be partial.
 */
final class EarlierMessages {
  private final Map<TopicPartition, Long> oldest;
  private final Map<TopicPartition, Long> ends;
  private final Map<TopicPartition, Long> lastWritten;
  private final long lead;

  /** {@code lead} is how far a row's time can be ahead of its message's write time. */
  EarlierMessages(TopicAdmin admin, TopicInfo topic, long lead) {
    this.oldest = admin.resolve(List.of(topic), Position.earliest()).offsets();
    this.ends = admin.logEnds(topic.partitions());
    this.lastWritten = admin.latestTimestamps(topic.partitions());
    this.lead = lead;
  }

  long oldest(TopicPartition partition) {
    return requireNonNull(oldest.get(partition));
  }

  /** An upper bound on the event time of every message that the partition has had so far. */
  long latestTime(TopicPartition partition) {
    long now = System.currentTimeMillis();
    return Math.min(now, lastWritten.getOrDefault(partition, now)) + lead;
  }

  /**
   * The gap left by not reading the messages before {@code offset}. There is none if the offset is
   * 0, or if the partition is empty and ends there.
   */
  Gap before(TopicPartition partition, long offset) {
    boolean empty =
        offset == oldest.getOrDefault(partition, 0L) && offset == ends.getOrDefault(partition, 0L);
    return offset == 0 || empty ? Gap.NONE : Gap.NONE.opened(latestTime(partition));
  }
}
