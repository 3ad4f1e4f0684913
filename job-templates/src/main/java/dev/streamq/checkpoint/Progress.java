package dev.streamq.checkpoint;

import dev.streamq.connector.source.split.PartitionSplit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * How far a snapshot says the topics were read.
 *
 * @param reads by the uid of each read
 */
public record Progress(Snapshot snapshot, Map<String, List<PartitionSplit>> reads) {
  /** One entry for each partition of each read, in the order of topics and partitions. */
  public List<PartitionSplit> partitions() {
    return reads.values().stream()
        .flatMap(List::stream)
        .sorted(
            Comparator.comparing((PartitionSplit split) -> split.partition().topic())
                .thenComparingInt(split -> split.partition().partition()))
        .toList();
  }
}
