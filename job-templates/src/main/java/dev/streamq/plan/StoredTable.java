package dev.streamq.plan;

import java.util.List;
import java.util.Map;

/**
 * A catalog table as it was when a YQL body was compiled, so that the plan outlives the session.
 *
 * @param path its catalog, database and name
 * @param columns its physical columns
 * @param types of those columns, in Flink SQL
 */
public record StoredTable(
    List<String> path,
    List<String> columns,
    List<String> types,
    List<String> primaryKey,
    Map<String, String> options) {
  public String name() {
    return path.get(path.size() - 1);
  }

  /** Without the options, which in a job hold passwords. */
  @Override
  public String toString() {
    return String.join(".", path);
  }
}
