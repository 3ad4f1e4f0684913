package dev.streamq.gateway.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.failure.Failure;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.QueryDraft;
import dev.streamq.gateway.query.Revision;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.handover.Advice;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** How a query's record changes when something has happened. Pure, like {@link Decider}. */
final class Transitions {
  private static final String GIVE_UP =
      "give up its state with ALTER ... SET (READ_FROM = ..., FORCE = TRUE); or DROP it.";

  private static final String IF_DAMAGED =
      " The query will not start empty by itself. Restore an undamaged copy of the checkpoint and ALTER the query with SET (RUN = TRUE); or "
          + GIVE_UP;

  private static final String IF_MISSING =
      " The query will not start empty, and goes on by itself when the files are back. If they are gone for good, "
          + GIVE_UP;

  static final String CHECKPOINT_NOT_FOUND =
      "The query's checkpoint cannot be found, so its last job's transactions stay open."
          + IF_MISSING;

  /**
   * How often a job may fail on its input, or in one way, before the query is FAILED. There is a
   * limit because each attempt writes the output before the failure again.
   */
  private static final int ATTEMPTS = 3;

  /** A job that fails less often than this gets on in between. */
  private static final Duration SOON_AFTER = Duration.ofMinutes(30);

  /** What may differ between two failures of the same kind, such as the row that came first. */
  private static final Pattern VALUES =
      Pattern.compile("\"[^\"]*\"|@?\\p{XDigit}*[0-9]\\p{XDigit}*");

  private static final String IF_STUCK =
      " It has failed in this way three times in a row. No single message can be named or skipped for this, whatever ON_ERROR says. Remove the cause and ALTER the query with SET (RUN = TRUE), or change its body.";

  private static final String IF_BAD_RECORD =
      " To get past this one, ALTER the query with SKIP BAD RECORD; to get past all, with SET (ON_ERROR = SKIP), or with ON_ERROR = DEAD_LETTER and a DEAD_LETTER_TOPIC, which keeps the messages.";

  private Transitions() {}

  static boolean hasStarted(Job job, Observation seen) {
    return job.revision().checkpointed()
        ? seen.snapshot() > job.restoredSnapshot()
        : seen.job().state() == JobView.State.RUNNING;
  }

  static List<JobView.Failed> newFailures(Job job, Observation seen) {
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
    List<JobView.Failed> failures = newFailures(job, seen);
    Failure newest = failures.get(0).failure();
    return query.edit(
        next -> {
          next.job = job.withLastFailureAt(failures.get(0).at()).withAuditAt(Job.AFTER_FAILURE);
          if (newest.kind().isAboutInput()) {
            failedOnInput(query, next, job, seen.job().failures(), failures.size());
          } else if (runsPendingRevision(query, job)) {
            next.rejection = requireNonNullElse(next.rejection, newest.message());
          } else if (newest.kind() == Failure.Kind.DAMAGED_STATE) {
            fail(next, job.revision(), "The checkpoint is damaged: " + newest.message());
          } else if (isStuck(seen.job().failures()) && !seen.outdated() && isCurrent(query, job)) {
            next.restarts += failures.size();
            next.halt = new Halt(Halt.Reason.FAILED, job.revision().number());
            next.error(newest.message().replaceFirst("\\.?$", ".") + IF_STUCK);
          } else {
            next.restarts += failures.size();
            next.error(newest.message());
            next.restartRequests += seen.outdated() ? 1 : 0;
          }
        });
  }

  /** Whether the last attempts have all failed in the same way, one soon after the other. */
  private static boolean isStuck(List<JobView.Failed> failures) {
    List<JobView.Failed> last = failures.stream().limit(ATTEMPTS).toList();
    return last.size() == ATTEMPTS
        && last.stream().allMatch(failed -> failed.failure().kind() == Failure.Kind.FAULT)
        && last.stream()
                .map(failed -> VALUES.matcher(failed.failure().message()).replaceAll(""))
                .distinct()
                .count()
            == 1
        && last.get(0).at() - last.get(ATTEMPTS - 1).at() < SOON_AFTER.toMillis();
  }

  private static boolean isCurrent(Query query, Job job) {
    return job.revision().number() == query.revision().number()
        && job.restartRequests() == query.intent().restartRequests();
  }

  private static String adviceFor(Failure failure) {
    return switch (failure.kind()) {
      case DATA_LOSS ->
          " To go on without those messages, ALTER the query with SET (ON_DATA_LOSS = CONTINUE).";
      case TOO_LARGE ->
          " Raise the limit and ALTER the query with SET (RUN = TRUE), or change its body.";
      case REFUSED_OUTPUT ->
          " To write it, make the target take it and ALTER the query with SET (RUN = TRUE)."
              + IF_BAD_RECORD;
      default -> IF_BAD_RECORD;
    };
  }

  /**
   * Records a failure that the input caused. The job itself works, so a pending revision counts as
   * applied and is not undone.
   */
  private static void failedOnInput(
      Query query, QueryDraft next, Job job, List<JobView.Failed> failures, int newFailureCount) {
    if (!isCurrent(query, job)) {
      return;
    }
    if (query.isPending() && query.intent().rejection() == null) {
      markApplied(next);
    }
    Failure failure = failures.get(0).failure();
    next.restarts += newFailureCount;
    next.error(failure.message() + adviceFor(failure));
    next.badRecord = failure.record();
    if (failure.kind() == Failure.Kind.DATA_LOSS
        || failure.kind() == Failure.Kind.REFUSED_OUTPUT
        || failures.stream().takeWhile(failed -> failed.failure().kind().isAboutInput()).count()
            >= ATTEMPTS) {
      next.halt = new Halt(Halt.Reason.FAILED, job.revision().number());
    }
  }

