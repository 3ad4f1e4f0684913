package dev.streamq.gateway.statement.backup;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.job.state.checkpoint.StoredFile;
import dev.streamq.job.state.transaction.CommittedSnapshot;
import dev.streamq.yql.ast.Quoting;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** One version of the record of a query in this installation. */
public record LiveQuery(Services services, Query query) implements SavedQuery {
  private static final Duration CHECKPOINT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration COMMIT_TIMEOUT = Duration.ofMinutes(1);

  /** How many checkpoints may be replaced while they are being copied. */
  private static final int ATTEMPTS = 50;

  /** Waits until the query's snapshots are sure to belong to its record. Empty if it is gone. */
  public static Optional<LiveQuery> settled(Services services, String id)
      throws InterruptedException {
    services.await(id, query -> query.hasSettledState() || !query.isKept());
    Optional<Query> query = services.registry().byId(id).filter(Query::isKept);
    if (query.isPresent() && !query.get().hasSettledState()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "A statement on "
              + Quoting.name(query.get().name())
              + " is still being carried out. Try again when SHOW STREAMING QUERIES shows no pending_revision.");
    }
    return query.map(found -> new LiveQuery(services, found));
  }

  @Override
  public QueryImage image() {
    return services.registry().imageOf(query);
  }

  @Override
  public Definition definition(int revision) {
    return services.registry().definition(query.id(), revision);
  }

  @Override
  public QueryCheckpoints checkpoints() {
    return services.jobs().checkpoints(query.id());
  }

  @Override
  public Progress freshSnapshot() {
    checkpoint();
    return checkpoints().required(generation());
  }

  /** Returns whether its job has taken one in time. */
  public boolean checkpoint() {
    return query.job() != null
        && query.job().phase() == Job.Phase.RUNNING
        && services.cluster().checkpoint(query.job().id(), CHECKPOINT_TIMEOUT);
  }

  /** Its newest snapshot, if all the output that it counts as written is committed. */
  public Optional<Progress> committedSnapshot() {
    return CommittedSnapshot.newest(
        checkpoints(),
        generation(),
        requireNonNull(query.intent().settled()).transactionalClusters().stream()
            .map(services.sources()::clientProperties)
            .toList());
  }

  @Override
  public Optional<Map<String, StoredFile>> copySnapshot(
      Path directory, SnapshotCopy.Listener listener) throws InterruptedException {
    try {
      return Optional.of(
              copy(new SnapshotCopy(directory, uid -> true, listener), this::awaitCommitted))
          .filter(files -> isUnchanged());
    } catch (StreamQException e) {
      if (isUnchanged()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Copies the state of some operators from its newest snapshot, only to look at it. */
  public Snapshot copyOperators(Set<String> uids, Path directory) throws InterruptedException {
    copy(
        new SnapshotCopy(directory, uids::contains, SnapshotCopy.Listener.NONE),
        this::newestSnapshot);
    return new Snapshot(directory, 0, services.clock().instant());
  }

  public Snapshot newestSnapshot() {
    return checkpoints().required(generation()).snapshot();
  }

  private Map<String, StoredFile> copy(
      SnapshotCopy copy, SupplierWithException<Snapshot, InterruptedException> newest)
      throws InterruptedException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Optional<Map<String, StoredFile>> files =
          copy.tryToCopy(checkpoints(), generation(), newest.get());
      if (files.isPresent()) {
        return files.get();
      }
    }
    throw new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        Quoting.name(query.name())
            + " replaces its checkpoints faster than they can be copied. Raise its CHECKPOINT_INTERVAL, and try again.");
  }

  public Snapshot awaitCommitted() throws InterruptedException {
    AtomicReference<@Nullable Progress> found = new AtomicReference<>();
    services
        .registry()
        .await(
            () -> {
              committedSnapshot().ifPresent(found::set);
              return found.get() != null || !isUnchanged();
            },
            COMMIT_TIMEOUT);
    Progress committed = found.get();
    if (committed == null) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The transactions of the newest checkpoint of "
              + Quoting.name(query.name())
              + " are not committed, so a copy of it could lack their output. Try again when the query runs or has stopped.");
    }
    return committed.snapshot();
  }

  boolean isUnchanged() {
    return services.registry().byId(query.id()).filter(now -> now.hasStateOf(query)).isPresent();
  }

  private int generation() {
    return query.execution().started().generation();
  }
}
