package dev.streamq.job.state.handover;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.api.config.TableConfigOptions;

/** Decides whether the checkpoint of one plan can be restored into another as it is. */
public final class StateFit {
  /**
   * Table options that say how to connect or where to begin, and nothing about what is computed.
   */
  private static final List<String> INCIDENTAL_OPTIONS =
      List.of(
          "properties.",
          "username",
          "scan.startup.",
          "scan.watermark.",
          "scan.topic-partition-discovery.",
          "sink.delivery-guarantee",
          "sink.transactional-id-prefix");

  private StateFit() {}

  /**
   * Each piece of state must reach the operator that wrote it. If the new plan has windows, all of
   * them must be in the old one, and reads and writes may be added or removed.
   */
  public static boolean fits(QueryPlan from, QueryPlan to) {
    if (to.body() instanceof YqlPlan after && from.body() instanceof YqlPlan before) {
      if (!after.readsLike(before, to.writes().size() < from.writes().size())) {
        return false;
      }
      if (!to.windowUids().isEmpty()) {
        return to.checkpointsDisabled() == from.checkpointsDisabled()
            && from.windowUids().containsAll(to.windowUids());
      }
    }
    return identity(to).equals(identity(from));
  }

  /** Equal for two plans only if the state of one means the same to the other. */
  private static List<Object> identity(QueryPlan plan) {
    return List.of(
        plan.body() instanceof YqlPlan yql
            ? yql.nodes().stream().map(YqlPlan.Node::uid).filter(Objects::nonNull).collect(toSet())
            : identity((FlinkSqlPlan) plan.body()),
        plan.checkpointsDisabled(),
        plan.reads().stream().map(TopicRead::uid).toList(),
        plan.writes().stream()
            .map(
                write -> List.of(Optional.ofNullable(write.cluster().dataSource()), write.topics()))
            .toList());
  }

  private static List<Object> identity(FlinkSqlPlan plan) {
    JsonNode nodes = plan.compiled().path("nodes").deepCopy();
    for (JsonNode node : nodes) {
      // Idleness and the lifetime of state decide what happens from now on, and not what the state
      // means.
      ((ObjectNode) node).remove(List.of("description", "state"));
      node.at("/scanTableSource/abilities")
          .forEach(
              ability ->
                  ((ObjectNode) ability).remove(List.of("idleTimeoutMillis", "watermarkParams")));
      if (node.path("configuration") instanceof ObjectNode settings) {
        settings.remove(List.of("table.exec.state.ttl", "table.exec.source.idle-timeout"));
      }
      for (JsonNode table : node.findValues("resolvedTable")) {
        ((ObjectNode) table).remove("comment");
        table
            .path("schema")
            .path("columns")
            .forEach(column -> ((ObjectNode) column).remove("comment"));
        table.path("options").properties().removeIf(option -> isIncidental(option.getKey()));
      }
    }
    // As text, because equal numbers may be nodes of different types before and after storage.
    return List.of(
        nodes.toString(),
        plan.compiled().path("edges").toString(),
        plan.systemFunctions(),
        plan.settings().getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), ""));
  }

  private static boolean isIncidental(String key) {
    return INCIDENTAL_OPTIONS.stream().anyMatch(key::startsWith) || Secrets.isCredential(key);
  }
}
