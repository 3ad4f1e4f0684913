package dev.streamq.gateway.status.flink;

import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.cluster.RestCluster;
import dev.streamq.runtime.format.UnmatchedRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps what the cluster last said of each job, so that no statement waits for the cluster. */
public final class LiveJobs {
  /** A JobManager that hangs holds up the polling, and old values must not pass for live ones. */
  private static final Duration MAX_AGE = Duration.ofSeconds(30);

  private final RestCluster cluster;
  private final Map<String, Watch> byJob = new ConcurrentHashMap<>();

  public LiveJobs(RestCluster cluster) {
    this.cluster = cluster;
  }

  /** Asks about the jobs of these queries, and forgets all others. Calls must not overlap. */
  public void poll(List<Query> queries) {
    List<String> jobs =
        queries.stream()
            .flatMap(query -> Stream.ofNullable(query.job()))
            .filter(job -> job.phase() == Job.Phase.RUNNING)
            .map(Job::id)
            .toList();
    byJob.keySet().retainAll(jobs);
    try {
      jobs.forEach(
          job -> byJob.computeIfAbsent(job, id -> new Watch(new JobProbe(cluster, id))).poll());
    } catch (ClusterUnreachableException e) {
      byJob.clear();
    }
  }

  public LiveJob of(Query query) {
    Watch watch = query.job() == null ? null : byJob.get(query.job().id());
    return watch == null || System.nanoTime() - watch.polledAt > MAX_AGE.toNanos()
        ? LiveJob.UNKNOWN
        : watch.latest;
  }

  private static final class Watch {
    private final JobProbe probe;
    private final Map<String, TaskTrend> trends = new LinkedHashMap<>();
    private volatile LiveJob latest = LiveJob.UNKNOWN;
    private volatile long polledAt = System.nanoTime();

    Watch(JobProbe probe) {
      this.probe = probe;
    }

    void poll() {
      List<TaskTrend> tasks = new ArrayList<>();
      Map<LiveJob.Split, LiveJob.Clock> clocks = new HashMap<>();
      for (TaskMetrics task : probe.tasks()) {
        TaskTrend trend =
            trends.computeIfAbsent(
                task.vertex() + "/" + task.subtask(), key -> new TaskTrend(task));
        trend.add(task);
        tasks.add(trend);
        trend
            .clocks()
            .forEach(
                (split, clock) ->
                    clocks.merge(
                        split,
                        clock,
                        (one, other) -> one.millis() >= other.millis() ? one : other));
      }
      latest =
          new LiveJob(
              flow(tasks),
              tasks.stream().filter(TaskTrend::isSaturated).map(TaskTrend::latest).toList(),
              tasks.stream()
                  .flatMap(task -> task.latest().waitingSinks())
                  .distinct()
                  .sorted()
                  .toList(),
              tasks.stream().flatMap(TaskTrend::slowSinks).distinct().sorted().toList(),
              clocks,
              probe.checkpoints(),
              unmatched(tasks));
      polledAt = System.nanoTime();
    }

    private static Set<String> unmatched(List<TaskTrend> tasks) {
      Map<String, DoubleSummaryStatistics> counts = new HashMap<>();
      tasks.stream()
          .map(TaskTrend::latest)
          .forEach(
              task ->
                  task.unmatchedRows()
                      .forEach(
                          counts.computeIfAbsent(
                              task.vertex(), any -> new DoubleSummaryStatistics())));
      counts
          .values()
          .removeIf(count -> count.getMax() <= 0 || count.getMin() == UnmatchedRows.MATCHED);
      return counts.keySet();
    }

    private static LiveJob.@Nullable Flow flow(List<TaskTrend> tasks) {
      List<TaskTrend> measured = tasks.stream().filter(TaskTrend::hasRates).toList();
      Map<String, Double> read = new HashMap<>();
      Map<String, Double> written = new HashMap<>();
      for (TaskTrend task : measured) {
        read.merge(task.latest().vertex(), task.rate(TaskMetrics::messagesRead), Double::sum);
        task.latest()
            .sinks()
            .forEach(
                sink ->
                    written.merge(
                        sink,
                        task.rate(reading -> reading.values().getOrDefault(sink, 0.0)),
                        Double::sum));
      }
      return measured.isEmpty() ? null : new LiveJob.Flow(read, written);
    }
  }
}
