package dev.streamq.job.flinksql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.FlinkKeys;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredJson;
import java.net.URL;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A user's tables, views and functions, against which bodies are compiled. */
public final class FlinkSqlSession {
  /** The private environment needs a catalog of its own, under a name that no session uses. */
  private static final String OWN_CATALOG = "$streamq";

  /** Flink gives the place of an unknown table after FROM, but not after INTO. */
  private static final Pattern UNKNOWN_TARGET =
      Pattern.compile("^Cannot find table '.*?`([^`]+)`' in any of the catalogs");

  private final TableEnvironment session;
  private final TableInternals internals;

  /** Shared with the private sessions that stem from this one. */
  private final SessionSetup used;

  private final @Nullable FlinkSqlSession parent;

  public FlinkSqlSession(TableEnvironment session) {
    this(session, null);
  }

  private FlinkSqlSession(TableEnvironment session, @Nullable FlinkSqlSession parent) {
    this.session = session;
    this.internals = new TableInternals(session);
    this.parent = parent;
    this.used = parent == null ? new SessionSetup() : parent.used;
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
        .flatMap(name -> table(name).map(table -> Map.entry(name, table)));
  }

  Optional<ResolvedCatalogBaseTable<?>> table(ObjectIdentifier name) {
    Optional<ResolvedCatalogBaseTable<?>> found = internals.table(name);
    found.ifPresent(table -> noteIfTemporary(name, table));
    return found;
  }

  private void noteIfTemporary(ObjectIdentifier name, ResolvedCatalogBaseTable<?> table) {
    String statement = internals.createTemporary(name, table).orElse(null);
    if (statement == null) {
      return;
    }
    if (table instanceof CatalogView) {
      used.addView(name, statement);
    } else {
      Secrets.requireNoneIn(table.getOptions());
      used.addTable(statement);
    }
  }

  /** The class of a function that a user has created. */
  public Optional<Class<?>> userFunction(String name) {
    if (internals.temporarySystemFunctions().stream().anyMatch(name::equalsIgnoreCase)) {
      Class<?> function = internals.function(name).orElseThrow();
      used.addSystemFunction(name.toLowerCase(Locale.ROOT), function.getName());
      return Optional.of(function);
    }
    if (parent != null && parent.systemFunctions().containsKey(name.toLowerCase(Locale.ROOT))) {
      return parent.userFunction(name);
    }
    return Stream.of(session.listUserDefinedFunctions()).anyMatch(name::equalsIgnoreCase)
        ? internals.qualify(List.of(name)).flatMap(this::function)
        : Optional.empty();
  }

  Optional<Class<?>> function(ObjectIdentifier name) {
    Optional<Class<?>> found = internals.function(name.toList().toArray(String[]::new));
    if (found.isPresent() && internals.isTemporaryFunction(name)) {
      used.addFunction(name, found.get().getName());
    }
    return found;
  }

  List<String> functionNames(String catalog, String database) {
    return internals.functionNames(catalog, database);
  }

  public List<String> jars() {
    List<String> inherited = parent == null ? List.of() : parent.jars();
    return Stream.concat(inherited.stream(), internals.jars().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** The keys that SET has given another value than the gateway's configuration does. */
  public Set<String> changedSettings() {
    TableConfig config = session.getConfig();
    Map<String, String> changed = new HashMap<>(config.getConfiguration().toMap());
    changed.entrySet().removeAll(config.getRootConfiguration().toMap().entrySet());
    return changed.keySet();
  }

  /**
   * The statements that recreate, in a fresh session, everything of this session that the bodies
   * compiled with {@link #afterSetup} have used.
   */
  public String setupUsed() {
    return used.script();
  }

  /** Compiles a body as if {@code setup} had been run in this session, which stays as it is. */
  public QueryPlan afterSetup(
      String setup, DataSources sources, Function<FlinkSqlSession, QueryPlan> compile) {
    return within(
        setup,
        sources,
        scope -> {
          QueryPlan plan = compile.apply(scope);
          used.addJars(plan.body().jars());
          String catalog = scope.session.getCurrentCatalog();
          String database = scope.session.getCurrentDatabase();
          if (catalog != null
              && database != null
              && !List.of(catalog, database).equals(internals.firstDatabase())) {
            used.use(catalog, database);
          }
          return plan;
        });
  }

  /** Does the work in a private copy of this session, in which {@code setup} has been run. */
  public <T> T within(String setup, DataSources sources, Function<FlinkSqlSession, T> work) {
    if (setup.isEmpty()) {
      return work.apply(this);
    }
    FlinkSqlSession scope =
        privateSession(settings(QueryOptions.DEFAULTS), KafkaTablesModule.forCompiling(sources));
    try {
      scope.run(setup);
      return work.apply(scope);
    } finally {
      scope.internals.close();
    }
  }

  private void run(String setup) {
    try {
      for (ScriptStatement statement : Script.split(setup)) {
        String start = String.join(" ", statement.firstWords(2)).toUpperCase(Locale.ROOT);
        if (!start.matches("(?s)ADD JAR|CREATE TEMPORARY|USE .*") || !define(statement.text())) {
          throw StreamQException.invalid(
              "It may hold only USE, ADD JAR and CREATE TEMPORARY statements.");
        }
      }
    } catch (RuntimeException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID, "The option SETUP cannot be run. " + explain(e), e);
    }
  }

  /**
   * A child session that sees this session's objects. Changes to the child do not affect this
   * session.
   */
  private FlinkSqlSession privateSession(Map<String, String> settings, TablesModule tables) {
    return privateSession(
        EnvironmentSettings.newInstance()
            .withConfiguration(Configuration.fromMap(settings))
            .inStreamingMode(),
        tables);
  }

  private FlinkSqlSession privateSession(
      EnvironmentSettings.Builder settings, TablesModule tables) {
    FlinkSqlSession child =
        new FlinkSqlSession(
            TableEnvironment.create(
                settings
                    .withBuiltInCatalogName(OWN_CATALOG)
                    .withClassLoader(internals.classLoader())
                    .build()),
            this);
    try {
      child.session.loadModule(TablesModule.NAME, tables);
      for (String catalog : session.listCatalogs()) {
        if (!catalog.equals(OWN_CATALOG)) {
          child.session.registerCatalog(catalog, new SessionCatalog(catalog, session, this));
        }
      }
      child.session.useCatalog(session.getCurrentCatalog());
      child.session.useDatabase(session.getCurrentDatabase());
      return child;
    } catch (RuntimeException e) {
      child.internals.close();
      throw e;
    }
  }

  public Duration replayWait() {
    return session.getConfig().get(FlinkKeys.REPLAY_WAIT);
  }

  public ClassLoader classLoader() {
    return internals.classLoader();
  }

  public QueryPlan compile(
      Body.FlinkSql body, QueryOptions options, DataSources sources, boolean timestampIsNotNull) {
    Map<String, String> settings = settings(options);
    FlinkSqlSession compiler = privateSession(settings, KafkaTablesModule.forCompiling(sources));
    try {
      compiler.session.getConfig().set(TopicOptions.TIMESTAMP_IS_NOT_NULL, timestampIsNotNull);
      Map<String, String> functions = systemFunctions();

      functions.forEach(
          (name, className) ->
              compiler.session.createTemporarySystemFunction(name, className, List.of()));

      // The padding makes the positions in Flink's errors those of the whole statement.
      JsonNode compiled =
          StoredJson.read(
              compiler.internals.compile(body.position().padding() + body.text()),
              JsonNode.class,
              "Flink's plan");
      List<String> called = compiled.findValuesAsText("systemName");
      functions.keySet().removeIf(name -> called.stream().noneMatch(name::equalsIgnoreCase));
      functions.forEach(used::addSystemFunction);
      return CompiledPlanReader.read(new FlinkSqlPlan(compiled, settings, functions, jars()));
    } catch (RuntimeException | AssertionError e) {
      // Flink wraps a refusal of ours in a list of the table's options, which must not reach the
      // log.
      throw ExceptionUtils.findThrowable(e, StreamQException.class).orElseGet(() -> refusal(e));
    } catch (StackOverflowError e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "The body is nested too deeply for Flink's planner. Split its expressions over views.",
          e);
    } finally {
      compiler.internals.close();
    }
  }

