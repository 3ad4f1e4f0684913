package dev.streamq.connector.source.enumerator;

import dev.streamq.connector.source.split.EnumeratorState;
import dev.streamq.connector.source.split.PartitionSplit;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.jspecify.annotations.Nullable;

/** The enumerator for readers that find their own partitions. */
public final class SilentEnumerator implements SplitEnumerator<PartitionSplit, EnumeratorState> {
  @Override
  public void start() {}

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int subtask) {}

  @Override
  public void addReader(int subtask) {}

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(Set.of(), List.of(), false);
  }

  @Override
  public void close() {}
}
