package dev.streamq.runtime.table.jdbc;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.table.Tables;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.core.database.JdbcFactoryLoader;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.TemporaryClassLoaderContext;

/** A connection to the database of a table, made as the JDBC connector would make it. */
public final class JdbcConnection implements AutoCloseable {
  /**
   * The socket timeout. It must be under three minutes: a thread that waits on a socket cannot be
   * interrupted, and Flink ends a TaskManager whose task ignores a cancellation for that long.
   */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Work that may be repeated. */
  @FunctionalInterface
  public interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  private final JdbcDialect dialect;
  private final SimpleJdbcConnectionProvider connections;

  /** For PostgreSQL, {@code patience} is the socket timeout, unless the URL sets another. */
  public JdbcConnection(Map<String, String> options, ClassLoader classLoader, Duration patience)
      throws SQLException {
    String url = requireNonNull(options.get("url"));
    dialect = dialectOf(options, classLoader);
    var settings =
        new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
            .withUrl(dialect.appendDefaultUrlProperties(url));
    Optional.ofNullable(options.get("driver"))
        .or(dialect::defaultDriverName)
        .ifPresent(settings::withDriverName);
    Optional.ofNullable(options.get("username")).ifPresent(settings::withUsername);
    Optional.ofNullable(options.get("password")).ifPresent(settings::withPassword);
    if (Tables.isInPostgres(options)) {
      settings.withProperty("socketTimeout", Long.toString(patience.toSeconds()));
    }
    connections = new SimpleJdbcConnectionProvider(settings.build());
    try (var unused = TemporaryClassLoaderContext.of(classLoader)) {
      connect();
    }
  }

  static JdbcDialect dialectOf(Map<String, String> options, ClassLoader classLoader) {
    return JdbcFactoryLoader.loadDialect(
        requireNonNull(options.get("url")), classLoader, options.get("compatible-mode"));
  }

  JdbcDialect dialect() {
    return dialect;
  }

  public <T> T run(Work<T> work) throws SQLException {
    // There is no connection if the last attempt to reconnect failed.
    Connection open = connections.getConnection() == null ? connect() : connections.getConnection();
    try {
      return work.on(open);
    } catch (SQLException e) {
      SqlStates.throwIfLasting(e);
      // A connection that was idle may have been closed meanwhile.
      if (ExceptionUtils.findThrowable(e, java.net.SocketTimeoutException.class).isPresent()
          || connections.isConnectionValid()) {
        throw e;
      }
      return work.on(connect());
    }
  }

  /** Throws unless the connector's own SELECT of these columns works. It reads no row. */
  public void requireColumns(String tableName, List<String> columns) throws SQLException {
    String select =
        dialect.getSelectFromStatement(tableName, columns.toArray(String[]::new), new String[0]);
    run(
        open -> {
          try (PreparedStatement statement = open.prepareStatement(select + " WHERE 1 = 0")) {
            return statement.execute();
          }
        });
  }

  private Connection connect() throws SQLException {
    try {
      return connections.reestablishConnection();
    } catch (ClassNotFoundException e) {
      throw new SQLException("The driver " + e.getMessage() + " is missing. Add its jar.", e);
    }
  }

  @Override
  public void close() {
    connections.closeConnection();
  }
}