  /** Plans a SELECT, or that of an INSERT. {@code jobJars} are those that every job needs. */
  public FlinkSqlPreview preview(
      Body.FlinkSql body, FlinkSqlPreview.Mode mode, DataSources sources, List<String> jobJars) {
    Configuration config = Configuration.fromMap(allSettings());
    // With checkpoints, Flink holds a result back until the next one.
    config.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    config.set(PipelineOptions.NAME, "PREVIEW");
    boolean follows = mode == FlinkSqlPreview.Mode.FOLLOWED;
    if (follows && !config.contains(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)) {
      config.set(
          ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT, TableTime.DEFAULT_IDLE_TIMEOUT);
    }
    config.set(
        ExecutionOptions.RUNTIME_MODE,
        mode == FlinkSqlPreview.Mode.SORTED
            ? RuntimeExecutionMode.BATCH
            : RuntimeExecutionMode.STREAMING);
    PreviewTablesModule tables = new PreviewTablesModule(sources, follows);
    FlinkSqlSession scope =
        privateSession(EnvironmentSettings.newInstance().withConfiguration(config), tables);
    try {
      systemFunctions()
          .forEach(
              (name, className) ->
                  scope.session.createTemporarySystemFunction(name, className, List.of()));
      Table select = scope.internals.select(body.position().padding() + body.text());
      // Planning has added the jars of the functions that the SELECT calls.
      scope
          .session
          .getConfig()
          .set(
              PipelineOptions.JARS,
              Stream.of(
                      config.getOptional(PipelineOptions.JARS).orElse(List.of()).stream(),
                      jobJars.stream(),
                      internals.localJars().stream().map(URL::toString))
                  .flatMap(jars -> jars)
                  .distinct()
                  .toList());
      return new FlinkSqlPreview(scope.internals, select, tables.topics(), mode);
    } catch (RuntimeException | AssertionError e) {
      scope.internals.close();
      throw ExceptionUtils.findThrowable(e, StreamQException.class)
          .orElseGet(() -> mode.explain(refusal(e)));
    }
  }

  /** The class names of the temporary system functions, by the functions' names. */
  private Map<String, String> systemFunctions() {
    Map<String, String> functions = parent == null ? new TreeMap<>() : parent.systemFunctions();
    for (String name : internals.temporarySystemFunctions()) {
      functions.put(name, internals.function(name).orElseThrow().getName());
    }
    return functions;
  }

  private Map<String, String> allSettings() {
    TableConfig config = session.getConfig();
    Map<String, String> settings = new TreeMap<>(config.getRootConfiguration().toMap());
    settings.putAll(config.getConfiguration().toMap());
    return settings;
  }

  private Map<String, String> settings(QueryOptions options) {
    TableConfig config = session.getConfig();
    Map<String, String> settings = allSettings();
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
    settings.keySet().removeIf(key -> !FlinkKeys.isPartOfPlan(key));
    return settings;
  }

  private static StreamQException refusal(Throwable failure) {
    String message = explain(failure);
    return new StreamQException(StreamQException.Code.INVALID, message, failure)
        .about(UNKNOWN_TARGET.matcher(message).results().map(name -> name.group(1)).toList());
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
