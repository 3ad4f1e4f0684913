package dev.streamq.gateway.statement;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.statement.change.ChangeQuery;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.SourceStatement;
import dev.streamq.yql.ast.Statement;
import dev.streamq.yql.ast.TopicStatement;
import java.util.function.Supplier;

/** The way in for a parsed statement. */
public final class StatementRunner {
  private final Services services;

  public StatementRunner(Services services) {
    this.services = services;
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
    if (statement instanceof QueryStatement.ShowEvents events) {
      return events(events.name());
    }
    if (statement instanceof QueryStatement.Drop drop) {
      return new DropQuery(services).run(drop);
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
