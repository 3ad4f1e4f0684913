package dev.streamq.job.state.replay;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the state that cannot be computed again from messages. */
public final class Obstacles {
  /** Their state follows from the rows and their order. */
  private static final Pattern BY_ROWS =
      Pattern.compile(
          "(?:local-|global-|incremental-)?group-aggregate|(?:multi-)?join|rank|deduplicate|changelog-normalize|(?:sort-)?limit|sort|sink|lookup-join");

  private Obstacles() {}

  /** A clause that says why the plan's state cannot be rebuilt. Empty if it can. */
  public static Optional<String> in(QueryPlan plan) {
    if (plan.body() instanceof YqlPlan body) {
      return body.nodes().stream()
              .anyMatch(
                  node ->
                      node.operation() instanceof Operation.Scan scan
                          && scan.time() != null
                          && scan.time().readsClock())
          ? Optional.of(
              "windows that use the time of arrival cannot be rebuilt, because the messages do not record that time")
          : Optional.empty();
    }
    return in(FlinkSqlNode.allOf((FlinkSqlPlan) plan.body()), plan);
  }

  /** For some nodes of a Flink SQL plan. */
  static Optional<String> in(Collection<FlinkSqlNode> nodes, QueryPlan plan) {
    ClockUse clock = new ClockUse(FlinkSqlNode.allOf((FlinkSqlPlan) plan.body()));
    return nodes.stream().flatMap(node -> of(node, clock).stream()).findFirst();
  }

  private static Optional<String> of(FlinkSqlNode node, ClockUse clock) {
    if (node.isScan() && node.isForeign()) {
      return Optional.of(node.title() + " cannot give its rows again");
    }
    if (!node.holdsState()) {
      return Optional.empty();
    }
    if (!isKnown(node)) {
      return Optional.of(
          node.title() + " has state that does not follow from the messages and their event times");
    }
    return node.upstream().stream().anyMatch(clock::readsClock)
        ? Optional.of(
            node.title() + " depends on the clock, whose readings the messages do not record")
        : Optional.empty();
  }

  private static boolean isKnown(FlinkSqlNode node) {
    return !node.isAsynchronous()
        && (node.lateness().isPresent() || BY_ROWS.matcher(node.type()).matches());
  }

  /** A clause that says what is lost with the node, if no other could take its place. */
  static Optional<String> heldBy(FlinkSqlNode node) {
    if (node.isForeign()) {
      return Optional.of(
          node.title()
              + " would lose "
              + (node.isScan() ? "its position" : "what it has yet to commit"));
    }
    return node.holdsState() && !isKnown(node)
        ? Optional.of(
            node.title() + " does not go by event time, so the rows that it holds would be lost")
        : Optional.empty();
  }
}
