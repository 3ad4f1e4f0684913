package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The scripts in {@code examples}. */
public final class Examples {
  private Examples() {}

  /** Runs one that ends with a PREVIEW of one column, and then with its rows as comments. */
  public static void check(Sql sql, String file) throws IOException {
    check(sql, file, script -> script);
  }

  public static void check(Sql sql, String file, UnaryOperator<String> edit) throws IOException {
    String script = edit.apply(Files.readString(Workspace.ROOT.resolve("examples").resolve(file)));
    String end = script.substring(script.lastIndexOf("PREVIEW"));
    List<String> shown = end.lines().skip(1).map(line -> line.substring("-- ".length())).toList();
    sql.runAsWritten(script);
    eventually(
        () ->
            assertThat(sql.runAsWritten(end))
                .flatExtracting(Map::values)
                .isNotEmpty()
                .containsExactlyElementsOf(shown));
  }
}
