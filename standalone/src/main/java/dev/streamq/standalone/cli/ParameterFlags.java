package dev.streamq.standalone.cli;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.standalone.shell.ScriptFiles;
import dev.streamq.yql.parser.ScriptParameters;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The values of the {@code $name}s in a folder's scripts. */
final class ParameterFlags {
  private static final Pattern PAIR =
      Pattern.compile("(?s)\\s*\\$?([\\p{L}_][\\p{L}_0-9]*)\\s*=(.*)");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

  @CommandLine.Option(
      names = "--param",
      paramLabel = "KEY=VALUE",
      description = "The value of $KEY in the scripts.")
  List<String> pairs = new ArrayList<>();

  @CommandLine.Option(
      names = "--param-file",
      paramLabel = "FILE",
      description = "Holds a KEY=VALUE on each line. A later file wins, and --param wins over all.")
  List<Path> files = new ArrayList<>();

  private @Nullable ScriptParameters parameters;

  /** The scripts, which are texts by their names, with their parameters bound. */
  Map<String, String> bind(Map<String, String> scripts) {
    if (parameters == null) {
      parameters = new ScriptParameters(values());
    }
    Map<String, String> bound = new TreeMap<>();
    List<String> errors = new ArrayList<>();
    for (Map.Entry<String, String> script : scripts.entrySet()) {
      try {
        bound.put(script.getKey(), parameters.bind(script.getValue()));
      } catch (StreamQException e) {
        errors.add(new SourcePosition(1, 1).inFile(script.getKey(), Failures.describe(e)));
      }
    }
    if (!errors.isEmpty()) {
      throw StreamQException.invalid(String.join("\nError: ", errors));
    }
    return bound;
  }

  /**
   * A misspelt name would leave a DECLARE at its default. A file may serve several folders, so its
   * names only get a warning.
   */
  void requireUsed(PrintWriter warnings) {
    for (String name : requireNonNull(parameters).unused()) {
      String problem = "No script has the parameter $" + name + ".";
      if (fromFlags().containsKey(name)) {
        throw StreamQException.invalid(problem + " Check the name, or remove that --param.");
      }
      warnings.println("Warning: " + problem);
    }
  }

  private Map<String, String> values() {
    Map<String, String> values = new HashMap<>();
    files.forEach(file -> values.putAll(fromFile(file)));
    values.putAll(fromFlags());
    return values;
  }

  private Map<String, String> fromFlags() {
    Map<String, String> values = new HashMap<>();
    pairs.forEach(pair -> add(pair, value -> value, "--param", values));
    return values;
  }

  private static Map<String, String> fromFile(Path file) {
    Map<String, String> values = new HashMap<>();
    List<String> lines =
        ScriptFiles.read(file).replaceFirst("^\uFEFF", "").lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      String place = file + ":" + (i + 1);
      if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
        add(lines.get(i), value -> unquoted(value.strip(), place), place, values);
      }
    }
    return values;
  }

  private static String unquoted(String value, String place) {
    if (QUOTED.matcher(value).matches()) {
      return value.substring(1, value.length() - 1);
    }
    if (value.matches("(?s)[\"'].*|.*\\s#.*")) {
      throw StreamQException.invalid(
          place
              + ": It is unclear where this value ends. Put all of it in quotes of a kind that it does not hold, and any comment on a line of its own.");
    }
    return value;
  }

  /** No error quotes a value. */
  private static void add(
      String text, UnaryOperator<String> reader, String place, Map<String, String> values) {
    Matcher pair = PAIR.matcher(text);
    if (!pair.matches()) {
      throw StreamQException.invalid(
          place + ": Write KEY=VALUE, with a KEY of letters, digits and underscores.");
    }
    if (values.put(pair.group(1), reader.apply(pair.group(2))) != null) {
      throw StreamQException.invalid(
          place + ": The parameter " + pair.group(1) + " is given twice. Remove one.");
    }
  }
}
