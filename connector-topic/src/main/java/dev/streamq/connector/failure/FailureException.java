package dev.streamq.connector.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Carries a {@link Failure} out of a job. Flink exposes only a printed stack trace, which may quote
 * a Kafka message that imitates this form. To be found safely, the form includes the job's id,
 * comes before any quoted text, and states the length of the failure's message:
 *
 * <pre>[streamq-failure 1 job-id KIND record length] message</pre>
 */
public final class FailureException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final String MARK = "[streamq-failure 1 ";
  private static final String NO_RECORD = "-";

  public FailureException(String jobId, Failure failure, @Nullable Throwable cause) {
    super(
        MARK
            + String.join(
                " ",
                jobId,
                failure.kind().name(),
                failure.record() == null ? NO_RECORD : URLEncoder.encode(failure.record(), UTF_8),
                Integer.toString(failure.message().length()))
            + "] "
            + failure.message(),
        cause);
  }

  /** For the parts of a connector, which learn of their job only through their metrics. */
  public FailureException(MetricGroup metrics, Failure failure, Throwable cause) {
    this(metrics.getAllVariables().getOrDefault("<job_id>", ""), failure, cause);
  }

  /**
   * A failure after which Flink does not restart the job, so that the query's next job takes over.
   */
  public static SuppressRestartsException endingJob(String jobId, String message) {
    return new SuppressRestartsException(
        new FailureException(jobId, new Failure(Failure.Kind.OTHER, message), null));
  }

  /** The failure that this job has put into the trace, if there is one. */
  public static Optional<Failure> findIn(String trace, String jobId) {
    String kinds = Stream.of(Failure.Kind.values()).map(Failure.Kind::name).collect(joining("|"));
    Matcher form =
        Pattern.compile(
                Pattern.quote(MARK + jobId)
                    + " ("
                    + kinds
                    + ") ((?:[\\w.*+-]|%\\p{XDigit}{2})++) ([0-9]{1,9})] ")
            .matcher(trace);
    if (!form.find()) {
      return Optional.empty();
    }
    int end = Math.min(trace.length(), form.end() + Integer.parseInt(form.group(3)));
    return Optional.of(
        new Failure(
            Failure.Kind.valueOf(form.group(1)),
            trace.substring(form.end(), end),
            form.group(2).equals(NO_RECORD) ? null : URLDecoder.decode(form.group(2), UTF_8)));
  }
}
