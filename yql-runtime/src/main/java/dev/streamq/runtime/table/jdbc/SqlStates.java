package dev.streamq.runtime.table.jdbc;

import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.List;

/**
 * Tells a database's errors apart by their SQLSTATE. One that is of neither kind here is an outage.
 */
public final class SqlStates {
  /**
   * A key that comes twice in one statement, bad data, broken constraints and checks, exceeded
   * limits, and a trigger's veto.
   */
  private static final List<String> ABOUT_ROW = List.of("21", "22", "23", "44", "54", "P0001");

  /** A wrong name, type or right, and an unknown database or schema. */
  private static final List<String> LASTING = List.of("42", "3D", "3F");

  private SqlStates() {}

  public static boolean isAboutRow(SQLException failure) {
    return ABOUT_ROW.stream().anyMatch(String.valueOf(failure.getSQLState())::startsWith);
  }

  /** Whether the statement will fail for every row, until someone changes the database. */
  public static boolean isLasting(SQLException failure) {
    return LASTING.stream().anyMatch(String.valueOf(failure.getSQLState())::startsWith);
  }

  /**
   * Throws such a failure as a class of its own, since a job's stack trace does not show the state.
   */
  public static void throwIfLasting(SQLException failure) throws SQLException {
    if (isLasting(failure)) {
      throw new SQLSyntaxErrorException(failure.getMessage(), failure.getSQLState());
    }
  }
}
