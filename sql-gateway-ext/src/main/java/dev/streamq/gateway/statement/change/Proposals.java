package dev.streamq.gateway.statement.change;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.backup.LiveQuery;
import dev.streamq.gateway.statement.backup.SavedQuery;
import dev.streamq.gateway.statement.backup.StateOrigin;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.options.FlinkKeys;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.handover.Change;
import dev.streamq.job.state.handover.Changes;
import dev.streamq.job.state.handover.Verdict;
import dev.streamq.job.state.replay.Predecessor;
import dev.streamq.job.state.replay.UpdatedTables;
import dev.streamq.runtime.table.TableDecimals;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles and checks a CREATE or ALTER against the query as it is. It changes nothing. */
public final class Proposals {

  private static final int CHECKPOINTS_FOR_CURRENT_VALUES = 10;

  private final Services services;
  private final Supplier<FlinkSqlSession> session;
  private final QueryCompiler compiler;

  public Proposals(Services services, Supplier<FlinkSqlSession> session, QueryCompiler compiler) {
    this.services = services;
    this.session = session;
    this.compiler = compiler;
  }

  public Proposal create(QueryStatement.Create statement, GivenOptions given) {
    return statement
        .stateFrom()
        .map(option -> copy(statement, given, option))
        .orElseGet(() -> create(statement.name(), given, statement.body()));
  }

  /** A new query that has another's past, and is then changed to its own body and options. */
  private Proposal copy(QueryStatement.Create statement, GivenOptions given, Option stateFrom) {
    if (given.readFrom() != null) {
      throw stateFrom.refused(
          "STATE_FROM goes on where another query is, and READ_FROM starts elsewhere. Remove one.");
    }
    StateOrigin origin = StateOrigin.of(services, stateFrom, statement.name());
    Query current =
        origin
            .saved()
            .query()
            .copiedAs(JobIds.newQueryId(services.registry().installationId()), statement.name())
            .edit(
                next -> {
                  // With no revision to go back to, a start that fails drops the query.
                  next.settled = null;
                  next.halt = null;
                  next.error(null);
                });
    CompiledQuery old =
        CompiledQuery.of(origin.saved().definition(current.revision().number())).orElse(null);
    QueryOptions options = QueryOptions.DEFAULTS.overriddenBy(given.lasting());
    CompiledQuery wanted =
        compile(
            statement.body(),
            options,
            old == null ? Map.of() : inheritedSettings(old, options),
            old);
    Proposal proposal =
        restart(current, origin.saved(), old, wanted, given, true)
            .remarking(List.of("It starts from the state of " + origin.title() + "."))
            .startingFrom(origin);
    return proposal.change().verdict() == Verdict.KEEP_STATE
            && !new UpdatedTables(wanted.plan(), null).results().isEmpty()
        ? proposal.remarking(
            List.of(
                "Its target gets each key only when that next changes. For the current values of all keys, add OUTPUT_FROM."))
        : proposal;
  }

  private Proposal create(String name, GivenOptions given, Body body) {
    if (given.keepsState()) {
      throw StreamQException.invalid("A new query has no state to keep. Remove KEEP_STATE.");
    }
    CompiledQuery wanted =
        compile(body, QueryOptions.DEFAULTS.overriddenBy(given.lasting()), Map.of(), null);
    Lineage fresh = Changes.fresh(1, wanted.plan(), given);
    Revision checked = checkedRevision(1, fresh, wanted, true);
    Lineage lineage = compiler.startOffsets().pinned(fresh, wanted.plan());
    Revision first = checked.withLineage(lineage);
    return new Proposal(
        Query.create(JobIds.newQueryId(services.registry().installationId()), name, first),
        wanted.definition(services.clock().instant()),
        new Change(Verdict.NEW, "The query is new. " + startOf(lineage), lineage),
        false);
  }

  private static String startOf(Lineage lineage) {
    if (lineage.outputFrom() != null) {
      return "It writes the windows that end at or after "
          + Instant.ofEpochMilli(lineage.outputFrom())
          + ".";
    }
    if (lineage.readFrom() == null && !lineage.starts().isEmpty()) {
      return "It starts where its tables say, and at these offsets of their consumer groups: "
          + String.join(",", new TreeSet<>(lineage.starts().values()))
          + ".";
    }
    return lineage.readFrom() == null
        ? "It starts at the end of its topics, or where its tables say."
        : "It starts with " + lineage.readFrom().sql() + ".";
  }

