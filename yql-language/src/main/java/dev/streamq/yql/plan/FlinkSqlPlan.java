package dev.streamq.yql.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
  /** Whether it may call a function that is not Flink's own. */
  public boolean mayCallUsersCode() {
    return Stream.of("systemName", "catalogName", "class")
        .anyMatch(key -> compiled.findValue(key) != null);
  }

  public FlinkSqlPlan withCompiled(JsonNode other) {
    return new FlinkSqlPlan(other, settings, systemFunctions, jars);
  }
}
