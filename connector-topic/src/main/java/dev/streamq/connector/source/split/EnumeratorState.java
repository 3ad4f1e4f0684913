package dev.streamq.connector.source.split;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * The coordinator's share of a checkpoint. Each known partition's offset is either here, in {@code
 * unassigned}, or in the state of one reader.
 *
 * @param parked whether every reader had parked before the checkpoint
 */
public record EnumeratorState(
    Set<TopicPartition> known, List<PartitionSplit> unassigned, boolean parked) {
  public EnumeratorState {
    known = Set.copyOf(known);
    unassigned = List.copyOf(unassigned);
  }
}
