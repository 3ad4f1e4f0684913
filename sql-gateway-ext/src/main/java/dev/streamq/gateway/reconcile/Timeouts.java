package dev.streamq.gateway.reconcile;

import java.time.Duration;

/**
 * How long the reconciler waits for things.
 *
 * @param slots how long a new revision may wait for slots before it is undone
 * @param stop how long a job may take over its last snapshot before it is cancelled
 */
public record Timeouts(Duration slots, Duration stop) {
  public static final Timeouts DEFAULTS =
      new Timeouts(Duration.ofMinutes(1), Duration.ofSeconds(30));

  String noSlots() {
    return "The cluster had no free slots for it within "
        + slots.toSeconds()
        + " s. Add a TaskManager, or lower PARALLELISM.";
  }

  /**
   * The factor by which polling pauses are lengthened, so that the total cost of polling stays
   * about the same as queries are added.
   */
  public static int slowdown(int queries) {
    return Math.min(5, 1 + queries / 15);
  }

  /**
   * How often the cluster must deny having a job before a submission that went unanswered is given
   * up. Answers count, not time, because a paused JobManager still holds the request. Usually the
   * job that takes up its id ends the wait at the first.
   */
  static final int DENIALS = 5;

  static final Duration BETWEEN_DENIALS = Duration.ofSeconds(1);

  static final Duration FINAL_CHECKPOINT = Duration.ofSeconds(5);
  static final Duration MIN_BACKOFF = Duration.ofSeconds(1);
  static final Duration MAX_BACKOFF = Duration.ofMinutes(1);
  static final Duration AUDIT_INTERVAL = Duration.ofMinutes(1);
  static final Duration SETTLE_RETRY = Duration.ofSeconds(5);

  /**
   * After this long, transactions on a cluster that does not answer and is no longer needed are
   * left to the broker's own timeout.
   */
  static final Duration SETTLE_LIMIT = Duration.ofMinutes(15);
}
