package dev.streamq.statement;

import dev.streamq.ast.Body;
import dev.streamq.checkpoint.Progress;
import dev.streamq.error.StreamQException;
import dev.streamq.flinksql.FlinkSqlSession;
import dev.streamq.job.JobIds;
import dev.streamq.job.QueryCompiler;
import dev.streamq.plan.FlinkKeys;
import dev.streamq.plan.GivenOptions;
import dev.streamq.plan.Lineage;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import dev.streamq.query.Definition;
import dev.streamq.query.Halt;
import dev.streamq.query.Job;
import dev.streamq.query.Query;
import dev.streamq.query.Revision;
import dev.streamq.replay.Change;
import dev.streamq.replay.Changes;
import dev.streamq.replay.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles and checks a CREATE or ALTER against the query as it is. It changes nothing. */
public final class Proposals {
  private static final Duration CHECKPOINT_TIMEOUT = Duration.ofSeconds(5);

  private final Services services;
  private final Supplier<FlinkSqlSession> session;
  private final QueryCompiler compiler;

  public Proposals(Services services, Supplier<FlinkSqlSession> session, QueryCompiler compiler) {
    this.services = services;
    this.session = session;
    this.compiler = compiler;
  }

  public Proposal create(String name, GivenOptions given, Body body) {
    QueryOptions options = QueryOptions.DEFAULTS.overriddenBy(given.lasting());
    QueryPlan plan = compiler.compile(body, options, session.get());
    Lineage lineage = Changes.fresh(1, plan, given);
    Revision first = checkedRevision(1, lineage, plan, options, true);
    return new Proposal(
        Query.create(JobIds.newQueryId(services.registry().installationId()), name, first),
        definition(body.text(), options, plan),
        new Change(Verdict.NEW, "The query is new. " + startOf(lineage), lineage),
        false);
  }

  private static String startOf(Lineage lineage) {
    if (lineage.outputFrom() != null) {
      return "It writes the windows that end at or after "
          + Instant.ofEpochMilli(lineage.outputFrom())
          + ".";
    }
    return lineage.readFrom() == null
        ? "It starts at the end of its topics, or where its tables say."
        : "It starts with " + lineage.readFrom().sql() + ".";
  }

  /** An ALTER that resets the options it omits. */
  public Proposal replace(Query current, GivenOptions given, Body body) {
    return revise(current, given, QueryOptions.DEFAULTS, body);
  }

  Proposal alter(Query current, GivenOptions given, @Nullable Body body) {
    if (body == null) {
      given.lasting().flinkKeys().keySet().stream()
          .filter(FlinkKeys::affectsPlanning)
          .findFirst()
          .ifPresent(
              key -> {
                throw StreamQException.invalid(
                    "'"
                        + key
                        + "' takes effect when the body is compiled. Give the body too: ALTER STREAMING QUERY name SET (...) AS body.");
              });
      if (current.haltReason() == Halt.Reason.COMPLETED && !given.movesStart()) {
        throw StreamQException.invalid(
            "The query has read all of its input and completed. To run it again, give READ_FROM or a body.");
      }
    }
    return revise(current, given, services.registry().definition(current).options(), body);
  }

  private Proposal revise(
      Query current, GivenOptions given, QueryOptions kept, @Nullable Body body) {
    Definition old = services.registry().definition(current);
    QueryOptions options = kept.overriddenBy(given.lasting());
    QueryPlan plan = body == null ? old.plan() : compiler.compile(body, options, session.get());
    Definition definition = definition(body == null ? old.body() : body.text(), options, plan);
    Revision was = current.revision();
    int number = was.number() + 1;

    boolean sameJob =
        !given.movesStart()
            && current.haltReason() == null
            && definition.optionsJson().equals(old.optionsJson())
            && (body == null || definition.planJson().equals(old.planJson()));
    if (sameJob) {
      Query next =
          definition.body().equals(old.body())
              ? null
              : withNewText(current, renumbered(was, number, was.run()));
      return new Proposal(
          next,
          definition,
          new Change(
              Verdict.UNCHANGED,
              "The plan and the options are the same, so the job is not restarted.",
              was.lineage()),
          false);
    }
    Change change;
    Revision revision;
    if (body == null && !given.movesStart() && given.lasting().onlyStops()) {
      // Nothing is checked, because stopping must work whatever is broken.
      change =
          new Change(
              Verdict.KEEP_STATE,
              "The query stops, and keeps its offsets and state.",
              was.lineage());
      revision = renumbered(was, number, false);
    } else {
      Revision checked =
          checkedRevision(number, was.lineage(), plan, options, body != null || options.run());
      change = assess(current, old, plan, given, number);
      revision =
          new Revision(
              number,
              change.lineage(),
              checked.run(),
              checked.checkpointed(),
              checked.bounded(),
              checked.transactionalClusters());
    }
    Query next =
        current.edit(
            draft -> {
              draft.revision = revision;
              draft.retryNow();
            });
    return new Proposal(next, definition, change, given.force());
  }

  private Change assess(
      Query current, Definition old, QueryPlan plan, GivenOptions given, int number) {
    if (current.haltReason() == Halt.Reason.COMPLETED) {
      Lineage lineage = Changes.fresh(number, plan, given);
      return new Change(
          Verdict.NEW, "The query has completed, and runs anew. " + startOf(lineage), lineage);
    }
    return new Changes(services.sources(), () -> freshSnapshot(current))
        .assess(
            current.revision().lineage(),
            current.started(),
            old.readablePlan().orElse(null),
            plan,
            given,
            number);
  }

  /**
   * The last checkpoint may be as old as its interval, and would then overstate what a replay
   * needs.
   */
  private Progress freshSnapshot(Query query) {
    if (query.job() != null && query.job().phase() == Job.Phase.RUNNING) {
      services.cluster().checkpoint(query.job().id(), CHECKPOINT_TIMEOUT);
    }
    return services.jobs().checkpoints(query.id()).required(query.started().generation());
  }

  /** Only the text differs, so the job that runs can stay. */
  private static Query withNewText(Query current, Revision revision) {
    return current.edit(
        next -> {
          next.revision = revision;
          next.settled = revision;
          next.job = next.job == null ? null : next.job.withRevision(revision);
        });
  }

  private static Revision renumbered(Revision revision, int number, boolean run) {
    return new Revision(
        number,
        revision.lineage(),
        run,
        revision.checkpointed(),
        revision.bounded(),
        revision.transactionalClusters());
  }

  private Revision checkedRevision(
      int number, Lineage lineage, QueryPlan plan, QueryOptions options, boolean askBrokers) {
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
        plan.transactionalClusters(options));
  }

  private Definition definition(String body, QueryOptions options, QueryPlan plan) {
    return new Definition(body, options.toJson(), plan.toJson(), services.clock().instant());
  }
}
