package dev.streamq.job.compile;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.flinksql.SessionJars;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.StockSinks;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.jdbc.JdbcConnection;
import dev.streamq.runtime.table.jdbc.JdbcWrites;
import dev.streamq.runtime.table.jdbc.PostgresFinder;
import dev.streamq.runtime.table.jdbc.PostgresNames;
import dev.streamq.runtime.table.jdbc.SqlStates;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the databases whether a plan's tables are as it declares them. A query is refused only if a
 * database itself reports a mismatch. A database that does not answer is not an error, since the
 * cluster may reach it even if this process cannot.
 */
public final class DatabaseCheck {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseCheck.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Secrets secrets;
  private final ClassLoader classLoader;

  private DatabaseCheck(Secrets secrets, ClassLoader classLoader) {
    this.secrets = secrets;
    this.classLoader = classLoader;
  }

  /** It writes nothing. */
  public static void run(QueryPlan plan, Secrets secrets) {
    if (!Tables.seesJdbcConnector()) {
      return;
    }
    ClassLoader own = DatabaseCheck.class.getClassLoader();
    if (plan.body() instanceof YqlPlan yql) {
      try (SessionJars jars = new SessionJars(yql.jars(), own)) {
        DatabaseCheck check = new DatabaseCheck(secrets, jars.classLoader());
        yql.nodes().forEach(node -> check.check(node.operation()));
      }
    } else if (plan.body() instanceof FlinkSqlPlan sql) {
      List<FlinkSqlTable> tables =
          FlinkSqlTable.allOf(sql).stream()
              .filter(use -> StockSinks.isJdbc(use.options()))
              .toList();
      try (SessionJars jars = new SessionJars(tables.isEmpty() ? List.of() : sql.jars(), own)) {
        tables.forEach(new DatabaseCheck(secrets, jars.classLoader())::check);
      }
    }
  }

  private void check(Operation operation) {
    if (YqlPlan.tablesAskedBy(operation).anyMatch(table -> StockSinks.isJdbc(table.options()))) {
      YqlPlan.tablesAskedBy(secrets.reveal(operation))
          .filter(table -> StockSinks.isJdbc(table.options()))
          .distinct()
          .forEach(table -> ask(table.name(), false, () -> checkRead(table)));
    }
    if (operation instanceof Operation.WriteTable write
        && StockSinks.isJdbc(write.table().options())) {
      StoredTable table = ((Operation.WriteTable) secrets.reveal(write)).table();
      ask(table.name(), true, () -> new JdbcWrites(table, classLoader, TIMEOUT).close());
    }
  }

  private void checkRead(StoredTable table) throws SQLException {
    if (Tables.isInPostgres(table.options())) {
      PostgresFinder.open(table, List.of(), classLoader, TIMEOUT).close();
      return;
    }
    try (JdbcConnection database = new JdbcConnection(table.options(), classLoader, TIMEOUT)) {
      database.requireColumns(Tables.nameInDatabase(table.options()), table.columns());
    }
  }

  private void check(FlinkSqlTable table) {
    Map<String, String> options = secrets.reveal(table.options());
    if (table.isWritten()
        && JdbcWrites.canWrite(table.stored().withOptions(options), classLoader)) {
      ask(
          table.name(),
          true,
          () -> new JdbcWrites(table.stored().withOptions(options), classLoader, TIMEOUT).close());
      return;
    }
    ask(
        table.name(),
        table.isWritten(),
        () -> {
          try (JdbcConnection database = new JdbcConnection(options, classLoader, TIMEOUT)) {
            if (Tables.isInPostgres(options)) {
              requireNoQuotesNeeded(table, database);
            } else if (!table.isWritten() && !table.columns().isEmpty()) {
              // A user who may only write could not run this.
              database.requireColumns(Tables.nameInDatabase(options), table.columns());
            }
          }
        });
  }

  /** Flink SQL reads with the connector's own statements, which quote nothing. */
  private static void requireNoQuotesNeeded(FlinkSqlTable table, JdbcConnection database)
      throws SQLException {
    String tableName = Tables.nameInDatabase(table.options());
    PostgresNames names = database.run(open -> PostgresNames.of(open, tableName));
    Set<String> reserved = database.run(PostgresNames::reservedWords);
    if (!names.isFoundUnquoted(tableName, reserved)) {
      throw refusal(
          table.name(),
          false,
          "Its name needs quotes. Write 'table-name' = "
              + Quoting.flinkString(names.table())
              + ".");
    }
    List<String> own = names.columns(table.columns(), table.columns());
    for (int i = 0; i < own.size(); i++) {
      String declared = table.columns().get(i);
      // Quotes that are part of the declared name reach the SELECT.
      if (!PostgresNames.isFoundUnquoted(declared, own.get(i), reserved)
          && !PostgresNames.isQuoted(declared)) {
        throw refusal(
            table.name(),
            false,
            "The column "
                + PostgresNames.quoted(own.get(i))
                + " needs quotes, which Flink SQL does not give it. Write the body in YQL, or declare the table on a view that renames the column.");
      }
    }
  }

  private static void ask(
      String table, boolean isWritten, ThrowingRunnable<SQLException> question) {
    try {
      question.run();
    } catch (SQLException e) {
      if (SqlStates.isLasting(e)) {
        throw refusal(
            table, isWritten, reason(e) + " Correct the database, or the table's declaration.");
      }
      LOG.info("The table {} cannot be checked from here: {}", table, reason(e));
    }
  }

  /** The first line, since the others point into a statement that the user never saw. */
  private static String reason(SQLException failure) {
    String line = String.valueOf(failure.getMessage()).replaceAll("(?s)^ERROR: |\\n.*", "");
    return line.endsWith(".") || line.endsWith("?") ? line : line + ".";
  }

  private static StreamQException refusal(String table, boolean isWritten, String reason) {
    return StreamQException.invalid(
            "Cannot " + (isWritten ? "write" : "read") + " the table " + table + ": " + reason)
        .about(List.of(table));
  }
}
