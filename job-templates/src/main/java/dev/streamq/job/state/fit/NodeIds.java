package dev.streamq.job.state.fit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.streamq.job.flinksql.CompiledPlanReader;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives the nodes and reads of a Flink SQL plan the ids that they had in the plan before, so that
 * its checkpoint fits.
 */
public final class NodeIds {
  /**
   * A first plan counts its nodes from 1. Later ids come from the meaning, so that none is used
   * again for another.
   */
  private static final int LEAST_NEW = 100_000;

  /** All ids are below this. */
  public static final int LIMIT = 1_000_000;

  private final QueryPlan earlier;
  private final QueryPlan plan;
  private final NodeMeanings before;
  private final NodeMeanings after;
  private final List<FlinkSqlNode> oldNodes;
  private final List<FlinkSqlNode> nodes;

  /** By the id of a new node. */
  private final Map<Integer, FlinkSqlNode> matches = new HashMap<>();

  private NodeIds(QueryPlan earlier, QueryPlan plan) {
    this.earlier = earlier;
    this.plan = plan;
    this.before = new NodeMeanings((FlinkSqlPlan) earlier.body());
    this.after = new NodeMeanings((FlinkSqlPlan) plan.body());
    this.oldNodes = FlinkSqlNode.allOf((FlinkSqlPlan) earlier.body());
    this.nodes = FlinkSqlNode.allOf((FlinkSqlPlan) plan.body());
  }

  /**
   * Nodes keep their ids if they compute the same. Any other pair of plans gives {@code plan} as it
   * is.
   */
  public static QueryPlan byMeaning(@Nullable QueryPlan earlier, QueryPlan plan) {
    return adopt(earlier, plan, false);
  }

  /** Nodes also keep their ids if only the form of their state is the same. */
  public static QueryPlan byShape(@Nullable QueryPlan earlier, QueryPlan plan) {
    return adopt(earlier, plan, true);
  }

  private static QueryPlan adopt(@Nullable QueryPlan earlier, QueryPlan plan, boolean byShape) {
    if (earlier == null
        || !(earlier.body() instanceof FlinkSqlPlan)
        || !(plan.body() instanceof FlinkSqlPlan)) {
      return plan;
    }
    NodeIds ids = new NodeIds(earlier, plan);
    ids.match(node -> node.read().isEmpty(), NodeMeanings::meaningOf);
    if (byShape) {
      ids.match(FlinkSqlNode::keepsRows, NodeMeanings::shapeOf);
    }
    ids.matchReadsOfState();
    ids.match(node -> node.read().isPresent(), NodeMeanings::meaningOf);
    return ids.renamed();
  }

  private void match(
      Predicate<FlinkSqlNode> among, BiFunction<NodeMeanings, FlinkSqlNode, String> likeness) {
    Map<String, List<FlinkSqlNode>> olds =
        oldNodes.stream().filter(among).collect(groupingBy(old -> likeness.apply(before, old)));
    nodes.stream()
        .filter(among)
        .forEach(
            node ->
                olds.getOrDefault(likeness.apply(after, node), List.of())
                    .forEach(old -> pair(node, old)));
  }

  /**
   * Two reads of one table may be at different offsets, and state belongs with those of its own.
   */
  private void matchReadsOfState() {
    for (FlinkSqlNode node : nodes) {
      FlinkSqlNode old = matches.get(node.id());
      if (old != null && node.keepsRows()) {
        List<FlinkSqlNode> oldScans = scansOf(old);
        scansOf(node)
            .forEach(
                scan ->
                    oldScans.stream()
                        .filter(other -> before.meaningOf(other).equals(after.meaningOf(scan)))
                        .forEach(other -> pair(scan, other)));
      }
    }
  }

  private static List<FlinkSqlNode> scansOf(FlinkSqlNode node) {
    return node.upstream().stream().filter(scan -> scan.read().isPresent()).toList();
  }

  private void pair(FlinkSqlNode node, FlinkSqlNode old) {
    if (matches.values().stream().noneMatch(taken -> taken.id() == old.id())) {
      matches.putIfAbsent(node.id(), old);
    }
  }

  private QueryPlan renamed() {
    Set<Integer> takenIds =
        oldNodes.stream().map(FlinkSqlNode::id).collect(toCollection(HashSet::new));
    Set<String> takenUids =
        earlier.reads().stream().map(TopicRead::uid).collect(toCollection(HashSet::new));
    Map<Integer, Integer> ids = new HashMap<>();
    List<TopicRead> reads = new ArrayList<>(plan.reads());
    for (FlinkSqlNode node : nodes) {
      FlinkSqlNode old = matches.get(node.id());
      int id = old == null ? unused(after.meaningOf(node), takenIds) : old.id();
      ids.put(node.id(), id);
      node.read()
          .ifPresent(
              index ->
                  reads.set(
                      index,
                      old == null
                          ? unused(reads.get(index), id, takenUids)
                          : reads
                              .get(index)
                              .withUid(earlier.reads().get(old.read().orElseThrow()).uid())));
    }
    FlinkSqlPlan body = (FlinkSqlPlan) plan.body();
    return plan.with(
        body.withCompiled(
            CompiledPlanReader.renumbered(
                body.compiled().deepCopy(), id -> requireNonNull(ids.get(id)))),
        reads);
  }

  private static int unused(String meaning, Set<Integer> taken) {
    int id = LEAST_NEW + Math.floorMod(meaning.hashCode(), LIMIT / 2);
    while (!taken.add(id)) {
      id++;
    }
    return id;
  }

  private static TopicRead unused(TopicRead read, int node, Set<String> taken) {
    return taken.stream().anyMatch(uid -> TopicRead.areSiblings(read.uid(), uid))
        ? read.withOrdinal(node)
        : read;
  }
}
