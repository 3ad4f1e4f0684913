package dev.streamq.yql.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;

/**
 * A catalog table as it was when a YQL body was compiled, so that the plan outlives the session.
 *
 * @param path its catalog, database and name
 * @param columns its physical columns
 * @param types of those columns, in Flink SQL
 * @param exactDecimals set if it is read and has a DECIMAL, which is then a Decimal. Plans of
 *     format 1 lack it: in them a whole DECIMAL of up to 20 digits is an integer, and any other a
 *     Double.
 */
public record StoredTable(
    List<String> path,
    List<String> columns,
    List<String> types,
    List<String> primaryKey,
    Map<String, String> options,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean exactDecimals) {

  public StoredTable withOptions(Map<String, String> others) {
    return new StoredTable(path, columns, types, primaryKey, others, exactDecimals);
  }

  public String name() {
    return path.get(path.size() - 1);
  }

  /** Without the options, which in a job hold passwords. */
  @Override
  public String toString() {
    return String.join(".", path);
  }
}
