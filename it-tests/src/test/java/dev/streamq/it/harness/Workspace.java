package dev.streamq.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The checkout under test, and scratch directories that are kept for a look after a failure. */
public final class Workspace {
  public static final Path ROOT = Path.of(System.getProperty("streamq.root"));

  /** Whether a profile has asked for the full length of the long tests. */
  public static final boolean LONG_RUN = Boolean.getBoolean("streamq.long");

  private static final Path SCRATCH = Path.of(System.getProperty("streamq.scratch"));

  private Workspace() {}

  public static Path newDirectory(String name) {
    return unchecked(
        () -> {
          Path directory = SCRATCH.resolve(name);
          FileUtils.deleteDirectory(directory.toFile());
          return Files.createDirectories(directory);
        });
  }

  /** Every file and directory below, while a job may be adding and deleting them. */
  public static List<Path> below(Path directory) {
    File[] children = requireNonNullElse(directory.toFile().listFiles(), new File[0]);
    return Stream.of(children)
        .map(File::toPath)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child).stream()))
        .toList();
  }

  /** The files below that hold the ASCII text. Those that vanish meanwhile are passed over. */
  public static List<Path> filesWith(String text, Path directory) {
    return below(directory).stream()
        .filter(file -> Files.isRegularFile(file) && unchecked(() -> holds(file, text)))
        .toList();
  }

  private static boolean holds(Path file, String text) throws IOException {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1).contains(text);
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  public static long size(Path directory) {
    return below(directory).stream()
        .map(Path::toFile)
        .filter(File::isFile)
        .mapToLong(File::length)
        .sum();
  }

  public static void copy(Path from, Path to) {
    for (Path source : below(from)) {
      Path target = to.resolve(from.relativize(source));
      unchecked(
          () ->
              Files.isDirectory(source)
                  ? Files.createDirectories(target)
                  : Files.copy(
                      source,
                      Files.createDirectories(target.getParent()).resolve(target.getFileName())));
    }
  }

  public static <T> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
