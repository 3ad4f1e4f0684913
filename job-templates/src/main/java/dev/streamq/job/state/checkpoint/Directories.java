package dev.streamq.job.state.checkpoint;

import dev.streamq.error.StreamQException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Directory operations on any of Flink's file systems, for which a missing directory is an empty
 * one.
 */
public final class Directories {
  private static final int LIST_ATTEMPTS = 100;

  private Directories() {}

  /** A URI, or a local path, in the absolute form that other processes need. */
  public static Path qualified(String location) {
    Path path = new Path(location);
    try {
      return path.makeQualified(path.getFileSystem());
    } catch (IOException e) {
      throw unavailable("reach", path, e);
    }
  }

  public static List<FileStatus> list(Path directory) {
    try {
      for (int attempt = 0; attempt < LIST_ATTEMPTS; attempt++) {
        FileStatus[] entries = tryToList(directory);
        if (entries != null) {
          return List.of(entries);
        }
        if (!directory.getFileSystem().exists(directory)) {
          return List.of();
        }
      }
      throw new IOException("it is not a readable directory");
    } catch (IOException e) {
      throw unavailable("list", directory, e);
    }
  }

  /**
   * Flink says "not found" also if just one entry was deleted during the listing, as old
   * checkpoints are.
   */
  private static FileStatus @Nullable [] tryToList(Path directory) throws IOException {
    try {
      return directory.getFileSystem().listStatus(directory);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  public static Optional<FileStatus> status(Path file) {
    try {
      return Optional.of(file.getFileSystem().getFileStatus(file));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw unavailable("read", file, e);
    }
  }

  /**
   * Reading is kept apart from parsing, so that a store's failure is never taken for wrong bytes.
   */
  public static byte[] read(Path file) {
    try (InputStream in = file.getFileSystem().open(file)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw unlessMissing(file, unavailable("read", file, e));
    }
  }

  /** The failure to read the file, or else that it is not there. */
  static StreamQException unlessMissing(Path file, StreamQException failure) {
    return status(file).isPresent()
        ? failure
        : new StreamQException(
            StreamQException.Code.MISSING,
            "The checkpoint's file " + file + " is not there.",
            failure.getCause());
  }

  /** An object store has a file safe once it is closed, and a local disk only when it is asked. */
  static void sync(Path file, FSDataOutputStream out) throws IOException {
    if (!file.getFileSystem().isDistributedFS()) {
      out.sync();
    }
  }

  public static void write(Path file, byte[] content) {
    try (FSDataOutputStream out =
        file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE)) {
      out.write(content);
      sync(file, out);
    } catch (IOException e) {
      throw unavailable("write", file, e);
    }
  }

  public static void delete(Path path) {
    try {
      // Some S3 servers answer for a directory as for a file, and deleting it then leaves its
      // contents.
      if (path.getFileSystem().isDistributedFS()) {
        list(path).stream()
            .map(FileStatus::getPath)
            .filter(child -> child.depth() > path.depth())
            .forEach(Directories::delete);
      }
      if (!path.getFileSystem().delete(path, true) && path.getFileSystem().exists(path)) {
        throw new IOException("it is still there");
      }
    } catch (IOException e) {
      throw unavailable("delete", path, e);
    }
  }

  public static StreamQException unavailable(String verb, Path path, IOException cause) {
    // The message of such an exception is only a path, and its class is the reason.
    boolean bare =
        cause instanceof java.nio.file.FileSystemException named && named.getReason() == null;
    return new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "Cannot " + verb + " " + path + ": " + (bare ? cause.toString() : cause.getMessage()) + ".",
        cause);
  }
}
