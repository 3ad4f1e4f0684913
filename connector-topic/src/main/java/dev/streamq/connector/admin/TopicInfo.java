package dev.streamq.connector.admin;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic as the broker describes it.
 *
 * @param id differs when a topic is deleted and created again under the same name
 */
public record TopicInfo(String name, String id, int partitionCount) {
  public List<TopicPartition> partitions() {
    return IntStream.range(0, partitionCount)
        .mapToObj(index -> new TopicPartition(name, index))
        .toList();
  }
}
