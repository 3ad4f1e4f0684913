package dev.streamq.gateway.query;

import static java.util.Objects.requireNonNull;

import dev.streamq.job.options.Started;
import org.jspecify.annotations.Nullable;

/**
 * What runs for a query, and what its jobs have left.
 *
 * @param attempts counts the query's jobs
 * @param transactions the last job's transactions, until they are committed or aborted
 * @param warmUps counts the jobs of the query's warm-ups, which are not among {@code attempts}
 */
public record Execution(
    Started started,
    int attempts,
    @Nullable Job job,
    @Nullable OpenTransactions transactions,
    int warmUps,
    @Nullable WarmUp warmUp) {
  static final Execution NONE = new Execution(Started.NEVER, 0, null, null, 0, null);

  public Execution {
    requireNonNull(started, "started");
  }
}
