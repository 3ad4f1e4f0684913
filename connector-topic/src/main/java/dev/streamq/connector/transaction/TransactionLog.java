package dev.streamq.connector.transaction;

import java.util.List;

/**
 * What a snapshot holds of one subtask's transactions.
 *
 * @param sealed those that it does not know to be committed. Their ids are not used again until a
 *     later snapshot is complete.
 * @param committedAfter the latest snapshot after which a transaction began that it knows to be
 *     committed, or -1
 * @param restored the snapshot from which the subtask started, or 0
 * @param first the first snapshot that it took
 */
public record TransactionLog(
    IdPool pool, List<SealedTransaction> sealed, long committedAfter, long restored, long first) {
  /**
   * Whether this one follows from that snapshot. A JobManager may die after writing a snapshot and
   * before recording it, and the next one then goes on from an older snapshot.
   */
  public boolean followsFrom(long snapshot) {
    return snapshot <= restored || snapshot >= first;
  }
}
