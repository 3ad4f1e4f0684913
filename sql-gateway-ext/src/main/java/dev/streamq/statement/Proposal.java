package dev.streamq.statement;

import dev.streamq.query.Definition;
import dev.streamq.query.Query;

/**
 * A checked change that is ready to be recorded: the query's next record, and the definition of its
 * new revision.
 */
record Proposal(Query next, Definition definition) {}
