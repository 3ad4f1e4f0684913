package dev.streamq.gateway.status;

import static java.util.stream.Collectors.joining;

import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.gateway.status.flink.TaskMetrics;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** What a job's checkpoints and metrics say is wrong with it. */
final class JobNotes {
  /** A checkpoint is overdue after three intervals plus this time. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private static final int MAX_TASK_NAME = 120;

  private JobNotes() {}

  /**
   * A note if checkpoints fail or are overdue. Their age counts from {@code runningSince} at the
   * earliest, so that time spent stopped is left out.
   */
  static Optional<String> checkpoints(
      LiveJob live, Snapshot newest, Duration interval, Instant runningSince, Instant now) {
    Duration age =
        Duration.between(
            newest.completedAt().isAfter(runningSince) ? newest.completedAt() : runningSince, now);
    Optional<String> failure =
        live.checkpoints().stream()
            .filter(attempt -> attempt.id() > newest.id())
            .flatMap(attempt -> Stream.ofNullable(attempt.failure()))
            .findFirst();
    if (failure.isPresent()) {
      return Optional.of(
          "Checkpoints are failing, and none has completed for "
              + Spans.about(age)
              + ": "
              + failure.get().strip().replaceFirst("(?<!\\.)$", "."));
    }
    return age.compareTo(interval.multipliedBy(3).plus(GRACE)) > 0
        ? Optional.of(
            "Checkpoints are failing or stuck: none has completed for "
                + Spans.about(age)
                + ", and one is due every "
                + Spans.about(interval)
                + ".")
        : Optional.empty();
  }

  /** A task is busy while it waits for its sink too, so the sinks are looked at first. */
  static Optional<String> pressure(LiveJob live) {
    if (!live.waitingSinks().isEmpty()) {
      return Optional.of(
          "The sink is pushing back: Kafka is slow to take, or throttles, the writes to "
              + String.join(", ", live.waitingSinks())
              + ".");
    }
    if (!live.slowSinks().isEmpty()) {
      return Optional.of(
          "The sink is pushing back: the query spends most of its time waiting for "
              + String.join(", ", live.slowSinks())
              + " to take its rows.");
    }
    // Tasks come in the order of the flow, and the last that is busy is the one that the others
    // wait for.
    return live.saturated().stream()
        .reduce((upstream, downstream) -> downstream)
        .map(
            task ->
                "The task '"
                    + shortened(task.name())
                    + "' is busy all the time with its own operators: the query needs more PARALLELISM to go faster.");
  }

  static Optional<String> unmatched(LiveJob live, QueryPlan plan) {
    String topics =
        plan.reads().stream()
            .filter(read -> live.unmatched().contains(TaskMetrics.vertexOf(read.uid())))
            .flatMap(read -> read.topics().stream())
            .distinct()
            .collect(joining(", "));
    return topics.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "None of the declared columns has matched a key in any message of "
                + topics
                + " since the job started, so every column is NULL. DESCRIBE TOPIC shows which keys the messages have.");
  }

  private static String shortened(String name) {
    return name.length() <= MAX_TASK_NAME ? name : name.substring(0, MAX_TASK_NAME) + "…";
  }
}
