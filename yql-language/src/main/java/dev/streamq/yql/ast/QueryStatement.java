package dev.streamq.yql.ast;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement about streaming queries. */
public sealed interface QueryStatement extends Statement {
  /** {@code CREATE STREAMING QUERY}. */
  record Create(
      String name, boolean orReplace, boolean ifNotExists, List<Option> options, Body body)
      implements QueryStatement {
    public static final String RENAMED_FROM = "RENAMED_FROM";
    public static final String STATE_FROM = "STATE_FROM";

    /** The query or backup whose state it starts from, if it is new. */
    public Optional<Option> stateFrom() {
      return options.stream().filter(option -> option.key().equals(STATE_FROM)).findFirst();
    }

    /** The name that the query had before, if the statement gives another one. */
    public Optional<String> renamedFrom() {
      return options.stream()
          .filter(option -> option.key().equals(RENAMED_FROM))
          .map(Option::text)
          .filter(former -> !former.equals(name))
          .findFirst();
    }
  }

  /** {@code ALTER STREAMING QUERY}. */
  record Alter(String name, boolean ifExists, List<Option> options, @Nullable Body body)
      implements QueryStatement {}

  /** {@code ALTER STREAMING QUERY ... SKIP BAD RECORD}. */
  record SkipBadRecord(String name, boolean ifExists) implements QueryStatement {}

  /** {@code ALTER STREAMING QUERY name CANCEL CHANGE}. */
  record CancelChange(String name, boolean ifExists) implements QueryStatement {}

  /** {@code ALTER STREAMING QUERY name RENAME TO newName}. */
  record Rename(String name, boolean ifExists, String newName) implements QueryStatement {}

  /** {@code EXPLAIN} of a {@link Create} or an {@link Alter}. */
  record Explain(QueryStatement change) implements QueryStatement {}

  /** {@code SHOW STREAMING QUERY EVENTS}. */
  record ShowEvents(String name) implements QueryStatement {}

  /** {@code ALTER STREAMING QUERY name REDRIVE DEAD LETTERS}. */
  record Redrive(String name, boolean ifExists) implements QueryStatement {}

  /** {@code SHOW STREAMING QUERY CHECKPOINTS}. */
  record ShowCheckpoints(String name) implements QueryStatement {}

  /** {@code SHOW STREAMING QUERY STATE}. {@code rows} selects from the table {@link #TABLE}. */
  record ShowState(String name, Body.Yql rows) implements QueryStatement {
    public static final String TABLE = "state";
  }

  /** {@code DROP STREAMING QUERY}. */
  record Drop(String name, boolean ifExists) implements QueryStatement {}

  /** {@code SHOW STREAMING QUERIES}. */
  record Show(@Nullable String pattern) implements QueryStatement {}

  /** {@code SHOW CREATE STREAMING QUERY}. */
  record ShowCreate(String name, @Nullable Integer revision) implements QueryStatement {}

  /** {@code DESCRIBE STREAMING QUERY}. */
  record Describe(String name) implements QueryStatement {}
}
