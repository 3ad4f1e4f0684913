package dev.streamq.standalone.shell;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads scripts from disk. */
public final class ScriptFiles {
  /** Of all files together, in characters. */
  private static final int MAX_FOLDER = 16 << 20;

  private ScriptFiles() {}

  public static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return Script.read(in);
    } catch (StreamQException e) {
      throw new StreamQException(e.code(), file + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw StreamQException.invalid(
          "Cannot read "
              + file
              + ": "
              + (e instanceof NoSuchFileException ? "there is no such file" : e.getMessage())
              + ".");
    }
  }

  /** A folder's texts by their paths. */
  public record Contents(Map<String, String> definitions, Map<String, String> tests) {}

  /** The {@code .sql} files at any depth. Names that start with a dot are passed over. */
  public static Contents readFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw StreamQException.invalid(
          folder + " is not a directory. Name the folder that holds the .sql files.");
    }
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder, java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
      files =
          all.filter(file -> isScript(folder.relativize(file)) && !Files.isDirectory(file))
              .toList();
    }
    Contents contents = new Contents(new TreeMap<>(), new TreeMap<>());
    long length = 0;
    for (Path file : files) {
      String text = read(file);
      length += text.length();
      if (length > MAX_FOLDER) {
        throw StreamQException.invalid(
            "The scripts in "
                + folder
                + " have more than "
                + MAX_FOLDER
                + " characters. Split the folder.");
      }
      (isOfTests(file, text) ? contents.tests() : contents.definitions())
          .put(file.normalize().toString(), text);
    }
    // With --prune, a mistyped path would drop every query.
    if (contents.definitions().isEmpty()) {
      throw StreamQException.invalid(
          files.isEmpty()
              ? "There is no .sql file in " + folder + ". Check the path."
              : "There are only tests in "
                  + folder
                  + ". Name the folder that holds their queries too.");
    }
    return contents;
  }

  /**
   * The name alone does not tell, since {@code x.test.sql} may define what a test environment runs.
   */
  private static boolean isOfTests(Path file, String text) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".test.sql")
        && Script.split(text).stream().limit(1).allMatch(ScriptStatement::isTest);
  }

  private static boolean isScript(Path relative) {
    return relative.toString().toLowerCase(Locale.ROOT).endsWith(".sql")
        && IntStream.range(0, relative.getNameCount())
            .noneMatch(i -> relative.getName(i).toString().startsWith("."));
  }
}
