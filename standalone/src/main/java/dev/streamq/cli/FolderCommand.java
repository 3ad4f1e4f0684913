package dev.streamq.cli;

import dev.streamq.deploy.Planner;
import dev.streamq.deploy.Step;
import dev.streamq.error.StreamQException;
import dev.streamq.shell.Applier;
import dev.streamq.shell.PlanPrinter;
import dev.streamq.shell.ScriptFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** What {@code streamq plan} and {@code streamq apply} share. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class FolderCommand implements Callable<Integer> {
  /** Each query is compiled, and each changed one takes a checkpoint. */
  private static final Duration PLANNING = Duration.ofMinutes(30);

  @CommandLine.Spec CommandLine.Model.CommandSpec command;

  @CommandLine.Parameters(paramLabel = "DIR", description = "The folder of .sql files.")
  Path folder;

  @CommandLine.Mixin GatewayFlags flags;

  @CommandLine.Option(
      names = "--force",
      description = "Let a change discard state that it cannot keep.")
  boolean force;

  @CommandLine.Option(names = "--prune", description = "Drop the queries that no file defines.")
  boolean prune;

  /** Prints the plan too. */
  List<Step> plan() throws IOException {
    Planner.Plan plan =
        flags
            .gateway()
            .post(
                Planner.PATH,
                new Planner.Request(ScriptFiles.readFolder(folder), force, prune),
                Planner.Plan.class,
                PLANNING);
    if (!plan.errors().isEmpty()) {
      throw StreamQException.invalid(
          String.join("\nError: ", plan.errors()) + "\nNothing was changed.");
    }
    PlanPrinter.print(plan.steps(), command.commandLine().getOut());
    return plan.steps();
  }

  /** {@code streamq plan}. */
  @CommandLine.Command(
      name = "plan",
      description = "Compare a folder of .sql files with what runs. Changes nothing.")
  static final class Plan extends FolderCommand {
    @Override
    public Integer call() throws IOException {
      plan();
      return 0;
    }
  }

  /** {@code streamq apply}. */
  @CommandLine.Command(
      name = "apply",
      description = "Make what runs equal to a folder of .sql files.")
  static final class Apply extends FolderCommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
      new Applier(flags.gateway(), command.commandLine().getOut()).apply(plan());
      return 0;
    }
  }
}
