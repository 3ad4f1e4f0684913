package dev.streamq.job.folder;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.parser.ScriptStatement;
import java.util.List;
import java.util.stream.Stream;

/**
 * One statement of a folder.
 *
 * @param setup the statements before it that count only within its file
 */
public record Declaration(String file, ScriptStatement statement, List<ScriptStatement> setup) {
  public String place() {
    return file + ":" + statement.position().line();
  }

  public String error(RuntimeException failure) {
    return statement.position().inFile(file, Failures.describe(failure));
  }

  /** The padding makes the positions in Flink's errors those of the file. */
  public static void define(ScriptStatement statement, FlinkSqlSession session) {
    if (!session.define(statement.position().padding() + statement.text())) {
      throw StreamQException.invalid(
          statement.position(), "This statement would start a job. Write it as a streaming query.");
    }
  }

  public void prepare(FlinkSqlSession session) {
    for (ScriptStatement earlier : setup) {
      try {
        define(earlier, session);
      } catch (RuntimeException e) {
        throw StreamQException.invalid(
            "It needs the statement of line "
                + earlier.position().line()
                + ", which fails. "
                + Failures.describe(e));
      }
    }
  }

  public List<String> afterSetup(String... statements) {
    return Stream.concat(setup.stream().map(ScriptStatement::text), Stream.of(statements)).toList();
  }
}
