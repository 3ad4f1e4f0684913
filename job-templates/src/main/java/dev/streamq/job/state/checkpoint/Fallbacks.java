package dev.streamq.job.state.checkpoint;

import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionLog;
import dev.streamq.error.StreamQException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * The snapshots of one generation, as far as transactions go. A snapshot is of use only if all the
 * transactions that it covers get committed, so older ones are kept until that is known.
 */
public record Fallbacks(QueryCheckpoints checkpoints, int generation) {
  /** A failed commit ends the job before more than one further checkpoint is complete. */
  public static final int RETAINED = 3;

  public List<TransactionLog> transactionsOf(Snapshot snapshot) {
    return checkpoints.read(snapshot).transactions();
  }

  /**
   * The newest snapshot before those that cover the transaction, if there is one that can be
   * restored.
   */
  public Optional<Snapshot> before(SealedTransaction transaction, List<TransactionLog> logs) {
    return candidates(transaction.after(), logs).filter(this::isWhole).findFirst();
  }

  private Stream<Snapshot> candidates(long atMost, List<TransactionLog> logs) {
    return checkpoints.newestFirst(generation).stream()
        .filter(
            older ->
                older.id() <= atMost && logs.stream().allMatch(log -> log.followsFrom(older.id())));
  }

  private boolean isWhole(Snapshot snapshot) {
    try {
      checkpoints.verify(snapshot);
      return true;
    } catch (StreamQException e) {
      if (e.code() == StreamQException.Code.UNAVAILABLE) {
        throw e;
      }
      return false;
    }
  }

  public Optional<SettledMark> markOf(Snapshot snapshot) {
    Path file = markFile(snapshot);
    return Directories.status(file).flatMap(found -> SettledMark.of(Directories.read(file)));
  }

  /**
   * Whether the snapshot's transactions have been ended. Those with unique ids are from a release
   * that ended them without a mark.
   */
  public boolean isSettled(Progress progress) {
    return progress.transactions().stream()
            .flatMap(log -> log.sealed().stream())
            .allMatch(SealedTransaction::hasUniqueId)
        || markOf(progress.snapshot()).isPresent();
  }

  /**
   * Marks the snapshot, and makes it the only one that can be restored. It is safe to stop at any
   * point, and to settle again.
   */
  public void keepOnly(Snapshot snapshot, SettledMark mark) {
    Directories.write(markFile(snapshot), mark.toBytes());
    List<Snapshot> others = new ArrayList<>(checkpoints.newestFirst(generation));
    others.removeIf(other -> other.id() == snapshot.id());
    // The newest goes last, since only its transactions can be asked for.
    Collections.reverse(others);
    others.forEach(Fallbacks::retire);
    Directories.list(checkpoints.directory(generation)).stream()
        .map(FileStatus::getPath)
        .filter(
            file ->
                file.getName().startsWith(SettledMark.PREFIX)
                    && !file.getName().equals(markFile(snapshot).getName()))
        .forEach(Directories::delete);
  }

  /**
   * Retires the snapshots that the newest one can never need, since falling back to one of them
   * would repeat output without a word. Flink never deletes a savepoint, and keeps a checkpoint
   * that it restored for as long as it uses any of its files.
   */
  public void retireNeedless() {
    checkpoints
        .progress(generation)
        .ifPresent(
            newest -> {
              long reach =
                  newest.transactions().stream()
                      .flatMap(log -> log.sealed().stream())
                      .mapToLong(SealedTransaction::after)
                      .min()
                      .orElse(newest.snapshot().id());
              long oldestNeeded =
                  candidates(reach, newest.transactions()).findFirst().map(Snapshot::id).orElse(0L);
              checkpoints.newestFirst(generation).stream()
                  .filter(older -> older.id() < oldestNeeded)
                  .forEach(Fallbacks::retire);
            });
  }

  private static void retire(Snapshot snapshot) {
    Directories.delete(snapshot.isSavepoint() ? snapshot.directory() : snapshot.metadata());
  }

  private Path markFile(Snapshot snapshot) {
    return new Path(checkpoints.directory(generation), SettledMark.PREFIX + snapshot.id());
  }
}
