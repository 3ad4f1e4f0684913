package dev.streamq.gateway.statement.backup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.DataSourceRecords;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.state.checkpoint.StoredFile;
import dev.streamq.yql.ast.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Writes a backup while the queries run. It reads their checkpoints, and asks each job for one
 * more.
 */
final class Backup {
  /** How often a query may be changed while it is being copied. */
  private static final int ATTEMPTS = 5;

  private final Services services;
  private final BackupDirectory directory;
  private final Transfer transfer;
  private final List<BackupIndex.Entry> entries = new ArrayList<>();
  private final List<String> report = new ArrayList<>();

  Backup(Services services, String location, Transfer transfer) {
    this.services = services;
    this.directory = new BackupDirectory(location);
    this.transfer = transfer;
  }

  /** With no names, it takes all queries. Returns the lines of a report. */
  List<String> run(List<String> names) throws InterruptedException {
    Registry registry = services.registry();
    List<Query> queries =
        names.isEmpty()
            ? registry.all().stream().filter(Query::isKept).toList()
            : names.stream()
                .distinct()
                .map(name -> requireNonNull(services.toAlter(name, false)))
                .toList();
    directory.requireEmpty();
    long takenAt = services.clock().millis();
    boolean complete = false;
    try {
      for (Query query : queries) {
        add(query);
      }
      BackupIndex index =
          registry.atomically(() -> new BackupIndex(takenAt, entries, dataSources(), catalog()));
      directory.complete(index);
      complete = true;
      report.add(
          "The backup in "
              + directory.root()
              + " is complete. "
              + Transfer.counts(
                  entries.size(), index.dataSources().size(), index.catalog().size()));
      return report;
    } finally {
      if (!complete) {
        queries.forEach(query -> directory.checkpointsOf(query).delete());
      }
    }
  }

  private void add(Query listed) throws InterruptedException {
    String name = Quoting.name(listed.name());
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (services.registry().byId(listed.id()).filter(Backup::isInFirstReplay).isPresent()) {
        report.add(name + " is still being created, and is left out.");
        return;
      }
      LiveQuery live = LiveQuery.settled(services, listed.id()).orElse(null);
      if (live == null) {
        report.add(name + " was dropped meanwhile, and is left out.");
        return;
      }
      if (tryToAdd(live, name)) {
        return;
      }
      directory.checkpointsOf(listed).delete();
    }
    throw new StreamQException(
        StreamQException.Code.CONFLICT,
        name + " was changed each time that it was being copied. Try again later.");
  }

  private static boolean isInFirstReplay(Query query) {
    return query.intent().settled() == null && query.replayingRevision() != null;
  }

  private boolean tryToAdd(LiveQuery live, String name) throws InterruptedException {
    Query query = live.query();
    long checkpointAt = 0;
    Optional<Map<String, StoredFile>> files = Optional.of(Map.of());
    try {
      live.definition(requireNonNull(query.intent().settled()).number()).plan();
      if (query.execution().started().checkpointed()) {
        live.checkpoint();
        checkpointAt = live.newestSnapshot().completedAt().toEpochMilli();
        files = live.copySnapshot(directory.snapshotOf(query), transfer.listener(query.name()));
      }
    } catch (StreamQException e) {
      if (!live.isUnchanged()) {
        return false;
      }
      boolean ofQuery =
          e.code() == StreamQException.Code.MISSING || e.code() == StreamQException.Code.UNREADABLE;
      throw new StreamQException(
          e.code(),
          "Cannot back up "
              + name
              + ". "
              + e.getMessage()
              + (ofQuery ? " To leave it out, name the other queries with --query." : ""),
          e);
    }
    if (files.isEmpty()) {
      return false;
    }
    directory.add(query, files.get());
    Map<String, Long> sizes = new TreeMap<>();
    files.get().forEach((file, stored) -> sizes.put(file, stored.bytes()));
    entries.add(new BackupIndex.Entry(live.image(), checkpointAt, sizes));
    report.add(
        name
            + ": "
            + (sizes.isEmpty()
                ? "no checkpoint"
                : Transfer.size(sizes.values().stream().mapToLong(Long::longValue).sum()))
            + (query.pendingRevision() == null ? "." : ", without the change that is under way."));
    return true;
  }

  private Map<String, String> dataSources() {
    return services.registry().dataSources().stream()
        .collect(toMap(DataSource::name, DataSourceRecords::write));
  }

  private List<BackupIndex.CatalogObject> catalog() {
    CatalogStore catalog = services.registry().catalog();
    return catalog.keys().stream()
        .map(key -> new BackupIndex.CatalogObject(key, catalog.get(key).orElseThrow()))
        .toList();
  }
}
