package dev.streamq.connector.config;

import java.io.Serializable;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes a read stop at fixed offsets without ending, so that a checkpoint can be taken there. All
 * that it reads on the way counts as read before.
 *
 * @param at a partition that is not named stays where it is
 * @param idle the partitions that do not hold back event time once they have arrived
 * @param cut the reader's watermark stays below this until all of its partitions have arrived;
 *     {@link #NO_CUT} if it need not
 * @param last whether the watermark is then to reach the cut
 */
public record Parking(Position.Offsets at, Set<TopicPartition> idle, long cut, boolean last)
    implements Serializable {
  public static final long NO_CUT = Long.MIN_VALUE;

  public Parking {
    idle = Set.copyOf(idle);
  }

  /** 0 if the offsets are those of another topic with that name. */
  public long offsetOf(TopicPartition partition, TopicId topic) {
    return topicIdOf(partition).isSurelyNot(topic) ? 0 : at.offsets().getOrDefault(partition, 0L);
  }

  public TopicId topicIdOf(TopicPartition partition) {
    return TopicId.parse(at.topicIds().getOrDefault(partition.topic(), ""));
  }
}
