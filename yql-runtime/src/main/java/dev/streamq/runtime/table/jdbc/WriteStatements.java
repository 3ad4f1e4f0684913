package dev.streamq.runtime.table.jdbc;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.plan.StoredTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;

/**
 * The SQL that writes to a table.
 *
 * @param put an upsert, or an insert if the table has no key
 * @param delete by the key; of no use if there is none
 * @param parameters the name that each column has in both
 */
record WriteStatements(String put, String delete, List<String> parameters) {
  static WriteStatements of(StoredTable table, JdbcDialect dialect) {
    String name = Tables.nameInDatabase(table.options());
    return new WriteStatements(
        table.primaryKey().isEmpty()
            ? dialect.getInsertIntoStatement(name, table.columns().toArray(String[]::new))
            : upsert(table, dialect)
                .orElseThrow(
                    () ->
                        StreamQException.invalid(
                            dialect.dialectName()
                                + " has no upsert statement. Write the body in Flink SQL.")),
        dialect.getDeleteStatement(name, table.primaryKey().toArray(String[]::new)),
        table.columns());
  }

  static Optional<String> upsert(StoredTable table, JdbcDialect dialect) {
    return dialect.getUpsertStatement(
        Tables.nameInDatabase(table.options()),
        table.columns().toArray(String[]::new),
        table.primaryKey().toArray(String[]::new));
  }

  /** The connector's own statements for PostgreSQL quote no name. */
  static WriteStatements forPostgres(StoredTable table, PostgresNames names) throws SQLException {
    List<String> parameters =
        IntStream.range(0, table.columns().size()).mapToObj(i -> "p" + i).toList();
    List<String> all = quoted(names.columns(table.columns(), table.columns()));
    List<String> key = quoted(names.columns(table.primaryKey(), table.columns()));
    String insert =
        "INSERT INTO %s (%s) VALUES (:%s)"
            .formatted(names.table(), String.join(", ", all), String.join(", :", parameters));
    String changes =
        all.stream()
            .filter(column -> !key.contains(column))
            .map(column -> column + " = EXCLUDED." + column)
            .collect(joining(", "));
    return new WriteStatements(
        key.isEmpty()
            ? insert
            : "%s ON CONFLICT (%s) DO %s"
                .formatted(
                    insert,
                    String.join(", ", key),
                    changes.isEmpty() ? "NOTHING" : "UPDATE SET " + changes),
        key.stream()
            .map(column -> column + " = :" + parameters.get(all.indexOf(column)))
            .collect(joining(" AND ", "DELETE FROM " + names.table() + " WHERE ", "")),
        parameters);
  }

  private static List<String> quoted(List<String> names) {
    return names.stream().map(PostgresNames::quoted).toList();
  }
}
