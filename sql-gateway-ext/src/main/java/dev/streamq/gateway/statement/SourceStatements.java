package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.ast.SourceStatement;
import java.util.List;
import java.util.function.UnaryOperator;

/** The statements on external data sources. */
public final class SourceStatements {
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
      DataSource source = DataSource.create(create);
      services.sources().requireSecretsOf(source);
      Result done = Result.noting(create.options(), DataSource::hasNoEffect);
      if (registry.addDataSource(source)) {
        return done;
      }
      if (create.orReplace()) {
        change(create.name(), before -> source, false);
      } else if (!create.ifNotExists()) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "The external data source "
                + Quoting.name(create.name())
                + " already exists. Use another name, or ALTER it.");
      }
      return done;
    }
    if (statement instanceof SourceStatement.Alter alter) {
      // The same name may stand for a new password.
      change(
          alter.name(),
          before -> before.with(alter.options()),
          alter.options().stream().anyMatch(option -> option.name().matches("(?i).*secret.name")));
      return Result.noting(alter.options(), DataSource::hasNoEffect);
    }
    if (statement instanceof SourceStatement.Drop drop) {
      if (!registry.removeDataSource(drop.name()) && !drop.ifExists()) {
        throw DataSources.notFound(drop.name());
      }
      return Result.OK;
    }
    return new Result(
        FIELDS,
        registry.dataSources().stream()
            .map(source -> Result.row(source.name(), DataSource.TYPE, source.location()))
            .toList());
  }

  private void change(String name, UnaryOperator<DataSource> change, boolean restartsAnyway)
      throws InterruptedException {
    DataSource before = registry.dataSource(name).orElseThrow(() -> DataSources.notFound(name));
    DataSource after = change.apply(before);
    services.sources().requireSecretsOf(after);
    if (after.equals(before) && !restartsAnyway) {
      return;
    }
    requireUsersCanFollow(
        services, after, new QueryCompiler(services.jobs(), services.sources().with(after)));
    List<Query> restarting = registry.changeDataSource(name, change);
    restarting.forEach(query -> services.leadership().wake(query.id()));
    for (Query query : restarting) {
      services.await(query.id(), Services::isSteady);
      services.leadership().lookAgain(query.id());
    }
  }

  /**
   * Throws unless each running query finds its topics behind the changed data source, which {@code
   * compiler} must know.
   */
  public static void requireUsersCanFollow(
      Services services, DataSource changed, QueryCompiler compiler) {
    for (Query query : services.registry().usersOf(changed.name())) {
      Definition definition = services.registry().definition(query);
      if (query.shouldRun()) {
        definition
            .readablePlan()
            .ifPresent(
                plan ->
                    compiler.checkBrokers(
                        plan,
                        definition.options(),
                        cluster -> changed.name().equals(cluster.dataSource())));
      }
    }
  }
}
