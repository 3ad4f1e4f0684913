package dev.streamq.gateway.statement.backup;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.job.state.checkpoint.StoredFile;
import dev.streamq.yql.ast.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.fs.Path;

/** A query in a backup. */
record BackedUpQuery(BackupDirectory backup, BackupIndex.Entry entry, Query query)
    implements SavedQuery {
  static List<BackedUpQuery> allOf(BackupDirectory backup, BackupIndex index) {
    return index.queries().stream()
        .map(entry -> new BackedUpQuery(backup, entry, entry.image().query()))
        .toList();
  }

  static BackedUpQuery named(String name, List<BackedUpQuery> all) {
    return all.stream()
        .filter(saved -> saved.query.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new StreamQException(
                    StreamQException.Code.NOT_FOUND,
                    "The backup has no query "
                        + Quoting.name(name)
                        + ". It has "
                        + names(all)
                        + "."));
  }

  static String names(List<BackedUpQuery> all) {
    return all.isEmpty()
        ? "none"
        : all.stream().map(saved -> Quoting.name(saved.query.name())).collect(joining(", "));
  }

  BackedUpQuery requireWhole() {
    backup.requireWhole(query, entry.files());
    return this;
  }

  @Override
  public QueryImage image() {
    return entry.image();
  }

  @Override
  public Definition definition(int revision) {
    return entry.image().definition(revision);
  }

  @Override
  public QueryCheckpoints checkpoints() {
    return backup.checkpointsOf(query);
  }

  @Override
  public Progress freshSnapshot() {
    return checkpoints().required(query.execution().started().generation());
  }

  @Override
  public Optional<Map<String, StoredFile>> copySnapshot(
      Path directory, SnapshotCopy.Listener listener) throws InterruptedException {
    long total = entry.files().values().stream().mapToLong(Long::longValue).sum();
    AtomicLong done = new AtomicLong();
    Map<String, StoredFile> files = new TreeMap<>();
    for (String name : entry.files().keySet()) {
      files.put(
          name,
          backup.copy(
              query, name, directory, bytes -> listener.copied(done.addAndGet(bytes), total)));
    }
    return Optional.of(files);
  }
}
