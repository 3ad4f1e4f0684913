package dev.streamq.checkpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.format.Outages;
import dev.streamq.error.StreamQException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * The directory of one query. Each generation has a subdirectory, into which all of its jobs write.
 */
public final class QueryCheckpoints {
  private static final Pattern CHECKPOINT = Pattern.compile("chk-([0-9]{1,18})");
  private static final Pattern STATE_FILE =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final int READ_ATTEMPTS = 5;

  private final Path directory;

  public QueryCheckpoints(Path root, String queryId) {
    this.directory = new Path(root, queryId);
  }

  public Path directory(int generation) {
    return new Path(directory, Integer.toString(generation));
  }

  /**
   * A directory without metadata belongs to a snapshot that never completed, and is passed over.
   */
  public Optional<Snapshot> newest(int generation) {
    return snapshots(generation).max(Comparator.comparingLong(Snapshot::id));
  }

  /**
   * Reads the newest snapshot. A running job may replace it meanwhile, in which case this tries
   * again.
   */
  public Optional<Progress> progress(int generation) {
    for (int attempt = 1; ; attempt++) {
      Optional<Snapshot> newest = newest(generation);
      try {
        if (newest.isPresent()) {
          return Optional.of(new SnapshotReader(newest.get()).progress());
        }
        if (attempt > 1) {
          return Optional.empty();
        }
      } catch (IOException | RuntimeException e) {
        if (attempt == READ_ATTEMPTS) {
          throw damaged(newest.orElseThrow().directory(), e);
        }
      }
    }
  }

  /**
   * Throws unless the snapshot's metadata and offsets can be read, and each file that it needs is
   * there in full.
   */
  public Progress verify(Snapshot snapshot) {
    Progress progress;
    Map<Path, Long> files;
    try {
      SnapshotReader reader = new SnapshotReader(snapshot);
      progress = reader.progress();
      files = reader.files();
    } catch (IOException | RuntimeException e) {
      throw damaged(snapshot.directory(), e);
    }
    files.forEach(
        (file, size) -> {
          if (Directories.status(file).filter(status -> status.getLen() == size).isEmpty()) {
            throw damaged(
                snapshot.directory(), new IOException(file + " is missing or has the wrong size"));
          }
        });
    return progress;
  }

  /** For a generation that has had a snapshot. */
  public Progress required(int generation) {
    return progress(generation).orElseThrow(() -> missing(generation));
  }

  public StreamQException missing(int generation) {
    return new StreamQException(
        StreamQException.Code.UNREADABLE,
        "The query had a checkpoint in " + directory(generation) + ", and now there is none.");
  }

  /**
   * Deletes what crashed jobs left in a generation: all that its newest snapshot does not use.
   *
   * @param requireNoJob runs between looking and deleting, and throws if a job may have started
   */
  public void sweep(int generation, Runnable requireNoJob) {
    Optional<Snapshot> newest = newest(generation);
    Set<String> used = newest.map(QueryCheckpoints::fileNamesIn).orElse(Set.of());
    List<Path> unused = new ArrayList<>();
    for (FileStatus entry : Directories.list(directory(generation))) {
      if (entry.isDir()
          && !newest.map(snapshot -> snapshot.directory().equals(entry.getPath())).orElse(false)) {
        findUnused(entry, used, unused);
      }
    }
    deleteAll(unused, requireNoJob);
  }

  /**
   * Makes the newest snapshot the only one that can be restored, since falling back to an older one
   * would repeat output without a word. Flink never deletes a savepoint, and keeps a checkpoint
   * that it restored for as long as it uses any of its files.
   */
  public void retireOlderSnapshots(int generation) {
    snapshots(generation)
        .sorted(Comparator.comparingLong(Snapshot::id).reversed())
        .skip(1)
        .forEach(
            older ->
                Directories.delete(older.isSavepoint() ? older.directory() : older.metadata()));
  }

  /**
   * {@code requireNoNewer} runs between looking and deleting, and throws if a generation may have
   * been added.
   */
  public void keepOnly(List<Integer> generations, Runnable requireNoNewer) {
    List<String> names = generations.stream().map(String::valueOf).toList();
    deleteAll(
        Directories.list(directory).stream()
            .map(FileStatus::getPath)
            .filter(path -> !names.contains(path.getName()))
            .toList(),
        requireNoNewer);
  }

  private static void deleteAll(List<Path> paths, Runnable guard) {
    for (Path path : paths) {
      guard.run();
      Directories.delete(path);
    }
  }

  public boolean hasAnySnapshot() {
    return Directories.list(directory).stream()
        .flatMap(generation -> Directories.list(generation.getPath()).stream())
        .anyMatch(entry -> snapshotIn(entry.getPath()).isPresent());
  }

  public void delete() {
    Directories.delete(directory);
  }

  private Stream<Snapshot> snapshots(int generation) {
    return Directories.list(directory(generation)).stream()
        .flatMap(entry -> snapshotIn(entry.getPath()).stream());
  }

  /** Returns whether all of the entry is unused. */
  private static boolean findUnused(FileStatus entry, Set<String> used, List<Path> found) {
    boolean unused = !used.contains(entry.getPath().getName());
    if (entry.isDir()) {
      for (FileStatus child : Directories.list(entry.getPath())) {
        unused &= findUnused(child, used, found);
      }
    }
    if (unused) {
      found.add(entry.getPath());
    }
    return unused;
  }

  /**
   * Searches the bytes instead of walking the state handles, so that a kind of handle unknown here
   * still keeps its file.
   */
  private static Set<String> fileNamesIn(Snapshot snapshot) {
    try (InputStream in = snapshot.metadata().getFileSystem().open(snapshot.metadata())) {
      return STATE_FILE
          .matcher(new String(in.readAllBytes(), ISO_8859_1))
          .results()
          .map(MatchResult::group)
          .collect(toSet());
    } catch (IOException e) {
      throw Directories.unavailable("read", snapshot.metadata(), e);
    }
  }

  private static Optional<Snapshot> snapshotIn(Path candidate) {
    Matcher checkpoint = CHECKPOINT.matcher(candidate.getName());
    boolean isCheckpoint = checkpoint.matches();
    if (!isCheckpoint && !candidate.getName().startsWith(Snapshot.SAVEPOINT_PREFIX)) {
      return Optional.empty();
    }
    Path metadata = new Path(candidate, Snapshot.METADATA);
    try {
      Optional<Instant> written =
          Directories.status(metadata)
              .map(status -> Instant.ofEpochMilli(status.getModificationTime()));
      return written.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Snapshot(
                  candidate,
                  isCheckpoint ? Long.parseLong(checkpoint.group(1)) : SnapshotReader.id(metadata),
                  written.get()));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw damaged(candidate, e);
    }
  }

  private static StreamQException damaged(Path snapshot, Exception cause) {
    // A store that is away for a moment must not make the query FAILED.
    if (cause instanceof IOException failure && Outages.explain(failure)) {
      return Directories.unavailable("read", snapshot, failure);
    }
    return new StreamQException(
        StreamQException.Code.UNREADABLE,
        "The checkpoint "
            + snapshot
            + " is damaged: "
            + (cause instanceof EOFException ? "a file ends too early" : cause.getMessage())
            + ".",
        cause);
  }
}
