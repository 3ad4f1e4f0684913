package dev.streamq.status;

import static java.util.Objects.requireNonNull;

import dev.streamq.query.Query;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that SHOW and DESCRIBE say about a query. */
public record QueryReport(
    Query query,
    Status status,
    @Nullable Instant lastCheckpointAt,
    List<PartitionStatus> partitions,
    List<String> notes) {
  /** Null unless it is known for every partition. */
  public @Nullable Long lag() {
    return partitions.isEmpty()
            || partitions.stream().anyMatch(partition -> partition.lag() == null)
        ? null
        : partitions.stream().mapToLong(partition -> requireNonNull(partition.lag())).sum();
  }
}
