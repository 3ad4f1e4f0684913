package dev.streamq.job.state.fit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.CanonicalForm;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.api.config.TableConfigOptions;

/**
 * Says which nodes of two Flink SQL plans compute the same. It follows each column by itself, so
 * that it does not matter which other columns a table is read with, or what they are called. These
 * texts are never stored.
 */
final class NodeMeanings {
  /**
   * Table options that say how to connect or where to begin, and nothing about what is computed.
   */
  private static final List<String> INCIDENTAL_OPTIONS =
      List.of(
          "properties.",
          "username",
          "scan.startup.",
          "scan.watermark.",
          "scan.parallelism",
          "scan.topic-partition-discovery.",
          "sink.delivery-guarantee",
          "sink.transactional-id-prefix");

  /** These hold names, or decide what happens from now on and not what the state means. */
  private static final List<String> INCIDENTAL_FIELDS =
      List.of(
          "id",
          "description",
          "state",
          "outputType",
          "inputProperties",
          "generateUpdateBefore",
          "localAggInputRowType",
          "partialLocalAggInputRowType");

  private static final Set<String> CHANGING_NO_ROW =
      Set.of("exchange", "mini-batch-assigner", "drop-update-before");
  private static final Set<String> CHOOSING_COLUMNS =
      Set.of("ProjectPushDown", "ReadingMetadata", "WatermarkPushDown");

  /** Which rows a node emits, and what is in each of their columns. */
  private record Output(String rows, List<String> columns) {}

  private final FlinkSqlPlan plan;
  private final Map<Integer, Output> outputs = new HashMap<>();

  NodeMeanings(FlinkSqlPlan plan) {
    this.plan = plan;
    FlinkSqlNode.allOf(plan).forEach(node -> outputs.put(node.id(), outputOf(node)));
  }

  /** Equal for two nodes only if the state of one means the same to the other. */
  String meaningOf(FlinkSqlNode node) {
    if (node.read().isPresent()) {
      return output(node).rows();
    }
    return node.isSink() && !node.keepsRows()
        ? hash(essence(node).remove(List.of("inputChangelogMode", "inputUpsertKey")))
        : hash(essence(node), node.inputs().stream().map(this::output).toList());
  }

  /** Equal for two nodes only if one can restore the state of the other. */
  String shapeOf(FlinkSqlNode node) {
    return node.keepsRows()
        ? hash(
            essence(node),
            zone(),
            node.inputs().stream()
                .map(input -> input.columns().stream().map(Map.Entry::getValue).toList())
                .toList())
        : meaningOf(node);
  }

  private Output output(FlinkSqlNode node) {
    return requireNonNull(outputs.get(node.id()));
  }

  private Output outputOf(FlinkSqlNode node) {
    if (node.read().isPresent()) {
      return read(node);
    }
    if (CHANGING_NO_ROW.contains(node.type())) {
      return output(node.inputs().get(0));
    }
    if (node.type().equals("calc")) {
      Output input = output(node.inputs().get(0));
      JsonNode condition = node.json().path("condition");
      return new Output(
          condition.isObject() ? hash(input.rows(), value(condition, input)) : input.rows(),
          node.json().path("projection").valueStream().map(item -> value(item, input)).toList());
    }
    String rows = hash(meaningOf(node), zone());
    return new Output(
        rows, IntStream.range(0, node.columns().size()).mapToObj(i -> hash(rows, i)).toList());
  }

  private Output read(FlinkSqlNode scan) {
    JsonNode table = essence(scan).at("/scanTableSource/table/resolvedTable");
    ((ObjectNode) table.path("options")).remove(KafkaTable.INDEX);
    String rows =
        hash(
            table.path("options"),
            table.at("/schema/primaryKey/columns"),
            TableTime.timeOf(scan),
            zone(),
            scan.json()
                .at("/scanTableSource/abilities")
                .valueStream()
                .filter(ability -> !CHOOSING_COLUMNS.contains(ability.path("type").asText()))
                .toList());
    boolean byPosition =
        table
            .path("options")
            .valueStream()
            .anyMatch(value -> Set.of("csv", "avro").contains(value.asText()));
    List<JsonNode> declared = table.at("/schema/columns").valueStream().toList();
    List<String> physical =
        declared.stream()
            .filter(column -> !column.has("kind"))
            .map(column -> column.path("name").asText())
            .toList();
    return new Output(
        rows,
        scan.columns().stream()
            .map(
                column ->
                    hash(
                        rows,
                        column,
                        byPosition ? physical.indexOf(column.getKey()) : 0,
                        declared.stream()
                            .filter(other -> other.path("name").asText().equals(column.getKey()))
                            .toList()))
            .toList());
  }

  private String value(JsonNode expression, Output input) {
    if (expression.path("kind").asText().equals("INPUT_REF")) {
      return input.columns().get(expression.path("inputIndex").asInt());
    }
    if (expression.isArray()) {
      return hash(expression.valueStream().map(item -> value(item, input)).toList());
    }
    return expression.isObject()
        ? hash(
            classesIn(expression),
            expression
                .propertyStream()
                .map(field -> field.getKey() + "=" + value(field.getValue(), input))
                .toList())
        : expression.toString();
  }

  private ObjectNode essence(FlinkSqlNode node) {
    ObjectNode json = ((ObjectNode) node.json()).deepCopy().remove(INCIDENTAL_FIELDS);
    if (json.path("configuration") instanceof ObjectNode settings) {
      settings.remove(List.of("table.exec.state.ttl", "table.exec.source.idle-timeout"));
    }
    json.at("/scanTableSource/abilities")
        .forEach(
            ability ->
                ((ObjectNode) ability).remove(List.of("idleTimeoutMillis", "watermarkParams")));
    json.findParents("argList").forEach(call -> ((ObjectNode) call).remove("name"));
    json.findParents("fieldName").forEach(field -> ((ObjectNode) field).remove("fieldName"));
    for (JsonNode table : json.findValues("resolvedTable")) {
      ((ObjectNode) table).remove("comment");
      table.at("/schema/columns").forEach(column -> ((ObjectNode) column).remove("comment"));
      table.path("options").properties().removeIf(option -> isIncidental(option.getKey()));
    }
    return json.put("classes", classesIn(json).toString());
  }

  private List<String> classesIn(JsonNode part) {
    return part.findValuesAsText("systemName").stream()
        .map(name -> plan.systemFunctions().getOrDefault(name.toLowerCase(Locale.ROOT), ""))
        .toList();
  }

  private String zone() {
    return plan.settings().getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), "");
  }

  static boolean isIncidental(String key) {
    return INCIDENTAL_OPTIONS.stream().anyMatch(key::startsWith) || Secrets.isCredential(key);
  }

  /**
   * Of the text, because equal numbers may be JSON nodes of different types before and after
   * storage.
   */
  private static String hash(Object... parts) {
    return CanonicalForm.hash(Arrays.toString(parts));
  }
}
