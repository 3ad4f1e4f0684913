package dev.streamq.job.cluster;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.error.Failures;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.jspecify.annotations.Nullable;

/**
 * Turns the stack trace that Flink prints into a {@link Failure}. Text from a Kafka message can
 * appear anywhere in a trace except at its start. The kind is therefore taken only from the job's
 * own {@link FailureException}, or from how the trace begins.
 */
final class FailureTraces {
  /** Flink restores a task before the task gets any message. */
  private static final String RESTORE =
      "java.lang.Exception: Exception while creating StreamOperatorStateContext.";

  /** RocksDB has one class for all its errors, including those of a full or failing disk. */
  private static final Pattern WRONG_BYTES =
      Pattern.compile(
          "(?m)^Caused by: (?:java\\.io\\.(?:EOF|StreamCorrupted)Exception"
              + "|org\\.rocksdb\\.RocksDBException: .*(?:Corruption|checksum mismatch|Bad table magic number))");

  private static final String CHECKPOINT =
      "org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold.";

  private static final Pattern CAUSE =
      Pattern.compile("(?m)(?:\\A|^Caused by: )((?:[\\w$]+\\.)+[\\w$]+)(?::|$)");

  /**
   * Anywhere among the causes, such a class means that something did not answer, or wants another
   * password.
   */
  private static final Pattern UNAVAILABLE =
      Pattern.compile(
          "^javax?\\.(?:net|nio)\\.|Timeout|Connect|Unavailable|Socket|Network|Retri|Transient|Throttl|Authenticat|Interrupted|Cancel");

  /** A broker or database has answered, and will answer the same again. */
  private static final Pattern REFUSED =
      Pattern.compile(
          "\\.(?:SQLSyntaxError|SQLData|SQLIntegrityConstraintViolation|InvalidRecord|InvalidTimestamp|InvalidTopic|\\w+Authorization)Exception$");

  /**
   * As the last cause, such a class comes from a disk, a database, a broker or the cluster, and not
   * from the query.
   */
  private static final Pattern ENVIRONMENT =
      Pattern.compile(
          "^java\\.io\\.|SQL|\\.kafka\\.|^org\\.rocksdb\\.|^org\\.apache\\.(?:pekko|hadoop|flink\\.(?:runtime|fs|shaded\\.netty4))\\.|amazon"
              + "|\\.(?:Flink|Broker|StreamQ)Exception$");

  private static final Pattern SUBTASK = Pattern.compile(" \\([0-9]+/[0-9]+\\).*$");

  private FailureTraces() {}

  /** The failure with which a job has ended. It is later than any in the job's history. */
  static List<JobView.Failed> ofResult(JobResult result, String jobId) {
    return result.getSerializedThrowable().stream()
        .map(
            cause ->
                new JobView.Failed(
                    Long.MAX_VALUE, read(cause.getFullStringifiedStackTrace(), null, jobId)))
        .toList();
  }

  /** {@code task} is null if no task has failed, but the job as a whole. */
  static Failure read(String trace, @Nullable String task, String jobId) {
    return FailureException.findIn(trace, jobId)
        .orElseGet(
            () -> {
              Failure.Kind kind = kindOf(trace);
              String cause = Failures.describeTrace(trace);
              return kind == Failure.Kind.OTHER && task != null && isFault(trace)
                  ? new Failure(
                      Failure.Kind.FAULT,
                      "'" + SUBTASK.matcher(task).replaceFirst("") + "' has failed: " + cause)
                  : new Failure(kind, cause);
            });
  }

  /**
   * A message that imitates a cause can only make a fault pass for an outage, and so be tried
   * again.
   */
  private static boolean isFault(String trace) {
    List<String> classes = CAUSE.matcher(trace).results().map(cause -> cause.group(1)).toList();
    return !trace.startsWith(RESTORE)
        && !classes.isEmpty()
        && classes.stream().noneMatch(UNAVAILABLE.asPredicate())
        && (classes.stream().anyMatch(REFUSED.asPredicate())
            || !ENVIRONMENT.matcher(classes.get(classes.size() - 1)).find());
  }

  private static Failure.Kind kindOf(String trace) {
    if (trace.startsWith(RESTORE) && WRONG_BYTES.matcher(trace).find()) {
      return Failure.Kind.DAMAGED_STATE;
    }
    return trace.startsWith(CHECKPOINT) ? Failure.Kind.CANNOT_CHECKPOINT : Failure.Kind.OTHER;
  }
}
