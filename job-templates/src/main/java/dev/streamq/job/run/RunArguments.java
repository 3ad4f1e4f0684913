package dev.streamq.job.run;

import dev.streamq.error.StreamQException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command line of {@code streamq-job.jar}. It has either a file or a template. */
record RunArguments(
    @Nullable String file,
    @Nullable String template,
    Map<String, String> parameters,
    String stateDirectory,
    @Nullable String kafka,
    @Nullable String schemaRegistry) {
  private static final String USAGE =
      "Usage: flink run streamq-job.jar (--file query.sql | --template NAME) [--param KEY=VALUE]... --state-dir URI [--kafka HOST:PORT] [--schema-registry URL]";
  private static final Set<String> FLAGS =
      Set.of("--file", "--template", "--param", "--state-dir", "--kafka", "--schema-registry");

  static RunArguments parse(String... arguments) {
    Map<String, String> values = new HashMap<>();
    Map<String, String> parameters = new HashMap<>();
    Iterator<String> rest = List.of(arguments).iterator();
    while (rest.hasNext()) {
      String[] flag = rest.next().split("=", 2);
      if (!FLAGS.contains(flag[0])) {
        throw wrong("Unknown argument " + flag[0]);
      }
      if (flag.length == 1 && !rest.hasNext()) {
        throw wrong(flag[0] + " needs a value");
      }
      String value = flag.length == 2 ? flag[1] : rest.next();
      if (flag[0].equals("--param")) {
        addParameter(value, parameters);
      } else if (values.put(flag[0], value) != null) {
        throw wrong(flag[0] + " is given twice");
      }
    }
    values.values().removeIf(String::isBlank);
    if (values.containsKey("--file") == values.containsKey("--template")) {
      throw wrong("Give either --file or --template");
    }
    String stateDirectory =
        Optional.ofNullable(values.get("--state-dir"))
            .orElseThrow(() -> wrong("--state-dir is missing"));
    return new RunArguments(
        values.get("--file"),
        values.get("--template"),
        parameters,
        stateDirectory,
        values.get("--kafka"),
        values.get("--schema-registry"));
  }

  private static void addParameter(String given, Map<String, String> parameters) {
    String[] pair = given.split("=", 2);
    if (pair.length < 2) {
      throw wrong("--param " + given + " has no =");
    }
    if (parameters.put(pair[0], pair[1]) != null) {
      throw wrong("The parameter " + pair[0] + " is given twice");
    }
  }

  private static StreamQException wrong(String problem) {
    return StreamQException.invalid(problem + ". " + USAGE);
  }
}
