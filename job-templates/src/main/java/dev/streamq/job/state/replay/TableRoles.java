package dev.streamq.job.state.replay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.table.api.config.TableConfigOptions;

/**
 * Describes the nodes of a Flink SQL plan as YQL's windows are described, so that either can take
 * the place of the other.
 */
final class TableRoles {
  /** A node that keeps a watermark. */
  record Timed(FlinkSqlNode node, TimeShape shape, WindowRole role) {}

  private final QueryPlan plan;
  private final List<FlinkSqlNode> nodes;
  private final Map<Integer, Timed> timed = new LinkedHashMap<>();

  /** A YQL plan has no such nodes. */
  TableRoles(QueryPlan plan) {
    this.plan = plan;
    this.nodes = plan.body() instanceof FlinkSqlPlan body ? FlinkSqlNode.allOf(body) : List.of();
    nodes.forEach(
        node ->
            TimeShape.of(node, (FlinkSqlPlan) plan.body())
                .ifPresent(
                    shape ->
                        timed.put(
                            node.id(),
                            new Timed(node, shape, roleOf(node, shape.kind(), shape.length())))));
  }

  List<FlinkSqlNode> nodes() {
    return nodes;
  }

  /** Each comes after those that feed it. */
  Collection<Timed> timed() {
    return timed.values();
  }

  Optional<Timed> of(FlinkSqlNode node) {
    return Optional.ofNullable(timed.get(node.id()));
  }

  Optional<Timed> of(WindowRole role) {
    return timed().stream().filter(other -> other.role().uid().equals(role.uid())).findFirst();
  }

  WindowRole roleOf(FlinkSqlNode node, String kind, long length) {
    Set<String> topics = new TreeSet<>();
    Map<String, WindowRole.Clock> clocks = new TreeMap<>();
    for (FlinkSqlNode scan : node.upstream()) {
      scan.read()
          .ifPresent(
              index -> {
                topics.addAll(plan.reads().get(index).topics());
                clocks.put(plan.reads().get(index).uid(), clockOf(scan));
              });
    }
    return new WindowRole(
        kind + ":" + node.id(),
        1
            + node.upstream().stream()
                .flatMap(other -> of(other).stream())
                .mapToInt(other -> other.role().depth())
                .max()
                .orElse(0),
        Math.max(1, length),
        "",
        List.copyOf(topics),
        nodes.stream()
            .filter(sink -> sink.isSink() && sink.isFedBy(node))
            .map(FlinkSqlTable::writtenBy)
            .flatMap(
                table ->
                    KafkaTable.of(table.options())
                        .map(KafkaTable::topics)
                        .orElse(List.of(table.name()))
                        .stream())
            .toList(),
        clocks);
  }

  WindowRole.Clock clockOf(FlinkSqlNode scan) {
    JsonNode table = scan.table().path("resolvedTable");
    List<String> formats =
        table
            .path("options")
            .propertyStream()
            .filter(option -> option.getKey().matches(".*(?:format|json|csv|avro|raw|fields).*"))
            .map(Object::toString)
            .sorted()
            .toList();
    return new WindowRole.Clock(
        List.of(
                TableTime.timeOf(scan),
                formats,
                formats.toString().contains("json") ? "" : table.at("/schema/columns"),
                ((FlinkSqlPlan) plan.body())
                    .settings()
                    .getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), ""))
            .toString(),
        scan.columns().stream().map(Object::toString).toList());
  }
}
