package dev.streamq.runtime.guard;

import dev.streamq.connector.format.Outages;
import dev.streamq.connector.format.Reasons;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.table.jdbc.SqlStates;
import java.sql.SQLException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.ExceptionUtils;

/**
 * Guards an operator that keeps nothing from one row to the next, and so can go on after a row has
 * made it fail.
 */
public final class RowGuard extends Guard {
  private static final long serialVersionUID = 1L;

  /** Flink's advice would drop such rows without a word. */
  private static final Pattern FLINKS_ADVICE =
      Pattern.compile("(?s) You can set job configuration .*");

  private final GuardedInput rows;
  private final Rejector rejector;
  private final String doing;
  private final boolean mustEmit;
  private transient boolean emitted;
  private transient boolean failedDownstream;

  private RowGuard(GuardedInput rows, Rejector rejector, String doing, boolean mustEmit) {
    this.rows = rows;
    this.rejector = rejector;
    this.doing = doing;
    this.mustEmit = mustEmit;
  }

  /** For expressions, functions and lookups. */
  public static RowGuard computing(GuardedInput rows, Rejector rejector) {
    return new RowGuard(rows, rejector, "compute the result for", false);
  }

  /** For the operator that checks rows against the types and NOT NULL of a table. */
  public static RowGuard enforcing(GuardedInput rows, Rejector rejector, String table) {
    return new RowGuard(rows, rejector, SinkGuard.doing(table), true);
  }

  @Override
  void process(int input, StreamRecord<RowData> record) throws Exception {
    // The operator reuses the record for its output.
    RowData row = record.getValue();
    emitted = false;
    failedDownstream = false;
    try {
      super.process(input, record);
    } catch (Exception | StackOverflowError e) {
      if (failedDownstream || !isRowsFault(e)) {
        throw e;
      }
      reject(row, rejector, FLINKS_ADVICE.matcher(Reasons.of(e)).replaceFirst(""));
      return;
    }
    if (mustEmit && !emitted) {
      reject(
          row,
          rejector.skipping(),
          "a NOT NULL column is NULL, and 'table.exec.sink.not-null-enforcer' is DROP");
    }
  }

  private void reject(RowData row, Rejector policy, String reason) {
    // This only takes back a row that failed in the same way, and was reported then.
    if (row.getRowKind() != RowKind.UPDATE_BEFORE || !policy.maySkip()) {
      report(policy.failed(rows.named(row, rows.current()), doing, reason));
    }
  }

  @Override
  void emit(StreamRecord<Object> record) {
    emitted = true;
    boolean failedBefore = failedDownstream;
    failedDownstream = true;
    super.emit(record);
    failedDownstream = failedBefore;
  }

  private static boolean isRowsFault(Throwable failure) throws SQLException {
    SQLException database = ExceptionUtils.findThrowable(failure, SQLException.class).orElse(null);
    if (database != null) {
      SqlStates.throwIfLasting(database);
      return SqlStates.isAboutRow(database);
    }
    return !Outages.explain(failure)
        && !Thread.currentThread().isInterrupted()
        && ExceptionUtils.findThrowable(failure, RowGuard::comesFromElsewhere).isEmpty();
  }

  /** A connector that fails to look something up has its own exceptions for an outage. */
  private static boolean comesFromElsewhere(Throwable cause) {
    return cause instanceof InterruptedException
        || cause instanceof TimeoutException
        || (cause instanceof Error && !(cause instanceof StackOverflowError))
        || Stream.of(cause.getStackTrace())
            .limit(1)
            .anyMatch(frame -> frame.getClassName().equals(LookupFunction.class.getName()));
  }
}
