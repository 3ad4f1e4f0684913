package dev.streamq.job.state.fit;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides whether the checkpoint of one plan can be restored into another as it is. */
public final class StateFit {
  private StateFit() {}

  /**
   * Each piece of state must reach the operator that wrote it. If the new plan has state, all of it
   * must be in the old one, and reads and writes may be added or removed. A Flink SQL plan must
   * have its ids from {@link NodeIds}.
   */
  public static boolean fits(QueryPlan from, QueryPlan to) {
    if (from.checkpointsDisabled() != to.checkpointsDisabled()) {
      return false;
    }
    boolean fewerWrites = to.writes().size() < from.writes().size();
    if (from.body() instanceof YqlPlan before && to.body() instanceof YqlPlan after) {
      return after.readsLike(before, fewerWrites)
          && (to.windowUids().isEmpty()
              ? identity(to).equals(identity(from))
              : from.windowUids().containsAll(to.windowUids()));
    }
    return from.body() instanceof FlinkSqlPlan
        && to.body() instanceof FlinkSqlPlan
        && tablesFit(from, to)
        && (fewerWrites || !mergesReads(from, to));
  }

  /** For a YQL plan without windows. */
  private static List<Object> identity(QueryPlan plan) {
    return List.of(
        ((YqlPlan) plan.body())
            .nodes().stream().map(YqlPlan.Node::uid).filter(Objects::nonNull).collect(toSet()),
        uidsOf(plan),
        plan.writes().stream()
            .map(
                write -> List.of(Optional.ofNullable(write.cluster().dataSource()), write.topics()))
            .toList());
  }

  private static boolean tablesFit(QueryPlan from, QueryPlan to) {
    FlinkSqlPlan before = (FlinkSqlPlan) from.body();
    FlinkSqlPlan after = (FlinkSqlPlan) to.body();
    NodeMeanings oldMeanings = new NodeMeanings(before);
    NodeMeanings meanings = new NodeMeanings(after);
    Map<Integer, FlinkSqlNode> olds = FlinkSqlNode.byId(before);
    Predicate<FlinkSqlNode> isKept =
        node -> {
          FlinkSqlNode old = olds.get(node.id());
          return old != null
              && oldMeanings.meaningOf(old).equals(meanings.meaningOf(node))
              && (!node.keepsRows() || readsOf(old, from).equals(readsOf(node, to)));
        };
    List<FlinkSqlNode> nodes = FlinkSqlNode.allOf(after);
    if (nodes.stream().noneMatch(node -> node.keepsRows() || node.isForeign())) {
      return nodes.size() == olds.size() && nodes.stream().allMatch(isKept);
    }
    return nodes.stream()
        .filter(node -> node.keepsRows() || (node.isScan() && node.isForeign()))
        .allMatch(isKept);
  }

  /**
   * Whether a read is gone whose rows may now come from another that goes on at its own offsets.
   */
  private static boolean mergesReads(QueryPlan from, QueryPlan to) {
    List<String> before = uidsOf(from);
    List<String> after = uidsOf(to);
    return before.stream()
        .filter(uid -> !after.contains(uid))
        .anyMatch(
            gone -> {
              List<String> siblings =
                  after.stream().filter(uid -> TopicRead.areSiblings(uid, gone)).toList();
              return !siblings.isEmpty() && before.containsAll(siblings);
            });
  }

  /**
   * For Flink SQL: each read that has kept its uid goes on from its own offsets, and from those of
   * the reads that may have been merged into it.
   */
  public static Map<String, List<String>> predecessors(QueryPlan from, QueryPlan to) {
    List<String> before = uidsOf(from);
    List<String> after = uidsOf(to);
    return after.stream()
        .filter(before::contains)
        .collect(
            toMap(
                uid -> uid,
                uid ->
                    before.stream()
                        .filter(
                            old ->
                                old.equals(uid)
                                    || (TopicRead.areSiblings(uid, old) && !after.contains(old)))
                        .toList()));
  }

  private static List<String> uidsOf(QueryPlan plan) {
    return plan.reads().stream().map(TopicRead::uid).toList();
  }

  private static List<String> readsOf(FlinkSqlNode node, QueryPlan plan) {
    return node.reads().stream().map(uidsOf(plan)::get).toList();
  }

  /**
   * The nodes of a Flink SQL plan that may have state, and that a plan which fits it no longer has.
   */
  public static List<FlinkSqlNode> removed(QueryPlan from, QueryPlan to) {
    if (!(from.body() instanceof FlinkSqlPlan before)
        || !(to.body() instanceof FlinkSqlPlan after)) {
      return List.of();
    }
    Set<Integer> kept = FlinkSqlNode.byId(after).keySet();
    return FlinkSqlNode.allOf(before).stream()
        .filter(node -> (node.keepsRows() || node.isForeign()) && !kept.contains(node.id()))
        .toList();
  }

  /** Equal for two sinks that write to the same place. */
  public static Map<String, String> targetOf(FlinkSqlNode sink) {
    Map<String, String> options = new TreeMap<>(FlinkSqlTable.writtenBy(sink).options());
    options
        .keySet()
        .removeIf(
            key ->
                !key.equals("properties.bootstrap.servers")
                    && (NodeMeanings.isIncidental(key)
                        || Stream.of("sink.", "lookup.", "scan.", "value.", KafkaTable.INDEX)
                            .anyMatch(key::startsWith)));
    return options;
  }
}
