package dev.streamq.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamq.error.Failures;
import dev.streamq.standalone.shell.TerminalText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import picocli.CommandLine;

/** The entry point of {@code bin/streamq}. */
@CommandLine.Command(
    name = "streamq",
    description = "Named, durable streaming queries over Kafka, on Apache Flink.",
    subcommands = {
      DemoCommand.class,
      UpCommand.class,
      SqlCommand.class,
      TestCommand.class,
      FolderCommand.Plan.class,
      FolderCommand.Apply.class,
      TransferCommand.Backup.class,
      TransferCommand.Restore.class
    })
public final class Main {
  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  Main() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Main())
            .setOut(writer(FileDescriptor.out))
            .setErr(writer(FileDescriptor.err))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  command.getOut().flush();
                  command
                      .getErr()
                      .println("Error: " + TerminalText.harmless(Failures.describe(failure)));
                  return 1;
                })
            .execute(arguments));
  }

  /** UTF-8 whatever the locale; and unlike {@code System.out} it notices a closed pipe. */
  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
  }
}
