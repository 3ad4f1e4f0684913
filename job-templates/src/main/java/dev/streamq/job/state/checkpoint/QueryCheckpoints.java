package dev.streamq.job.state.checkpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.skip.ReplayRecord;
import java.io.EOFException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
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
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * The directory of one query. Each generation has a subdirectory, into which all of its jobs write.
 */
public final class QueryCheckpoints {
  private static final Pattern CHECKPOINT = Pattern.compile("chk-([0-9]{1,18})");
  private static final Pattern STATE_FILE =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final int READ_ATTEMPTS = 5;
  private static final String WARM_UP = "warm-up";
  private static final String COPYING = "_copying";

  private final Path directory;

  public QueryCheckpoints(Path root, String queryId) {
    this.directory = new Path(root, queryId);
  }

  public Path directory(int generation) {
    return new Path(directory, Integer.toString(generation));
  }

  /**
   * Where a snapshot from another query or from a backup is put. Like a savepoint, no job claims
   * it.
   */
  public Path copyDirectory(int generation) {
    return new Path(directory(generation), Snapshot.SAVEPOINT_PREFIX + "copy");
  }

  /** Marks the directory as that of a query which is to be recorded once its snapshot is here. */
  public void beginCopy() {
    Directories.write(new Path(directory, COPYING), new byte[0]);
  }

  public void endCopy() {
    Directories.delete(new Path(directory, COPYING));
  }

  /** Empty unless a copy has begun and not ended. */
  public Optional<Instant> copyingSince() {
    return Directories.status(new Path(directory, COPYING))
        .map(mark -> Instant.ofEpochMilli(mark.getModificationTime()));
  }

  /**
   * A warm-up's checkpoints lie apart from the generation's own, since they do not show that a job
   * has begun to write.
   */
  public Path warmUpDirectory(int generation) {
    return new Path(directory(generation), WARM_UP);
  }

  public Optional<Snapshot> newestOfWarmUp(int generation) {
    return newestIn(warmUpDirectory(generation));
  }

  public Optional<Progress> progressOfWarmUp(int generation) {
    return progressIn(warmUpDirectory(generation));
  }

  /**
   * Does nothing once the generation has a snapshot of its own, which may use the warm-up's files.
   */
  public void deleteWarmUp(int generation) {
    if (newest(generation).isEmpty()) {
      Directories.delete(directory(generation));
    }
  }

  /**
   * A directory without metadata belongs to a snapshot that never completed, and is passed over.
   */
  public Optional<Snapshot> newest(int generation) {
    return newestIn(directory(generation));
  }

  private static Optional<Snapshot> newestIn(Path parent) {
    return snapshots(parent).max(Comparator.comparingLong(Snapshot::id));
  }

  /**
   * Reads the newest snapshot. A running job may replace it meanwhile, in which case this tries
   * again.
   */
  public Optional<Progress> progress(int generation) {
    return progressIn(directory(generation));
  }

  /** What the generation's replay has put into its state. Each of its snapshots says the same. */
  public ReplayRecord replay(int generation) {
    return readNewest(directory(generation), SnapshotReader::replay)
        .orElseThrow(() -> missing(generation));
  }

  private static Optional<Progress> progressIn(Path parent) {
    return readNewest(parent, SnapshotReader::progress);
  }

