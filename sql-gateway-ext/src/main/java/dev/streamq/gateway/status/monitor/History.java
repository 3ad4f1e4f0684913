package dev.streamq.gateway.status.monitor;

import static java.util.stream.Collectors.toSet;

import dev.streamq.gateway.status.QueryReport;
import dev.streamq.gateway.status.flink.LiveJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last minutes of each query's throughput and lag. It is kept in memory only. */
public final class History {
  private static final Duration KEPT = Duration.ofMinutes(10);

  private final Map<String, Deque<Sample>> byQuery = new HashMap<>();

  /** Rates are per second, and null where they were not known. */
  public record Sample(
      long atMillis, @Nullable Double read, @Nullable Double written, @Nullable Long lag) {}

  /** {@code reports} are those of all queries; any other is forgotten. */
  synchronized void add(List<QueryReport> reports, Instant now) {
    byQuery
        .keySet()
        .retainAll(reports.stream().map(report -> report.query().id()).collect(toSet()));
    for (QueryReport report : reports) {
      LiveJob.Flow flow = report.jobId() == null ? LiveJob.Flow.NONE : report.live().flow();
      Deque<Sample> samples =
          byQuery.computeIfAbsent(report.query().id(), id -> new ArrayDeque<>());
      samples.addLast(
          new Sample(
              now.toEpochMilli(),
              flow == null ? null : flow.read(),
              flow == null ? null : flow.written(),
              report.lag()));
      while (samples.getFirst().atMillis() < now.minus(KEPT).toEpochMilli()) {
        samples.removeFirst();
      }
    }
  }

  /** Oldest first. */
  public synchronized List<Sample> of(String queryId) {
    return List.copyOf(byQuery.getOrDefault(queryId, new ArrayDeque<>()));
  }
}
