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
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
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

  private static final Set<String> STATELESS_SINKS = Set.of("print", "blackhole", "jdbc");

  private static final Set<String> COMPUTING =
      Set.of("calc", "correlate", "expand", "lookup-join", "watermark-assigner");

  /** Each node comes after its inputs. */
  public static List<FlinkSqlNode> allOf(FlinkSqlPlan plan) {
    return List.copyOf(byId(plan).values());
  }

  public static Map<Integer, FlinkSqlNode> byId(FlinkSqlPlan plan) {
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
    return nodes;
  }

  /**
   * A session window holds rows back until it closes, and an asynchronous lookup until it is
   * answered.
   */
  public boolean holdsState() {
    return !STATELESS.contains(type) || isSession() || isAsynchronous();
  }

  /**
   * Whether it, or the materializer that is part of it, has state that was computed from its input.
   */
  public boolean keepsRows() {
    return holdsState() || json.path("requireUpsertMaterialize").asBoolean();
  }

  public boolean isSink() {
    return type.equals("sink");
  }

  public boolean isScan() {
    return type.equals("table-source-scan");
  }

  /** Whether it is a sink whose rows may later be changed or deleted. */
  public boolean isUpdating() {
    return json.path("inputChangelogMode")
        .valueStream()
        .anyMatch(kind -> !kind.asText().equals("INSERT"));
  }

  /** The table of a scan or a sink. */
  public JsonNode table() {
    return json.at(isSink() ? "/dynamicTableSink/table" : "/scanTableSource/table");
  }

  public String tableName() {
    return nameOf(table());
  }

  /** The name of the table in which it looks rows up. */
  public Optional<String> lookupTable() {
    return Optional.ofNullable(json.findValue("lookupTableSource"))
        .map(source -> nameOf(source.path("table")));
  }

  private static String nameOf(JsonNode table) {
    return table.path("identifier").asText().replaceAll("^.*`\\.`|`$", "");
  }

  public String connector() {
    return table().at("/resolvedTable/options/connector").asText();
  }

  /** Whether it reads or writes with a connector that may keep state of its own. */
  public boolean isForeign() {
    return (isScan() || (isSink() && !STATELESS_SINKS.contains(connector())))
        && !table().at("/resolvedTable/options").has(KafkaTable.INDEX);
  }

  /** What it is called in a reason. */
  public String title() {
    if (isForeign()) {
      return "the '" + connector() + "' connector of " + tableName();
    }
    return "its "
        + (isSink()
            ? "upsert materializer"
            : type.replaceFirst("^(?:local|global|incremental)-", "").replace('-', ' '));
  }

  /** The name and the type of each column of its output. */
  public List<Map.Entry<String, String>> columns() {
    JsonNode row = json.path("outputType");
    return row.isTextual()
        ? ((RowType) LogicalTypeParser.parse(row.asText(), FlinkSqlNode.class.getClassLoader()))
            .getFields().stream()
                .map(field -> Map.entry(field.getName(), field.getType().asSerializableString()))
                .toList()
        : row.path("fields")
            .valueStream()
            .map(field -> Map.entry(field.path("name").asText(), textOf(field.path("fieldType"))))
            .toList();
  }

  private static String textOf(JsonNode type) {
    return type.isTextual() ? type.asText() : type.toString();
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

  /**
   * Whether results would be missing if it were removed. The first phase of a window aggregation is
   * empty at each checkpoint.
   */
  public boolean holdsUnwrittenRows() {
    return waitsForWatermark() && !type.startsWith("local-");
  }

  /**
   * For each input of an outer interval join, how long after its time a row is written without a
   * partner, or -1 if it never is. Otherwise empty.
   */
  public List<Long> paddingWaits(FlinkSqlPlan plan) {
    if (!type.equals("interval-join") || !waitsForWatermark()) {
      return List.of();
    }
    JsonNode spec = json.path("intervalJoinSpec");
    String joinType = spec.at("/joinSpec/joinType").asText();
    long extra =
        1
            + Configuration.fromMap(plan.settings())
                .get(ExecutionConfigOptions.TABLE_EXEC_INTERVAL_JOIN_MIN_CLEAN_UP_INTERVAL)
                .toMillis();
    return List.of(
        joinType.equals("RIGHT")
            ? -1
            : Math.max(0, extra - spec.at("/windowBounds/leftLowerBound").asLong()),
        joinType.equals("LEFT")
            ? -1
            : Math.max(0, extra + spec.at("/windowBounds/leftUpperBound").asLong()));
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
    return indexIn("/scanTableSource");
  }

  /** For a sink on Kafka, its index among the plan's writes. */
  public OptionalInt write() {
    return indexIn("/dynamicTableSink");
  }

  private OptionalInt indexIn(String end) {
    JsonNode index = json.at(end + "/table/resolvedTable/options").path(KafkaTable.INDEX);
    return index.isMissingNode() ? OptionalInt.empty() : OptionalInt.of(index.asInt());
  }

  /** The indexes of the reads that feed it, in the order of its inputs. */
  public List<Integer> reads() {
    return upstream().stream().flatMap(node -> node.read().stream().boxed()).toList();
  }

  /** Whether its rows are only written, so that leaving some out changes no other result. */
  public boolean isLastAmong(List<FlinkSqlNode> all) {
    return all.stream()
        .noneMatch(later -> (later.keepsRows() || later.isUpdating()) && later.isFedBy(this));
  }

  public boolean isFedBy(FlinkSqlNode other) {
    return other.id != id && upstream().stream().anyMatch(node -> node.id == other.id);
  }

  /** This node and all that feed it, directly or not. */
  public Collection<FlinkSqlNode> upstream() {
    Map<Integer, FlinkSqlNode> found = new LinkedHashMap<>();
    addUpstream(found);
    return found.values();
  }

  private void addUpstream(Map<Integer, FlinkSqlNode> found) {
    if (found.putIfAbsent(id, this) == null) {
      inputs.forEach(input -> input.addUpstream(found));
    }
  }
}
