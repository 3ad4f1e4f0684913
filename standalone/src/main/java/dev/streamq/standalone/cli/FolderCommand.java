package dev.streamq.standalone.cli;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.statement.deploy.Planner;
import dev.streamq.gateway.statement.deploy.Step;
import dev.streamq.standalone.shell.Applier;
import dev.streamq.standalone.shell.PlanPrinter;
import dev.streamq.standalone.shell.ScriptFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** What {@code streamq plan} and {@code streamq apply} share. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class FolderCommand implements Callable<Integer> {
  /**
   * The timeout for planning. It is long because each query is compiled, and each changed query may
   * take a checkpoint.
   */
  private static final Duration PLANNING = Duration.ofMinutes(30);

  @CommandLine.Spec CommandLine.Model.CommandSpec command;

  @CommandLine.Parameters(paramLabel = "DIR", description = "The folder of .sql files.")
  Path folder;

  @CommandLine.Mixin GatewayFlags flags;

  @CommandLine.Mixin ParameterFlags parameters;

  @CommandLine.Option(
      names = "--force",
      description = "Let a change or --prune discard state, or a topic's messages.")
  boolean force;

  @CommandLine.Option(
      names = "--prune",
      description = "Drop this folder's queries that no file defines any more.")
  boolean prune;

  @CommandLine.Option(
      names = "--name",
      paramLabel = "NAME",
      description = "What marks a query as this folder's. The default is the folder's full path.")
  @Nullable String name;

  /** Asks the gateway for the plan. */
  List<Step> plan() throws IOException {
    Map<String, String> files = parameters.bind(ScriptFiles.readFolder(folder).definitions());
    String owner = name == null ? folder.toRealPath().toString() : name;
    Planner.Plan plan =
        flags
            .gateway()
            .post(
                Planner.PATH,
                new Planner.Request(owner, files, force, prune),
                Planner.Plan.class,
                PLANNING);
    if (!plan.errors().isEmpty()) {
      throw StreamQException.invalid(
          String.join("\nError: ", plan.errors()) + "\nNothing was changed.");
    }
    parameters.requireUsed(command.commandLine().getErr());
    return plan.steps();
  }

  /** {@code streamq plan}. */
  @CommandLine.Command(
      name = "plan",
      description = "Compare a folder of .sql files with what runs. Changes nothing.",
      exitCodeOnInvalidInput = 1)
  static final class Plan extends FolderCommand {
    private static final int HAS_CHANGES = 2;

    /** How a plan is printed. */
    enum Format {
      TEXT,
      JSON
    }

    @CommandLine.Option(
        names = "--format",
        paramLabel = "text|json",
        description = "Default: text.")
    Format format = Format.TEXT;

    @CommandLine.Option(
        names = "--detailed-exitcode",
        description =
            "Exit with 0 if there is nothing to apply, 1 after an error, and 2 if there are changes.")
    boolean detailed;

    @Override
    public Integer call() throws IOException {
      List<Step> steps = plan();
      if (format == Format.JSON) {
        PlanPrinter.printJson(steps, command.commandLine().getOut());
      } else {
        PlanPrinter.print(steps, command.commandLine().getOut());
      }
      return detailed && PlanPrinter.hasChanges(steps) ? HAS_CHANGES : 0;
    }
  }

  /** {@code streamq apply}. */
  @CommandLine.Command(
      name = "apply",
      description = "Make what runs equal to a folder of .sql files.")
  static final class Apply extends FolderCommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
      List<Step> steps = plan();
      PlanPrinter.print(steps, command.commandLine().getOut());
      new Applier(flags.gateway(), command.commandLine().getOut()).apply(steps);
      return 0;
    }
  }
}
