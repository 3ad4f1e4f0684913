package dev.streamq.job.state.transaction;

import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin.Outcome;
import dev.streamq.connector.transaction.TransactionLog;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.job.state.checkpoint.Snapshot;
import java.util.List;
import java.util.Map;

/** Tells users what it means that a snapshot's transactions were not all committed. */
final class SettlementReports {
  private SettlementReports() {}

  /**
   * {@code failed} is the oldest of them that is not known to be committed, and {@code kept} the
   * snapshot from which the query goes on.
   */
  static SettledMark of(
      SealedTransaction failed,
      Map<SealedTransaction, Outcome> outcomes,
      List<TransactionLog> logs,
      Snapshot newest,
      Snapshot kept) {
    boolean aborted = outcomes.containsValue(Outcome.ABORTED);
    String cause =
        (outcomes.get(failed) == Outcome.ABORTED
                ? "Kafka has aborted the transaction "
                : "Kafka cannot tell what became of the transaction ")
            + failed.id()
            + ", which checkpoint "
            + newest.id()
            + " counts as written.";

    if (kept.equals(newest)) {
      // Flink deletes the checkpoints before a stop's savepoint only once it has committed its
      // transactions.
      return newest.isSavepoint() && !aborted
          ? SettledMark.COMMITTED
          : new SettledMark(
              SettledMark.Outcome.POSSIBLE_LOSS,
              "Possible loss of output: "
                  + cause
                  + " There is no earlier checkpoint. To write that output again, rewind with READ_FROM.");
    }
    boolean repeats =
        logs.stream().anyMatch(log -> log.committedAfter() >= kept.id())
            || outcomes.entrySet().stream()
                .anyMatch(
                    one ->
                        !one.getKey().isCoveredBy(kept.id())
                            && (one.getValue() == Outcome.COMMITTED
                                || one.getValue() == Outcome.UNKNOWN));
    return new SettledMark(
        SettledMark.Outcome.WENT_BACK,
        cause
            + " The query goes back to checkpoint "
            + kept.id()
            + ", so nothing is lost. "
            + (repeats
                ? "Output that was written between "
                    + kept.completedAt()
                    + " and "
                    + newest.completedAt()
                    + " may be repeated."
                : "No transaction since then was committed, so nothing is repeated."));
  }
}
