package dev.streamq.checkpoint;

import dev.streamq.error.StreamQException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * Directory operations on any of Flink's file systems, for which a missing directory is an empty
 * one.
 */
public final class Directories {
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
      FileStatus[] entries = directory.getFileSystem().listStatus(directory);
      if (entries == null && directory.getFileSystem().exists(directory)) {
        throw new IOException("it is not a readable directory");
      }
      return entries == null ? List.of() : List.of(entries);
    } catch (FileNotFoundException e) {
      return List.of();
    } catch (IOException e) {
      throw unavailable("list", directory, e);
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

  static void delete(Path path) {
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
    return new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "Cannot " + verb + " " + path + ": " + cause.getMessage() + ".",
        cause);
  }
}
