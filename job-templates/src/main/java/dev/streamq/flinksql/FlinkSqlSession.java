package dev.streamq.flinksql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.ast.Body;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.FlinkKeys;
import dev.streamq.plan.FlinkSqlPlan;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.StoredJson;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.util.ExceptionUtils;

/** A user's tables, views and functions, against which bodies are compiled. */
public final class FlinkSqlSession {
  /** The private environment needs a catalog of its own, under a name that no session uses. */
  private static final String OWN_CATALOG = "$streamq";

  private final TableEnvironment session;
  private final TableInternals internals;

  public FlinkSqlSession(TableEnvironment session) {
    this.session = session;
    this.internals = new TableInternals(session);
  }

  /** A session of its own, for use outside the gateway. */
  public static FlinkSqlSession empty(Configuration flink) {
    return new FlinkSqlSession(
        TableEnvironment.create(
            EnvironmentSettings.newInstance()
                .withConfiguration(flink)
                .withClassLoader(FlinkSqlSession.class.getClassLoader())
                .inStreamingMode()
                .build()));
  }

  /**
   * Runs a CREATE, USE, SET or ADD JAR. For anything else, which might start a job, it does nothing
   * and returns false.
   */
  public boolean define(String sql) {
    return internals.define(sql);
  }

  /** The table or view that a name of one to three parts stands for, with its full name. */
  public Optional<Map.Entry<ObjectIdentifier, ResolvedCatalogBaseTable<?>>> table(
      List<String> path) {
    return internals
        .qualify(path)
        .flatMap(name -> internals.table(name).map(table -> Map.entry(name, table)));
  }

  /** The class of a function that a user has created. */
  public Optional<Class<?>> userFunction(String name) {
    return Stream.of(session.listUserDefinedFunctions()).anyMatch(name::equalsIgnoreCase)
        ? internals.function(name)
        : Optional.empty();
  }

  public List<String> jars() {
    return internals.jars();
  }

  public ClassLoader classLoader() {
    return internals.classLoader();
  }

  public QueryPlan compile(Body.FlinkSql body, QueryOptions options, DataSources sources) {
    Map<String, String> settings = settings(options);
    TableEnvironment compiler =
        TableEnvironment.create(
            EnvironmentSettings.newInstance()
                .withConfiguration(Configuration.fromMap(settings))
                .withBuiltInCatalogName(OWN_CATALOG)
                .withClassLoader(internals.classLoader())
                .inStreamingMode()
                .build());
    TableInternals compilerInternals = new TableInternals(compiler);
    try {
      compiler.loadModule(KafkaTablesModule.NAME, KafkaTablesModule.forCompiling(sources));
      for (String catalog : session.listCatalogs()) {
        compiler.registerCatalog(catalog, new SessionCatalog(catalog, session, internals));
      }
      compiler.useCatalog(session.getCurrentCatalog());
      compiler.useDatabase(session.getCurrentDatabase());
      Map<String, String> functions = new TreeMap<>();
      internals
          .temporarySystemFunctions()
          .forEach(name -> functions.put(name, internals.functionClass(name).orElseThrow()));
      functions.forEach(
          (name, className) -> compiler.createTemporarySystemFunction(name, className, List.of()));

      // The padding makes the positions in Flink's errors those of the whole statement.
      JsonNode compiled =
          StoredJson.read(
              compilerInternals.compile(body.position().padding() + body.text()),
              JsonNode.class,
              "Flink's plan");
      List<String> called = compiled.findValuesAsText("systemName");
      functions.keySet().removeIf(name -> called.stream().noneMatch(name::equalsIgnoreCase));
      return CompiledPlanReader.read(
          new FlinkSqlPlan(compiled, settings, functions, internals.jars()));
    } catch (RuntimeException | AssertionError e) {
      // Flink wraps a refusal of ours in a list of the table's options, which must not reach the
      // log.
      throw ExceptionUtils.findThrowable(e, StreamQException.class)
          .orElseGet(() -> new StreamQException(StreamQException.Code.INVALID, explain(e), e));
    } catch (StackOverflowError e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "The body is nested too deeply for Flink's planner. Split its expressions over views.",
          e);
    } finally {
      compilerInternals.close();
    }
  }

  private Map<String, String> settings(QueryOptions options) {
    TableConfig config = session.getConfig();
    Map<String, String> settings = new TreeMap<>(config.getRootConfiguration().toMap());
    settings.putAll(config.getConfiguration().toMap());
    // Fixed now, so that a gateway in another zone later computes the same windows.
    settings.put(
        TableConfigOptions.LOCAL_TIME_ZONE.key(),
        config
            .getLocalTimeZone()
            .normalized()
            .getId()
            .replaceFirst("^Z$", "UTC")
            .replaceFirst("^[+-]", "GMT$0"));
    settings.putAll(options.flinkKeys());
    settings
        .keySet()
        .removeIf(
            key ->
                !FlinkKeys.affectsPlanning(key)
                    || FlinkKeys.refusal(key).isPresent()
                    || key.startsWith("table.catalog-store.")
                    || key.startsWith("table.secret-store.")
                    || key.startsWith("table.builtin-")
                    || key.startsWith("table.resources."));
    return settings;
  }

  private static String explain(Throwable failure) {
    // The body is complete, so Flink's SQL client must not see the words that make it wait for
    // more.
    return Failures.describe(failure)
        .replace("Encountered \"<EOF>\"", "The body ends too early")
        .replace(OWN_CATALOG + ", ", "")
        .replaceFirst("^(SQL validation failed\\. )+", "$1");
  }
}
