package dev.streamq.runtime.preview;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.yql.function.Builtin;
import dev.streamq.yql.function.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * The manual's list of functions is made from the library. {@code -Dstreamq.rewrite=true} writes it
 * anew.
 */
class FunctionListTest {
  private static final Path PAGE = Path.of("../docs/yql-function-list.md");
  private static final Set<String> SYNTAX =
      Set.of(
          "AND", "OR", "XOR", "NOT", "IN", "BETWEEN", "CASE", "LIKE", "ILIKE", "MATCH", "REGEXP");
  private static final String START =
      """
      # List of YQL's functions

      `String::Contains(String, String) -> Bool` takes two Strings and gives a Bool. An argument in square brackets may be left out, or given as
      `value AS Name`. A function with `(...)` takes several types, and `(...)(...)` is one that is first given a pattern.
      [Operators and functions](yql-functions.md) explains them, and [Windows](windows.md#aggregates) has the aggregates.

      This page is [generated from the code](architecture.md#how-to-add-a-function).
      """;

  @Test
  void thePageIsUpToDate() throws IOException {
    Map<String, String> modules =
        Library.all().stream()
            .filter(
                function -> function.name().matches("[\\w:]+") && !SYNTAX.contains(function.name()))
            .collect(
                groupingBy(
                    FunctionListTest::moduleOf,
                    TreeMap::new,
                    mapping(FunctionListTest::line, joining())));
    String page =
        modules.entrySet().stream()
            .map(
                module ->
                    "\n## "
                        + (module.getKey().isEmpty() ? "Without a module" : module.getKey())
                        + "\n\n"
                        + module.getValue())
            .collect(joining("", START, ""));
    if (Boolean.getBoolean("streamq.rewrite")) {
      Files.writeString(PAGE, page);
    }

    assertThat(PAGE).content(UTF_8).isEqualTo(page);
  }

  private static String moduleOf(Builtin function) {
    return function.name().substring(0, Math.max(0, function.name().indexOf("::")));
  }

  private static String line(Builtin function) {
    return "- `"
        + function.name()
        + requireNonNullElse(function.signature(), function.curried() ? "(...)(...)" : "(...)")
        + "`"
        + function.aliases().stream().map(alias -> ", or `" + alias + "`").collect(joining())
        + "\n";
  }
}
