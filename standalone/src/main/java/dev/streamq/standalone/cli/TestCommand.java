package dev.streamq.standalone.cli;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.test.TestRunner;
import dev.streamq.standalone.embedded.TestFlink;
import dev.streamq.standalone.shell.ScriptFiles;
import dev.streamq.standalone.shell.TestReport;
import dev.streamq.yql.parser.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** {@code streamq test}. */
@CommandLine.Command(
    name = "test",
    description = "Run the tests in *.test.sql files. Needs no broker and no gateway.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TestCommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.CommandSpec command;

  @CommandLine.Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "A folder of queries and their tests, or one file of tests in such a folder.")
  List<Path> paths;

  @CommandLine.Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Also write the results there, as JUnit's XML.")
  @Nullable Path junit;

  @CommandLine.Option(
      names = "--lib",
      paramLabel = "DIR",
      description = "Jars with further formats or functions.")
  List<Path> libraries = new ArrayList<>();

  @CommandLine.Mixin ParameterFlags parameters;

  @Override
  public Integer call() throws Exception {
    TestReport report = new TestReport(command.commandLine().getOut());
    try {
      run(report);
    } catch (Exception e) {
      report.addError(Failures.describe(e));
      throw e;
    } finally {
      if (junit != null) {
        report.writeJunit(junit);
      }
    }
    return report.hasPassed() ? 0 : 1;
  }

  private void run(TestReport report) throws Exception {
    List<ScriptFiles.Contents> folders = new ArrayList<>();
    for (Path path : paths) {
      folders.add(read(path));
    }
    parameters.requireUsed(command.commandLine().getErr());
    try (TestFlink flink = new TestFlink()) {
      for (ScriptFiles.Contents folder : folders) {
        TestRunner runner = new TestRunner(folder.definitions(), flink.scratch(), flink::cluster);
        folder.tests().forEach((file, text) -> runner.run(file, text, report::add));
      }
    }
    report.printTotal();
  }

  private ScriptFiles.Contents read(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw StreamQException.invalid("There is no " + path + ". Check the path.");
    }
    boolean isFolder = Files.isDirectory(path);
    ScriptFiles.Contents folder =
        ScriptFiles.readFolder(
            isFolder ? path : requireNonNullElse(path.getParent(), Path.of(".")));
    Map<String, String> tests = new TreeMap<>(folder.tests());
    tests.keySet().removeIf(file -> !isFolder && !file.equals(path.normalize().toString()));
    if (tests.values().stream().allMatch(text -> Script.split(text).isEmpty())) {
      throw StreamQException.invalid(
          "There is no test in "
              + path
              + ". A test is a TEST statement, in a file that holds nothing else and whose name ends in .test.sql.");
    }
    return new ScriptFiles.Contents(parameters.bind(folder.definitions()), parameters.bind(tests));
  }
}