  private static <T> Optional<T> readNewest(
      Path parent, FunctionWithException<SnapshotReader, T, IOException> use) {
    for (int attempt = 1; ; attempt++) {
      Optional<Snapshot> newest = newestIn(parent);
      try {
        if (newest.isPresent()) {
          return Optional.of(use.apply(new SnapshotReader(newest.get())));
        }
        if (attempt > 1) {
          return Optional.empty();
        }
      } catch (IOException | RuntimeException e) {
        if (attempt == READ_ATTEMPTS) {
          throw unreadable(newest.orElseThrow().directory(), e);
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
      throw unreadable(snapshot.directory(), e);
    }
    files.forEach(
        (file, size) -> {
          long found =
              Directories.status(file)
                  .orElseThrow(
                      () ->
                          lacks(
                              "The checkpoint "
                                  + snapshot.directory()
                                  + " needs "
                                  + file
                                  + ", which is not there."))
                  .getLen();
          if (found != size) {
            throw wrongSize(snapshot, file);
          }
        });
    return progress;
  }

  /**
   * Reads the newest snapshot of a generation that is known to have had one, and throws if it is
   * missing.
   */
  public Progress required(int generation) {
    return progress(generation).orElseThrow(() -> missing(generation));
  }

  /**
   * The error for a missing checkpoint. It is not reported as damage, since a store that is
   * unavailable can look empty.
   */
  public StreamQException missing(int generation) {
    int newest = newestGeneration();
    return lacks(
        "The query had a checkpoint in "
            + directory(generation)
            + ", and now there is none."
            + (newest > generation
                ? " There is one in "
                    + directory(newest)
                    + ", so the registry may be older than the files."
                : ""));
  }

  private static StreamQException lacks(String message) {
    return new StreamQException(StreamQException.Code.MISSING, message);
  }

  /** The highest generation that has a snapshot, or 0. */
  public int newestGeneration() {
    return Directories.list(directory).stream()
        .map(FileStatus::getPath)
        .filter(QueryCheckpoints::holdsSnapshot)
        .mapToInt(QueryCheckpoints::generationOf)
        .max()
        .orElse(0);
  }

  private static int generationOf(Path path) {
    return path.getName().matches("[0-9]{1,9}") ? Integer.parseInt(path.getName()) : 0;
  }

  private static boolean holdsSnapshot(Path generation) {
    return Directories.list(generation).stream()
        .anyMatch(
            entry ->
                entry.isDir()
                    && Directories.status(new Path(entry.getPath(), Snapshot.METADATA))
                        .isPresent());
  }

  Progress read(Snapshot snapshot) {
    return reading(snapshot, SnapshotReader::progress);
  }

  /** The operators' sizes in the newest snapshot of a generation that is known to have had one. */
  public List<OperatorSize> sizes(int generation) {
    return readNewest(directory(generation), SnapshotReader::sizes)
        .orElseThrow(() -> missing(generation));
  }

  /** Empty if the snapshot has been deleted meanwhile. */
  public Optional<List<OperatorSize>> sizes(Snapshot snapshot) {
    try {
      return Optional.of(reading(snapshot, SnapshotReader::sizes));
    } catch (StreamQException e) {
      if (e.code() == StreamQException.Code.MISSING) {
        return Optional.empty();
      }
      throw e;
    }
  }

  static <T> T reading(
      Snapshot snapshot, FunctionWithException<SnapshotReader, T, IOException> use) {
    try {
      return use.apply(new SnapshotReader(snapshot));
    } catch (IOException | RuntimeException e) {
      throw unreadable(snapshot.directory(), e);
    }
  }

  static StreamQException wrongSize(Snapshot snapshot, Path file) {
    return damaged(snapshot.directory(), file + " has the wrong size", null);
  }

  public List<Snapshot> newestFirst(int generation) {
    return snapshots(directory(generation))
        .sorted(Comparator.comparingLong(Snapshot::id).reversed())
        .toList();
  }

  /**
   * Records that the job has finished. Nothing else would show it, since Flink deletes a finished
   * job's checkpoints and the cluster soon forgets the job.
   */
  public void markFinished(int generation, String jobId) {
    Directories.write(finishMark(generation, jobId), new byte[0]);
  }

  public boolean hasFinished(int generation, String jobId) {
    return Directories.status(finishMark(generation, jobId)).isPresent();
  }

  private Path finishMark(int generation, String jobId) {
    return new Path(directory(generation), "_finished-" + jobId);
  }

  /**
   * Deletes what crashed jobs left in a generation: all that its newest snapshot does not use.
   * Until it has one, its warm-up stays.
   *
   * @param requireNoJob runs between looking and deleting, and throws if a job may have started
   */
  public void sweep(int generation, Runnable requireNoJob) {
    Optional<Snapshot> newest = newest(generation);
    Set<String> used = newest.map(QueryCheckpoints::fileNamesIn).orElse(Set.of());
    List<Path> unused = new ArrayList<>();
    for (FileStatus entry : Directories.list(directory(generation))) {
      if (entry.isDir()
          && !newest
              .map(snapshot -> snapshot.directory().equals(entry.getPath()))
              .orElse(entry.getPath().getName().equals(WARM_UP))) {
        findUnused(entry, used, unused);
      }
    }
    deleteAll(unused, requireNoJob);
  }

  /**
   * Deletes all other generations, except later ones that have a snapshot, since the caller's
   * record may be out of date.
   *
   * @param requireNoNewer runs between looking and deleting, and throws if a generation may have
   *     been added
   */
  public void keepOnly(List<Integer> generations, Runnable requireNoNewer) {
    List<String> names = generations.stream().map(String::valueOf).toList();
    deleteAll(
        Directories.list(directory).stream()
            .map(FileStatus::getPath)
            .filter(path -> !names.contains(path.getName()))
            .filter(
                path -> generationOf(path) < Collections.max(generations) || !holdsSnapshot(path))
            .toList(),
        requireNoNewer);
  }

  private static void deleteAll(List<Path> paths, Runnable guard) {
    for (Path path : paths) {
      guard.run();
      Directories.delete(path);
    }
  }

  public void delete() {
    Directories.delete(directory);
  }

  private static Stream<Snapshot> snapshots(Path parent) {
    return Directories.list(parent).stream().flatMap(entry -> snapshotIn(entry.getPath()).stream());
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
    return STATE_FILE
        .matcher(new String(Directories.read(snapshot.metadata()), ISO_8859_1))
        .results()
        .map(MatchResult::group)
        .collect(toSet());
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
    } catch (StreamQException e) {
      // A savepoint may be retired between looking and reading.
      if (e.code() == StreamQException.Code.MISSING) {
        return Optional.empty();
      }
      throw e;
    } catch (IOException e) {
      throw unreadable(candidate, e);
    }
  }

  /**
   * Reports damage only if bytes were read and are wrong. A failure of the store is passed on as it
   * is.
   */
  private static StreamQException unreadable(Path snapshot, Exception cause) {
    if (cause instanceof StreamQException known
        && known.code() != StreamQException.Code.UNREADABLE) {
      return known;
    }
    return damaged(
        snapshot,
        cause instanceof EOFException
            ? "a file ends too early"
            : String.valueOf(cause.getMessage()),
        cause);
  }

  private static StreamQException damaged(Path snapshot, String reason, @Nullable Exception cause) {
    return new StreamQException(
        StreamQException.Code.UNREADABLE,
        "The checkpoint " + snapshot + " is damaged: " + reason + ".",
        cause);
  }
}