  /**
   * An ALTER that resets the options it omits and never rewinds, so that it can be run any number
   * of times.
   */
  public Proposal replace(Query found, GivenOptions given, Body body) {
    Query current = found.beforeReplay();
    Definition stored = services.registry().definition(current);
    QueryOptions kept =
        latestOf(found).readableOptions().orElse(QueryOptions.DEFAULTS).keptByReplace();
    CompiledQuery old = CompiledQuery.of(stored).orElse(null);
    QueryOptions options = kept.overriddenBy(given.lasting());
    FlinkSqlSession scope = session.get();
    CompiledQuery wanted =
        compiler
            .unchanged(old == null ? null : old.plan(), body, options, scope, Map.of())
            .map(plan -> new CompiledQuery(body.text(), options.withSetup(scope.setupUsed()), plan))
            .orElseGet(() -> compile(body, options, Map.of(), old));
    Proposal proposal;
    if (isUnderWay(found, wanted)) {
      return goingOn(found, wanted);
    } else if (old != null && wanted.makesSameJobAs(old)) {
      proposal = keepJob(current, old, wanted);
    } else if (current.haltReason() == Halt.Reason.COMPLETED) {
      Proposal anew = restart(current, old, wanted, given, true);
      proposal =
          anew.with(
              Change.losing(
                  "the query has completed, and running it again discards how far it has read",
                  anew.change().lineage()));
    } else {
      proposal = restart(current, old, wanted, given.withoutStart(), true);
    }
    return old == null
        ? proposal
        : proposal.remarking(
            ReplaceRemarks.of(current, given, old, wanted, proposal.change().verdict()));
  }

  /** An ALTER during a replay gives the options and the body that it would give after it. */
  Proposal alter(Query found, GivenOptions given, @Nullable Body body) {
    Query current = found.beforeReplay();
    Definition stored = latestOf(found);
    CompiledQuery old = CompiledQuery.of(services.registry().definition(current)).orElse(null);
    CompiledQuery wanted;

    if (body == null) {
      requireNoBodyNeeded(current, given);
      wanted =
          new CompiledQuery(
              stored.body(), stored.options().overriddenBy(given.lasting()), stored.plan());
    } else {
      // The stored SETUP belongs to the stored body.
      QueryOptions options = stored.options().withSetup("").overriddenBy(given.lasting());
      Map<String, String> inherited = old == null ? Map.of() : inheritedSettings(old, options);
      wanted = compile(body, options, inherited, old);
    }
    return isUnderWay(found, wanted) && !given.movesStart() && !given.keepsState()
        ? goingOn(found, wanted)
        : alter(current, old, wanted, given, body);
  }

  private Proposal alter(
      Query current,
      @Nullable CompiledQuery old,
      CompiledQuery wanted,
      GivenOptions given,
      @Nullable Body body) {
    // Any ALTER tries a FAILED query again.
    if (old != null
        && wanted.makesSameJobAs(old)
        && !given.movesStart()
        && current.haltReason() != Halt.Reason.FAILED) {
      return keepJob(current, old, wanted);
    }
    if (body == null && !given.movesStart() && given.lasting().onlyStops()) {
      return stop(current, wanted);
    }
    List<String> set = given.lasting().forJob().sql();
    Revision replaced = current.intent().upcoming();
    return restart(
            current,
            old,
            wanted,
            replaced == null ? given : given.after(replaced.lineage(), body == null),
            body != null || wanted.options().run())
        .remarking(
            set.isEmpty()
                ? List.of()
                : List.of("The statement sets " + String.join(", ", set) + "."));
  }

  private Definition latestOf(Query query) {
    return services.registry().definition(query.id(), query.latestRevision().number());
  }

  private boolean isUnderWay(Query query, CompiledQuery wanted) {
    return query.replayingRevision() != null
        && CompiledQuery.of(latestOf(query)).filter(wanted::makesSameJobAs).isPresent();
  }

  private Proposal goingOn(Query query, CompiledQuery wanted) {
    return new Proposal(
        null,
        wanted.definition(services.clock().instant()),
        new Change(
            Verdict.UNCHANGED,
            "This change is under way already, and its replay goes on.",
            query.latestRevision().lineage()),
        false);
  }

