package dev.streamq.job.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.StreamQException;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.yql.plan.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * Keeps the manifest as numbered files, of which the highest counts. No file is ever replaced, so a
 * crash cannot damage the last good one, and of two commands that race only one can write the next
 * number.
 */
final class ManifestStore {
  private static final int FORMAT_VERSION = 3;
  private static final Pattern FILE = Pattern.compile("manifest-([0-9]{1,18})\\.json");

  private final Path directory;
  private long number;

  ManifestStore(Path directory) {
    this.directory = directory;
  }

  Optional<Manifest> load() {
    List<FileStatus> entries = Directories.list(directory);
    List<Long> numbers =
        entries.stream()
            .map(entry -> FILE.matcher(entry.getPath().getName()))
            .filter(Matcher::matches)
            .map(name -> Long.valueOf(name.group(1)))
            .sorted(Comparator.reverseOrder())
            .toList();
    number = numbers.isEmpty() ? 0 : numbers.get(0);
    for (long candidate : numbers) {
      String json = read(file(candidate));
      // An empty file is a write that was cut short.
      if (!json.isEmpty()) {
        return Optional.of(
            StoredJson.readVersioned(
                json, Manifest.class, FORMAT_VERSION, file(candidate).toString()));
      }
    }
    if (entries.stream()
        .anyMatch(entry -> entry.isDir() && entry.getPath().getName().matches("\\p{XDigit}{24}"))) {
      throw new StreamQException(
          StreamQException.Code.UNREADABLE, directory + " has checkpoints but no manifest.");
    }
    return Optional.empty();
  }

  void save(Manifest manifest) {
    Path file = file(number + 1);
    try {
      FileSystem files = directory.getFileSystem();
      try (FSDataOutputStream out = files.create(file, FileSystem.WriteMode.NO_OVERWRITE)) {
        out.write(StoredJson.writeVersioned(manifest, FORMAT_VERSION).getBytes(UTF_8));
        out.sync();
      }
      number++;
      // The previous file is kept, so that a slow command which read an older manifest cannot write
      // that number again.
      files.delete(file(number - 2), false);
    } catch (FileAlreadyExistsException e) {
      throw overtaken();
    } catch (IOException e) {
      throw Directories.unavailable("write", file, e);
    }
  }

  /** Throws if another command has written since this one did. */
  void requireCurrent() {
    if (Directories.list(directory).stream()
        .anyMatch(entry -> entry.getPath().getName().equals(file(number + 1).getName()))) {
      throw overtaken();
    }
  }

  private StreamQException overtaken() {
    return new StreamQException(
        StreamQException.Code.CONFLICT,
        "Another command is starting the query in " + directory + " right now.");
  }

  private Path file(long fileNumber) {
    return new Path(directory, "manifest-" + fileNumber + ".json");
  }

  private static String read(Path file) {
    try (InputStream in = file.getFileSystem().open(file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw Directories.unavailable("read", file, e);
    }
  }
}
