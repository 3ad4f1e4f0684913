package dev.streamq.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.cluster.JobView;
import dev.streamq.connector.source.reader.DataLossException;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.plan.Started;
import dev.streamq.query.Halt;
import dev.streamq.query.Job;
import dev.streamq.query.OpenTransactions;
import dev.streamq.query.Query;
import dev.streamq.query.Revision;
import dev.streamq.skip.BadRecords;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a query's record changes when something has happened. Pure, like {@link Decider}. */
final class Transitions {
  private static final String WAYS_OUT =
      " The query will not start empty by itself. Put back what is missing and ALTER it with SET (RUN = TRUE);"
          + " or give up its state with CREATE OR REPLACE, or ALTER with FORCE = TRUE, either with a READ_FROM; or DROP it.";

  /** Each attempt writes the messages before the bad one again, so they must end. */
  private static final int ATTEMPTS_AT_BAD_RECORD = 3;

  /** In the words of Kafka and PostgreSQL, and of MySQL. */
  private static final Pattern REFUSED_LOGIN =
      Pattern.compile("(?i)authentication failed|access denied for user");

  private Transitions() {}

  static boolean hasStarted(Job job, Observation seen) {
    return job.revision().checkpointed()
        ? seen.snapshot() > job.restoredSnapshot()
        : seen.job().state() == JobView.State.RUNNING;
  }

  static List<JobView.Failure> newFailures(Job job, Observation seen) {
    return seen.job().failures().stream()
        .filter(failure -> failure.at() > job.lastFailureAt())
        .toList();
  }

  static Query entering(Query query, Job job, Job.Phase phase, long now) {
    return query.edit(next -> next.job = job.entering(phase, now));
  }

  static Query started(Query query, Job job, Observation seen) {
    return query.edit(
        next -> {
          noteStart(next, job);
          next.job = job.entering(Job.Phase.RUNNING, seen.now());
        });
  }

  /** The job has failed, and Flink restarts it. */
  static Query failedAndRestarts(Query query, Job job, Observation seen) {
    List<JobView.Failure> failures = newFailures(job, seen);
    JobView.Failure newest = failures.get(0);
    return query.edit(
        next -> {
          next.job = job.withLastFailureAt(newest.at()).withAuditAt(seen.now());
          if (isAboutInput(newest)) {
            stumbled(query, next, job, seen.job().failures(), failures.size());
          } else if (isOnTrial(query, job)) {
            next.rejection = requireNonNullElse(next.rejection, newest.message());
          } else if (newest.damagedState()) {
            fail(next, job.revision(), "The checkpoint is damaged: " + newest.message());
          } else {
            next.restarts += failures.size();
            next.lastError = newest.message();
            // Flink would go on trying the password that the job was built with.
            if (REFUSED_LOGIN.matcher(newest.message()).find()) {
              next.restartRequests++;
              backOff(next, newest.message(), seen.now());
            }
          }
        });
  }

  private static boolean isAboutInput(JobView.Failure failure) {
    return wayPast(failure.message()).isPresent();
  }

  private static Optional<String> wayPast(String failure) {
    if (failure.startsWith(DataLossException.START)) {
      return Optional.of(
          " To go on without those messages, ALTER the query with SET (ON_DATA_LOSS = CONTINUE).");
    }
    if (failure.startsWith(BadRecords.TOO_LARGE)) {
      return Optional.of(
          " Raise the limit and ALTER the query with SET (RUN = TRUE), or change its body.");
    }
    return BadRecords.namedIn(failure)
        .map(
            record ->
                " To get past this one, ALTER the query with SKIP BAD RECORD; to get past all, with SET (ON_ERROR = SKIP).");
  }

  /** The job works and its input is at fault, so its revision is in force. */
  private static void stumbled(
      Query query, Query.Draft next, Job job, List<JobView.Failure> failures, int fresh) {
    if (job.revision().number() != query.revision().number()
        || job.restartRequests() != query.restartRequests()) {
      return;
    }
    if (query.isPending() && query.rejection() == null) {
      settle(next);
    }
    String message = failures.get(0).message();
    boolean lost = message.startsWith(DataLossException.START);
    next.restarts += fresh;
    next.lastError = message + wayPast(message).orElseThrow();
    if (lost
        || BadRecords.isRefusedOutput(message)
        || failures.stream().takeWhile(Transitions::isAboutInput).count()
            >= ATTEMPTS_AT_BAD_RECORD) {
      next.halt = new Halt(Halt.Reason.FAILED, job.revision().number());
    }
  }

