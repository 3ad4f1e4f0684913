package dev.streamq.shell;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.parser.Script;
import dev.streamq.parser.ScriptStatement;
import java.io.PrintWriter;
import java.util.List;

/** Runs the statements of a script in order, and stops at the first that fails. */
public final class ScriptRunner {
  private final GatewaySession session;
  private final OutputFormat format;
  private final PrintWriter out;

  public ScriptRunner(GatewaySession session, OutputFormat format, PrintWriter out) {
    this.session = session;
    this.format = format;
    this.out = out;
  }

  public void run(String script) throws InterruptedException {
    List<ScriptStatement> statements = Script.split(script);
    // A script that was cut short runs nothing, rather than half.
    statements.forEach(ScriptStatement::requireFinished);
    for (ScriptStatement statement : statements) {
      SourcePosition start = statement.position();
      try {
        // The padding makes the positions in errors those of the script.
        format.print(session, (statement.isOwn() ? start.padding() : "") + statement.text(), out);
      } catch (StreamQException e) {
        if (statements.size() == 1) {
          throw e;
        }
        throw new StreamQException(
            e.code(),
            e.getMessage()
                + "\n(in the statement that starts at line "
                + start.line()
                + "; nothing after it was run)",
            e);
      }
    }
  }
}
