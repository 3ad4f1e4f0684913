package dev.streamq.gateway.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * A pool of connections to the registry, whose schema it brings up to date. Reads wait for nothing.
 * Writes take turns.
 */
final class Database implements AutoCloseable {
  /** The oldest schema version, whose migration creates all tables. */
  private static final int FIRST_VERSION = 3;

  private static final int SCHEMA_VERSION = 5;
  private static final String READ_ONLY = "25006";
  private static final Duration CONNECTION_WAIT = Duration.ofSeconds(3);

  private final Dialect dialect;
  private final HikariDataSource pool;

  /**
   * Makes writers queue here. Otherwise each would hold a connection while it waits for the
   * database's lock.
   */
  private final ReentrantLock writer = new ReentrantLock(true);

  /** The open transaction, which belongs to the thread that holds {@link #writer}. */
  private @Nullable Connection transaction;

  private final List<Runnable> afterCommit = new ArrayList<>();

  /** Rises with each write. {@link #await} waits on this object for it to do so. */
  private long writes;

  Database(Dialect dialect, int connections) {
    this.dialect = dialect;
    HikariConfig config = new HikariConfig();
    config.setPoolName("streamq-registry");
    config.setDataSource(new DialectDataSource(dialect));
    config.setMaximumPoolSize(connections);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(CONNECTION_WAIT.toMillis());
    config.setValidationTimeout(CONNECTION_WAIT.toMillis());
    try {
      pool = new HikariDataSource(config);
    } catch (HikariPool.PoolInitializationException e) {
      throw e.getCause() instanceof StreamQException own ? own : failure(e);
    }
    try {
      inTransaction(this::migrate);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Reads one row. */
  interface RowReader<T> {
    T read(java.sql.ResultSet row) throws SQLException;
  }

  <T> List<T> select(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return execute(
        sql,
        parameters,
        statement -> {
          try (java.sql.ResultSet rows = statement.executeQuery()) {
            List<T> result = new ArrayList<>();
            while (rows.next()) {
              result.add(reader.read(rows));
            }
            return result;
          }
        });
  }

  /** Returns whether any row changed. */
  boolean update(String sql, @Nullable Object... parameters) {
    writer.lock();
    try {
      return execute(sql, parameters, statement -> statement.executeUpdate() > 0);
    } finally {
      endWrite();
    }
  }

  /** Within a transaction, the work becomes part of that one. */
  <T> T inTransaction(Supplier<T> work) {
    if (ownTransaction() != null) {
      return work.get();
    }
    writer.lock();
    // The pool rolls back what is not committed when the connection returns to it.
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      transaction = connection;
      dialect.excludeOthers(connection);
      T result = work.get();
      connection.commit();
      afterCommit.forEach(Runnable::run);
      return result;
    } catch (SQLException e) {
      throw failureOfUse(e);
    } finally {
      transaction = null;
      afterCommit.clear();
      endWrite();
    }
  }

  /** Call it within a transaction. The action runs only if that is committed. */
  void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  private @Nullable Connection ownTransaction() {
    return writer.isHeldByCurrentThread() ? transaction : null;
  }

  private void endWrite() {
    writer.unlock();
    synchronized (this) {
      writes++;
      notifyAll();
    }
  }

  /**
   * Tests the condition after each write, and at least ten times a second. Returns whether it came
   * true in time.
   */
  boolean await(BooleanSupplier condition, Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    for (long seen = awaitWriteAfter(-1); !holds(condition); seen = awaitWriteAfter(seen)) {
      if (System.nanoTime() > deadline) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  private synchronized long awaitWriteAfter(long seen) throws InterruptedException {
    if (writes == seen) {
      wait(100);
    }
    return writes;
  }

  /**
   * Tests the condition, and counts a database error as "not yet". A recorded change is carried out
   * even if the connection fails, so the wait for it must continue too.
   */
  private static boolean holds(BooleanSupplier condition) {
    try {
      return condition.getAsBoolean();
    } catch (StreamQException e) {
      if (e.getCause() instanceof SQLException) {
        return false;
      }
      throw e;
    }
  }

  private int migrate() {
    update("CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL PRIMARY KEY)");
    int found =
        select("SELECT COALESCE(MAX(version), 0) FROM schema_version", row -> row.getInt(1)).get(0);
    if (found > SCHEMA_VERSION) {
      throw new StreamQException(
          StreamQException.Code.UNREADABLE,
          "The registry has version "
              + found
              + ", and this release reads up to "
              + SCHEMA_VERSION
              + ". Use the release that wrote it, or a later one.");
    }
    for (int version = Math.max(found + 1, FIRST_VERSION); version <= SCHEMA_VERSION; version++) {
      Stream.of(migration(version).split(";", 0))
          .filter(sql -> !sql.isBlank())
          .forEach(this::update);
      update("INSERT INTO schema_version (version) VALUES (?)", version);
    }
    return SCHEMA_VERSION;
  }

  private static String migration(int version) {
    try (InputStream in =
        requireNonNull(Database.class.getResourceAsStream("migration-" + version + ".sql"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T> T execute(
      String sql,
      @Nullable Object[] parameters,
      FunctionWithException<PreparedStatement, T, SQLException> use) {
    Connection own = ownTransaction();
    try (Connection borrowed = own == null ? pool.getConnection() : null;
        PreparedStatement statement = requireNonNullElse(own, borrowed).prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(
            i + 1, parameters[i] instanceof String text ? dialect.storable(text) : parameters[i]);
      }
      return use.apply(statement);
    } catch (SQLException e) {
      throw failureOfUse(e);
    }
  }

  /**
   * After a failover the old server may still answer, and only refuse to write. New connections
   * find the new one.
   */
  private StreamQException failureOfUse(SQLException thrown) {
    if (READ_ONLY.equals(thrown.getSQLState())) {
      pool.getHikariPoolMXBean().softEvictConnections();
    }
    return failure(thrown);
  }

  private static StreamQException failure(Exception thrown) {
    // The pool's own errors say only that it has no connection. Their causes say why.
    boolean ofPool =
        thrown instanceof SQLTransientConnectionException
            || thrown instanceof HikariPool.PoolInitializationException;
    Throwable cause = ofPool && thrown.getCause() instanceof SQLException reason ? reason : thrown;
    return new StreamQException(
        StreamQException.Code.UNAVAILABLE, "Cannot use the registry: " + cause.getMessage(), cause);
  }

  @Override
  public void close() {
    pool.close();
  }
}
