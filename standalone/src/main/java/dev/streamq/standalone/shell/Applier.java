package dev.streamq.standalone.shell;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.statement.deploy.Step;
import dev.streamq.job.options.FlinkKeys;
import dev.streamq.yql.ast.Quoting;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the steps of a plan in order, and stops at the first that fails. */
public final class Applier {
  private final Gateway gateway;
  private final PrintWriter out;

  public Applier(Gateway gateway, PrintWriter out) {
    this.gateway = gateway;
    this.out = out;
  }

  public void apply(List<Step> plan) throws InterruptedException {
    if (PlanPrinter.count(plan, Step.Action.REFUSE) > 0) {
      throw StreamQException.invalid(
          "Nothing was changed, because state or messages would be lost. Each refused step says which. To accept that, add --force.");
    }
    List<Step> steps = plan.stream().filter(step -> !step.statements().isEmpty()).toList();
    for (int done = 0; done < steps.size(); done++) {
      Step step = steps.get(done);
      out.printf("[%d/%d] %s ... ", done + 1, steps.size(), PlanPrinter.title(step));
      long start = System.nanoTime();
      try {
        take(step);
      } catch (StreamQException e) {
        out.println("failed");
        throw new StreamQException(
            e.code(),
            (step.place().isEmpty() ? "" : step.place() + ": ")
                + e.getMessage()
                + "\n("
                + done
                + " of "
                + steps.size()
                + " steps were taken. The next apply goes on from there.)",
            e);
      }
      out.printf(Locale.ROOT, "done in %.1f s%n", (System.nanoTime() - start) / 1e9);
    }
    out.println(steps.isEmpty() ? "Nothing to do." : "Applied.");
  }

  private void take(Step step) throws InterruptedException {
    try (GatewaySession session = new GatewaySession(gateway)) {
      // An operator may have stopped the query since, and the step would start it.
      if (step.revision() > 0 && revisionOf(step, session) != step.revision()) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT, "Someone has changed the query since it was planned.");
      }
      session.execute("SET '" + FlinkKeys.REPLAY_WAIT.key() + "' = '2 s'", page -> {});
      List<Page> answers = new ArrayList<>();
      for (String statement : step.statements()) {
        answers.clear();
        session.execute(statement, answers::add);
      }
      if (step.kind().equals(Step.QUERY)
          && step.action() != Step.Action.DROP
          && !answers.isEmpty()) {
        awaitReplay(step, session);
      }
    }
  }

  /** The statement has returned with the news that its change goes on. */
  private void awaitReplay(Step step, GatewaySession session) throws InterruptedException {
    Optional<Map<String, @Nullable String>> query = new ReplayBar(out).await(session, step.name());
    if (query.isEmpty() || revisionOf(step, session) <= step.revision()) {
      throw StreamQException.invalid(
          query.map(row -> row.get("last_error")).orElse("The change was given up."));
    }
  }

  private static int revisionOf(Step step, GatewaySession session) throws InterruptedException {
    return Integer.parseInt(
        requireNonNull(
            session
                .query("SHOW CREATE STREAMING QUERY " + Quoting.name(step.name()))
                .get(0)
                .get("revision")));
  }
}
