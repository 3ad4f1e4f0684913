package dev.streamq.job.test;

import static java.util.stream.Collectors.joining;

import dev.streamq.error.StreamQException;
import dev.streamq.job.compile.QueryCompiler;
import dev.streamq.job.compile.SessionTables;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.folder.Declaration;
import dev.streamq.job.folder.Folder;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.Expr;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.compiler.FixedCatalog;
import dev.streamq.yql.compiler.TopicSchemas;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.parser.Mentions;
import dev.streamq.yql.parser.ScriptStatement;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/** Compiles a folder's queries, each when a test first needs it. */
final class FolderQueries {

  private static final TopicSchemas NO_REGISTRY =
      new TopicSchemas() {
        @Override
        public Optional<TopicSchemas.Found> find(
            KafkaCluster cluster, String subject, MessageFormat format) {
          throw refusal();
        }

        @Override
        public OutputSchema output(
            KafkaCluster cluster, String subject, MessageFormat format, Type type) {
          throw refusal();
        }

        private BadValueException refusal() {
          return new BadValueException(
              "it needs a schema registry, and a test has none. Declare the topic with CREATE TABLE, and the test's messages are then JSON");
        }
      };

  private final Folder folder;
  private final JobBuilder jobs;
  private final Map<String, CompiledQuery> compiled = new HashMap<>();
  private final Map<List<ScriptStatement>, FlinkSqlSession> sessions = new HashMap<>();

  FolderQueries(Folder folder, JobBuilder jobs) {
    this.folder = folder;
    this.jobs = jobs;
  }

  CompiledQuery named(Expr.Name name) {
    Folder.Entry<QueryStatement.Create> entry =
        folder.queries.stream()
            .filter(query -> query.parsed().name().equals(name.name()))
            .findAny()
            .orElseThrow(
                () ->
                    StreamQException.invalid(
                        name.position(),
                        "The folder has no query "
                            + Quoting.name(name.name())
                            + ". "
                            + (folder.queries.isEmpty()
                                ? "Name the folder that holds both the queries and their tests."
                                : "It has "
                                    + folder.queries.stream()
                                        .map(query -> query.parsed().name())
                                        .collect(joining(", "))
                                    + ".")));
    return compiled.computeIfAbsent(
        name.name(),
        any -> {
          try (Sandbox sandbox = new Sandbox(Instant.now())) {
            return Mentions.placing(entry.parsed().body(), () -> compile(entry, sandbox.sources()));
          } catch (RuntimeException e) {
            throw new TestFailure(
                name.position(), "The query does not compile.\n" + entry.declaration().error(e));
          }
        });
  }

  private CompiledQuery compile(Folder.Entry<QueryStatement.Create> entry, DataSources sources) {
    QueryStatement.Create create = entry.parsed();
    QueryOptions options = GivenOptions.of(create, Instant.now()).lasting().withOneSubtask();
    Declaration declaration = entry.declaration();
    QueryCompiler compiler = new QueryCompiler(jobs, sources);
    QueryPlan plan;
    if (!(create.body() instanceof Body.Yql yql)) {
      plan = compiler.compile(create.body(), options, sessionOf(declaration));
    } else if (folder.catalog.isEmpty()
        && declaration.setup().isEmpty()
        && options.setup().isEmpty()) {
      // That spares a folder without tables the seconds in which Flink's planner starts.
      plan = new YqlLowering(FixedCatalog.EMPTY, NO_REGISTRY, Map.of()).lower(yql);
    } else {
      plan =
          sessionOf(declaration)
              .afterSetup(
                  options.setup(),
                  sources,
                  scope ->
                      new YqlLowering(new SessionTables(scope), NO_REGISTRY, Map.of()).lower(yql));
    }
    compiler.checkOptions(plan, options);
    return new CompiledQuery(create.name(), plan, options);
  }

  private FlinkSqlSession sessionOf(Declaration query) {
    return sessions.computeIfAbsent(
        query.setup(),
        any -> {
          FlinkSqlSession session = FlinkSqlSession.empty(new Configuration());
          defineCatalog(session);
          query.prepare(session);
          return session;
        });
  }

  /**
   * What a view needs is not known in advance, so statements that fail are tried again while any
   * other succeeds.
   */
  private void defineCatalog(FlinkSqlSession session) {
    List<Declaration> waiting = new ArrayList<>(folder.catalog);
    List<String> errors = new ArrayList<>();
    do {
      errors.clear();
    } while (waiting.removeIf(declaration -> define(declaration, session, errors)));
    if (!errors.isEmpty()) {
      throw StreamQException.invalid(
          "It needs the folder's catalog, which has a mistake.\n" + String.join("\n", errors));
    }
  }

  private static boolean define(
      Declaration declaration, FlinkSqlSession session, List<String> errors) {
    try {
      // A SET counts only within its file, and this session is the query's.
      declaration.setup().stream()
          .filter(earlier -> earlier.firstWords(1).get(0).equalsIgnoreCase("ADD"))
          .forEach(jar -> Declaration.define(jar, session));
      Declaration.define(declaration.statement(), session);
      return true;
    } catch (RuntimeException e) {
      errors.add(declaration.error(e));
      return false;
    }
  }
}