  /** The same text and options with a plan that is compiled again, as an ALTER would have it. */
  Proposal recompile(Query current) {
    CompiledQuery old = CompiledQuery.of(services.registry().definition(current)).orElseThrow();
    CompiledQuery wanted =
        new CompiledQuery(
            old.body(),
            old.options(),
            compiler.compileAgain(old.plan(), old.body(), session.get()));
    return restart(
        current,
        old,
        wanted,
        new GivenOptions(QueryOptions.DEFAULTS, null, false),
        wanted.options().run());
  }

  private static void requireNoBodyNeeded(Query current, GivenOptions given) {
    Optional<String> option =
        given.lasting().setup().isEmpty()
            ? given.lasting().flinkKeys().keySet().stream()
                .filter(FlinkKeys::affectsPlanning)
                .findFirst()
            : Optional.of("SETUP");
    if (option.isPresent()) {
      throw StreamQException.invalid(
          "'"
              + option.get()
              + "' takes effect when the body is compiled. Give the body too: ALTER STREAMING QUERY name SET (...) AS body.");
    }
    if (current.haltReason() == Halt.Reason.COMPLETED && !given.movesStart()) {
      throw StreamQException.invalid(
          "The query has completed: it has read all of its input, or reached its LIMIT. To run it again, give READ_FROM or another body.");
    }
  }

  /** Those of the old plan's settings that neither an option nor the session's SET replaces. */
  private Map<String, String> inheritedSettings(CompiledQuery old, QueryOptions options) {
    Map<String, String> settings = QueryOptions.DEFAULTS.withSettingsOf(old.plan()).flinkKeys();
    settings.keySet().removeAll(options.flinkKeys().keySet());
    if (!settings.isEmpty()) {
      settings.keySet().removeAll(session.get().changedSettings());
    }
    return settings;
  }

  private CompiledQuery compile(
      Body body, QueryOptions options, Map<String, String> settings, @Nullable CompiledQuery old) {
    FlinkSqlSession scope = session.get();
    QueryPlan plan =
        compiler.compileAfter(
            old == null ? null : old.plan(),
            body,
            options.overriddenBy(new QueryOptions(settings)),
            scope);
    return new CompiledQuery(body.text(), options.withSetup(scope.setupUsed()), plan);
  }

  private Proposal keepJob(Query current, CompiledQuery old, CompiledQuery wanted) {
    Revision was = current.revision();
    return new Proposal(
        wanted.saysSameAs(old) && current.intent().upcoming() == null
            ? null
            : withNewText(current, was.renumbered(current.nextRevision(), was.run())),
        wanted.definition(services.clock().instant()),
        new Change(
            Verdict.UNCHANGED,
            "The plan and the options are the same, so the job is not restarted.",
            was.lineage()),
        false);
  }

  /** Nothing is checked, because stopping must work whatever is broken. */
  private Proposal stop(Query current, CompiledQuery wanted) {
    Revision revision = current.latestRevision().renumbered(current.nextRevision(), false);
    return new Proposal(
        current.asking(revision),
        wanted.definition(services.clock().instant()),
        new Change(
            Verdict.KEEP_STATE,
            "The query stops, and keeps its offsets and state.",
            revision.lineage()),
        false);
  }

  private Proposal restart(
      Query current,
      @Nullable CompiledQuery old,
      CompiledQuery wanted,
      GivenOptions given,
      boolean askBrokers) {
    return restart(current, new LiveQuery(services, current), old, wanted, given, askBrokers);
  }

  /** {@code saved} has the snapshots from which {@code current} would go on. */
  private Proposal restart(
      Query current,
      SavedQuery saved,
      @Nullable CompiledQuery old,
      CompiledQuery compiled,
      GivenOptions given,
      boolean askBrokers) {
    Basis basis = Basis.of(current, saved, old == null ? null : old.plan(), compiled.plan(), given);
    CompiledQuery wanted = new CompiledQuery(compiled.body(), compiled.options(), basis.to());
    // A new generation takes this number, and must not find a snapshot that the registry has
    // forgotten.
    int number =
        Math.max(
            current.nextRevision(),
            services.jobs().checkpoints(current.id()).newestGeneration() + 1);
    Revision checked = checkedRevision(number, current.revision().lineage(), wanted, askBrokers);
    if (old != null && !wanted.hasPlanOf(old) && !given.force()) {
      awaitCurrentValues(current, saved, old.plan());
    }
    Change change = assess(current, saved, basis, given, number);
    if (old != null && old.body().equals(wanted.body()) && !wanted.hasPlanOf(old)) {
      change =
          change.remarking(
              List.of(
                  TableDecimals.areRoundedBy(old.plan())
                      ? "The text is compiled again, so that its tables' DECIMAL is exact."
                      : "The body's text is the same, but its plan is not: something that it uses has changed."));
    }
    change = change.withLineage(pinned(current, old, wanted.plan(), given, change.lineage()));
    Revision revision = checked.withLineage(change.lineage());
    Query next = current.asking(revision);
    return new Proposal(
        next,
        wanted.definition(services.clock().instant()),
        change.remarking(whenItReplays(current, next, wanted)),
        given.force());
  }