  /** The job is over, or the cluster no longer knows it. */
  static Query ended(Query query, Job job, Observation seen) {
    Revision revision = job.revision();
    JobView.State state = seen.job().state();
    // Flink deletes a finished job's checkpoints; only a stop leaves a snapshot behind.
    boolean completed =
        revision.bounded()
            && (job.isEnding()
                ? seen.finished() && seen.snapshot() <= 0
                : seen.finished() || state == JobView.State.FINISHED);
    boolean unseen =
        !completed
            && seen.snapshot() == QueryResources.UNSEEN
            && query.execution().started().generation() == revision.generation();
    return query.edit(
        next -> {
          next.job = null;
          if (!revision.transactionalClusters().isEmpty()) {
            next.transactions =
                new OpenTransactions(
                    revision.transactionalClusters(),
                    revision.generation(),
                    Math.max(seen.snapshot(), job.restoredSnapshot()),
                    unseen,
                    seen.now(),
                    unseen ? seen.now() : 0);
          }
          if (completed || hasStarted(job, seen)) {
            noteStart(next, job);
          }
          if (completed) {
            complete(next, revision);
            return;
          }
          if (!job.isEnding()) {
            endedUnexpectedly(query, next, job, seen);
          }
          if (next.transactions != null && unseen) {
            next.error(CHECKPOINT_NOT_FOUND);
          }
        });
  }

  /**
   * Whether the end of this job must not be handled while its snapshots cannot be seen. Its pending
   * revision could be undone by mistake, although the job may have taken a snapshot.
   */
  static boolean mustWaitForSnapshot(Query query, Job job) {
    return query.isKept()
        && runsPendingRevision(query, job)
        && query.execution().started().checkpointed()
        && job.revision().lineage().readFrom() == null;
  }

  /** No job could be built or submitted. */
  static void cannotStart(Query query, QueryDraft next, RuntimeException cause, long now) {
    String reason = Failures.describe(cause);
    StreamQException.Code code = cause instanceof StreamQException known ? known.code() : null;
    if (query.isPending()) {
      next.rejection =
          code == StreamQException.Code.MISSING ? reason + Advice.IF_CHECKPOINT_IS_MISSING : reason;
    } else if (code == StreamQException.Code.MISSING) {
      backOff(next, reason + IF_MISSING, now);
    } else if (code == StreamQException.Code.UNREADABLE) {
      fail(next, query.revision(), reason);
    } else {
      backOff(next, reason, now);
    }
  }

  /** Records that the wanted revision has been applied, so that it can no longer be undone. */
  static void markApplied(QueryDraft next) {
    next.settled = next.revision;
    next.rejection = null;
    next.halt = null;
    if (next.revision.run()) {
      next.error(null);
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
  private static void noteStart(QueryDraft next, Job job) {
    next.started =
        new Started(
            job.revision().generation(), job.revision().checkpointed(), job.revision().number());
    if (job.revision().number() == next.revision.number() && !job.revision().equals(next.settled)) {
      markApplied(next);
    }
  }

  /**
   * Marks the query COMPLETED. A revision of the same generation that was recorded just as the job
   * finished is completed too, so that it does not process the same input again.
   */
  private static void complete(QueryDraft next, Revision finished) {
    next.started = Started.NEVER;
    // Nothing is left for the upcoming revision to take over.
    next.upcoming = null;
    if (next.revision.generation() == finished.generation()) {
      markApplied(next);
      next.halt = new Halt(Halt.Reason.COMPLETED, next.revision.number());
    } else {
      next.halt = new Halt(Halt.Reason.COMPLETED, finished.number());
    }
  }

  private static void endedUnexpectedly(Query query, QueryDraft next, Job job, Observation seen) {
    JobView.State state = seen.job().state();
    String reason =
        switch (state) {
          case FAILED ->
              seen.job().failures().stream()
                  .map(failed -> failed.failure().message())
                  .findFirst()
                  .orElse("The job failed.");
          case MISSING ->
              "The cluster lost the job " + job.id() + ", as it does when its JobManager restarts.";
          default ->
              "The job "
                  + job.id()
                  + " was ended from outside. To stop the query, ALTER it with SET (RUN = FALSE).";
        };
    if (state == JobView.State.FAILED
        && runsPendingRevision(query, job)
        && !hasStarted(job, seen)) {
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

  private static boolean runsPendingRevision(Query query, Job job) {
    return query.isPending() && job.revision().number() == query.revision().number();
  }

  private static void backOff(QueryDraft next, String reason, long now) {
    next.error(reason);
    next.retryAt =
        now
            + Math.min(
                Timeouts.MAX_BACKOFF.toMillis(),
                Timeouts.MIN_BACKOFF.toMillis() << Math.min(next.failures, 16));
    next.failures++;
  }

  private static void fail(QueryDraft next, Revision revision, String reason) {
    next.halt = new Halt(Halt.Reason.FAILED, revision.number());
    next.error(reason + IF_DAMAGED);
  }
}
