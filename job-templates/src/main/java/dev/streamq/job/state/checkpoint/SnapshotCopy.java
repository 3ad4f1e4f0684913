package dev.streamq.job.state.checkpoint;

import static java.util.stream.Collectors.toSet;

import dev.streamq.error.StreamQException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * Makes a copy of a snapshot that can be moved, and that names no transaction of the original.
 *
 * <p>A running job deletes a checkpoint while it is being copied. The copy then goes on with a
 * later one, which mostly has the same files.
 */
public final class SnapshotCopy {
  /** Hears how many of the snapshot's bytes are in the copy. */
  public interface Listener {
    Listener NONE = (done, total) -> {};

    void copied(long done, long total);
  }

  private final Path directory;
  private final Predicate<String> operators;
  private final Listener listener;
  private final Map<String, StoredFile> copied = new TreeMap<>();
  private long done;

  /** {@code operators} says by their uids which ones are copied. */
  public SnapshotCopy(Path directory, Predicate<String> operators, Listener listener) {
    this.directory = directory;
    this.operators = operators;
    this.listener = listener;
  }

  /**
   * Returns the copy's files by name, or nothing if a newer snapshot has taken this one's place.
   */
  public Optional<Map<String, StoredFile>> tryToCopy(
      QueryCheckpoints checkpoints, int generation, Snapshot snapshot) throws InterruptedException {
    try {
      return Optional.of(copy(snapshot));
    } catch (StreamQException e) {
      if (e.code() == StreamQException.Code.MISSING
          && checkpoints
              .newest(generation)
              .filter(newest -> newest.id() != snapshot.id())
              .isPresent()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private Map<String, StoredFile> copy(Snapshot snapshot) throws InterruptedException {
    PortableMetadata metadata =
        QueryCheckpoints.reading(
            snapshot,
            reader ->
                new PortableMetadata(
                    reader.metadata(), operators.and(reader.topicSinks().negate())));
    Map<Path, Long> files = metadata.files();
    Set<String> names = files.keySet().stream().map(Path::getName).collect(toSet());
    copied.keySet().retainAll(names);
    long total = files.values().stream().mapToLong(Long::longValue).sum();
    done = copied.values().stream().mapToLong(StoredFile::bytes).sum();
    // The small files are the newest, and the first to be deleted.
    for (Map.Entry<Path, Long> file :
        files.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList()) {
      String name = file.getKey().getName();
      if (!copied.containsKey(name)) {
        StoredFile stored =
            StoredFile.copy(
                file.getKey(), new Path(directory, name), bytes -> advance(bytes, total));
        if (stored.bytes() != file.getValue()) {
          throw QueryCheckpoints.wrongSize(snapshot, file.getKey());
        }
        copied.put(name, stored);
      }
    }
    Directories.list(directory).stream()
        .map(FileStatus::getPath)
        .filter(file -> !names.contains(file.getName()))
        .forEach(Directories::delete);
    byte[] bytes = metadata.toBytes();
    Directories.write(new Path(directory, Snapshot.METADATA), bytes);
    Map<String, StoredFile> all = new TreeMap<>(copied);
    all.put(Snapshot.METADATA, StoredFile.of(bytes));
    return all;
  }

  private void advance(long bytes, long total) {
    done += bytes;
    listener.copied(done, total);
  }
}
