package dev.streamq.job.flinksql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Reads what a compiled plan does from its JSON, and marks its reads and writes so that a job can
 * bind them.
 */
public final class CompiledPlanReader {

  private static final Set<String> STATELESS_SINKS = Set.of("print", "blackhole");

  private final List<TopicRead> reads = new ArrayList<>();
  private final List<TopicWrite> writes = new ArrayList<>();
  private final Set<String> stateHolders = new LinkedHashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  private CompiledPlanReader() {}

  /** Changes {@code body}'s compiled plan in place. */
  static QueryPlan read(FlinkSqlPlan body) {
    CompiledPlanReader reader = new CompiledPlanReader();
    renumber(body.compiled());
    FlinkSqlNode.allOf(body).forEach(reader::visit);
    return new QueryPlan(
        body,
        reader.reads,
        reader.writes,
        false,
        null,
        List.copyOf(reader.stateHolders),
        List.copyOf(reader.notes));
  }

  /**
   * Flink numbers nodes from a counter that the whole JVM shares, and makes operator uids of the
   * numbers.
   */
  private static void renumber(JsonNode compiled) {
    Map<Integer, Integer> numbers = new HashMap<>();
    for (JsonNode node : compiled.path("nodes")) {
      numbers.put(node.path("id").asInt(), numbers.size() + 1);
    }
    renumbered(compiled, id -> requireNonNull(numbers.get(id)));
  }

  /** Changes the ids of a compiled plan's nodes in place, and returns the plan. */
  public static JsonNode renumbered(JsonNode compiled, IntUnaryOperator ids) {
    compiled
        .path("nodes")
        .forEach(node -> ((ObjectNode) node).put("id", ids.applyAsInt(node.path("id").asInt())));
    for (JsonNode edge : compiled.path("edges")) {
      for (String end : List.of("source", "target")) {
        ((ObjectNode) edge).put(end, ids.applyAsInt(edge.path(end).asInt()));
      }
    }
    return compiled;
  }

  private void visit(FlinkSqlNode visited) {
    JsonNode node = visited.json();
    if (visited.holdsState()) {
      stateHolders.add("its " + visited.type().replace('-', ' '));
    } else if (node.path("requireUpsertMaterialize").asBoolean()) {
      stateHolders.add("its upsert materializer");
    }
    if (node.has("scanTableSource")) {
      visitTable(node.path("scanTableSource").path("table"), true);
    }
    if (node.has("dynamicTableSink")) {
      visitTable(node.path("dynamicTableSink").path("table"), false);
    }
  }

  private void visitTable(JsonNode table, boolean isRead) {
    JsonNode optionsNode = table.path("resolvedTable").path("options");
    Map<String, String> options = new HashMap<>();
    optionsNode
        .properties()
        .forEach(option -> options.put(option.getKey(), option.getValue().asText()));
    KafkaTable kafka = KafkaTable.of(options).orElse(null);
    if (kafka == null) {
      visitOtherConnector(
          table.path("identifier").asText("a table"),
          options.getOrDefault(FactoryUtil.CONNECTOR.key(), ""),
          isRead);
    } else if (isRead) {
      ((ObjectNode) optionsNode)
          .put(
              KafkaTable.INDEX,
              Integer.toString(TopicRead.append(reads, kafka.readCluster(), kafka.topics())));
    } else {
      ((ObjectNode) optionsNode).put(KafkaTable.INDEX, Integer.toString(writes.size()));
      writes.add(kafka.write());
    }
  }

  private void visitOtherConnector(String table, String connector, boolean isRead) {
    if (isRead || !STATELESS_SINKS.contains(connector)) {
      stateHolders.add("the '" + connector + "' connector of " + table);
    }
    notes.add(
        isRead
            ? "The '"
                + connector
                + "' connector decides where it starts and what it skips; recovery, clean-up and the single job are still guaranteed."
            : "The '" + connector + "' connector decides its own delivery guarantee.");
  }
}