  /** The job is over, or the cluster no longer knows it. */
  static Query ended(Query query, Job job, Observation seen) {
    Revision revision = job.revision();
    JobView.State state = seen.job().state();
    // Flink deletes a finished job's checkpoints; only a stop leaves a snapshot behind.
    boolean completed =
        state == JobView.State.FINISHED
            && revision.bounded()
            && (!job.isEnding() || (revision.checkpointed() && seen.snapshot() == 0));
    return query.edit(
        next -> {
          next.job = null;
          if (!revision.transactionalClusters().isEmpty()) {
            next.transactions =
                new OpenTransactions(
                    revision.transactionalClusters(),
                    revision.generation(),
                    Math.max(seen.snapshot(), job.restoredSnapshot()),
                    seen.now(),
                    0);
          }
          if (completed || hasStarted(job, seen)) {
            noteStart(next, job);
          }
          if (completed) {
            complete(next, revision);
            return;
          }
          if (next.transactions != null
              && seen.snapshot() == 0
              && next.started.generation() == revision.generation()) {
            next.possibleLoss =
                "Possible loss of output: the checkpoint was missing when the job "
                    + job.id()
                    + " ended, so all its open transactions were aborted.";
          }
          if (!job.isEnding()) {
            endedUnasked(query, next, job, seen);
          }
        });
  }

  /** No job could be built or submitted. */
  static void cannotStart(Query query, Query.Draft next, RuntimeException cause, long now) {
    String reason = Failures.describe(cause);
    if (query.isPending()) {
      next.rejection = reason;
    } else if (cause instanceof StreamQException known
        && known.code() == StreamQException.Code.UNREADABLE) {
      fail(next, query.revision(), reason);
    } else {
      backOff(next, reason, now);
    }
  }

  static Query cannotSettle(Query query, OpenTransactions open, String reason, long now) {
    return query.edit(
        next -> {
          if (now - open.since() >= Timeouts.SETTLE_LIMIT.toMillis()) {
            next.transactions = null;
            next.possibleLoss =
                "Possible loss of output: the transactions of the job that ended at "
                    + Instant.ofEpochMilli(open.since())
                    + " could not be settled. "
                    + reason;
            return;
          }
          next.transactions = open.withRetryAt(now + Timeouts.SETTLE_RETRY.toMillis());
          next.lastError = reason;
          if (query.isPending() && query.revision().run()) {
            next.rejection = reason;
          }
        });
  }

  /** The revision that should be in force now is. */
  static void settle(Query.Draft next) {
    next.settled = next.revision;
    next.rejection = null;
    next.halt = null;
    if (next.revision.run()) {
      next.lastError = null;
    }
  }

  static Query rolledBack(Query query) {
    return query.edit(
        next -> {
          next.rejection = null;
          next.retryNow();
          if (next.settled == null) {
            next.fate = Query.Fate.DROPPING;
          } else {
            next.revision = next.settled;
          }
        });
  }

  /**
   * A job that has a snapshot may have written output, so from then on its revision is never
   * undone.
   */
  private static void noteStart(Query.Draft next, Job job) {
    next.started = new Started(job.revision().generation(), job.revision().checkpointed());
    if (job.revision().number() == next.revision.number() && !job.revision().equals(next.settled)) {
      settle(next);
    }
  }

  /** A change of settings that came just too late must not run the same input again. */
  private static void complete(Query.Draft next, Revision finished) {
    next.started = Started.NEVER;
    if (next.revision.generation() == finished.generation()) {
      settle(next);
      next.halt = new Halt(Halt.Reason.COMPLETED, next.revision.number());
    } else {
      next.halt = new Halt(Halt.Reason.COMPLETED, finished.number());
    }
  }

  private static void endedUnasked(Query query, Query.Draft next, Job job, Observation seen) {
    JobView.State state = seen.job().state();
    String reason =
        switch (state) {
          case FAILED ->
              seen.job().failures().stream()
                  .map(JobView.Failure::message)
                  .findFirst()
                  .orElse("The job failed.");
          case MISSING ->
              "The cluster lost the job " + job.id() + ", as it does when its JobManager restarts.";
          default ->
              "The job "
                  + job.id()
                  + " was ended from outside. To stop the query, ALTER it with SET (RUN = FALSE).";
        };
    if (state == JobView.State.FAILED && isOnTrial(query, job) && !hasStarted(job, seen)) {
      next.rejection = reason;
      return;
    }
    if (job.phase() == Job.Phase.RUNNING
        && seen.now() - job.since() >= Timeouts.MAX_BACKOFF.toMillis()) {
      next.failures = 0;
    }
    next.restarts++;
    backOff(next, reason, seen.now());
  }

  private static boolean isOnTrial(Query query, Job job) {
    return query.isPending() && job.revision().number() == query.revision().number();
  }

  private static void backOff(Query.Draft next, String reason, long now) {
    next.lastError = reason;
    next.retryAt =
        now
            + Math.min(
                Timeouts.MAX_BACKOFF.toMillis(),
                Timeouts.MIN_BACKOFF.toMillis() << Math.min(next.failures, 16));
    next.failures++;
  }

  private static void fail(Query.Draft next, Revision revision, String reason) {
    next.halt = new Halt(Halt.Reason.FAILED, revision.number());
    next.lastError = reason + WAYS_OUT;
  }
}
