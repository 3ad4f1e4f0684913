package dev.streamq.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Examples;
import dev.streamq.it.harness.Queries;
import dev.streamq.it.harness.Workspace;
import dev.streamq.yql.ast.Alternative;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each part of YQL that is left out is refused with the name of an example, and that example runs.
 */
class AlternativesTest extends EngineTest {
  @TempDir private Path directory;

  private static String refused(Alternative part) {
    return switch (part) {
      case PATTERNS -> body("SELECT * FROM $in MATCH_RECOGNIZE (PATTERN (a) DEFINE a AS TRUE)");
      case RUNNING_TOTALS -> body("SELECT Data, COUNT(*) AS n FROM $in GROUP BY Data");
      case FILES -> "CREATE EXTERNAL DATA SOURCE s3 WITH (SOURCE_TYPE = 'ObjectStorage')";
      case METRICS -> "CREATE EXTERNAL DATA SOURCE m WITH (SOURCE_TYPE = 'Solomon')";
      case PYTHON ->
          body(
              "SELECT Python3::f(Callable<(String) -> String>, 'def f(x): return x')(Data) FROM $in");
      case VARIANT -> body("SELECT Variant(Data, '0', Variant<String, Int32>) FROM $in");
    };
  }

  private static String body(String select) {
    return Queries.create(Queries.OFTEN, "DO BEGIN INSERT INTO $out " + select + " END DO");
  }

  @ParameterizedTest
  @EnumSource
  void theRefusalNamesAnExampleThatRuns(Alternative part) throws IOException {
    assertThat(sql.error(refused(part))).contains(part.example()).containsIgnoringCase("line 1");

    Files.createDirectory(directory.resolve("prices"));
    if (part == Alternative.PYTHON) {
      run(
          "javac",
          "-proc:none",
          "-cp",
          System.getProperty("java.class.path"),
          "-d",
          directory,
          Workspace.ROOT.resolve("examples/flink-sql/Initials.java"));
      run("jar", "cf", directory.resolve("initials.jar"), "-C", directory, "Initials.class");
    }
    Examples.check(
        sql,
        part.example().substring("examples/".length()),
        script -> script.replace("/tmp/streamq-examples", directory.toString()));
  }

  private static void run(String tool, Object... arguments) {
    assertThat(
            ToolProvider.findFirst(tool)
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    Stream.of(arguments).map(Object::toString).toArray(String[]::new)))
        .isZero();
  }
}
