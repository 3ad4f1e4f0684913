package dev.streamq.gateway.reconcile;

import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.yql.plan.KafkaCluster;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How a query's record changes while the transactions of its last job are ended. Pure, like {@link
 * Decider}.
 */
final class Settling {
  private Settling() {}

  /**
   * Whether the query is to go on from the last job's snapshot. Without that snapshot, transactions
   * that it covers would be aborted.
   */
  static boolean needsSnapshot(Query query, OpenTransactions open) {
    Started started = query.execution().started();
    boolean rewinds =
        query.revision().generation() != open.generation()
            && query.revision().lineage().readFrom() != null;
    return query.isKept()
        && !rewinds
        && started.checkpointed()
        && started.generation() == open.generation();
  }

  /**
   * Handles transactions whose job's last snapshot could not be found. Empty while there is nothing
   * to do but wait.
   */
  static Optional<Query> awaitingSnapshot(Query query, OpenTransactions open, Observation seen) {
    if (seen.snapshot() > 0) {
      return Optional.of(
          query.edit(next -> next.transactions = open.withSnapshot(seen.snapshot())));
    }
    if (!needsSnapshot(query, open)) {
      return Optional.of(
          query.edit(
              next -> {
                next.transactions = open.withSnapshot(0);
                next.possibleLoss =
                    "Possible loss of output: the checkpoint was missing after the job that ended at "
                        + Instant.ofEpochMilli(open.since())
                        + ", so its open transactions could not be committed.";
              }));
    }
    return query.isPending() && query.revision().run() && query.intent().rejection() == null
        ? Optional.of(query.edit(next -> next.rejection = Transitions.CHECKPOINT_NOT_FOUND))
        : Optional.empty();
  }

  /**
   * A cluster is waited for as long as the query needs it, since no job could run without it. Any
   * other is given up after a while.
   */
  static List<KafkaCluster> clustersToAsk(Query query, OpenTransactions open) {
    return open.clusters().stream()
        .filter(
            cluster ->
                !isOverdue(open) || query.revision().transactionalClusters().contains(cluster))
        .toList();
  }

  /**
   * Counts the time over which attempts have failed, so that a gateway that was away still makes
   * one.
   */
  private static boolean isOverdue(OpenTransactions open) {
    return open.retryAt() - open.since() >= Timeouts.SETTLE_LIMIT.toMillis();
  }

  static Query done(Query query, SettledMark settled) {
    return query.edit(
        next -> {
          next.transactions = null;
          if (settled.outcome() == SettledMark.Outcome.POSSIBLE_LOSS) {
            next.possibleLoss = settled.report();
          } else if (settled.outcome() == SettledMark.Outcome.WENT_BACK) {
            next.wentBack = settled.report();
            // It may have read beyond the snapshot that is now the newest.
            next.warmUp = next.warmUp == null ? null : next.warmUp.obsolete();
          }
        });
  }

  static Query failed(Query query, OpenTransactions open, String reason, long now) {
    return query.edit(
        next -> {
          if (!query.isKept() && isOverdue(open)) {
            next.transactions = null;
            return;
          }
          next.transactions = open.withRetryAt(now + Timeouts.SETTLE_RETRY.toMillis());
          next.error(reason);
          if (query.isPending() && query.revision().run()) {
            next.rejection = reason;
          }
        });
  }
}
