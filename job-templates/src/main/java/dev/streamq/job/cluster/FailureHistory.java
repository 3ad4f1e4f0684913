package dev.streamq.job.cluster;

import java.time.Duration;
import java.util.List;
import org.apache.flink.runtime.rest.messages.JobExceptionsInfoWithHistory;

/**
 * A job's failures as last fetched. Fetching is costly for the cluster, so it is rare while a job
 * stays in one state.
 */
record FailureHistory(JobView.State state, long fetchedAt, List<JobView.Failed> failures) {
  private static final Duration MAX_AGE_WHILE_RUNNING = Duration.ofSeconds(10);
  private static final Duration MAX_AGE_OTHERWISE = Duration.ofMillis(250);

  static FailureHistory of(String jobId, JobView.State state, JobExceptionsInfoWithHistory answer) {
    return new FailureHistory(
        state,
        System.nanoTime(),
        answer.getExceptionHistory().getEntries().stream()
            .map(
                entry ->
                    new JobView.Failed(
                        entry.getTimestamp(),
                        FailureTraces.read(entry.getStacktrace(), entry.getTaskName(), jobId)))
            .toList());
  }

  boolean isCurrentFor(JobView.State now) {
    return now == state
        && System.nanoTime() - fetchedAt
            < (state == JobView.State.RUNNING ? MAX_AGE_WHILE_RUNNING : MAX_AGE_OTHERWISE)
                .toNanos();
  }
}
