package dev.streamq.gateway.statement.change;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Outcomes;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.statement.Result;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.backup.StateOrigin;
import dev.streamq.job.compile.OutputSubjects;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.state.handover.Advice;
import dev.streamq.job.state.handover.Change;
import dev.streamq.job.state.handover.Verdict;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.Mentions;
import dev.streamq.yql.plan.PlanText;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs CREATE and ALTER: records a checked revision, then waits until the reconciler has applied or
 * undone it.
 */
public final class ChangeQuery {
  private static final List<Result.Field> EXPLANATION =
      List.of(Result.text("verdict"), Result.text("reason"), Result.text("plan"));

  private final Services services;
  private final Registry registry;
  private final Proposals proposals;
  private final Supplier<FlinkSqlSession> session;

  public ChangeQuery(Services services, Supplier<FlinkSqlSession> session) {
    this.services = services;
    this.registry = services.registry();
    this.session = session;
    this.proposals =
        new Proposals(services, session, new QueryCompiler(services.jobs(), services.sources()));
  }

  public Result explain(QueryStatement statement) throws InterruptedException {
    Proposal proposal = proposeWithAdvice(statement, awaitTurn(nameIn(statement)));
    if (proposal == null) {
      return new Result(
          EXPLANATION,
          List.of(
              Result.row(
                  Verdict.UNCHANGED.name(),
                  "The statement does nothing, because of its IF EXISTS or IF NOT EXISTS.",
                  null)));
    }
    boolean replaces =
        proposal.next() != null
            && registry
                .byName(nameIn(statement))
                .map(Query::replayingRevision)
                .filter(
                    replaying -> replaying.generation() != proposal.change().lineage().generation())
                .isPresent();
    Change change =
        proposal
            .change()
            .remarking(replaces ? List.of("The replay that is under way is given up.") : List.of());
    String reason =
        proposal.force() && change.losesState()
            ? change.reason() + " This statement forces it."
            : change.reasonAnd(proposal.advice());
    return new Result(
        EXPLANATION,
        List.of(
            Result.row(
                change.verdict().name(), reason, PlanText.of(proposal.definition().plan()))));
  }

  private static void refuseSecond(Query former, String name) {
    throw new StreamQException(
        StreamQException.Code.CONFLICT,
        "The query still has its former name, so this would create a second one. First run: ALTER STREAMING QUERY "
            + Quoting.nameIfNeeded(former.name())
            + " RENAME TO "
            + Quoting.nameIfNeeded(name));
  }

  private static boolean hasBody(QueryStatement statement) {
    return !(statement instanceof QueryStatement.Alter alter) || alter.body() != null;
  }

  private static String nameIn(QueryStatement statement) {
    return statement instanceof QueryStatement.Create create
        ? create.name()
        : ((QueryStatement.Alter) statement).name();
  }

  private @Nullable Proposal proposeWithAdvice(QueryStatement statement, Optional<Query> current) {
    try {
      return propose(statement, current).orElse(null);
    } catch (StreamQException e) {
      throw e.code() == StreamQException.Code.MISSING
          ? new StreamQException(e.code(), e.getMessage() + Advice.IF_CHECKPOINT_IS_MISSING, e)
          : e;
    }
  }

  /** Empty if IF EXISTS or IF NOT EXISTS leaves the statement nothing to do. */
  private Optional<Proposal> propose(QueryStatement statement, Optional<Query> current) {
    if (statement instanceof QueryStatement.Alter alter) {
      GivenOptions given = GivenOptions.of(alter.options(), services.clock().instant());
      for (Option option : alter.options()) {
        if (option.key().equals(QueryStatement.Create.RENAMED_FROM)) {
          throw option.refused(
              "RENAMED_FROM is for a folder's files. Use ALTER STREAMING QUERY name RENAME TO other.");
        }
        if (option.key().equals(QueryStatement.Create.STATE_FROM)) {
          throw option.refused(
              "STATE_FROM is for a new query, since it would replace this one's state. Use CREATE with another name.");
        }
      }
      if (current.isEmpty() && !alter.ifExists()) {
        throw Services.noSuchQuery(alter.name());
      }
      return Mentions.placing(
          alter.body(), () -> current.map(query -> proposals.alter(query, given, alter.body())));
    }
    QueryStatement.Create create = (QueryStatement.Create) statement;
    GivenOptions given = GivenOptions.of(create, services.clock().instant());
    if (current.isEmpty()) {
      create
          .renamedFrom()
          .flatMap(registry::byName)
          .ifPresent(former -> refuseSecond(former, create.name()));
      return Optional.of(Mentions.placing(create.body(), () -> proposals.create(create, given)));
    }
    if (create.orReplace()) {
      return Optional.of(
          Mentions.placing(
              create.body(), () -> proposals.replace(current.get(), given, create.body())));
    }
    if (create.ifNotExists()) {
      return Optional.empty();
    }
    throw new StreamQException(
        StreamQException.Code.CONFLICT,
        "The streaming query "
            + Quoting.name(create.name())
            + " already exists. To change it, run EXPLAIN ALTER STREAMING QUERY name AS body, which says what would become of its state, and then that ALTER. For a second query, use another name. For a script that is run again, write IF NOT EXISTS.");
  }

