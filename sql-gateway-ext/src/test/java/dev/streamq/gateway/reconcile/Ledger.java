package dev.streamq.gateway.reconcile;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.query.Revision;
import dev.streamq.job.state.checkpoint.SettledMark;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The truth about one query: its files, its transactions and its output. It fails the moment a
 * message is skipped or repeated.
 */
final class Ledger {
  record Snapshot(long id, long offset) {}

  /**
   * The output for offsets {@code from} to {@code to}, sealed by a snapshot and not yet committed.
   */
  private record Sealed(int generation, long snapshot, long from, long to, Snapshot before) {}

  final Map<Integer, Snapshot> snapshots = new TreeMap<>();

  /** The newest snapshot of a warm-up, and the revision whose state it holds. */
  record WarmUp(Revision revision, Snapshot snapshot, boolean parked) {}

  final Map<Integer, WarmUp> warmUps = new TreeMap<>();
  final Set<Integer> brokenRevisions = new HashSet<>();
  private final Deque<Sealed> sealed = new ArrayDeque<>();
  private Long durableOffset;
  private Long committedOffset;
  private Snapshot wentBackTo;
  boolean hasUnsealedOutput;

  void snapshot(int generation, long id, long from, long to) {
    assertThat(from)
        .as("where the job went on from")
        .isEqualTo(requireNonNullElse(durableOffset, from));
    durableOffset = to;
    sealed.add(
        new Sealed(generation, id, from, to, snapshots.put(generation, new Snapshot(id, to))));
  }

  void commit(int generation, long snapshot) {
    for (Sealed next : List.copyOf(sealed)) {
      if (next.generation() == generation && next.snapshot() <= snapshot) {
        assertThat(next.from())
            .as("the next committed output")
            .isEqualTo(requireNonNullElse(committedOffset, next.from()));
        committedOffset = next.to();
        sealed.remove(next);
      }
    }
  }

  /** If {@code expired}, the broker has aborted what was sealed. */
  SettledMark settle(int generation, boolean expired) {
    Sealed oldest = sealed.peek();
    if (expired && oldest != null && oldest.generation() == generation && oldest.before() != null) {
      snapshots.put(generation, oldest.before());
      durableOffset = oldest.from();
      wentBackTo = oldest.before();
      sealed.clear();
    }
    Snapshot newest = snapshots.getOrDefault(generation, new Snapshot(0, 0));
    commit(generation, newest.id());
    assertThat(sealed).as("covered output that would be aborted").isEmpty();
    hasUnsealedOutput = false;
    return newest.equals(wentBackTo)
        ? new SettledMark(SettledMark.Outcome.WENT_BACK, "to " + newest)
        : SettledMark.COMMITTED;
  }

  boolean hasOpenTransactions() {
    return hasUnsealedOutput || !sealed.isEmpty();
  }
}
