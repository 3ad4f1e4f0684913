package dev.streamq.gateway.reconcile;

import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.cluster.JobView;
import java.time.Duration;
import java.util.Optional;

/** Chooses the next action for a query. It is pure: all that it knows is in its arguments. */
final class Decider {
  private static final Action SOON = new Action.Idle(Duration.ofMillis(20));
  private static final Action LATER = new Action.Idle(Duration.ofSeconds(1));
  private static final Action UNTIL_WOKEN = new Action.Idle(Duration.ofMinutes(1));

  /**
   * How long after a change of phase the job is watched closely, because a statement is probably
   * waiting.
   */
  private static final Duration CLOSE_WATCH = Duration.ofSeconds(10);

  private final Timeouts timeouts;

  Decider(Timeouts timeouts) {
    this.timeouts = timeouts;
  }

  Action decide(Query query, Observation seen) {
    Job job = query.job();
    if (job == null) {
      return withoutJob(query, seen);
    }
    boolean wanted =
        query.shouldRun()
            && !seen.draining()
            && job.revision().number() == query.revision().number()
            && job.restartRequests() == query.intent().restartRequests()
            && !seen.outdated();
    if (!seen.job().state().isLive()) {
      return withJobGone(query, job, seen, wanted);
    }
    if (job.phase() == Job.Phase.SUBMITTING) {
      return enter(query, job, Job.Phase.STARTING, seen);
    }
    if (job.phase() == Job.Phase.STARTING && Transitions.hasStarted(job, seen)) {
      return new Action.Save(Transitions.started(query, job, seen));
    }
    if (!job.isEnding() && !Transitions.newFailures(job, seen).isEmpty()) {
      return new Action.Save(Transitions.failedAndRestarts(query, job, seen));
    }
    return wanted && !job.isEnding() ? keepRunning(query, job, seen) : end(query, job, seen);
  }

  private static Action withoutJob(Query query, Observation seen) {
    return Optional.ofNullable(query.execution().transactions())
        .flatMap(open -> forOpenTransactions(query, open, seen))
        .orElseGet(() -> startOrWait(query, seen));
  }

  private static Optional<Action> forOpenTransactions(
      Query query, OpenTransactions open, Observation seen) {
    if (open.unseen()) {
      return Settling.awaitingSnapshot(query, open, seen).map(Action.Save::new);
    }
    return seen.now() >= open.retryAt()
        ? Optional.of(Action.Effect.SETTLE_TRANSACTIONS)
        : Optional.empty();
  }

  private static Action startOrWait(Query query, Observation seen) {
    OpenTransactions transactions = query.execution().transactions();
    if (!WarmUpDecider.allowsRest(query)) {
      return LATER;
    }
    if (!query.isKept()) {
      return query.intent().fate() == Query.Fate.DROPPING || transactions == null
          ? Action.Effect.DISCARD
          : LATER;
    }
    if (query.intent().rejection() != null) {
      return Action.Effect.ROLL_BACK;
    }
    if (query.isPending() && !query.revision().run()) {
      return new Action.Save(query.edit(Transitions::markApplied));
    }
    if (transactions != null) {
      return LATER;
    }
    if (!query.shouldRun() || seen.draining()) {
      return UNTIL_WOKEN;
    }
    return seen.now() >= query.trouble().retryAt()
        ? Action.Effect.START
        : new Action.Idle(Duration.ofMillis(query.trouble().retryAt() - seen.now()));
  }

  private static Action withJobGone(Query query, Job job, Observation seen, boolean wanted) {
    if (seen.snapshot() == QueryResources.UNSEEN
        && Transitions.mustWaitForSnapshot(query, job)
        && !seen.finished()) {
      return LATER;
    }
    boolean mayYetArrive =
        seen.job().state() == JobView.State.MISSING
            && !Transitions.hasStarted(job, seen)
            && !seen.finished();
    if (mayYetArrive && job.phase() == Job.Phase.SUBMITTING) {
      return wanted ? Action.Effect.RESUBMIT : enter(query, job, Job.Phase.ABANDONED, seen);
    }
    if (mayYetArrive && job.phase() == Job.Phase.ABANDONED && job.denials() < Timeouts.DENIALS) {
      return hasLasted(job, Timeouts.BETWEEN_DENIALS, seen) ? Action.Effect.RULE_OUT : LATER;
    }
    return new Action.Save(Transitions.ended(query, job, seen));
  }

  private Action keepRunning(Query query, Job job, Observation seen) {
    JobView.State state = seen.job().state();
    if (job.phase() == Job.Phase.RUNNING) {
      boolean audit =
          state == JobView.State.RUNNING
              && (job.auditAt() == Job.AFTER_FAILURE
                  || !job.revision().transactionalClusters().isEmpty())
              && seen.now() >= job.auditAt();
      return audit ? Action.Effect.AUDIT : LATER;
    }
    if (state == JobView.State.WAITING_FOR_SLOTS
        && query.isPending()
        && hasLasted(job, timeouts.slots(), seen)) {
      return new Action.Save(query.edit(next -> next.rejection = timeouts.noSlots()));
    }
    // Flink takes the first checkpoint by itself, unless the query sets a minimum pause.
    return state == JobView.State.RUNNING && hasLasted(job, CLOSE_WATCH, seen)
        ? Action.Effect.REQUEST_CHECKPOINT
        : watch(job, seen);
  }

  private static Action end(Query query, Job job, Observation seen) {
    if (job.phase() == Job.Phase.CANCELLING) {
      return seen.job().state() == JobView.State.ENDING ? watch(job, seen) : Action.Effect.CANCEL;
    }
    boolean canSnapshot =
        seen.job().state() == JobView.State.RUNNING
            && job.revision().checkpointed()
            && job.phase() != Job.Phase.ABANDONED
            && query.intent().rejection() == null;
    if (!canSnapshot) {
      return enter(query, job, Job.Phase.CANCELLING, seen);
    }
    if (!query.isKept()) {
      return Action.Effect.FINAL_CHECKPOINT;
    }
    return job.phase() == Job.Phase.STOPPING
        ? Action.Effect.STOP
        : enter(query, job, Job.Phase.STOPPING, seen);
  }

  private static Action enter(Query query, Job job, Job.Phase phase, Observation seen) {
    return new Action.Save(Transitions.entering(query, job, phase, seen.now()));
  }

  private static Action watch(Job job, Observation seen) {
    return hasLasted(job, CLOSE_WATCH, seen) ? LATER : SOON;
  }

  private static boolean hasLasted(Job job, Duration time, Observation seen) {
    return seen.now() - job.since() >= time.toMillis();
  }
}
