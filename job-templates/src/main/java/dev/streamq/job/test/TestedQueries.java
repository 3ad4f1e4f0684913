package dev.streamq.job.test;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.failure.FailureException;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;

/** The queries of one test, which may feed each other. One that has failed reads no more. */
final class TestedQueries implements AutoCloseable {
  /** Why a query has failed, and at which statement of the test. */
  record Failed(String query, String error, SourcePosition position) {
    String describe() {
      return "The query " + query + " has failed: " + error;
    }
  }

  @FunctionalInterface
  private interface Work {
    boolean on(TestedJob job) throws Exception;
  }

  private record Running(String query, String jobId, TestedJob job) {}

  private final List<Running> all = new ArrayList<>();
  private final Map<String, Failed> failures = new LinkedHashMap<>();
  private boolean settled;

  /** Takes a job that has not been started. */
  void add(String query, String jobId, TestedJob job) {
    all.add(new Running(query, jobId, job));
  }

  void start(SourcePosition at) {
    each(
        at,
        job -> {
          job.start();
          return false;
        });
  }

  /** Call it when the input or the time has changed. */
  void catchUp(SourcePosition at) {
    settled = false;
    for (boolean any = true; any; ) {
      any = each(at, TestedJob::catchUp);
    }
  }

  /**
   * A read learns only in a second round that the others are idle, and each query may wait for the
   * one before.
   */
  void settle(SourcePosition at) {
    if (!settled) {
      for (int round = 0; round < 2 * all.size(); round++) {
        each(
            at,
            job -> {
              job.settle();
              return false;
            });
        catchUp(at);
      }
      settled = true;
    }
  }

  List<Failed> failures() {
    return List.copyOf(failures.values());
  }

  List<SkippedRange> skipped() {
    return all.stream().flatMap(running -> running.job().skipped()).toList();
  }

  private boolean each(SourcePosition at, Work work) {
    boolean any = false;
    for (Running running : all) {
      try {
        any |= !failures.containsKey(running.query()) && work.on(running.job());
      } catch (Exception e) {
        String error =
            FailureException.findIn(ExceptionUtils.stringifyException(e), running.jobId())
                .map(Failure::message)
                .orElseGet(() -> Failures.describe(e));
        failures.put(running.query(), new Failed(running.query(), error, at));
        any = true;
      }
    }
    return any;
  }

  @Override
  public void close() {
    all.forEach(running -> running.job().close());
  }
}
