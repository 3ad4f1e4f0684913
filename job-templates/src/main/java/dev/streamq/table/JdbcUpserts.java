package dev.streamq.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.StreamQException;
import dev.streamq.plan.StoredTable;
import dev.streamq.value.BadValueException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.core.database.JdbcFactoryLoader;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** The one place that uses the JDBC connector's dialects and connections directly. */
public final class JdbcUpserts implements AutoCloseable {
  /**
   * The SQLSTATE classes of a key that comes twice in one statement, bad data, broken constraints
   * and exceeded limits.
   */
  private static final List<String> REFUSALS = List.of("21", "22", "23", "54");

  private final String[] columns;
  private final String upsert;

  private final JdbcDialectConverter converter;
  private final SimpleJdbcConnectionProvider connections;

  public JdbcUpserts(StoredTable table, ClassLoader classLoader)
      throws SQLException, ClassNotFoundException {
    Map<String, String> options = table.options();
    String url = requireNonNull(options.get("url"));
    JdbcDialect dialect =
        JdbcFactoryLoader.loadDialect(url, classLoader, options.get("compatible-mode"));
    RowType type = Tables.rowType(table);
    columns = table.columns().toArray(String[]::new);

    upsert =
        dialect
            .getUpsertStatement(
                requireNonNull(options.get("table-name")),
                columns,
                table.primaryKey().toArray(String[]::new))
            .orElseThrow(
                () ->
                    StreamQException.invalid(
                        dialect.dialectName()
                            + " has no upsert statement. Write the body in Flink SQL."));
    converter = dialect.getRowConverter(type);
    var settings =
        new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
            .withUrl(dialect.appendDefaultUrlProperties(url));
    Optional.ofNullable(options.get("driver"))
        .or(dialect::defaultDriverName)
        .ifPresent(settings::withDriverName);
    Optional.ofNullable(options.get("username")).ifPresent(settings::withUsername);
    Optional.ofNullable(options.get("password")).ifPresent(settings::withPassword);
    connections = new SimpleJdbcConnectionProvider(settings.build());
    connections.getOrEstablishConnection();
  }

  private void writeOnce(List<RowData> rows) throws SQLException {
    try (FieldNamedPreparedStatement statement =
        FieldNamedPreparedStatement.prepareStatement(
            connections.getConnection(), upsert, columns)) {
      for (RowData row : rows) {
        converter.toExternal(row, statement).addBatch();
      }
      statement.executeBatch();
    } catch (SQLException e) {
      SQLException cause = requireNonNullElse(e.getNextException(), e);
      if (REFUSALS.stream().anyMatch(String.valueOf(cause.getSQLState())::startsWith)) {
        throw new BadValueException("the database refuses it: " + cause.getMessage());
      }
      throw e;
    }
  }

  /** Throws {@link BadValueException} if the database will never take one of the rows. */
  public void write(List<RowData> rows) throws SQLException {
    try {
      writeOnce(rows);
    } catch (SQLException e) {
      // A connection that was idle may have been closed meanwhile.
      if (connections.isConnectionValid()) {
        throw e;
      }
      reconnect();
      writeOnce(rows);
    }
  }

  private void reconnect() throws SQLException {
    try {
      connections.reestablishConnection();
    } catch (ClassNotFoundException e) {
      throw new SQLException(e);
    }
  }

  @Override
  public void close() {
    connections.closeConnection();
  }
}
