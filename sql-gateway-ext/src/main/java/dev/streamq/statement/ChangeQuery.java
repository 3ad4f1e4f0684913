package dev.streamq.statement;

import dev.streamq.ast.QueryStatement;
import dev.streamq.ast.Quoting;
import dev.streamq.error.StreamQException;
import dev.streamq.flinksql.FlinkSqlSession;
import dev.streamq.plan.GivenOptions;
import dev.streamq.query.Query;
import dev.streamq.reconcile.Outcomes;
import dev.streamq.registry.Registry;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * CREATE and ALTER: record a checked revision, then wait until the reconciler has brought it into
 * force or undone it.
 */
final class ChangeQuery {
  private final Services services;
  private final Registry registry;
  private final Proposals proposals;

  ChangeQuery(Services services, Supplier<FlinkSqlSession> session) {
    this.services = services;
    this.registry = services.registry();
    this.proposals = new Proposals(services, session);
  }

  Result create(QueryStatement.Create statement) throws InterruptedException {
    GivenOptions given = GivenOptions.of(statement.options(), services.clock().instant());
    return change(
        statement.name(),
        current -> {
          if (current.isEmpty()) {
            return Optional.of(proposals.create(statement.name(), given, statement.body()));
          }
          if (statement.orReplace()) {
            return proposals.replace(current.get(), given, statement.body());
          }
          if (statement.ifNotExists()) {
            return Optional.empty();
          }
          throw new StreamQException(
              StreamQException.Code.CONFLICT,
              "The streaming query "
                  + Quoting.name(statement.name())
                  + " already exists. Use another name, or CREATE OR REPLACE.");
        });
  }

  Result alter(QueryStatement.Alter statement) throws InterruptedException {
    GivenOptions given = GivenOptions.of(statement.options(), services.clock().instant());
    return change(
        statement.name(),
        current -> {
          if (current.isEmpty() && !statement.ifExists()) {
            throw Services.noSuchQuery(statement.name());
          }
          return current.flatMap(query -> proposals.alter(query, given, statement.body()));
        });
  }

  private Result change(String name, Function<Optional<Query>, Optional<Proposal>> propose)
      throws InterruptedException {
    while (true) {
      Optional<Query> current = awaitTurn(name);
      Proposal proposal = propose.apply(current).orElse(null);
      if (proposal == null) {
        return Result.OK;
      }
      Query next = proposal.next();
      if (next.revision().run() || next.job() != null) {
        // Throws now, while nothing is recorded, if the cluster does not answer.
        services.cluster().liveJobs();
      }
      try (Outcomes.Watch watch = services.reconciler().outcomes().watch(next.id())) {
        if (registry.revise(current.orElse(null), next, proposal.definition())) {
          services.loop().wake(next.id());
          awaitOutcome(next, watch);
          return Result.OK;
        }
      }
    }
  }

  /** Statements on one name take turns: each sees the query as the one before left it. */
  private Optional<Query> awaitTurn(String name) throws InterruptedException {
    Optional<Query> current = registry.byName(name);
    while (current.isPresent() && !isAtRest(current.get())) {
      if (!services.await(
          current.get().id(), query -> isAtRest(query) || query.fate() == Query.Fate.DROPPED)) {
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

  private static boolean isAtRest(Query query) {
    return query.fate() == Query.Fate.KEPT && !query.isPending();
  }

  private void awaitOutcome(Query recorded, Outcomes.Watch watch) throws InterruptedException {
    int number = recorded.revision().number();
    Predicate<Query> inForce =
        query -> query.settled() != null && query.settled().number() >= number;
    registry.await(
        () ->
            watch.rejection(number).isPresent()
                || registry
                    .byId(recorded.id())
                    .map(query -> inForce.test(query) || query.fate() != Query.Fate.KEPT)
                    .orElse(true),
        Services.PATIENCE);
    String name = Quoting.name(recorded.name());
    Optional<String> rejection = watch.rejection(number);
    if (rejection.isPresent()) {
      services.await(recorded.id(), Services::isSteady);
      throw StreamQException.invalid(
          (number == 1
                  ? "The query " + name + " could not start, so it was not created. "
                  : "The change to " + name + " could not start, so it was undone. ")
              + rejection.get());
    }
    Optional<Query> now = registry.byId(recorded.id());
    if (now.filter(inForce).isPresent()) {
      return;
    }
    if (now.filter(query -> query.fate() == Query.Fate.KEPT).isEmpty()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT, "Another statement dropped " + name + " meanwhile.");
    }
    throw new StreamQException(
        StreamQException.Code.UNAVAILABLE,
        "Revision "
            + number
            + " of "
            + name
            + " has not come into force within "
            + Services.PATIENCE.toMinutes()
            + " minutes. It stays recorded, and will be applied or undone. SHOW STREAMING QUERIES says how far it is.");
  }
}
