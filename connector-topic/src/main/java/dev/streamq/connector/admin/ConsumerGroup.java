package dev.streamq.connector.admin;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Someone else's consumer group, as the broker describes it.
 *
 * @param members how many consumers are in it now
 * @param offsets those that it has committed
 */
public record ConsumerGroup(int members, Map<TopicPartition, Long> offsets) {}
