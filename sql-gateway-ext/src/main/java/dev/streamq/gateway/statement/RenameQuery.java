package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;

/** RENAME TO. Checkpoints, transactions and history belong to the query's id, which stays. */
record RenameQuery(Services services) {
  Result run(QueryStatement.Rename statement) throws InterruptedException {
    while (true) {
      Query query = services.toAlter(statement.name(), statement.ifExists());
      if (query == null) {
        return Result.OK;
      }
      if (query.pendingRevision() != null) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "A change to "
                + Quoting.name(query.name())
                + " is under way. Rename the query when that is done, or give it up with CANCEL CHANGE.");
      }
      if (services.registry().rename(query, statement.newName())) {
        services.leadership().wake(query.id());
        services.await(query.id(), Services::isSteady);
        services.leadership().lookAgain(query.id());
        return Result.OK;
      }
    }
  }
}
