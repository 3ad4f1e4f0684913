package dev.streamq.gateway.statement.deploy;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.handover.Verdict;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.QueryPlan;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Judges the queries that were applied from a folder, and that none of its files defines now. */
final class PruneSteps {
  private final Registry registry;
  private final Planner.Request request;
  private final List<QuerySteps.Judged> defined;
  private final RenameSteps renames;

  PruneSteps(
      Registry registry,
      Planner.Request request,
      List<QuerySteps.Judged> defined,
      RenameSteps renames) {
    this.renames = renames;
    this.registry = registry;
    this.request = request;
    this.defined = defined;
  }

  List<Step> steps() {
    return registry.all().stream()
        .filter(query -> query.isKept() && !isDefined(query) && isOwn(query))
        .map(this::judge)
        .toList();
  }

  private boolean isDefined(Query query) {
    return renames.renames(query)
        || defined.stream().anyMatch(judged -> judged.step().name().equals(query.name()));
  }

  private boolean isOwn(Query query) {
    return registry
        .definition(query)
        .readableOptions()
        .flatMap(QueryOptions::appliedFrom)
        .equals(Optional.of(request.folder()));
  }

  private Step judge(Query query) {
    if (!request.prune()) {
      return step(query, Step.Action.KEEP, "", "With --prune it would be dropped.");
    }
    String loss = loss(query, registry.definition(query)).orElse(null);
    if (loss == null) {
      return step(query, Step.Action.DROP, "", "Its offsets are discarded.");
    }
    String verdict = Verdict.NEEDS_FORCE.name();
    if (request.force()) {
      return step(query, Step.Action.DROP, verdict, loss);
    }
    return step(
        query,
        Step.Action.REFUSE,
        verdict,
        loss
            + " To lose nothing, define it under this name again, or name it in RENAMED_FROM. To drop it, add --force.");
  }

  /** What dropping the query loses that its user may not expect. */
  private Optional<String> loss(Query query, Definition definition) {
    if (!query.execution().started().checkpointed()
        || query.haltReason() == Halt.Reason.COMPLETED) {
      return Optional.empty();
    }
    QueryPlan plan = definition.readablePlan().orElse(null);
    if (plan == null) {
      return Optional.of("Its plan cannot be read, so dropping it may lose state.");
    }
    if (!plan.stateHolders().isEmpty()) {
      return Optional.of(
          "Dropping it loses the state of " + String.join(", ", plan.stateHolders()) + ".");
    }
    return defined.stream()
        .filter(judged -> judged.step().action() == Step.Action.CREATE)
        .filter(judged -> !Collections.disjoint(judged.plan().inputTopics(), plan.inputTopics()))
        .findFirst()
        .map(
            renamed ->
                "The new query "
                    + Quoting.name(renamed.step().name())
                    + " reads its topics, but does not take over its offsets, so messages can be missed or written twice.");
  }

  private static Step step(Query query, Step.Action action, String verdict, String remark) {
    return new Step(
        action,
        Step.QUERY,
        query.name(),
        "",
        verdict,
        "No file defines it. " + remark,
        "",
        "",
        action == Step.Action.DROP
            ? List.of("DROP STREAMING QUERY IF EXISTS " + Quoting.name(query.name()))
            : List.of(),
        query.revision().number());
  }
}
