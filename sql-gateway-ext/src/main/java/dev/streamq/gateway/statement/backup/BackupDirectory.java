package dev.streamq.gateway.statement.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.StoredFile;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;

/** The files of one backup. The list of checksums is written last, and marks it as complete. */
final class BackupDirectory {
  private static final String INDEX = "backup.json";
  private static final String CHECKSUMS = "SHA256SUMS";
  private static final Pattern LINE = Pattern.compile("(?m)^(\\p{XDigit}{64})  (\\S+)$");
  private static final long MAX_INDEX_BYTES = 256 << 20;

  private final Path root;

  /** By the path below the root. */
  private final Map<String, String> checksums = new TreeMap<>();

  BackupDirectory(String location) {
    if (location.isBlank()) {
      throw StreamQException.invalid(
          "A backup needs a directory or a URI, such as s3://bucket/backups/monday.");
    }
    this.root = Directories.qualified(location);
  }

  Path root() {
    return root;
  }

  QueryCheckpoints checkpointsOf(Query query) {
    return new QueryCheckpoints(root, query.id());
  }

  Path snapshotOf(Query query) {
    return checkpointsOf(query).copyDirectory(query.execution().started().generation());
  }

  boolean exists() {
    return !Directories.list(root).isEmpty();
  }

  void requireEmpty() {
    if (exists()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          root + " is not an empty directory. Give a new or empty one for each backup.");
    }
  }

  void add(Query query, Map<String, StoredFile> files) {
    files.forEach((name, file) -> checksums.put(pathOf(query, name), file.checksum()));
  }

  void complete(BackupIndex index) {
    byte[] bytes = index.toBytes();
    Directories.write(new Path(root, INDEX), bytes);
    // The index comes last, so that a list which is cut short lacks it.
    String lines =
        Stream.concat(
                checksums.entrySet().stream(),
                Stream.of(Map.entry(INDEX, StoredFile.of(bytes).checksum())))
            .map(file -> file.getValue() + "  " + file.getKey() + "\n")
            .collect(joining());
    Directories.write(new Path(root, CHECKSUMS), lines.getBytes(UTF_8));
  }

  /** Throws unless the backup is complete, and its index is sound. */
  BackupIndex open() {
    if (!exists()) {
      throw new StreamQException(
          StreamQException.Code.NOT_FOUND,
          "There is no backup in "
              + root
              + ". It is the gateway that looks there, on its own machine.");
    }
    if (Directories.status(new Path(root, CHECKSUMS)).isEmpty()) {
      throw StreamQException.invalid(
          root
              + " holds no complete backup: it has no file "
              + CHECKSUMS
              + ", which is written last. Use another backup.");
    }
    LINE.matcher(new String(read(CHECKSUMS), UTF_8))
        .results()
        .forEach(line -> checksums.put(line.group(2), line.group(1)));
    byte[] bytes = read(INDEX);
    requireSound(INDEX, StoredFile.of(bytes));
    return BackupIndex.of(bytes);
  }

  /** Throws unless each file of the snapshot is there with its size, and its metadata is sound. */
  void requireWhole(Query query, Map<String, Long> files) {
    files.forEach(
        (name, size) -> {
          String path = pathOf(query, name);
          if (sizeOf(path) != size) {
            throw damaged(path + " has the wrong size");
          }
          if (name.equals(Snapshot.METADATA)) {
            requireSound(path, StoredFile.of(read(path)));
          }
        });
  }

  /** Copies a file of the query's snapshot into the directory, and throws if it is damaged. */
  StoredFile copy(Query query, String name, Path directory, LongConsumer copied)
      throws InterruptedException {
    String path = pathOf(query, name);
    StoredFile file = StoredFile.copy(new Path(root, path), new Path(directory, name), copied);
    requireSound(path, file);
    return file;
  }

  private byte[] read(String path) {
    if (sizeOf(path) > MAX_INDEX_BYTES) {
      throw damaged(path + " is larger than the limit of " + (MAX_INDEX_BYTES >> 20) + " MiB");
    }
    return Directories.read(new Path(root, path));
  }

  private long sizeOf(String path) {
    return Directories.status(new Path(root, path))
        .orElseThrow(() -> damaged(path + " is missing"))
        .getLen();
  }

  private void requireSound(String path, StoredFile file) {
    if (!file.checksum().equals(checksums.get(path))) {
      throw damaged(path + " does not have the checksum that " + CHECKSUMS + " gives");
    }
  }

  /** No name from the index may lead out of the snapshot's directory. */
  private String pathOf(Query query, String name) {
    if (!query.id().matches("\\p{XDigit}+") || !name.matches("[\\w-][\\w.-]*")) {
      throw damaged(INDEX + " names a file that cannot belong to it");
    }
    return String.join(
        "/",
        query.id(),
        snapshotOf(query).getParent().getName(),
        snapshotOf(query).getName(),
        name);
  }

  private StreamQException damaged(String reason) {
    return new StreamQException(
        StreamQException.Code.UNREADABLE,
        "The backup in "
            + root
            + " is damaged: "
            + reason
            + ". Use another copy of it, or another backup.");
  }
}
