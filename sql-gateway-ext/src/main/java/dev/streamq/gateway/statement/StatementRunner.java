package dev.streamq.gateway.statement;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.statement.change.ChangeQuery;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.SourceStatement;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TopicStatement;
import dev.streamq.yql.parser.PreviewText;
import dev.streamq.yql.parser.Script;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way in for a parsed statement. */
public final class StatementRunner {
  private final Services services;

  public StatementRunner(Services services) {
    this.services = services;
  }

  /** A copy whose changes are recorded under that name. */
  public StatementRunner by(@Nullable String author) {
    return new StatementRunner(services.by(author));
  }

  /**
   * Runs a statement that changes nothing, runs no code, and reads no file, message or state. Empty
   * for any other.
   */
  public Optional<Result> view(Statement statement) throws InterruptedException {
    ShowQueries show = new ShowQueries(services);
    if (statement instanceof QueryStatement.ShowCreate definition) {
      return Optional.of(
          show.definition(definition.name(), definition.revision(), Definition::body));
    }
    if (statement instanceof QueryStatement.Show
        || statement instanceof QueryStatement.Describe
        || statement instanceof QueryStatement.ShowEvents
        || statement instanceof QueryStatement.ShowCheckpoints
        || statement instanceof SourceStatement.Show
        || statement instanceof TopicStatement.Show) {
      return Optional.of(
          run(
              statement,
              () -> {
                throw new IllegalStateException("A viewer has no tables.");
              }));
    }
    return Optional.empty();
  }

  /** Runs a text that is one of StreamQ's own statements. */
  public Result run(String text, Supplier<FlinkSqlSession> session) throws InterruptedException {
    Optional<PreviewText> preview = PreviewText.of(text);
    return preview.isPresent()
        ? new PreviewStatement(services, session.get()).run(preview.get())
        : run(Script.parse(text), session);
  }

  /** {@code session} is asked only by statements that need its tables. */
  public Result run(Statement statement, Supplier<FlinkSqlSession> session)
      throws InterruptedException {
    if (statement instanceof SourceStatement source) {
      return new SourceStatements(services).run(source);
    }
    if (statement instanceof TopicStatement topic) {
      return new TopicStatements(services, session).run(topic);
    }
    if (statement instanceof QueryStatement.Create || statement instanceof QueryStatement.Alter) {
      return new ChangeQuery(services, session).run((QueryStatement) statement);
    }
    if (statement instanceof QueryStatement.Explain explain) {
      return new ChangeQuery(services, session).explain(explain.change());
    }
    if (statement instanceof QueryStatement.SkipBadRecord skip) {
      return new SkipStatements(services).skip(skip);
    }
    if (statement instanceof QueryStatement.CancelChange cancel) {
      return new CancelChange(services).run(cancel);
    }
    if (statement instanceof QueryStatement.Rename rename) {
      return new RenameQuery(services).run(rename);
    }
    if (statement instanceof QueryStatement.Redrive redrive) {
      return new RedriveLetters(services).run(redrive);
    }

    if (statement instanceof QueryStatement.Drop drop) {
      return new DropQuery(services).run(drop);
    }
    return show(statement, session);
  }

  private Result show(Statement statement, Supplier<FlinkSqlSession> session)
      throws InterruptedException {
    if (statement instanceof QueryStatement.ShowCheckpoints checkpoints) {
      return new ShowCheckpoints(services).run(checkpoints.name());
    }
    if (statement instanceof QueryStatement.ShowState state) {
      return PreviewPermits.inTurn(new ShowState(services, state)::run);
    }
    if (statement instanceof QueryStatement.ShowEvents events) {
      return events(events.name());
    }
    ShowQueries show = new ShowQueries(services);
    if (statement instanceof QueryStatement.Show list) {
      return show.list(list.pattern());
    }
    if (statement instanceof QueryStatement.ShowCreate definition) {
      return show.definition(definition.name(), definition.revision(), session.get());
    }
    return show.partitions(((QueryStatement.Describe) statement).name());
  }

  /** As SHOW CREATE, but with the body exactly as it was written, which needs no session. */
  public Result definitionAsWritten(String name) {
    return new ShowQueries(services).definition(name, null, Definition::body);
  }

  public Result events(String name) {
    return new SkipStatements(services).events(name);
  }
}
