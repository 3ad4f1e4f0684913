package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;

/** CANCEL CHANGE, which gives up a revision whose job has not started yet. */
final class CancelChange {
  private static final String REASON = "CANCEL CHANGE gave it up.";

  private final Services services;

  CancelChange(Services services) {
    this.services = services;
  }

  Result run(QueryStatement.CancelChange statement) throws InterruptedException {
    Registry registry = services.registry();
    while (true) {
      Query query = services.toAlter(statement.name(), statement.ifExists());
      if (query == null) {
        return Result.OK;
      }
      Integer revision = query.pendingRevision();
      if (revision == null) {
        throw StreamQException.invalid(
            "No change to "
                + Quoting.name(query.name())
                + " is under way. To go back to an earlier body, run its SHOW CREATE as CREATE OR REPLACE.");
      }
      boolean upcoming = query.intent().upcoming() != null;
      if (registry.replace(query, query.cancellingChange(REASON))) {
        if (upcoming) {
          registry.rejected(query, REASON);
        } else {
          registry.changed(query, "CANCEL CHANGE asks to give up revision " + revision + ".");
        }
        awaitEnd(query, revision);
        return Result.OK;
      }
    }
  }

  private void awaitEnd(Query query, int revision) throws InterruptedException {
    services.leadership().wake(query.id());
    services.await(query.id(), now -> now.warmUp() == null && Services.isSteady(now));
    if (services
        .registry()
        .byId(query.id())
        .filter(now -> now.execution().started().revision() == revision)
        .isPresent()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "Revision " + revision + " had just begun to write, so it stays.");
    }
  }
}
