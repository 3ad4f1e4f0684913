package dev.streamq.statement;

import dev.streamq.ast.Body;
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
import dev.streamq.query.Query;
import dev.streamq.query.Revision;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles and checks a CREATE or ALTER against the query as it is. It changes nothing. */
final class Proposals {
  private final Services services;
  private final Supplier<FlinkSqlSession> session;
  private final QueryCompiler compiler;

  Proposals(Services services, Supplier<FlinkSqlSession> session) {
    this.services = services;
    this.session = session;
    this.compiler = new QueryCompiler(services.jobs(), services.sources());
  }

  Proposal create(String name, GivenOptions given, Body body) {
    QueryOptions options = QueryOptions.DEFAULTS.overriddenBy(given.lasting());
    QueryPlan plan = compiler.compile(body, options, session.get());
    Revision first = checkedRevision(1, new Lineage(1, given.readFrom()), plan, options, true);
    return new Proposal(
        Query.create(JobIds.newQueryId(services.registry().installationId()), name, first),
        definition(body.text(), options, plan));
  }

  /** An ALTER with FORCE that resets the options it omits. Empty if nothing would change. */
  Optional<Proposal> replace(Query current, GivenOptions given, Body body) {
    return revise(
        current,
        new GivenOptions(given.lasting(), given.readFrom(), true),
        QueryOptions.DEFAULTS,
        body);
  }

  /** Empty if nothing would change. */
  Optional<Proposal> alter(Query current, GivenOptions given, @Nullable Body body) {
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
      if (current.haltReason() == Halt.Reason.COMPLETED && given.readFrom() == null) {
        throw StreamQException.invalid(
            "The query has read all of its input and completed. To run it again, give READ_FROM or a body.");
      }
    }
    return revise(current, given, services.registry().definition(current).options(), body);
  }

  private Optional<Proposal> revise(
      Query current, GivenOptions given, QueryOptions kept, @Nullable Body body) {
    Definition old = services.registry().definition(current);
    QueryOptions options = kept.overriddenBy(given.lasting());
    QueryPlan plan = body == null ? old.plan() : compiler.compile(body, options, session.get());
    Definition definition = definition(body == null ? old.body() : body.text(), options, plan);
    Revision was = current.revision();
    int number = was.number() + 1;

    boolean sameJob =
        given.readFrom() == null
            && current.haltReason() == null
            && definition.optionsJson().equals(old.optionsJson())
            && (body == null || definition.planJson().equals(old.planJson()));
    if (sameJob) {
      return definition.body().equals(old.body())
          ? Optional.empty()
          : Optional.of(
              new Proposal(withNewText(current, renumbered(was, number, was.run())), definition));
    }

    Revision revision;
    if (body == null && given.readFrom() == null && given.lasting().onlyStops()) {
      // Nothing is checked, because stopping must work whatever is broken.
      revision = renumbered(was, number, false);
    } else {
      Lineage lineage =
          current.haltReason() == Halt.Reason.COMPLETED
              ? new Lineage(number, given.readFrom())
              : was.lineage()
                  .after(current.started(), old.readablePlan().orElse(null), plan, given, number);
      revision = checkedRevision(number, lineage, plan, options, body != null || options.run());
    }
    return Optional.of(
        new Proposal(
            current.edit(
                next -> {
                  next.revision = revision;
                  next.retryNow();
                }),
            definition));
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
