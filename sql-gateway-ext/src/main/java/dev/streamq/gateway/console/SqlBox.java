package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.error.SourcePosition;
import dev.streamq.yql.parser.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.api.results.ResultSetImpl;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.api.utils.SqlGatewayException;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.jspecify.annotations.Nullable;

/**
 * Runs the console's statements in gateway sessions. No call waits long, so the console can tell a
 * slow statement from a silent gateway.
 */
final class SqlBox {
  private static final int PAGE_ROWS = 1000;
  private static final int PAGE_CHARACTERS = 1 << 20;
  private static final Duration PATIENCE = Duration.ofMillis(500);
  private static final Duration POLL = Duration.ofMillis(20);

  private final SqlGatewayService gateway;

  SqlBox(SqlGatewayService gateway) {
    this.gateway = gateway;
  }

  /**
   * A statement to start.
   *
   * @param session that of the page's last statement, so that its tables and settings last
   * @param line where the statement starts in its script
   */
  record Run(@Nullable String session, @Nullable String script, int line, int column) {}

  /** Where a statement's result goes on. */
  record Cursor(UUID session, UUID operation, long token, int line, int column) {
    Cursor at(long next) {
      return new Cursor(session, operation, next, line, column);
    }
  }

  /** What is to end: an operation, or without one the whole session. */
  record End(UUID session, @Nullable UUID operation) {}

  /**
   * Some rows of a result.
   *
   * @param table null while the statement has not answered. It has no columns if the statement has
   *     no result.
   * @param more null at the end
   */
  record Answer(
      String session, @Nullable Table table, @Nullable Cursor more, @Nullable Mistake error) {}

  Answer run(Run run) throws InterruptedException {
    SessionHandle session = resume(run.session());
    SourcePosition start = new SourcePosition(clamped(run.line()), clamped(run.column()));
    // The padding makes the positions in errors those of the script.
    OperationHandle operation =
        gateway.executeStatement(
            session,
            start.padding() + requireNonNullElse(run.script(), ""),
            0,
            new Configuration());
    return fetch(
        new Cursor(
            session.getIdentifier(), operation.getIdentifier(), 0, start.line(), start.column()));
  }

  Answer fetch(Cursor from) throws InterruptedException {
    SessionHandle session = new SessionHandle(from.session());
    OperationHandle operation = new OperationHandle(from.operation());
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Cursor next = from;
    List<String> columns = null;
    List<List<@Nullable String>> rows = new ArrayList<>();
    Mistake error = null;
    long characters = 0;
    try {
      while (next != null
          && rows.size() < PAGE_ROWS
          && characters < PAGE_CHARACTERS
          && System.nanoTime() - deadline < 0) {
        ResultSet page = gateway.fetchResults(session, operation, next.token(), PAGE_ROWS);
        if (page.getResultType() != ResultSet.ResultType.NOT_READY) {
          columns = columns(page);
          for (List<@Nullable String> row :
              columns.isEmpty() ? List.<List<@Nullable String>>of() : texts(page)) {
            rows.add(row);
            characters += row.toString().length();
          }
          next =
              columns.isEmpty() || page.getNextToken() == null
                  ? null
                  : next.at(page.getNextToken());
        }
        Thread.sleep(next != null && page.getData().isEmpty() ? POLL.toMillis() : 0);
      }
    } catch (RuntimeException e) {
      error = Mistake.of(e, new SourcePosition(from.line(), from.column()));
      next = null;
    }
    if (next == null) {
      end(new End(from.session(), from.operation()));
    }
    return new Answer(
        session.toString(), columns == null ? null : new Table(columns, rows), next, error);
  }

  /** Returns false if it had already ended. */
  boolean end(End end) {
    try {
      if (end.operation() == null) {
        gateway.closeSession(new SessionHandle(end.session()));
      } else {
        gateway.closeOperation(
            new SessionHandle(end.session()), new OperationHandle(end.operation()));
      }
      return true;
    } catch (SqlGatewayException e) {
      return false;
    }
  }

  private static int clamped(int position) {
    return Math.max(1, Math.min(position, Script.MAX_LENGTH));
  }

  /** The session with that id, or a new one if the gateway has closed it as idle. */
  private SessionHandle resume(@Nullable String id) {
    if (id == null) {
      return open();
    }
    try {
      SessionHandle session = new SessionHandle(UUID.fromString(id));
      gateway.getSessionConfig(session);
      return session;
    } catch (SqlGatewayException | IllegalArgumentException e) {
      return open();
    }
  }

  private SessionHandle open() {
    return gateway.openSession(
        SessionEnvironment.newBuilder()
            .setSessionName("console")
            .setSessionEndpointVersion(SqlGatewayRestAPIVersion.getDefaultVersion())
            .build());
  }

  private static List<String> columns(ResultSet page) {
    if (page.getResultKind() != ResultKind.SUCCESS_WITH_CONTENT) {
      return List.of();
    }
    List<String> columns = new ArrayList<>(page.isQueryResult() ? List.of("op") : List.of());
    columns.addAll(page.getResultSchema().getColumnNames());
    return columns;
  }

  private static List<List<@Nullable String>> texts(ResultSet page) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (RowData row : page.getData()) {
      String[] values = ((ResultSetImpl) page).getConverter().convert(row);
      List<@Nullable String> texts =
          new ArrayList<>(
              page.isQueryResult() ? List.of(row.getRowKind().shortString()) : List.of());
      for (int i = 0; i < values.length; i++) {
        texts.add(row.isNullAt(i) ? null : values[i]);
      }
      rows.add(texts);
    }
    return rows;
  }
}
