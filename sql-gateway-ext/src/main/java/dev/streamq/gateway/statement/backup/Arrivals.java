package dev.streamq.gateway.statement.backup;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The snapshots of queries that are about to be recorded. Closing deletes those of the ones that
 * were not.
 */
final class Arrivals implements AutoCloseable {
  private final Services services;
  private final List<String> ids = new ArrayList<>();

  Arrivals(Services services) {
    this.services = services;
  }

  /**
   * Returns the record to store for {@code to}, or nothing if {@code from} has changed meanwhile.
   */
  Optional<Query> copy(SavedQuery from, Query to, SnapshotCopy.Listener listener)
      throws InterruptedException {
    Started started = to.execution().started();
    if (!started.checkpointed()) {
      return Optional.of(to);
    }
    QueryCheckpoints checkpoints = services.jobs().checkpoints(to.id());
    ids.add(to.id());
    checkpoints.beginCopy();
    if (from.copySnapshot(checkpoints.copyDirectory(started.generation()), listener).isEmpty()) {
      return Optional.empty();
    }
    Progress copy = checkpoints.verify(checkpoints.required(started.generation()).snapshot());
    return Optional.of(
        to.edit(next -> next.redrives = next.redrives.inheritedWith(from.query().id(), copy)));
  }

  /** The registry is asked, since a write that has failed may have been committed all the same. */
  @Override
  public void close() {
    for (String id : ids) {
      if (services.registry().byId(id).isPresent()) {
        services.jobs().checkpoints(id).endCopy();
      } else {
        services.jobs().checkpoints(id).delete();
      }
    }
  }
}
