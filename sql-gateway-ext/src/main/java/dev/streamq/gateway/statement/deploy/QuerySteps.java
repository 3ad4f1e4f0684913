package dev.streamq.gateway.statement.deploy;

import static java.util.stream.Collectors.joining;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.change.Proposal;
import dev.streamq.gateway.statement.change.Proposals;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.folder.Folder;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.handover.Advice;
import dev.streamq.job.state.handover.Change;
import dev.streamq.job.state.handover.Verdict;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.parser.Mentions;
import dev.streamq.yql.plan.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Judges a folder's queries, as EXPLAIN would once the folder's other objects are there. */
final class QuerySteps {
  /**
   * The STOPPED_BY of a query that a file stopped. Only such a query may be started again by a
   * file.
   */
  private static final String BY_FILE = "apply";

  /** {@code plan} is the one that the query will have. */
  record Judged(Step step, QueryPlan plan, QueryOptions options) {}

  private final Services services;
  private final KafkaSteps kafka;
  private final RenameSteps renames;
  private final QueryCompiler compiler;
  private final String folder;
  private final boolean force;

  QuerySteps(
      Services services, KafkaSteps kafka, RenameSteps renames, String folder, boolean force) {
    this.renames = renames;
    this.services = services.with(kafka.sources());
    this.kafka = kafka;
    this.compiler = new QueryCompiler(services.jobs(), kafka.sources(), kafka::isPlanned);
    this.folder = folder;
    this.force = force;
  }

  Judged judge(Folder.Entry<QueryStatement.Create> entry, FlinkSqlSession session) {
    entry.declaration().prepare(session);
    GivenOptions given = GivenOptions.of(entry.parsed(), services.clock().instant());
    Query current = renames.byName(entry.parsed().name()).orElse(null);
    if (current != null && !current.takesStatements()) {
      throw StreamQException.invalid(
          "Another statement on this query is being carried out. Try again when it has ended.");
    }
    return Mentions.placing(
        entry.parsed().body(),
        () ->
            current == null
                ? create(entry, given, session)
                : change(entry, given, current, session));
  }

  private Judged create(
      Folder.Entry<QueryStatement.Create> entry, GivenOptions given, FlinkSqlSession session) {
    QueryStatement.Create create = entry.parsed();
    QueryStatement.Create judged = renames.asOfNow(create);
    QueryOptions options = asInFile(given);
    Proposal proposal =
        new Proposals(services, () -> session, compiler)
            .create(
                judged,
                new GivenOptions(
                    options,
                    given.readFrom(),
                    given.outputFrom(),
                    false,
                    given.keepsState() && judged.stateFrom().isPresent()));
    List<String> start = new ArrayList<>(given.startSql());
    if (proposal.origin() != null) {
      create
          .stateFrom()
          .ifPresent(from -> start.add(from.key() + " = " + Quoting.string(from.text())));
      if (given.keepsState()) {
        start.add("KEEP_STATE = TRUE");
      }
    }
    boolean loses = proposal.change().losesState();
    List<String> shown = new ArrayList<>(options.forJob().sql());
    shown.addAll(start);
    List<String> with =
        new ArrayList<>(
            loses
                ? forced(options.withAppliedFrom(folder))
                : options.withAppliedFrom(folder).sql());
    with.addAll(start);
    Step step =
        new Step(
            loses && !force ? Step.Action.REFUSE : Step.Action.CREATE,
            Step.QUERY,
            create.name(),
            entry.declaration().place(),
            proposal.change().verdict().name(),
            force ? proposal.change().reason() : proposal.change().reasonAnd(Advice.FOLDER),
            "",
            text(shown, create.body().text()),
            entry.declaration().afterSetup(statement("CREATE", create, with)),
            0);
    return new Judged(step, proposal.definition().plan(), options);
  }

