package dev.streamq.gateway.reconcile;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.failure.Failure;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.QueryDraft;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.query.WarmUp;
import dev.streamq.job.cluster.JobView;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Chooses the next action for a query's warm-up. It is pure, like {@link Decider}. */
final class WarmUpDecider {
  private static final Action NOTHING = new Action.Idle(Duration.ofMinutes(1));

  /** The output waits for the last step. */
  private static final Action SOON = new Action.Idle(Duration.ofMillis(20));

  private static final Action LATER = new Action.Idle(Duration.ofMillis(200));

  /** After a step as short as this, so little is left that the job before can stop. */
  private static final Duration SHORT_STEP = Duration.ofSeconds(4);

  private static final Duration SLOTS_BESIDE_JOB = Duration.ofSeconds(10);
  private static final int ATTEMPTS = 3;

  /**
   * The job of a step, as it is seen.
   *
   * @param snapshot the id of the warm-up's newest snapshot, read after {@code job}, or 0
   * @param parked whether the reads had arrived in that snapshot
   */
  record Step(JobView job, long snapshot, boolean parked) {
    static final Step NONE = new Step(JobView.of(JobView.State.MISSING), 0, false);
  }

  private final Timeouts timeouts;

  WarmUpDecider(Timeouts timeouts) {
    this.timeouts = timeouts;
  }

  Action decide(Query query, Observation seen, Step step) {
    WarmUp warmUp = query.warmUp();
    if (warmUp != null && warmUp.job() != null) {
      return withJob(query, warmUp, warmUp.job(), seen, step);
    }
    if (warmUp != null && !isWanted(query, warmUp)) {
      return Action.WarmUpEffect.END;
    }
    return query.warmingRevision() == null || seen.draining()
        ? NOTHING
        : betweenSteps(query, warmUp, seen);
  }

  private static Action betweenSteps(Query query, @Nullable WarmUp warmUp, Observation seen) {
    boolean beside = query.intent().upcoming() != null;
    if (beside && !query.shouldRun()) {
      return new Action.Save(query.edit(WarmUpDecider::cutOver));
    }
    if (!beside && (query.job() != null || query.execution().transactions() != null)) {
      return NOTHING;
    }
    if (warmUp == null) {
      return Action.WarmUpEffect.BEGIN;
    }
    if (warmUp.ready()) {
      return NOTHING;
    }
    return seen.now() < warmUp.retryAt() || needsSlots(seen) ? LATER : Action.WarmUpEffect.STEP;
  }

  /**
   * Whether the query's own job may be started, or its record be settled or removed, as far as the
   * warm-up goes.
   */
  static boolean allowsRest(Query query) {
    WarmUp warmUp = query.warmUp();
    if (query.intent().upcoming() != null && query.shouldRun()) {
      return true;
    }
    return query.warmingRevision() == null
        ? warmUp == null
        : warmUp != null && warmUp.ready() && isWanted(query, warmUp);
  }

  private static boolean isWanted(Query query, WarmUp warmUp) {
    Revision wanted = query.warmingRevision();
    return wanted != null && wanted.number() == warmUp.revision() && warmUp.rejection() == null;
  }

  /** The job that writes comes first. */
  private static boolean needsSlots(Observation seen) {
    return seen.job().state() == JobView.State.WAITING_FOR_SLOTS;
  }

  /** From now on the upcoming revision is the one to run, so the job before it stops. */
  static void cutOver(QueryDraft next) {
    next.revision = requireNonNull(next.upcoming);
    next.upcoming = null;
    next.retryNow();
  }

  private Action withJob(Query query, WarmUp warmUp, Job job, Observation seen, Step step) {
    JobView.State state = step.job().state();
    if (!state.isLive()) {
      return withJobGone(query, warmUp, job, seen, step);
    }
    if (job.phase() == Job.Phase.CANCELLING) {
      return state == JobView.State.ENDING ? SOON : Action.WarmUpEffect.CANCEL;
    }
    boolean beside = query.intent().upcoming() != null;
    if (!mayGoOn(query, warmUp, job, seen) || job.isEnding() || hasArrived(job, step)) {
      return enter(query, warmUp, job.entering(Job.Phase.CANCELLING, seen.now()));
    }
    if (job.phase() == Job.Phase.SUBMITTING) {
      return enter(query, warmUp, job.entering(Job.Phase.STARTING, seen.now()));
    }
    Duration age = Duration.ofMillis(seen.now() - job.since());
    if (state == JobView.State.WAITING_FOR_SLOTS
        && age.compareTo(beside ? SLOTS_BESIDE_JOB : timeouts.slots()) >= 0) {
      return new Action.Save(
          query.edit(
              beside
                  ? WarmUpDecider::cutOver
                  : next -> next.warmUp = warmUp.rejected(timeouts.noSlots())));
    }
    return warmUp.last() && age.compareTo(SLOTS_BESIDE_JOB) < 0 ? SOON : LATER;
  }

