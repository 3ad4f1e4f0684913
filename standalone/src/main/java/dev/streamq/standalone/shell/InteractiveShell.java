package dev.streamq.standalone.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.parser.PreviewText;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.Signals;

/** Reads statements from a terminal, with history and editing over several lines. */
public final class InteractiveShell {
  private static final Pattern QUIT = Pattern.compile("(?i)\\s*(?:quit|exit|\\\\q)\\s*;?\\s*");
  private static final Pattern HELP = Pattern.compile("(?i)\\s*help\\s*;?\\s*");
  private static final String GUIDE =
      """
      End each statement with a semicolon. Ctrl-C abandons one; quit or Ctrl-D leaves.
        CREATE TOPIC t;   INSERT INTO TOPIC t VALUES ("text");   PREVIEW SELECT * FROM t;
        CREATE STREAMING QUERY q AS DO BEGIN INSERT INTO u SELECT * FROM t; END DO;
        SHOW STREAMING QUERIES;   DROP STREAMING QUERY q;
      Every other statement goes to Flink SQL. docs/statements.md has the whole language.""";

  private final GatewaySession session;
  private final OutputFormat format;

  public InteractiveShell(GatewaySession session, OutputFormat format) {
    this.session = session;
    this.format = format;
  }

  public void run() throws IOException {
    ScheduledExecutorService heartbeats = Executors.newSingleThreadScheduledExecutor();
    var unused = heartbeats.scheduleWithFixedDelay(session::heartbeat, 1, 1, TimeUnit.MINUTES);
    try (Terminal terminal = TerminalBuilder.builder().system(true).encoding(UTF_8).build()) {
      LineReader reader =
          LineReaderBuilder.builder()
              .terminal(terminal)
              .parser(new WholeStatements())
              .variable(
                  LineReader.HISTORY_FILE,
                  Path.of(System.getProperty("user.home"), ".streamq_history"))
              .variable(LineReader.SECONDARY_PROMPT_PATTERN, "       > ")
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .build();
      // There is nothing to complete, and pasted text keeps its tabs.
      requireNonNull(reader.getKeyMaps().get(LineReader.MAIN))
          .bind(new org.jline.reader.Reference(LineReader.SELF_INSERT), "\t");
      Thread shell = Thread.currentThread();
      // A dumb terminal does not listen for signals by itself.
      Signals.register("INT", () -> terminal.raise(Terminal.Signal.INT));
      terminal.handle(Terminal.Signal.INT, signal -> shell.interrupt());
      terminal.writer().println("StreamQ shell. Type help for a short guide, quit to leave.");
      for (String input = read(reader); !QUIT.matcher(input).matches(); input = read(reader)) {
        execute(input, terminal.writer());
      }
    } finally {
      heartbeats.shutdownNow();
    }
  }

  private static String read(LineReader reader) {
    try {
      return reader.readLine("streamq> ");
    } catch (UserInterruptException e) {
      return "";
    } catch (EndOfFileException e) {
      return "quit";
    }
  }

  private void execute(String input, PrintWriter out) {
    try {
      if (HELP.matcher(input).matches()) {
        out.println(GUIDE);
      } else {
        new ScriptRunner(session, format, out).run(input, null);
      }
    } catch (StreamQException e) {
      out.println("Error: " + TerminalText.harmless(Failures.describe(e)));
    } catch (InterruptedException e) {
      out.println(
          PreviewText.of(input).isPresent()
              ? "Cancelled."
              : "Cancelled. A change that was already recorded is still carried out.");
    }
    out.flush();
  }

  static boolean isComplete(String input) {
    if (QUIT.matcher(input).matches()
        || HELP.matcher(input).matches()
        || input.length() > Script.MAX_LENGTH) {
      return true;
    }
    return Script.split(input).stream().allMatch(ScriptStatement::isTerminated);
  }

  /** Makes Enter start a new line until the last statement has its semicolon. */
  private static final class WholeStatements extends DefaultParser {
    WholeStatements() {
      setEscapeChars(null);
      setQuoteChars(new char[0]);
    }

    @Override
    public ParsedLine parse(
        String input, int cursor, org.jline.reader.Parser.ParseContext context) {
      if (context == org.jline.reader.Parser.ParseContext.ACCEPT_LINE && !isComplete(input)) {
        throw new EOFError(-1, -1, "The statement goes on");
      }
      return super.parse(input, cursor, context);
    }
  }
}
