package dev.streamq.gateway.reconcile;

import dev.streamq.gateway.query.Query;
import java.time.Duration;

/** The one thing to do next for a query. Each can be repeated after a crash without harm. */
sealed interface Action {
  /** Nothing to do until the time has passed, or a statement arrives. */
  record Idle(Duration time) implements Action {}

  /** Records what has been learned or decided. */
  record Save(Query next) implements Action {}

  /** Something that touches the cluster, the brokers or the files. */
  enum Effect implements Action {
    /** Builds a job, records it and submits it. */
    START,
    /** Submits the recorded job again, under the same id. */
    RESUBMIT,
    /** Takes up the id of an abandoned job, and counts a denial. */
    RULE_OUT,
    REQUEST_CHECKPOINT,
    STOP,
    /**
     * Takes a checkpoint, so that DROP can return current offsets, and then marks the job for
     * cancelling.
     */
    FINAL_CHECKPOINT,
    CANCEL,
    /** Commits or aborts the Kafka transactions that the last job left open. */
    SETTLE_TRANSACTIONS,
    /**
     * Retires the snapshots that no transaction needs, and after a failure asks for a checkpoint.
     */
    AUDIT,
    /** Tells the statement why its revision cannot start, and goes back to the one before. */
    ROLL_BACK,
    /** Deletes a dropped query's files, and its record once no transactions are open. */
    DISCARD
  }

  /** Something that is done for a warm-up. */
  enum WarmUpEffect implements Action {
    /** Deletes what an earlier warm-up may have left, and records a new one. */
    BEGIN,
    /** Builds the job of a step, records it and submits it. */
    STEP,
    /** As {@link Effect#RULE_OUT}. */
    RULE_OUT,
    CANCEL,
    /**
     * Forgets a warm-up that has no job, and deletes its files unless a job has taken them over.
     */
    END
  }
}