  /** A step that began beside the job before cannot serve as the last. */
  private static boolean mayGoOn(Query query, WarmUp warmUp, Job job, Observation seen) {
    return isWanted(query, warmUp)
        && !seen.draining()
        && warmUp.last() == (query.intent().upcoming() == null)
        && job.restartRequests() == query.intent().restartRequests()
        && !needsSlots(seen);
  }

  private static boolean hasArrived(Job job, Step step) {
    return step.parked() && step.snapshot() > job.restoredSnapshot();
  }

  private static Action withJobGone(
      Query query, WarmUp warmUp, Job job, Observation seen, Step step) {
    boolean mayYetCome =
        step.job().state() == JobView.State.MISSING && step.snapshot() <= job.restoredSnapshot();
    if (mayYetCome && job.phase() == Job.Phase.SUBMITTING) {
      return enter(query, warmUp, job.entering(Job.Phase.ABANDONED, seen.now()));
    }
    if (mayYetCome && job.phase() == Job.Phase.ABANDONED && job.denials() < Timeouts.DENIALS) {
      return seen.now() - job.since() >= Timeouts.BETWEEN_DENIALS.toMillis()
          ? Action.WarmUpEffect.RULE_OUT
          : LATER;
    }
    return new Action.Save(
        query.edit(
            next -> {
              if (hasArrived(job, step)) {
                WarmUp arrived = warmUp.arrived(seen.now());
                next.warmUp = arrived;
                if (next.upcoming != null
                    && isWanted(query, warmUp)
                    && hasCaughtUp(warmUp.stepMillis(), arrived.stepMillis())) {
                  cutOver(next);
                }
                return;
              }
              WarmUp idle =
                  warmUp
                      .withJob(null)
                      .retrying(
                          step.snapshot() > job.restoredSnapshot() ? 0 : warmUp.failures(),
                          warmUp.retryAt());
              next.warmUp =
                  step.job().failures().stream()
                      .findFirst()
                      .map(JobView.Failed::failure)
                      .map(
                          failure ->
                              failed(
                                  idle,
                                  failure.message() + adviceFor(failure),
                                  failure.kind().isAboutInput(),
                                  seen.now()))
                      .orElse(idle);
            }));
  }

  /** Steps that no longer get shorter will not catch up. */
  private static boolean hasCaughtUp(long before, long latest) {
    return latest <= SHORT_STEP.toMillis() || (before > 0 && latest > 0.8 * before);
  }

  private static String adviceFor(Failure failure) {
    return switch (failure.kind()) {
      case BAD_RECORD, REFUSED_OUTPUT ->
          " To pass over such messages, make the change with SET (ON_ERROR = SKIP), or with ON_ERROR = DEAD_LETTER and a DEAD_LETTER_TOPIC.";
      case DATA_LOSS ->
          " To go on without those messages, make the change with SET (FORCE = TRUE).";
      default -> "";
    };
  }

  /** {@code lasting} says that another attempt would fail in the same way. */
  static WarmUp failed(WarmUp warmUp, String reason, boolean lasting, long now) {
    int failures = warmUp.failures() + 1;
    return lasting || failures >= ATTEMPTS
        ? warmUp.rejected(reason)
        : warmUp.retrying(failures, now + (Timeouts.MIN_BACKOFF.toMillis() << failures));
  }

  /** The record without its warm-up, and without the revision if that has been rejected. */
  static Query ended(Query query, WarmUp warmUp) {
    Revision wanted = query.warmingRevision();
    String reason =
        wanted != null && wanted.number() == warmUp.revision() ? warmUp.rejection() : null;
    return query.edit(
        next -> {
          next.warmUp = null;
          if (reason == null) {
            return;
          }
          next.error("The replay of revision " + warmUp.revision() + " was given up. " + reason);
          if (next.upcoming != null) {
            next.upcoming = null;
          } else if (query.isPending()) {
            next.rejection = reason;
          } else {
            next.halt = new Halt(Halt.Reason.FAILED, warmUp.revision());
          }
        });
  }

  private static Action enter(Query query, WarmUp warmUp, Job job) {
    return new Action.Save(query.edit(next -> next.warmUp = warmUp.withJob(job)));
  }
}
