package dev.streamq.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.config.TableConfigOptions;

/**
 * A Flink SQL body as Flink compiled it, with all that is needed to load it without a session.
 *
 * @param settings the {@code table.*} settings under which it was compiled
 * @param systemFunctions class names by function name
 * @param jars URIs of the jars that the session had added
 */
public record FlinkSqlPlan(
    JsonNode compiled,
    Map<String, String> settings,
    Map<String, String> systemFunctions,
    List<String> jars)
    implements PlanBody {

  /**
   * Table options that say how to connect or where to begin, and nothing about what is computed.
   */
  private static final List<String> INCIDENTAL_OPTIONS =
      List.of(
          "properties.",
          "username",
          "scan.startup.",
          "scan.topic-partition-discovery.",
          "sink.delivery-guarantee",
          "sink.transactional-id-prefix");

  private static boolean isIncidental(String key) {
    return INCIDENTAL_OPTIONS.stream().anyMatch(key::startsWith) || Secrets.isCredential(key);
  }

  @Override
  public Object stateIdentity() {
    JsonNode essence = compiled.path("nodes").deepCopy();
    for (JsonNode node : essence) {
      ((ObjectNode) node).remove("description");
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
        essence.toString(),
        compiled.path("edges").toString(),
        systemFunctions,
        settings.getOrDefault(TableConfigOptions.LOCAL_TIME_ZONE.key(), ""));
  }
}
