package dev.streamq.gateway.statement.change;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.backup.StateOrigin;
import dev.streamq.job.state.handover.Advice;
import dev.streamq.job.state.handover.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked CREATE or ALTER.
 *
 * @param next the query's next record; null if nothing would change
 * @param definition that of the new revision
 * @param origin null unless the query is new and has STATE_FROM
 */
public record Proposal(
    @Nullable Query next,
    Definition definition,
    Change change,
    boolean force,
    @Nullable StateOrigin origin) {
  Proposal(@Nullable Query next, Definition definition, Change change, boolean force) {
    this(next, definition, change, force, null);
  }

  Advice advice() {
    return origin == null ? Advice.STATEMENT : Advice.STATE_FROM;
  }

  Proposal startingFrom(StateOrigin state) {
    return new Proposal(next, definition, change, force, state);
  }

  Proposal with(Change other) {
    return new Proposal(next, definition, other, force, origin);
  }

  Proposal remarking(List<String> remarks) {
    return with(change.remarking(remarks));
  }
}
