package dev.streamq.job.state.transaction;

import static java.util.stream.Collectors.toCollection;

import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds a snapshot that no later failure can make the query give up. It changes nothing. */
public final class CommittedSnapshot {
  private CommittedSnapshot() {}

  /**
   * The newest snapshot, if all the output that it counts as written is committed.
   *
   * @param clusters the properties of those on which the query has transactions
   */
  public static Optional<Progress> newest(
      QueryCheckpoints checkpoints, int generation, List<Map<String, String>> clusters) {
    Progress newest = checkpoints.required(generation);
    if (new Fallbacks(checkpoints, generation).isSettled(newest)) {
      return Optional.of(newest);
    }
    Set<SealedTransaction> unknown =
        newest.transactions().stream()
            .flatMap(log -> log.sealed().stream())
            .collect(toCollection(HashSet::new));
    for (Map<String, String> properties : clusters) {
      try (TransactionAdmin cluster = new TransactionAdmin(properties)) {
        unknown.removeIf(one -> cluster.outcomeOf(one) == TransactionAdmin.Outcome.COMMITTED);
      }
    }
    // An answer may be about a later transaction under the same id. That shows this one to be
    // committed too, unless the query has gone back meanwhile.
    Progress now = checkpoints.required(generation);
    long id = newest.snapshot().id();
    return unknown.isEmpty()
            && now.snapshot().id() >= id
            && now.transactions().stream().allMatch(log -> log.followsFrom(id))
        ? Optional.of(newest)
        : Optional.empty();
  }
}