  /**
   * Judges a change to an existing query. The file's start position is ignored, since it has either
   * been applied or is stored until the first start.
   */
  private Judged change(
      Folder.Entry<QueryStatement.Create> entry,
      GivenOptions given,
      Query current,
      FlinkSqlSession session) {
    QueryStatement.Create create = entry.parsed();
    Definition old =
        services.registry().definition(current.id(), current.latestRevision().number());
    boolean heldByOperator =
        !old.options().run() && !old.options().stoppedBy().equals(Optional.of(BY_FILE));
    QueryOptions options =
        heldByOperator ? given.lasting().stopped(old.options().stoppedBy()) : asInFile(given);
    QueryPlan oldPlan = old.readablePlan().orElse(null);
    QueryPlan plan =
        compiler
            .unchanged(oldPlan, create.body(), options, session, Map.of())
            .orElseGet(() -> compiler.compileAfter(oldPlan, create.body(), options, session));
    String before = text(old.options().forJob().sql(), old.body());
    String after = text(options.forJob().sql(), create.body().text());
    QueryOptions stated = options.withExplicitRun().withAppliedFrom(folder);
    List<String> remarks = new ArrayList<>();
    Step.Action action = Step.Action.KEEP;
    String verdict = Verdict.UNCHANGED.name();
    if (!before.equals(after) || oldPlan == null || !plan.isSameAs(oldPlan)) {
      verdict = verdict(current, stated, create.body(), plan, session, remarks);
      boolean loses = verdict.equals(Verdict.NEEDS_FORCE.name());
      action = loses && !force ? Step.Action.REFUSE : Step.Action.CHANGE;
    } else {
      asItIs(current).ifPresent(remarks::add);
    }
    Optional<String> owner = old.options().appliedFrom();
    boolean adopts = !owner.equals(Optional.of(folder));
    if (adopts) {
      remarks.add(
          "From now on it belongs to this folder"
              + owner.map(other -> ", and not to " + other).orElse("")
              + ".");
    }
    if (heldByOperator && given.lasting().run()) {
      remarks.add(staysStopped(create.name(), options));
    }
    List<String> with = forced(stated);
    List<String> statements =
        action == Step.Action.CHANGE || (action == Step.Action.KEEP && adopts)
            ? entry.declaration().afterSetup(statement("CREATE OR REPLACE", create, with))
            : List.of();
    return new Judged(
        new Step(
            action,
            Step.QUERY,
            create.name(),
            entry.declaration().place(),
            verdict,
            String.join(" ", remarks),
            before,
            after,
            statements,
            current.latestRevision().number()),
        plan,
        options);
  }

  private static Optional<String> asItIs(Query query) {
    if (query.replayingRevision() != null) {
      return Optional.of("Its replay goes on.");
    }
    return Optional.of("It is FAILED, and is left so. " + query.trouble().lastError())
        .filter(any -> query.haltReason() == Halt.Reason.FAILED);
  }

  private String verdict(
      Query current,
      QueryOptions options,
      Body body,
      QueryPlan plan,
      FlinkSqlSession session,
      List<String> remarks) {
    try {
      Change change =
          new Proposals(services, () -> session, compiler)
              .replace(current, new GivenOptions(options, null, false), body)
              .change();
      remarks.add(force ? change.reason() : change.reasonAnd(Advice.FOLDER));
      return change.verdict().name();
    } catch (BrokerException e) {
      if (plan.reads().stream()
          .noneMatch(
              read ->
                  read.topics().stream()
                      .anyMatch(topic -> kafka.isPlanned(read.cluster(), topic)))) {
        throw e;
      }
      compiler.checkBrokers(plan, options);
      remarks.add("Its replay can be judged only once its new topics exist.");
      return "";
    }
  }

  private static QueryOptions asInFile(GivenOptions given) {
    QueryOptions options = QueryOptions.DEFAULTS.overriddenBy(given.lasting());
    return options.run() ? options : options.stopped(Optional.of(BY_FILE));
  }

  private static String text(List<String> options, String body) {
    return Stream.concat(options.stream(), Stream.of(body)).collect(joining("\n"));
  }

  private static String statement(String verb, QueryStatement.Create create, List<String> options) {
    return verb
        + " STREAMING QUERY "
        + Quoting.name(create.name())
        + (options.isEmpty() ? "" : " WITH (" + String.join(", ", options) + ")")
        + " AS "
        + create.body().text();
  }

  private static String staysStopped(String query, QueryOptions options) {
    return "It has been stopped"
        + options.stoppedBy().map(name -> " by " + name).orElse("")
        + ", and stays so. To start it: ALTER STREAMING QUERY "
        + Quoting.nameIfNeeded(query)
        + " SET (RUN = TRUE)";
  }

  private List<String> forced(QueryOptions options) {
    return Stream.concat(options.sql().stream(), force ? Stream.of("FORCE = TRUE") : Stream.empty())
        .toList();
  }
}
