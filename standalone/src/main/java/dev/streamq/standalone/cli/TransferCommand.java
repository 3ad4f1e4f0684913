package dev.streamq.standalone.cli;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.statement.backup.Transfer;
import dev.streamq.gateway.statement.backup.Transfers;
import dev.streamq.standalone.shell.Gateway;
import dev.streamq.standalone.shell.TerminalText;
import dev.streamq.standalone.shell.TransferBar;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** What {@code streamq backup} and {@code streamq restore} share. The gateway does the work. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class TransferCommand implements Callable<Integer> {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final String PLACE =
      "A URI such as s3://bucket/path, or a directory on the gateway's machine.";

  @CommandLine.Spec CommandLine.Model.CommandSpec command;
  @CommandLine.Mixin GatewayFlags flags;

  @CommandLine.Option(
      names = "--query",
      paramLabel = "NAME",
      description = "Take only this query. It may be given several times.")
  List<String> queries = new ArrayList<>();

  int run(String path, String location, boolean stopped) throws InterruptedException {
    Gateway gateway = flags.gateway();
    PrintWriter out = command.commandLine().getOut();
    TransferBar bar = new TransferBar(out);
    // The gateway has another working directory.
    String absolute =
        location.isEmpty() || location.contains(":/")
            ? location
            : Path.of(location).toAbsolutePath().normalize().toString();
    Transfer.State state =
        gateway.post(
            path, new Transfers.Request(absolute, queries, stopped), Transfer.State.class, TIMEOUT);
    try {
      while (!state.hasEnded()) {
        bar.show(state);
        Thread.sleep(POLL.toMillis());
        state =
            gateway.post(
                Transfers.STATE_PATH,
                new Transfers.Question(state.id()),
                Transfer.State.class,
                TIMEOUT);
      }
    } finally {
      bar.end();
    }
    if (state.report() == null) {
      throw StreamQException.invalid(String.valueOf(state.error()));
    }
    state.report().forEach(line -> out.println(TerminalText.harmless(line)));
    return 0;
  }

  /** {@code streamq backup}. */
  @CommandLine.Command(
      name = "backup",
      description = "Copy queries and their state while they run.")
  static final class Backup extends TransferCommand {
    @CommandLine.Option(
        names = "--to",
        paramLabel = "URI",
        required = true,
        description = PLACE + " It must be new or empty.")
    String to;

    @Override
    public Integer call() throws InterruptedException {
      return run(Transfers.BACKUP_PATH, to, false);
    }
  }

  /** {@code streamq restore}. */
  @CommandLine.Command(
      name = "restore",
      description = "Create the queries of a backup, with their state.")
  static final class Restore extends TransferCommand {
    @CommandLine.Option(names = "--from", paramLabel = "URI", required = true, description = PLACE)
    String from;

    @CommandLine.Option(names = "--stopped", description = "Do not start the queries.")
    boolean stopped;

    @Override
    public Integer call() throws InterruptedException {
      return run(Transfers.RESTORE_PATH, from, stopped);
    }
  }
}
