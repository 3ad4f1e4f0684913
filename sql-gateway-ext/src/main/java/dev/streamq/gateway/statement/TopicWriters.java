package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.status.PartitionStatus;
import dev.streamq.gateway.status.QueryReport;
import dev.streamq.gateway.status.Status;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The queries that write the topics which a preview reads. */
record TopicWriters(Services services) {
  private static final Duration CATCH_UP = Duration.ofSeconds(3);
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMillis(200);

  /**
   * Waits briefly for the queries that write these topics to catch up, so that a script which
   * writes a query's input and then previews its output sees the result.
   */
  void letCatchUp(Set<String> topics) throws InterruptedException {
    long deadline = System.nanoTime() + CATCH_UP.toNanos();
    for (Query query : services.registry().all()) {
      Job job = query.job();
      if (job != null && job.revision().checkpointed() && writesAny(query, topics)) {
        catchUp(query, job, deadline);
      }
    }
  }

  private void catchUp(Query query, Job job, long deadline) throws InterruptedException {
    Map<List<Object>, Long> ends = new HashMap<>();
    for (int round = 0; System.nanoTime() < deadline; round++) {
      QueryReport report = services.status().read(query);
      if (report.status() != Status.RUNNING || hasReached(report, ends)) {
        // A transaction commits just after its checkpoint completes, and before the next one does.
        if (round > 0 && !job.revision().transactionalClusters().isEmpty()) {
          services.cluster().checkpoint(job.id(), CATCH_UP);
        }
        return;
      }
      Thread.sleep(round == 0 ? 0 : BETWEEN_CHECKPOINTS.toMillis());
      services.cluster().checkpoint(job.id(), CATCH_UP);
    }
  }

  /**
   * Whether the query has read up to {@code ends}. These are the end offsets of the first report,
   * since a busy query never reaches the current ones.
   */
  private static boolean hasReached(QueryReport report, Map<List<Object>, Long> ends) {
    if (report.lag() == null) {
      return true;
    }
    boolean reached = true;
    for (PartitionStatus row : report.partitions()) {
      long end =
          ends.computeIfAbsent(
              List.of(row.read(), row.partition()), key -> requireNonNull(row.endOffset()));
      reached &= requireNonNull(row.resumeOffset()) >= end;
    }
    return reached;
  }

  private boolean writesAny(Query query, Set<String> topics) {
    Definition definition = services.registry().definition(query);
    return definition.readablePlan().stream()
        .flatMap(
            plan ->
                new Outputs(plan, definition.readableOptions().orElse(QueryOptions.DEFAULTS))
                    .all().stream())
        .anyMatch(write -> !Collections.disjoint(write.topics(), topics));
  }
}
