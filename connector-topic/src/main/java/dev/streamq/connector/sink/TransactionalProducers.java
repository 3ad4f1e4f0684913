package dev.streamq.connector.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.transaction.IdPool;
import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.connector.transaction.TransactionInternals;
import dev.streamq.connector.transaction.TransactionLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's transactional producers, each with an id of its own. A steady stream needs three:
 * one writes, one waits for its commit, and one rests.
 *
 * <p>An id rests until no snapshot that could be restored names it. So the broker can always tell
 * what became of the transactions of the newest snapshot.
 */
final class TransactionalProducers implements Producers {
  /** A broker forgets an id that is not used, by default after a week. */
  private static final Duration RENEW_AFTER = Duration.ofHours(1);

  private static final long NEVER = -1;

  private final Function<String, KafkaProducer<byte[], byte[]>> factory;
  private final CommitSignals.Receiver commits = new CommitSignals.Receiver();
  private final IdPool ids;
  private final long restored;
  private final List<Slot> slots = new ArrayList<>();
  private @Nullable Slot current;
  private boolean begun;
  private long firstSnapshot = NEVER;
  private long lastSnapshot;
  private long committedAfter = NEVER;

  /** One id of the pool. */
  private static final class Slot {
    final String id;
    @Nullable KafkaProducer<byte[], byte[]> producer;
    long usedAt;
    @Nullable SealedTransaction sealed;

    /** The last snapshot that names a transaction under this id. */
    long namedBy = NEVER;

    Slot(String id) {
      this.id = id;
    }

    void closeProducer() {
      if (producer != null) {
        producer.close(Duration.ZERO);
        producer = null;
      }
    }
  }

  TransactionalProducers(
      IdPool ids, long restored, Function<String, KafkaProducer<byte[], byte[]>> factory) {
    this.ids = ids;
    this.restored = restored;
    this.lastSnapshot = restored;
    this.factory = factory;
  }

  /**
   * Aborts what the subtasks before this one began after their snapshot. What they had sealed is
   * the committer's.
   */
  void takeOver(Collection<TransactionLog> logs, TransactionAdmin admin) {
    Set<String> sealed =
        logs.stream()
            .flatMap(log -> log.sealed().stream())
            .map(SealedTransaction::id)
            .collect(toSet());
    Map<String, IdPool> pools = new HashMap<>(Map.of(ids.stem(), ids));
    logs.forEach(log -> pools.put(log.pool().stem(), log.pool()));
    admin.fence(
        pools.values().stream()
            .flatMap(pool -> admin.states(pool).keySet().stream())
            .filter(id -> !sealed.contains(id))
            .toList());

    for (int index = 0; index < requireNonNull(pools.get(ids.stem())).size(); index++) {
      Slot slot = addSlot();
      slot.namedBy = sealed.contains(slot.id) ? restored : NEVER;
    }
    ready();
  }

  @Override
  public KafkaProducer<byte[], byte[]> forSending() {
    KafkaProducer<byte[], byte[]> producer =
        requireNonNull((current == null ? ready() : current).producer);
    if (!begun) {
      producer.beginTransaction();
      begun = true;
    }
    return producer;
  }

  @Override
  public void flush() {
    if (begun) {
      forSending().flush();
    }
  }

  @Override
  public Optional<Committable> seal() {
    if (!begun) {
      return Optional.empty();
    }
    Slot slot = requireNonNull(current);
    SealedTransaction sealed =
        TransactionInternals.transactionOf(requireNonNull(slot.producer), slot.id, lastSnapshot);
    slot.sealed = sealed;
    commits.expect(sealed);
    slot.usedAt = System.nanoTime();
    current = null;
    begun = false;
    return Optional.of(new Committable(sealed, slot.producer));
  }

  @Override
  public TransactionLog snapshot(long snapshot) {
    commits.drain(this::committed);
    List<SealedTransaction> sealed = new ArrayList<>();
    for (Slot slot : slots) {
      if (slot.sealed != null) {
        slot.namedBy = snapshot;
        sealed.add(slot.sealed);
      }
    }
    firstSnapshot = firstSnapshot == NEVER ? snapshot : firstSnapshot;
    lastSnapshot = snapshot;
    // Not at the next message: a new producer fences the id's last one, and only a snapshot shows
    // that this subtask has not been replaced.
    ready();
    return new TransactionLog(
        new IdPool(ids.stem(), slots.size()), sealed, committedAfter, restored, firstSnapshot);
  }

  private void committed(CommitSignals.Signal signal) {
    for (Slot slot : slots) {
      if (signal.transaction().equals(slot.sealed)) {
        committedAfter = Math.max(committedAfter, signal.transaction().after());
        slot.sealed = null;
        if (!signal.byOwnProducer()) {
          slot.closeProducer();
        }
      }
    }
  }

  /** Makes sure that there is a producer for the next transaction. */
  private Slot ready() {
    // A commit shows that a snapshot after committedAfter is complete.
    Slot slot =
        current != null
            ? current
            : slots.stream()
                .filter(other -> other.sealed == null && other.namedBy <= committedAfter)
                .findFirst()
                .orElseGet(this::addSlot);
    current = slot;
    if (!begun
        && (slot.producer == null || System.nanoTime() - slot.usedAt > RENEW_AFTER.toNanos())) {
      slot.closeProducer();
      slot.producer = factory.apply(slot.id);
      slot.producer.initTransactions();
      TransactionInternals.keepProtocol(slot.producer);
      slot.usedAt = System.nanoTime();
    }
    return slot;
  }

  private Slot addSlot() {
    Slot slot = new Slot(ids.id(slots.size()));
    slots.add(slot);
    return slot;
  }

  /**
   * Leaves the transaction that is being written to the next attempt, or to whoever ends the job's
   * transactions, if it cannot be aborted.
   */
  @Override
  public void close() {
    try {
      if (begun) {
        forSending().abortTransaction();
      }
    } finally {
      commits.close();
      // On a task that is being cancelled, each producer throws once it is closed.
      slots.forEach(slot -> IOUtils.closeQuietly(slot::closeProducer));
    }
  }
}