  /** Another plan could not go on writing what the last replay has left to write. */
  private void awaitCurrentValues(Query query, SavedQuery saved, QueryPlan plan) {
    Lineage lineage = query.revision().lineage();
    if (!lineage.replays()
        || lineage.needsWarmUp(query.execution().started())
        || new UpdatedTables(plan, null).results().isEmpty()) {
      return;
    }
    for (int attempt = 1; !saved.freshSnapshot().unreleased().isEmpty(); attempt++) {
      if (attempt == CHECKPOINTS_FOR_CURRENT_VALUES) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "The query has yet to write the current values of all keys after its last change. Let it run, and then try again.");
      }
    }
  }

  private List<String> whenItReplays(Query current, Query next, CompiledQuery wanted) {
    if (!next.latestRevision().lineage().needsWarmUp(current.execution().started())) {
      return List.of();
    }
    if (next.intent().upcoming() == null) {
      return List.of(
          next.revision().run()
              ? "Nothing is written until the replay has caught up, since no old job runs meanwhile."
              : "The replay runs when the query is started, and nothing is written until it has caught up.");
    }
    return List.of(
        services.cluster().freeSlots()
                < services.jobs().parallelism(wanted.plan(), wanted.options())
            ? "The cluster has too few free slots for a second job, so the old one stops first, and nothing is written until the replay has caught up."
            : "The old job keeps writing during the replay.");
  }

  private Lineage pinned(
      Query current,
      @Nullable CompiledQuery old,
      QueryPlan plan,
      GivenOptions given,
      Lineage next) {
    boolean anew = given.movesStart() || current.haltReason() == Halt.Reason.COMPLETED;
    return compiler
        .startOffsets()
        .pinned(
            next,
            anew ? Map.of() : current.revision().lineage().starts(),
            current.execution().started(),
            old == null ? null : old.plan(),
            plan);
  }

  private Change assess(
      Query current, SavedQuery saved, Basis basis, GivenOptions given, int number) {
    if (current.haltReason() == Halt.Reason.COMPLETED) {
      Lineage lineage = Changes.fresh(number, basis.to(), given);
      return new Change(
          Verdict.NEW, "The query has completed, and runs anew. " + startOf(lineage), lineage);
    }
    return new Changes(
            services.sources(),
            () -> new Predecessor(saved.startedPlan().orElse(null), saved.freshSnapshot()))
        .assess(
            basis.lineage(),
            current.execution().started(),
            basis.from(),
            basis.to(),
            given,
            number);
  }

  /**
   * Records a revision that differs only in its text. The running job stays, and a COMPLETED or
   * FAILED query remains so.
   */
  private static Query withNewText(Query current, Revision revision) {
    Halt.Reason halted = current.haltReason();
    return current.edit(
        next -> {
          next.revision = revision;
          next.settled = revision;
          next.upcoming = null;
          next.job = next.job == null ? null : next.job.withRevision(revision);
          next.halt = halted == null ? null : new Halt(halted, revision.number());
        });
  }

  private Revision checkedRevision(
      int number, Lineage lineage, CompiledQuery wanted, boolean askBrokers) {
    QueryPlan plan = wanted.plan();
    QueryOptions options = wanted.options();
    boolean bounded = compiler.checkJob(plan, options);
    if (askBrokers) {
      compiler.checkBrokers(plan, options);
    }
    return new Revision(
        number,
        lineage,
        options.run(),
        !plan.checkpointsDisabled(),
        bounded,
        new Outputs(plan, options).transactionalClusters());
  }
}
