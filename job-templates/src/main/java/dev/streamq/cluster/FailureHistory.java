package dev.streamq.cluster;

import dev.streamq.error.Failures;
import dev.streamq.skip.BadRecords;
import java.time.Duration;
import java.util.List;
import org.apache.flink.runtime.rest.messages.JobExceptionsInfoWithHistory;

/**
 * A job's failures as last fetched. Fetching is costly for the cluster, so it is rare while a job
 * stays in one state.
 */
record FailureHistory(JobView.State state, long fetchedAt, List<JobView.Failure> failures) {
  private static final Duration MAX_AGE_WHILE_RUNNING = Duration.ofSeconds(10);
  private static final Duration MAX_AGE_OTHERWISE = Duration.ofMillis(250);
  private static final List<String> SIGNS_OF_DAMAGE =
      List.of(
          "Corruption",
          "checksum mismatch",
          "Bad table magic number",
          "FileNotFoundException",
          "NoSuchFileException",
          "EOFException",
          "StreamCorruptedException");

  static FailureHistory of(JobView.State state, JobExceptionsInfoWithHistory answer) {
    return new FailureHistory(
        state,
        System.nanoTime(),
        answer.getExceptionHistory().getEntries().stream()
            .map(entry -> failure(entry.getTimestamp(), entry.getStacktrace()))
            .toList());
  }

  static JobView.Failure failure(long at, String trace) {
    String start =
        trace.contains("errors.RecordTooLargeException") ? BadRecords.TOO_LARGE + " " : "";
    return new JobView.Failure(at, start + Failures.describeTrace(trace), isDamage(trace));
  }

  boolean isCurrentFor(JobView.State now) {
    return now == state
        && System.nanoTime() - fetchedAt
            < (state == JobView.State.RUNNING ? MAX_AGE_WHILE_RUNNING : MAX_AGE_OTHERWISE)
                .toNanos();
  }

  private static boolean isDamage(String trace) {
    return trace.contains("BackendBuildingException")
        && SIGNS_OF_DAMAGE.stream().anyMatch(trace::contains);
  }
}
