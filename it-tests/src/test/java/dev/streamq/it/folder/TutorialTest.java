package dev.streamq.it.folder;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/tutorial.md from its first block to its last. */
class TutorialTest extends EngineTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\\n(.*?)^```$");
  private static final Pattern FILE = Pattern.compile("(?:--|#) (\\S+\\.\\w+)\\n");

  @TempDir Path directory;

  @Test
  void everyBlockDoesWhatItShows() throws IOException {
    List<MatchResult> blocks =
        BLOCK
            .matcher(Files.readString(Workspace.ROOT.resolve("docs/tutorial.md")))
            .results()
            .toList();
    assertThat(blocks).hasSizeGreaterThan(10);
    for (MatchResult block : blocks) {
      Matcher file = FILE.matcher(block.group(2));
      if (file.lookingAt()) {
        Files.createDirectories(directory.resolve(file.group(1)).getParent());
        Files.writeString(directory.resolve(file.group(1)), block.group(2));
      } else if (block.group(1).equals("sql")) {
        List<String> shown =
            block
                .group(2)
                .lines()
                .filter(line -> line.startsWith("-- "))
                .map(line -> line.substring(3))
                .toList();
        Runnable check = () -> assertShows(streamq(List.of("sql", "-e", block.group(2)), 0), shown);
        // Only a block that changes nothing may be tried again.
        if (block.group(2).startsWith("PREVIEW")) {
          eventually(check::run);
        } else {
          check.run();
        }
      } else {
        assertThat(block.group(1)).isEqualTo("console");
        List<String> lines = block.group(2).lines().toList();
        assertThat(lines.get(0)).startsWith("$ bin/streamq ");
        assertShows(
            streamq(
                Stream.of(lines.get(0).split(" ")).skip(2).toList(),
                block.group(2).contains("FAIL ") ? 1 : 0),
            lines.subList(1, lines.size()));
      }
    }
  }

  private String streamq(List<String> arguments, int exitCode) {
    Stream<String> gateway =
        arguments.get(0).equals("test")
            ? Stream.empty()
            : Stream.of("--gateway", engine.gateway().toString());
    return Child.streamq(
            directory, Stream.concat(arguments.stream(), gateway).toArray(String[]::new))
        .awaitExit(exitCode);
  }

  /** The page may leave out lines, and writes "..." for what it leaves out of one. */
  private static void assertShows(String output, List<String> lines) {
    assertThat(output.replaceAll(" +", " "))
        .containsSubsequence(
            Stream.concat(
                    Stream.of(""),
                    lines.stream()
                        .flatMap(line -> Stream.of(line.replaceAll(" +", " ").split("\\.\\.\\.")))
                        .map(String::strip))
                .toList());
  }
}
