package dev.streamq.job.flinksql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.StoredTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One use of a table in a compiled Flink SQL plan.
 *
 * @param stored its physical columns and its options
 * @param columns those that the connector will name in its statements
 */
public record FlinkSqlTable(StoredTable stored, List<String> columns, boolean isWritten) {
  public static List<FlinkSqlTable> allOf(FlinkSqlPlan plan) {
    JsonNode nodes = plan.compiled().path("nodes");
    return Stream.concat(
            Stream.of("scanTableSource", "lookupTableSource")
                .flatMap(kind -> nodes.findValues(kind).stream())
                .map(use -> of(use, false)),
            nodes.findValues("dynamicTableSink").stream().map(use -> of(use, true)))
        .toList();
  }

  public static FlinkSqlTable writtenBy(FlinkSqlNode sink) {
    return of(sink.json().path("dynamicTableSink"), true);
  }

  /** Where the columns of the primary key are among the physical ones. */
  public List<Integer> keyPositions() {
    return stored.primaryKey().stream().map(stored.columns()::indexOf).toList();
  }

  public String name() {
    return stored.name();
  }

  public Map<String, String> options() {
    return stored.options();
  }

  private static FlinkSqlTable of(JsonNode use, boolean isWritten) {
    JsonNode table = use.path("table").path("resolvedTable");
    Map<String, String> options = new HashMap<>();
    table.path("options").forEachEntry((key, value) -> options.put(key, value.asText()));
    List<JsonNode> physical =
        table
            .at("/schema/columns")
            .valueStream()
            .filter(column -> column.path("kind").asText("PHYSICAL").equals("PHYSICAL"))
            .toList();
    List<String> names = physical.stream().map(column -> column.path("name").asText()).toList();
    JsonNode projected = use.path("abilities").findValue("projectedFields");
    return new FlinkSqlTable(
        new StoredTable(
            List.of(
                "",
                "",
                use.path("table").path("identifier").asText().replaceAll("^.*`\\.`|`$", "")),
            names,
            physical.stream().map(column -> typeOf(column.path("dataType"))).toList(),
            table.at("/schema/primaryKey/columns").valueStream().map(JsonNode::asText).toList(),
            options,
            false),
        projected == null
            ? names
            : projected.valueStream().map(path -> names.get(path.path(0).asInt())).toList(),
        isWritten);
  }

  /**
   * A type is written as an object if it is the table's time, or holds a type that SQL cannot
   * spell.
   */
  private static String typeOf(JsonNode type) {
    if (type.isTextual() || type.has("logicalType")) {
      return type.isTextual() ? type.asText() : typeOf(type.path("logicalType"));
    }
    String name =
        switch (type.path("type").asText()) {
          case "TIMESTAMP_WITHOUT_TIME_ZONE" -> "TIMESTAMP(" + type.path("precision").asInt() + ")";
          case "TIMESTAMP_WITH_LOCAL_TIME_ZONE" ->
              "TIMESTAMP_LTZ(" + type.path("precision").asInt() + ")";
          default -> "BYTES";
        };
    return type.path("nullable").asBoolean(true) ? name : name + " NOT NULL";
  }
}
