package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.OperatorSize;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** SHOW STREAMING QUERY CHECKPOINTS: the snapshots from which a query could start, newest first. */
record ShowCheckpoints(Services services) {
  private static final List<Result.Field> FIELDS =
      List.of(
          Result.bigint("id"),
          Result.text("at"),
          Result.bigint("size"),
          Result.bigint("duration_ms"),
          Result.text("location"),
          Result.text("size_by_operator"));

  /** A running job may replace all its checkpoints between listing and reading. */
  private static final int ATTEMPTS = 5;

  Result run(String name) {
    Query query = requireNonNull(services.toAlter(name, false));
    Started started = query.execution().started();
    QueryCheckpoints checkpoints = services.jobs().checkpoints(query.id());
    Map<Long, Long> durations = durations(query.job());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int attempt = 1; started.checkpointed() && rows.isEmpty(); attempt++) {
      if (attempt > ATTEMPTS) {
        throw checkpoints.missing(started.generation());
      }
      for (Snapshot snapshot : checkpoints.newestFirst(started.generation())) {
        checkpoints
            .sizes(snapshot)
            .ifPresent(sizes -> rows.add(row(snapshot, sizes, durations.get(snapshot.id()))));
      }
    }
    return new Result(FIELDS, rows);
  }

  private static List<@Nullable Object> row(
      Snapshot snapshot, List<OperatorSize> sizes, @Nullable Long duration) {
    ObjectNode byOperator = JsonNodeFactory.instance.objectNode();
    for (OperatorSize operator : sizes) {
      String name = operator.name();
      for (int number = 2; byOperator.has(name); number++) {
        name = operator.name() + " (" + number + ")";
      }
      byOperator.put(name, operator.bytes());
    }
    return Result.row(
        snapshot.id(),
        snapshot.completedAt().toString(),
        sizes.stream().mapToLong(OperatorSize::bytes).sum(),
        duration,
        snapshot.directory().toString(),
        byOperator.toString());
  }

  /** Only the cluster knows them, and only for a while. */
  private Map<Long, Long> durations(@Nullable Job job) {
    try {
      return job == null ? Map.of() : services.cluster().checkpointMillis(job.id());
    } catch (ClusterUnreachableException e) {
      return Map.of();
    }
  }
}
