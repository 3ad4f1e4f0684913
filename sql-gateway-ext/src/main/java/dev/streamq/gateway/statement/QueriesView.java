package dev.streamq.gateway.statement;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.status.Status;
import dev.streamq.job.graph.JobIds;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * YDB's view of streaming queries, as a table that a preview may name besides those of {@code
 * session}.
 */
record QueriesView(Catalog session) implements Catalog {
  /** YDB's paths start with a database, and there is only one here. */
  private static final String DATABASE = "/streamq/";

  private static final int PREVIOUS_EXECUTIONS = 3;
  private static final int SEVERITY_ERROR = 1;
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private static final List<Column> COLUMNS =
      List.of(
          text("Path", entry -> DATABASE + entry.query().name()),
          text("Status", entry -> entry.status().name()),
          text("Issues", entry -> issues(entry.query())),
          text(
              "Plan",
              entry -> entry.definition().readablePlan().map(QueriesView::outline).orElse(null)),
          text("Ast", entry -> null),
          text("Text", entry -> entry.definition().body()),
          new Column("Run", Type.BOOL, entry -> entry.query().revision().run()),
          text("ResourcePool", entry -> "default"),
          new Column("RetryCount", Type.UINT64, entry -> (long) entry.query().trouble().restarts()),
          new Column("LastFailAt", Type.TIMESTAMP, entry -> micros(entry.lastFailureAt())),
          new Column(
              "SuspendedUntil",
              Type.TIMESTAMP,
              entry ->
                  entry.status() == Status.SUSPENDED && entry.query().job() == null
                      ? micros(entry.query().trouble().retryAt())
                      : null),
          text(
              "LastExecutionId",
              entry ->
                  entry.query().execution().attempts() == 0
                      ? null
                      : JobIds.jobId(entry.query().id(), entry.query().execution().attempts())),
          text("PreviousExecutionIds", entry -> previousJobs(entry.query())));

  private static final List<String> NAMES = COLUMNS.stream().map(Column::name).toList();

  static final StoredTable TABLE =
      new StoredTable(List.of(Script.QUERIES_VIEW), NAMES, List.of(), List.of(), Map.of(), false);

  @Override
  public Optional<Catalog.Table> table(List<String> path) {
    return path.equals(TABLE.path())
        ? Optional.of(
            new Catalog.Table(
                TABLE,
                Type.struct(
                    NAMES,
                    COLUMNS.stream().map(column -> column.type().withOptional(true)).toList()),
                null))
        : session.table(path);
  }

  @Override
  public Optional<Catalog.UserFunction> function(String name) {
    return session.function(name);
  }

  @Override
  public List<String> jars() {
    return session.jars();
  }

  /** A join fetches its table through Flink's connectors, which do not know this one. */
  static void requireNotJoined(QueryPlan plan) {
    if (((YqlPlan) plan.body())
        .nodes().stream()
            .flatMap(node -> YqlPlan.tablesAskedBy(node.operation()))
            .anyMatch(TABLE::equals)) {
      throw StreamQException.invalid(
          Quoting.name(Script.QUERIES_VIEW)
              + " can stand after FROM, and not after JOIN or as a value.");
    }
  }

  static List<Row> rows(Services services) {
    return services.registry().all().stream()
        .filter(query -> query.intent().fate() != Query.Fate.DROPPED)
        .map(
            query ->
                new Entry(
                    query,
                    Status.of(query, services.leadership().observedJobs()),
                    services.registry().definition(query),
                    services.status().lastFailureAt(query)))
        .map(entry -> Row.of(COLUMNS.stream().map(column -> column.value().of(entry)).toArray()))
        .toList();
  }

  private static String issues(Query query) {
    ObjectNode root = JSON.objectNode();
    if (query.trouble().lastError() != null) {
      root.putArray("issues")
          .addObject()
          .put("message", query.trouble().lastError())
          .put("severity", SEVERITY_ERROR);
    }
    return root.toString();
  }

  /**
   * A summary of the plan. The stored plan is not shown, since its tables' options may hold
   * passwords.
   */
  private static String outline(QueryPlan plan) {
    ObjectNode root =
        JSON.objectNode().put("language", plan.body() instanceof YqlPlan ? "YQL" : "Flink SQL");
    ArrayNode reads = root.putArray("reads");
    plan.reads().forEach(read -> read.topics().forEach(reads::add));
    ArrayNode writes = root.putArray("writes");
    plan.writes().forEach(write -> write.topics().forEach(writes::add));
    plan.stateHolders().forEach(root.putArray("state")::add);
    return root.toString();
  }

  private static String previousJobs(Query query) {
    ArrayNode ids = JSON.arrayNode();
    IntStream.range(
            Math.max(1, query.execution().attempts() - PREVIOUS_EXECUTIONS),
            query.execution().attempts())
        .forEach(attempt -> ids.add(JobIds.jobId(query.id(), attempt)));
    return ids.toString();
  }

  private static @Nullable Long micros(long millis) {
    return millis <= 0 ? null : TimeUnit.MILLISECONDS.toMicros(millis);
  }

  private static Column text(String name, Cell text) {
    return new Column(
        name,
        Type.UTF8,
        entry -> text.of(entry) instanceof String value ? Texts.bytes(value) : null);
  }

  private record Entry(Query query, Status status, Definition definition, long lastFailureAt) {}

  private record Column(String name, Type type, Cell value) {}

  private interface Cell {
    @Nullable Object of(Entry entry);
  }
}
