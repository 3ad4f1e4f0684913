package dev.streamq.job.flinksql;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.internal.ShowCreateUtil;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.operations.ExecutableOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;
import org.jspecify.annotations.Nullable;

/** The one place that reaches behind {@link TableEnvironment}'s public interface. */
final class TableInternals {
  private final TableEnvironmentImpl environment;
  private final ExecutableOperation.Context parts;

  TableInternals(TableEnvironment tables) {
    environment = (TableEnvironmentImpl) tables;
    Probe probe = new Probe();
    environment.executeInternal(probe);
    parts = requireNonNull(probe.context);
  }

  boolean define(String sql) {
    Operation operation = environment.getParser().parse(sql).get(0);
    if (operation instanceof SetOperation set) {
      set.getKey().ifPresent(key -> environment.getConfig().set(key, set.getValue().orElseThrow()));
      return true;
    }
    boolean defines =
        operation instanceof CreateOperation
            || operation instanceof UseOperation
            || operation instanceof AddJarOperation;
    if (defines) {
      environment.executeInternal(operation);
    }
    return defines;
  }

  ClassLoader classLoader() {
    return parts.getResourceManager().getUserClassLoader();
  }

  /** Finds temporary tables and views too. */
  Optional<ResolvedCatalogBaseTable<?>> table(ObjectIdentifier name) {
    return parts.getCatalogManager().getCatalogBaseTable(name);
  }

  /** The statement that makes the table or view again, if it is temporary. */
  Optional<String> createTemporary(ObjectIdentifier name, ResolvedCatalogBaseTable<?> table) {
    CatalogManager catalogs = parts.getCatalogManager();
    if (!catalogs.isTemporaryTable(name)) {
      return Optional.empty();
    }
    return Optional.of(
        table instanceof CatalogView
            ? ShowCreateUtil.buildShowCreateViewRow(table, name, true)
            : ShowCreateUtil.buildShowCreateTableRow(table, name, true, catalogs.getSqlFactory()));
  }

  boolean isTemporaryFunction(ObjectIdentifier name) {
    return parts.getFunctionCatalog().hasTemporaryCatalogFunction(name);
  }

  /** The catalog and the database that a session starts in. */
  List<String> firstDatabase() {
    CatalogManager catalogs = parts.getCatalogManager();
    return List.of(catalogs.getBuiltInCatalogName(), catalogs.getBuiltInDatabaseName());
  }

  /** Empty if the session has no current database. */
  Optional<ObjectIdentifier> qualify(List<String> path) {
    CatalogManager catalogs = parts.getCatalogManager();
    return catalogs.getCurrentCatalog() == null
            || catalogs.getCurrentDatabase() == null
            || path.stream().anyMatch(String::isBlank)
        ? Optional.empty()
        : Optional.of(catalogs.qualifyIdentifier(UnresolvedIdentifier.of(path)));
  }

  /** Finds temporary functions too, and adds the function's jars to {@link #jars()}. */
  Optional<Class<?>> function(String... path) {
    return parts
        .getFunctionCatalog()
        .lookupFunction(UnresolvedIdentifier.of(path))
        .map(function -> function.getDefinition().getClass());
  }

  /** The names of the user's functions in the database, including temporary ones. */
  List<String> functionNames(String catalog, String database) {
    return parts.getFunctionCatalog().getUserDefinedFunctions(catalog, database).stream()
        .flatMap(function -> function.getIdentifier().stream())
        .map(ObjectIdentifier::getObjectName)
        .toList();
  }

  List<String> temporarySystemFunctions() {
    return Stream.of(environment.listUserDefinedFunctions())
        .filter(parts.getFunctionCatalog()::hasTemporarySystemFunction)
        .toList();
  }

  /** Where the jars came from, which outlasts the session's own copies of them. */
  List<String> jars() {
    return parts.getResourceManager().getResources().keySet().stream()
        .filter(resource -> resource.getResourceType() == ResourceType.JAR)
        .map(ResourceUri::getUri)
        .sorted()
        .toList();
  }

  Set<URL> localJars() {
    return parts.getResourceManager().getLocalJarResources();
  }

  /** Unlike {@link TableEnvironment#compilePlanSql}, this takes a statement set too. */
  String compile(String sql) {
    Operation operation = environment.getParser().parse(sql).get(0);
    List<? extends Operation> inserts =
        operation instanceof StatementSetOperation set ? set.getOperations() : List.of(operation);
    if (!inserts.stream()
        .allMatch(
            insert ->
                insert instanceof SinkModifyOperation sink
                    && !sink.isDelete()
                    && !sink.isUpdate())) {
      throw StreamQException.invalid(
          "A Flink SQL body must be an INSERT, or an EXECUTE STATEMENT SET of INSERTs.");
    }
    List<ModifyOperation> all = inserts.stream().map(ModifyOperation.class::cast).toList();
    try {
      return environment.getPlanner().compilePlan(all).asJsonString();
    } catch (RuntimeException | AssertionError e) {
      // Flink can fail to merge two reads of a table that take different columns. They can also
      // stay apart.
      if (Stream.of(e.getStackTrace())
          .noneMatch(frame -> frame.getClassName().endsWith(".ScanReuser"))) {
        throw e;
      }
      environment
          .getConfig()
          .set(OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_SOURCE_ENABLED, false);
      return environment.getPlanner().compilePlan(all).asJsonString();
    }
  }

  /** A SELECT, or the one within an INSERT. */
  Table select(String sql) {
    Operation operation = environment.getParser().parse(sql).get(0);
    if (operation instanceof SinkModifyOperation insert) {
      return environment.createTable(insert.getChild());
    }
    if (operation instanceof QueryOperation query) {
      return environment.createTable(query);
    }
    throw StreamQException.invalid("PREVIEW takes a SELECT or an INSERT.");
  }

  List<Transformation<?>> translate(String compiledPlan) throws IOException {
    Planner planner = environment.getPlanner();
    return planner.translatePlan(planner.loadPlan(PlanReference.fromJsonString(compiledPlan)));
  }

  /** Closes the class loader and deletes downloaded jars. */
  void close() {
    try {
      parts.getResourceManager().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * An operation that does nothing but capture the context which Flink passes to it. The context
   * gives access to the environment's internals.
   */
  private static final class Probe implements ExecutableOperation {
    private ExecutableOperation.@Nullable Context context;

    @Override
    public TableResultInternal execute(ExecutableOperation.Context given) {
      context = given;
      return TableResultImpl.TABLE_RESULT_OK;
    }

    @Override
    public String asSummaryString() {
      return "PROBE";
    }
  }
}
