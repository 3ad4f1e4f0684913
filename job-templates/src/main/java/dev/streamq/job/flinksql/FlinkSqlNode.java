package dev.streamq.job.flinksql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.runtime.guard.Lateness;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One node of a compiled Flink SQL plan. The uid of each of its operators is its id, an underscore
 * and a name.
 *
 * @param type such as {@code calc} or {@code interval-join}
 * @param inputs the nodes that feed it, in the order of its inputs
 */
public record FlinkSqlNode(int id, String type, JsonNode json, List<FlinkSqlNode> inputs) {
  /** Nodes that keep nothing from one row to the next. Any other is taken to hold state. */
  private static final Set<String> STATELESS =
      Set.of(
          "table-source-scan",
          "sink",
          "calc",
          "correlate",
          "exchange",
          "expand",
          "union",
          "values",
          "watermark-assigner",
          "mini-batch-assigner",
          "drop-update-before",
          "window-table-function",
          "lookup-join");

  private static final Set<String> COMPUTING =
      Set.of("calc", "correlate", "expand", "lookup-join", "watermark-assigner");

  /** Each node comes after its inputs. */
  public static List<FlinkSqlNode> allOf(FlinkSqlPlan plan) {
    Map<Integer, FlinkSqlNode> nodes = new LinkedHashMap<>();
    for (JsonNode json : plan.compiled().path("nodes")) {
      int id = json.path("id").asInt();
      List<FlinkSqlNode> inputs =
          plan.compiled()
              .path("edges")
              .valueStream()
              .filter(edge -> edge.path("target").asInt() == id)
              .map(edge -> requireNonNull(nodes.get(edge.path("source").asInt())))
              .toList();
      nodes.put(
          id,
          new FlinkSqlNode(
              id,
              json.path("type").asText().replaceAll("^stream-exec-|_[0-9]+$", ""),
              json,
              inputs));
    }
    return List.copyOf(nodes.values());
  }

  /**
   * A session window holds rows back until it closes, and an asynchronous lookup until it is
   * answered.
   */
  public boolean holdsState() {
    return !STATELESS.contains(type) || isSession() || isAsynchronous();
  }

  public boolean isAsynchronous() {
    return json.hasNonNull("asyncOptions") || type.contains("async") || type.equals("delta-join");
  }

  private boolean isSession() {
    return json.path("windowing").findValuesAsText("type").contains("SessionWindow");
  }

  /** Whether it evaluates the user's expressions and functions on one row at a time. */
  public boolean computesRows() {
    return COMPUTING.contains(type) && !holdsState();
  }

  /** Whether each row that it emits stems from the one that it is being given. */
  public boolean keepsOrigins() {
    return switch (type) {
      case "sink" -> false;
      case "local-window-aggregate" -> lateness().isPresent();
      case "changelog-normalize" ->
          !json.path("configuration").path("table.exec.mini-batch.enabled").asBoolean();
      default -> !holdsState();
    };
  }

  /** Empty unless it goes by event time. */
  public Optional<Lateness> lateness() {
    Lateness lateness =
        switch (type) {
          case "local-window-aggregate" -> when(isRowtime("windowing"), Lateness.COUNTED_LATER);
          case "window-table-function" ->
              when(isRowtime("windowing"), isSession() ? Lateness.COUNTED : Lateness.NEVER);
          case "window-aggregate", "global-window-aggregate", "window-rank", "window-deduplicate" ->
              when(isRowtime("windowing"), Lateness.COUNTED);
          case "window-join" -> when(isRowtime("leftWindowing"), Lateness.COUNTED);
          case "group-window-aggregate" ->
              when(isEventTime(json.at("/window/timeField/fieldType")), Lateness.COUNTED);
          case "over-aggregate" ->
              when(isOrderedByEventTime(json.path("overSpec")), Lateness.COUNTED);
          case "match" -> when(isOrderedByEventTime(json.path("matchSpec")), Lateness.COUNTED);
          case "temporal-sort" -> when(isOrderedByEventTime(json), Lateness.OUT_OF_ORDER);
          case "deduplicate" ->
              when(
                  json.path("isRowtime").asBoolean(),
                  json.path("outputInsertOnly").asBoolean() ? Lateness.COUNTED : Lateness.NEVER);
          case "interval-join" ->
              when(
                  json.at("/intervalJoinSpec/windowBounds/isEventTime").asBoolean(),
                  Lateness.WITHOUT_PARTNER);
          case "temporal-join" ->
              when(json.path("rightTimeAttributeIndex").asInt(-1) >= 0, Lateness.WITHOUT_VERSION);
          default -> null;
        };
    return Optional.ofNullable(lateness);
  }

  /** Whether some of its results wait for the watermark. */
  public boolean waitsForWatermark() {
    return lateness().filter(lateness -> lateness != Lateness.NEVER).isPresent()
        && !json.at("/intervalJoinSpec/joinSpec/joinType").asText().equals("INNER");
  }

  private static @Nullable Lateness when(boolean eventTime, Lateness lateness) {
    return eventTime ? lateness : null;
  }

  private boolean isRowtime(String windowing) {
    return json.path(windowing).path("isRowtime").asBoolean();
  }

  private boolean isOrderedByEventTime(JsonNode spec) {
    int field = spec.findPath("orderBy").at("/fields/0/index").asInt(-1);
    return isEventTime(inputs.get(0).json.at("/outputType/fields").path(field).path("fieldType"));
  }

  private static boolean isEventTime(JsonNode fieldType) {
    return fieldType.path("kind").asText().equals("ROWTIME");
  }

  /** For a scan of a table on Kafka, its index among the plan's reads. */
  public OptionalInt read() {
    JsonNode index = json.at("/scanTableSource/table/resolvedTable/options").path(KafkaTable.INDEX);
    return index.isMissingNode() ? OptionalInt.empty() : OptionalInt.of(index.asInt());
  }

  /** This node and all that feed it, directly or not. */
  public Collection<FlinkSqlNode> upstream() {
    Map<Integer, FlinkSqlNode> found = new TreeMap<>();
    addUpstream(found);
    return found.values();
  }

  private void addUpstream(Map<Integer, FlinkSqlNode> found) {
    if (found.putIfAbsent(id, this) == null) {
      inputs.forEach(input -> input.addUpstream(found));
    }
  }
}
