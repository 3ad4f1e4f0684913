package dev.streamq.runtime.table.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.table.Tables;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a table in a database: by its primary key if it has one, and otherwise as new
 * rows.
 */
public final class JdbcWrites implements AutoCloseable {
  private final JdbcConnection database;
  private final Change put;
  private final @Nullable Change delete;
  private final List<RowData.FieldGetter> key;

  /** A statement, and how a row gives its parameters. */
  private record Change(String sql, List<String> parameters, JdbcDialectConverter converter) {
    FieldNamedPreparedStatement prepare(Connection open, String prefix) throws SQLException {
      return FieldNamedPreparedStatement.prepareStatement(
          open, prefix + sql, parameters.toArray(String[]::new));
    }

    void run(Connection open, List<RowData> rows) throws SQLException {
      if (!rows.isEmpty()) {
        try (FieldNamedPreparedStatement statement = prepare(open, "")) {
          for (RowData row : rows) {
            converter.toExternal(row, statement).addBatch();
          }
          statement.executeBatch();
        }
      }
    }
  }

  /**
   * Throws unless the database has the table and its columns. For PostgreSQL, {@code patience} is
   * the socket timeout.
   */
  public JdbcWrites(StoredTable table, ClassLoader classLoader, Duration patience)
      throws SQLException {
    database = new JdbcConnection(table.options(), classLoader, patience);
    try {
      String tableName = Tables.nameInDatabase(table.options());
      WriteStatements statements =
          Tables.isInPostgres(table.options())
              ? WriteStatements.forPostgres(
                  table, database.run(open -> PostgresNames.of(open, tableName)))
              : WriteStatements.of(table, database.dialect());
      RowType row = Tables.rowType(table);
      List<Integer> positions = table.primaryKey().stream().map(table.columns()::indexOf).toList();
      key =
          positions.stream()
              .map(i -> RowData.createFieldGetter(row.getTypeAt(i).copy(true), i))
              .toList();
      put =
          new Change(
              statements.put(), statements.parameters(), database.dialect().getRowConverter(row));
      delete =
          key.isEmpty()
              ? null
              : new Change(
                  statements.delete(),
                  positions.stream().map(statements.parameters()::get).toList(),
                  database
                      .dialect()
                      .getRowConverter(
                          new RowType(positions.stream().map(row.getFields()::get).toList())));
      if (Tables.isInPostgres(table.options())) {
        // EXPLAIN checks the privileges and types, and that the key is unique in the database.
        database.run(this::explain);
      } else if (!key.isEmpty()) {
        database.requireColumns(tableName, table.columns());
      }
    } catch (SQLException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** False if the table has a key and its database has no upsert. It connects to nothing. */
  public static boolean canWrite(StoredTable table, ClassLoader classLoader) {
    return table.primaryKey().isEmpty()
        || WriteStatements.upsert(table, JdbcConnection.dialectOf(table.options(), classLoader))
            .isPresent();
  }

  private boolean explain(Connection open) throws SQLException {
    try (FieldNamedPreparedStatement statement = put.prepare(open, "EXPLAIN ");
        java.sql.ResultSet plan =
            put.converter()
                .toExternal(new GenericRowData(put.parameters().size()), statement)
                .executeQuery()) {
      return plan.next();
    }
  }

  /**
   * Writes all of the rows or none. Throws {@link BadValueException} if the database will never
   * take one of them.
   */
  public void write(List<RowData> rows) throws SQLException {
    List<RowData> puts = new ArrayList<>();
    List<RowData> deletes = new ArrayList<>();
    for (RowData row : key.isEmpty() ? rows : lastOfEachKey(rows)) {
      if (row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE) {
        deletes.add(keyOf(row));
      } else {
        puts.add(row);
      }
    }
    database.run(open -> write(open, puts, deletes));
  }

  private Collection<RowData> lastOfEachKey(List<RowData> rows) {
    Map<RowData, RowData> last = new LinkedHashMap<>();
    rows.forEach(row -> last.put(keyOf(row), row));
    return last.values();
  }

  private RowData keyOf(RowData row) {
    return GenericRowData.of(key.stream().map(getter -> getter.getFieldOrNull(row)).toArray());
  }

  private boolean write(Connection open, List<RowData> puts, List<RowData> deletes)
      throws SQLException {
    open.setAutoCommit(false);
    try {
      if (delete != null) {
        delete.run(open, deletes);
      }
      put.run(open, puts);
      open.commit();
      return true;
    } catch (SQLException e) {
      SQLException cause = requireNonNullElse(e.getNextException(), e);
      if (!SqlStates.isAboutRow(cause)) {
        throw cause;
      }
      open.rollback();
      throw new BadValueException("the database refuses it: " + cause.getMessage());
    }
  }

  @Override
  public void close() {
    database.close();
  }
}
