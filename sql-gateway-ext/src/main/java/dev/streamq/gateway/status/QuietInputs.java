package dev.streamq.gateway.status;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the queries whose last windows stay open because nothing arrives. */
final class QuietInputs {
  private final Map<String, Quiet> byJob = new ConcurrentHashMap<>();

  /** The input has ended at these offsets since that time. */
  private record Quiet(List<@Nullable Long> ends, Instant since) {}

  /**
   * A note once the input has been quiet for a while. Call this regularly, since it measures that
   * time between calls.
   */
  Optional<String> note(
      String jobId,
      List<WindowInput> windows,
      List<PartitionStatus> partitions,
      Optional<Duration> idleAdvance,
      Instant now) {
    List<PartitionStatus> inputs =
        partitions.stream()
            .filter(row -> windows.stream().anyMatch(window -> window.reads().contains(row.read())))
            .toList();
    Quiet quiet =
        byJob.merge(
            jobId,
            new Quiet(inputs.stream().map(PartitionStatus::endOffset).toList(), now),
            (known, fresh) -> known.ends().equals(fresh.ends()) ? known : fresh);
    Duration length = Duration.between(quiet.since(), now);
    Optional<Long> latest =
        inputs.stream().flatMap(row -> Stream.ofNullable(row.eventTime())).max(Long::compare);
    if (latest.isEmpty()
        || inputs.stream().anyMatch(row -> !Objects.equals(row.lag(), 0L))
        || length.compareTo(WatermarkDelays.MIN_DELAY_TO_REPORT) < 0
        || idleAdvance.filter(advance -> length.compareTo(advance) >= 0).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        "A window is open, and the input is quiet: the results for the last rows wait for a message with a later time. "
            + idleAdvance
                .map(
                    advance ->
                        "IDLE_ADVANCE closes it once the input has been quiet for "
                            + Spans.about(advance)
                            + ".")
                .orElse("To close it by the clock instead, give the query IDLE_ADVANCE."));
  }

  void keepOnly(Set<String> jobIds) {
    byJob.keySet().retainAll(jobIds);
  }
}
