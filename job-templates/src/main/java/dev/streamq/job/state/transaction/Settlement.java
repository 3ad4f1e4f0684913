package dev.streamq.job.state.transaction;

import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.connector.transaction.TransactionAdmin.Outcome;
import dev.streamq.connector.transaction.TransactionLog;
import dev.streamq.error.StreamQException;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.job.state.checkpoint.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TransactionState;

/**
 * Ends the transactions that a generation's last job left open. It commits those that the newest
 * snapshot covers. If Kafka has aborted one of them, it goes back to the snapshot before, so that
 * the next job writes that output again.
 */
public final class Settlement implements AutoCloseable {
  private final TransactionIds ids;
  private final Fallbacks snapshots;
  private final Runnable requireNoJob;
  private final List<TransactionAdmin> clusters = new ArrayList<>();

  private Settlement(TransactionIds ids, QueryCheckpoints checkpoints, Runnable requireNoJob) {
    this.ids = ids;
    this.snapshots = new Fallbacks(checkpoints, ids.generation());
    this.requireNoJob = requireNoJob;
  }

  /**
   * It may be repeated, and then has the same result.
   *
   * @param clusters the properties of each. The transactions on any other count as unknown.
   * @param seenSnapshot the id of a snapshot that is known to exist, or 0
   * @param requireNoJob runs between looking and changing anything, and throws if a job may have
   *     started
   */
  public static SettledMark settle(
      TransactionIds ids,
      QueryCheckpoints checkpoints,
      List<Map<String, String>> clusters,
      long seenSnapshot,
      Runnable requireNoJob) {
    try (Settlement settlement = new Settlement(ids, checkpoints, requireNoJob)) {
      clusters.forEach(properties -> settlement.clusters.add(new TransactionAdmin(properties)));
      return settlement.settle(seenSnapshot);
    }
  }

  private SettledMark settle(long seenSnapshot) {
    Snapshot newest;
    List<TransactionLog> logs;
    try {
      newest = snapshots.checkpoints().newest(ids.generation()).orElse(null);
      logs = newest == null ? List.of() : snapshots.transactionsOf(newest);
    } catch (StreamQException e) {
      if (e.code() != StreamQException.Code.UNREADABLE) {
        throw e;
      }
      // There is no mark, so a job that restores an undamaged copy finds what was aborted here.
      abortTheRest(List.of());
      return SettledMark.COMMITTED;
    }

    Optional<SettledMark> earlier = Optional.ofNullable(newest).flatMap(snapshots::markOf);
    if ((newest == null ? 0 : newest.id()) < seenSnapshot && earlier.isEmpty()) {
      throw snapshots.checkpoints().missing(ids.generation());
    }
    SettledMark mark = SettledMark.COMMITTED;
    if (newest != null) {
      mark = earlier.isPresent() ? earlier.get() : commitOrGoBack(newest, logs);
    }
    abortTheRest(logs);
    return mark;
  }

  private SettledMark commitOrGoBack(Snapshot newest, List<TransactionLog> logs) {
    Map<SealedTransaction, Outcome> outcomes = new LinkedHashMap<>();
    logs.stream()
        .flatMap(log -> log.sealed().stream())
        .sorted(Comparator.comparingLong(SealedTransaction::after))
        .forEach(one -> outcomes.put(one, ask(cluster -> cluster.outcomeOf(one))));

    while (true) {
      SealedTransaction failed =
          outcomes.keySet().stream()
              .filter(
                  one ->
                      outcomes.get(one) == Outcome.ABORTED || outcomes.get(one) == Outcome.UNKNOWN)
              .findFirst()
              .orElse(null);
      Snapshot kept = failed == null ? newest : snapshots.before(failed, logs).orElse(newest);
      // One at a time, since any of them may expire meanwhile, and none that is written again
      // should be committed.
      SealedTransaction next =
          outcomes.keySet().stream()
              .filter(one -> outcomes.get(one) == Outcome.OPEN && one.isCoveredBy(kept.id()))
              .findFirst()
              .orElse(null);
      requireNoJob.run();
      if (next == null) {
        SettledMark mark =
            failed == null
                ? SettledMark.COMMITTED
                : SettlementReports.of(failed, outcomes, logs, newest, kept);
        snapshots.keepOnly(kept, mark);
        return mark;
      }
      outcomes.put(next, ask(cluster -> cluster.commit(next)));
    }
  }

  /** A transaction is on at most one of the clusters. */
  private Outcome ask(Function<TransactionAdmin, Outcome> question) {
    return clusters.stream()
        .map(question)
        .filter(outcome -> outcome != Outcome.UNKNOWN)
        .findFirst()
        .orElse(Outcome.UNKNOWN);
  }

  /**
   * A listing can be incomplete, so the ids that the snapshot knows of are also asked for one by
   * one.
   */
  private void abortTheRest(List<TransactionLog> logs) {
    for (TransactionAdmin cluster : clusters) {
      Set<String> open = new TreeSet<>(cluster.listOpen());
      open.removeIf(id -> !ids.includes(id));
      logs.forEach(
          log ->
              cluster
                  .states(log.pool())
                  .forEach(
                      (id, state) -> {
                        if (state == TransactionState.ONGOING) {
                          open.add(id);
                        }
                      }));
      if (!open.isEmpty()) {
        requireNoJob.run();
        cluster.fence(open);
      }
    }
  }

  @Override
  public void close() {
    clusters.forEach(TransactionAdmin::close);
  }
}