  /** {@code statement} is a CREATE or an ALTER. */
  public Result run(QueryStatement statement) throws InterruptedException {
    Duration replayWait = session.get().replayWait();
    boolean registered = false;
    while (true) {
      Optional<Query> current = awaitTurn(nameIn(statement));
      Proposal proposal = proposeWithAdvice(statement, current);
      Query next = proposal == null ? null : proposal.next();
      if (proposal == null || next == null) {
        // The same change may be under way already.
        Query waited =
            current
                .filter(query -> proposal != null && query.replayingRevision() != null)
                .orElse(null);
        return waited == null
            ? Result.OK
            : awaitOutcome(waited, registry.outcomes().watch(waited.id()), replayWait);
      }
      proposal.change().requireAccepted(proposal.force(), proposal.advice());
      if (next.latestRevision().run() || next.job() != null) {
        // Throws now, while nothing is recorded, if the cluster does not answer.
        requireNoUnknownJob(next.name(), services.cluster().liveJobs());
      }
      if (!registered
          && hasBody(statement)
          && new OutputSubjects(proposal.definition().plan(), services.sources()).register()) {
        // The next proposal has the schemas' ids.
        registered = true;
        continue;
      }
      Outcomes.Watch watch = registry.outcomes().watch(next.id());
      StateOrigin origin = proposal.origin();
      String summary = proposal.change().outcome();
      if (origin == null
          ? registry.revise(current.orElse(null), next, proposal.definition(), summary)
          : origin.create(services, next, proposal.definition(), summary)) {
        services.leadership().wake(next.id());
        Result result = awaitOutcome(next, watch, replayWait);
        services.leadership().lookAgain(next.id());
        return result;
      }
    }
  }

  /**
   * A registry from a backup lacks the queries that were created since, whose jobs may still run.
   */
  private void requireNoUnknownJob(String name, Map<String, String> liveJobs) {
    liveJobs.forEach(
        (jobId, jobName) -> {
          String id = JobIds.queryId(jobId);
          if (jobName.equals(name)
              && id.startsWith(registry.installationId())
              && registry.byId(id).isEmpty()
              && !registry.wasDropped(id)) {
            throw new StreamQException(
                StreamQException.Code.CONFLICT,
                "The job "
                    + jobId
                    + " runs under that name, and the registry has no record of it. To keep its state, restore a newer backup of the registry. To start anew, first run: flink cancel "
                    + jobId);
          }
        });
  }

  /** Statements on one name take turns: each sees the query as the one before left it. */
  private Optional<Query> awaitTurn(String name) throws InterruptedException {
    Optional<Query> current = registry.byName(name);
    while (current.isPresent() && !current.get().takesStatements()) {
      if (!services.await(
          current.get().id(),
          query -> query.takesStatements() || query.intent().fate() == Query.Fate.DROPPED)) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "An earlier statement on "
                + Quoting.name(name)
                + " is still being carried out. SHOW STREAMING QUERIES says how far it is.");
      }
      current = registry.byName(name);
    }
    return current;
  }

  private Result awaitOutcome(Query recorded, Outcomes.Watch watch, Duration replayWait)
      throws InterruptedException {
    int number = recorded.latestRevision().number();
    boolean replays = recorded.replayingRevision() != null;
    Predicate<Query> applied =
        query -> query.intent().settled() != null && query.intent().settled().number() >= number;
    registry.await(
        () ->
            watch.rejection(number).isPresent()
                || registry
                    .byId(recorded.id())
                    .map(
                        query ->
                            applied.test(query)
                                || !query.isKept()
                                || query.latestRevision().number() < number)
                    .orElse(true),
        replays ? replayWait : Services.MAX_WAIT);
    String name = Quoting.name(recorded.name());
    Optional<String> rejection = watch.rejection(number);
    if (rejection.isPresent()) {
      services.await(
          recorded.id(),
          query ->
              Services.isSteady(query)
                  && (query.warmUp() == null || query.warmUp().revision() != number));
      throw StreamQException.invalid(
          (recorded.intent().settled() == null
                  ? "The query " + name + " could not start, so it was not created. "
                  : "The change to "
                      + name
                      + (replays ? " was given up. " : " could not start, so it was undone. "))
              + rejection.get());
    }
    Optional<Query> now = registry.byId(recorded.id());
    if (now.filter(applied).isPresent()) {
      return Result.OK;
    }
    if (now.filter(query -> query.isKept()).isEmpty()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT, "Another statement dropped " + name + " meanwhile.");
    }
    if (now.filter(query -> query.latestRevision().number() < number).isPresent()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "The change to " + name + " was given up. SHOW STREAMING QUERY EVENTS says why.");
    }
    if (replays) {
      return new Result(
          List.of(Result.text("result")),
          List.of(
              Result.row(
                  "The change goes on: revision "
                      + number
                      + " of "
                      + name
                      + " is still being built from earlier messages. SHOW STREAMING QUERIES says how far it is, and ALTER STREAMING QUERY "
                      + name
                      + " CANCEL CHANGE gives it up.")));
    }
    throw new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "Revision "
            + number
            + " of "
            + name
            + " has not been applied within "
            + Services.MAX_WAIT.toMinutes()
            + " minutes. It stays recorded, and will be applied or undone. SHOW STREAMING QUERIES says how far it is.");
  }
}
