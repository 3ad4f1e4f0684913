package dev.streamq.job.state.fit;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * For KEEP_STATE = TRUE: whether state that the old body computed has the form that the new one
 * needs.
 */
public final class ShapeFit {
  private ShapeFit() {}

  /**
   * Throws unless it has. A Flink SQL plan must have its ids from {@link NodeIds#byShape}.
   *
   * @return for each YQL window of the new plan, the uid of the old one whose state it takes
   */
  public static Map<String, String> require(@Nullable QueryPlan from, QueryPlan to) {
    if (from == null || from.checkpointsDisabled() || to.checkpointsDisabled()) {
      throw refusal("there is no state that can be read");
    }
    if (from.body() instanceof YqlPlan before && to.body() instanceof YqlPlan after) {
      if (!after.readsLike(before, true)) {
        throw refusal("the new body decodes its messages in another way");
      }
      return windows(before, after);
    }
    if (!(from.body() instanceof FlinkSqlPlan before)
        || !(to.body() instanceof FlinkSqlPlan after)) {
      throw refusal("the two languages store their state in different forms");
    }
    NodeMeanings oldShapes = new NodeMeanings(before);
    NodeMeanings shapes = new NodeMeanings(after);
    Map<Integer, FlinkSqlNode> olds = FlinkSqlNode.byId(before);
    for (FlinkSqlNode node : FlinkSqlNode.allOf(after)) {
      FlinkSqlNode old = olds.get(node.id());
      if ((node.keepsRows() || (node.isScan() && node.isForeign()))
          && (old == null || !oldShapes.shapeOf(old).equals(shapes.shapeOf(node)))) {
        throw refusal(
            "the old body has nothing with the same keys, functions, lengths of time and column types as "
                + node.title()
                + ", which Flink describes as "
                + node.json().path("description").asText());
      }
    }
    return Map.of();
  }

  private static Map<String, String> windows(YqlPlan before, YqlPlan after) {
    Map<String, List<Object>> olds = shapesOf(before);
    Map<String, List<Object>> shapes = shapesOf(after);
    Map<String, String> taken = new HashMap<>();
    shapes.keySet().stream().filter(olds::containsKey).forEach(uid -> taken.put(uid, uid));
    shapes.forEach(
        (uid, shape) ->
            taken.computeIfAbsent(
                uid,
                any ->
                    olds.keySet().stream()
                        .filter(old -> shape.equals(olds.get(old)) && !taken.containsValue(old))
                        .findFirst()
                        .orElseThrow(
                            () ->
                                refusal(
                                    "the old body has no window with the same length, hop, aggregates and types of keys"))));
    return taken;
  }

  private static Map<String, List<Object>> shapesOf(YqlPlan plan) {
    Map<String, List<Object>> shapes = new LinkedHashMap<>();
    for (YqlPlan.Node node : plan.nodes()) {
      if (node.operation() instanceof Operation.Window window) {
        shapes.put(
            requireNonNull(node.uid()),
            List.of(
                window.length(),
                window.hop(),
                String.valueOf(window.zone()),
                window.keys().stream().map(Expression::type).toList(),
                window.aggregates().stream()
                    .map(
                        aggregate ->
                            List.of(
                                aggregate.method(),
                                aggregate.input().type(),
                                aggregate.distinct(),
                                aggregate.limit(),
                                aggregate.type()))
                    .toList()));
      }
    }
    return shapes;
  }

  private static StreamQException refusal(String reason) {
    return new StreamQException(
        StreamQException.Code.CONFLICT,
        "KEEP_STATE = TRUE cannot keep the state: "
            + reason
            + ". Remove the option, and EXPLAIN says whether a replay can rebuild it.");
  }
}
