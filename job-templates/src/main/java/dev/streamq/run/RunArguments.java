package dev.streamq.run;

import dev.streamq.error.StreamQException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command line of {@code streamq-job.jar}. */
record RunArguments(String file, String stateDirectory, @Nullable String kafka) {
  private static final String USAGE =
      "Usage: flink run streamq-job.jar --file query.sql --state-dir URI [--kafka HOST:PORT]";
  private static final Set<String> FLAGS = Set.of("--file", "--state-dir", "--kafka");

  static RunArguments parse(String... arguments) {
    Map<String, String> values = new HashMap<>();
    Iterator<String> rest = List.of(arguments).iterator();
    while (rest.hasNext()) {
      String[] flag = rest.next().split("=", 2);
      if (!FLAGS.contains(flag[0])) {
        throw wrong("Unknown argument " + flag[0]);
      }
      if (flag.length == 1 && !rest.hasNext()) {
        throw wrong(flag[0] + " needs a value");
      }
      if (values.put(flag[0], flag.length == 2 ? flag[1] : rest.next()) != null) {
        throw wrong(flag[0] + " is given twice");
      }
    }
    return new RunArguments(
        required(values, "--file"), required(values, "--state-dir"), values.get("--kafka"));
  }

  private static String required(Map<String, String> values, String flag) {
    return Optional.ofNullable(values.get(flag))
        .filter(value -> !value.isBlank())
        .orElseThrow(() -> wrong(flag + " is missing"));
  }

  private static StreamQException wrong(String problem) {
    return StreamQException.invalid(problem + ". " + USAGE);
  }
}
