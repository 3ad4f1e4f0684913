package dev.streamq.statement;

import dev.streamq.ast.Quoting;
import dev.streamq.ast.SourceStatement;
import dev.streamq.error.StreamQException;
import dev.streamq.job.QueryCompiler;
import dev.streamq.plan.DataSource;
import dev.streamq.plan.DataSources;
import dev.streamq.query.Definition;
import dev.streamq.query.Query;
import dev.streamq.registry.Registry;
import java.util.List;

/** The statements on external data sources. */
final class SourceStatements {
  private static final List<Result.Field> FIELDS =
      List.of(Result.text("name"), Result.text("source_type"), Result.text("location"));

  private final Services services;
  private final Registry registry;

  SourceStatements(Services services) {
    this.services = services;
    this.registry = services.registry();
  }

  Result run(SourceStatement statement) throws InterruptedException {
    if (statement instanceof SourceStatement.Create create) {
      if (!registry.addDataSource(DataSource.create(create)) && !create.ifNotExists()) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "The external data source "
                + Quoting.name(create.name())
                + " already exists. Use another name, or ALTER it.");
      }
    } else if (statement instanceof SourceStatement.Alter alter) {
      alter(alter);
    } else if (statement instanceof SourceStatement.Drop drop) {
      if (!registry.removeDataSource(drop.name()) && !drop.ifExists()) {
        throw DataSources.notFound(drop.name());
      }
    } else {
      return new Result(
          FIELDS,
          registry.dataSources().stream()
              .map(source -> Result.row(source.name(), DataSource.TYPE, source.location()))
              .toList());
    }
    return Result.OK;
  }

  private void alter(SourceStatement.Alter statement) throws InterruptedException {
    DataSource before =
        registry
            .dataSource(statement.name())
            .orElseThrow(() -> DataSources.notFound(statement.name()));
    DataSource after = before.with(statement.options());
    if (after.equals(before)) {
      return;
    }
    QueryCompiler compiler = new QueryCompiler(services.jobs(), services.sources().with(after));
    for (Query query : registry.usersOf(statement.name())) {
      Definition definition = registry.definition(query);
      if (query.shouldRun()) {
        definition
            .readablePlan()
            .ifPresent(
                plan ->
                    compiler.checkBrokers(
                        plan,
                        definition.options(),
                        cluster -> statement.name().equals(cluster.dataSource())));
      }
    }
    List<Query> restarting =
        registry.changeDataSource(statement.name(), source -> source.with(statement.options()));
    restarting.forEach(query -> services.loop().wake(query.id()));
    for (Query query : restarting) {
      services.await(query.id(), Services::isSteady);
    }
  }
}
