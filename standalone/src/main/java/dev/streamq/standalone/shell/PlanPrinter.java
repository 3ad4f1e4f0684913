package dev.streamq.standalone.shell;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.streamq.gateway.statement.deploy.Step;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Shows what applying a folder would do. */
public final class PlanPrinter {
  private static final int CONTEXT_LINES = 2;
  private static final int FILE_HEADER_LINES = 2;
  private static final String INDENT = "    ";

  private PlanPrinter() {}

  public static void print(List<Step> steps, PrintWriter out) {
    for (Step step : steps) {
      if (step.action() != Step.Action.KEEP
          || step.kind().equals(Step.QUERY)
          || !step.remark().isEmpty()) {
        out.println(
            title(step)
                + (step.place().isEmpty() ? "" : " (" + TerminalText.harmless(step.place()) + ")")
                + (step.verdict().isEmpty() ? "" : ": " + step.verdict()));
        Stream.concat(step.remark().lines(), diff(step))
            .forEach(line -> out.println(INDENT + TerminalText.harmless(line)));
      }
    }
    out.printf(
        "%n%d to create, %d to change, %d to drop%s.%n",
        count(steps, Step.Action.CREATE),
        count(steps, Step.Action.CHANGE) + count(steps, Step.Action.RENAME),
        count(steps, Step.Action.DROP),
        count(steps, Step.Action.REFUSE) == 0
            ? ""
            : ", and "
                + count(steps, Step.Action.REFUSE)
                + " that would lose state or messages and need --force");
  }

  public static void printJson(List<Step> steps, PrintWriter out) {
    ObjectNode plan =
        JsonNodeFactory.instance
            .objectNode()
            .put("format_version", 1)
            .put("has_changes", hasChanges(steps));
    ArrayNode list = plan.putArray("steps");
    for (Step step : steps) {
      list.addObject()
          .put("action", step.action().name().toLowerCase(Locale.ROOT))
          .put("kind", step.kind())
          .put("name", step.name())
          .put("place", step.place())
          .put("verdict", step.verdict())
          .put("remark", step.remark())
          .put("before", step.before())
          .put("after", step.after());
    }
    out.println(plan.toPrettyString());
  }

  /** Whether {@code apply} would do anything, or refuse to. */
  public static boolean hasChanges(List<Step> steps) {
    return steps.stream()
        .anyMatch(step -> step.action() == Step.Action.REFUSE || !step.statements().isEmpty());
  }

  static String title(Step step) {
    return step.action().name().toLowerCase(Locale.ROOT)
        + " "
        + step.kind()
        + " "
        + TerminalText.harmless(step.name());
  }

  static long count(List<Step> steps, Step.Action action) {
    return steps.stream().filter(step -> step.action() == action).count();
  }

  private static Stream<String> diff(Step step) {
    List<String> before = step.before().lines().toList();
    if (before.isEmpty()) {
      return step.after().lines().map(line -> "+" + line);
    }
    return UnifiedDiffUtils.generateUnifiedDiff(
            "", "", before, DiffUtils.diff(before, step.after().lines().toList()), CONTEXT_LINES)
        .stream()
        .skip(FILE_HEADER_LINES);
  }
}
