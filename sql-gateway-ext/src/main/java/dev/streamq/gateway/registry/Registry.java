package dev.streamq.gateway.registry;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Event;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.TransitionEvents;
import dev.streamq.gateway.registry.catalog.CatalogStore;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.kafka.DataSource;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queries, their revisions, and data sources. */
public final class Registry implements QueryStore, AutoCloseable {

  private static final int CONNECTIONS = 4;

  private static final String QUERIES =
      "SELECT q.id, q.name, q.version, q.revision, q.record FROM queries q ";

  private final Database database;
  private final EventLog events;
  private final String installationId;

  private final Dialect dialect;
  private final Outcomes outcomes;
  private final @Nullable String author;

  /** {@code secrets} has the database's password, if its URL names one. */
  public Registry(String jdbcUrl, Secrets secrets) {
    author = null;
    dialect = Dialect.of(jdbcUrl, secrets);
    try {
      database = new Database(dialect, CONNECTIONS);
    } catch (RuntimeException e) {
      dialect.close();
      throw e;
    }
    events = new EventLog(database);
    outcomes = new Outcomes(database);
    database.inTransaction(
        () ->
            database.update(
                "INSERT INTO installation (id) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM installation)",
                JobIds.newInstallationId()));
    installationId = database.select("SELECT id FROM installation", row -> row.getString(1)).get(0);
  }

  private Registry(Registry same, @Nullable String author) {
    this.database = same.database;
    this.events = same.events;
    this.installationId = same.installationId;
    this.dialect = same.dialect;
    this.outcomes = same.outcomes;
    this.author = author;
  }

  /** The same registry, whose changes are recorded under that name. Close only the original. */
  public Registry by(@Nullable String author) {
    return new Registry(this, author);
  }

  /** Records a change that the query's record does not show. */
  public void changed(Query query, String message) {
    database.inTransaction(() -> addEvent(query, Event.Kind.CHANGED, message));
  }

  private Event addEvent(Query query, Event.Kind kind, String message) {
    Event event = Event.of(System.currentTimeMillis(), kind, message).by(author);
    events.add(query.id(), event);
    database.afterCommit(() -> QueryLog.event(query, query.job(), event));
    return event;
  }

  /** {@code site} names the gateway's cluster and state directory. */
  public Lease lease(String site, Duration timeout) {
    return new Lease(dialect.isShared() ? new Database(dialect, 1) : null, site, timeout);
  }

  public CatalogStore catalog() {
    return new CatalogTables(database);
  }

  public Outcomes outcomes() {
    return outcomes;
  }

  @Override
  public void rejected(Query query, String reason) {
    outcomes.rejected(query, reason);
  }

  @Override
  public void discarded(Query query, List<PartitionSplit> offsets) {
    outcomes.discarded(query, offsets);
    QueryLog.dropped(query);
  }

  /**
   * The version of each query's record, by the query's id. Polling this is a cheap way to find the
   * queries that another gateway has changed.
   */
  public Map<String, Long> versions() {
    return database
        .select(
            "SELECT id, version FROM queries", row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public EventLog events() {
    return events;
  }

  public String installationId() {
    return installationId;
  }

  @Override
  public Optional<Query> byId(String id) {
    return queries("WHERE id = ?", id).stream().findFirst();
  }

  public Optional<Query> byName(String name) {
    return queries("WHERE name = ?", name).stream().findFirst();
  }

  @Override
  public List<Query> all() {
    return queries("ORDER BY name");
  }

  @Override
  public boolean replace(Query expected, Query next) {
    return database.inTransaction(
        () -> {
          boolean replaced = update(expected, next);
          if (replaced) {
            List<Event> happened =
                TransitionEvents.between(expected, next, System.currentTimeMillis()).stream()
                    .map(event -> event.by(author))
                    .toList();
            happened.forEach(event -> events.add(next.id(), event));
            database.afterCommit(() -> QueryLog.transition(expected, next, happened, author));
          }
          return replaced;
        });
  }

  /** Returns false if someone else has changed the query first. Throws if the name is in use. */
  public boolean rename(Query query, String name) {
    return database.inTransaction(
        () -> {
          if (byName(name).isPresent()) {
            throw new StreamQException(
                StreamQException.Code.CONFLICT,
                "The streaming query "
                    + Quoting.name(name)
                    + " already exists. Use another name, or drop that query first.");
          }
          Query next = query.renamed(name);
          boolean renamed = replace(query, next);
          if (renamed) {
            changed(next, "It was renamed from " + Quoting.name(query.name()) + ".");
          }
          return renamed;
        });
  }

  private boolean update(Query expected, Query next) {
    return database.update(
        "UPDATE queries SET name = ?, version = ?, revision = ?, settled_revision = ?, record = ? WHERE id = ? AND version = ?",
        next.intent().fate() == Query.Fate.DROPPED ? null : next.name(),
        next.version(),
        next.revision().number(),
        settledNumber(next),
        QueryRecords.write(next),
        expected.id(),
        expected.version());
  }

  @Override
  public void remove(String id) {
    database.inTransaction(
        () ->
            database.update("DELETE FROM queries WHERE id = ?", id)
                && database.update(
                    "INSERT INTO dropped_queries (id) VALUES (?) ON CONFLICT DO NOTHING", id));
  }

  @Override
  public boolean wasDropped(String id) {
    return !database
        .select("SELECT id FROM dropped_queries WHERE id = ?", row -> row.getString(1), id)
        .isEmpty();
  }

  /**
   * Records a new revision, of a new query if {@code expected} is null. Returns false if someone
   * else was first.
   */
  public boolean revise(
      @Nullable Query expected, Query next, Definition definition, String summary) {

    int number = next.latestRevision().number();
    return database.inTransaction(
        () -> {
          if (!(expected == null ? insert(next) : replace(expected, next))) {
            return false;
          }
          if (expected != null && expected.replayingRevision() != null) {
            rejected(expected, "A later statement took its place.");
          }
          addEvent(
              next,
              expected == null ? Event.Kind.CREATED : Event.Kind.CHANGED,
              "Revision " + number + ". " + summary);
          // The number is in use if the last change was undone.
          database.update(
              "DELETE FROM revisions WHERE query_id = ? AND revision = ?", next.id(), number);
          insert(next.id(), QueryImage.StoredRevision.of(number, definition), true);
          return true;
        });
  }

  /** An earlier revision may name a data source that has been dropped since. */
  private void insert(String queryId, QueryImage.StoredRevision revision, boolean needsSources) {
    database.update(
        "INSERT INTO revisions (query_id, revision, body, options, plan, created_at) VALUES (?, ?, ?, ?, ?, ?)",
        queryId,
        revision.number(),
        revision.body(),
        revision.options(),
        revision.plan(),
        revision.createdAt());
    for (String source :
        revision.definition().readablePlan().map(QueryPlan::dataSources).orElse(Set.of())) {
      boolean found =
          database.update(
              "INSERT INTO revision_sources (query_id, revision, source) SELECT ?, ?, name FROM data_sources WHERE name = ?",
              queryId,
              revision.number(),
              source);
      if (needsSources && !found) {
        throw DataSources.notFound(source);
      }
    }
  }

  /** What the query has applied, without its job. It must have applied a revision. */
  public QueryImage imageOf(Query query) {
    Query settled = query.copiedAs(query.id(), query.name());
    return QueryImage.of(
        settled,
        database.select(
            "SELECT revision, body, options, plan, created_at FROM revisions WHERE query_id = ? AND revision <= ? ORDER BY revision",
            row ->
                new QueryImage.StoredRevision(
                    row.getInt(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getLong(5)),
            query.id(),
            settled.revision().number()),
        events.stored(query.id()));
  }

  /** Records a query that has a past. Returns false if its name is in use. */
  public boolean add(QueryImage image, String summary) {
    Query query = image.query();
    return database.inTransaction(
        () -> {
          if (!insert(query)) {
            return false;
          }
          image
              .revisions()
              .forEach(
                  revision ->
                      insert(query.id(), revision, revision.number() == query.revision().number()));
          events.addAll(query.id(), image.events());
          addEvent(query, Event.Kind.CREATED, summary);
          return true;
        });
  }

  /** Nothing of the work is kept if it throws, and no other change comes between its steps. */
  public <T> T atomically(Supplier<T> work) {
    return database.inTransaction(work);
  }

  /** A definition that is missing comes back as one that cannot be read. */
  public Definition definition(String queryId, int revision) {
    return database
        .select(
            "SELECT body, options, plan, created_at FROM revisions WHERE query_id = ? AND revision = ?",
            row ->
                new Definition(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    Instant.ofEpochMilli(row.getLong(4))),
            queryId,
            revision)
        .stream()
        .findFirst()
        .orElse(Definition.MISSING);
  }

  public Definition definition(Query query) {
    return definition(query.id(), query.revision().number());
  }

  /** The plan that the query's newest snapshot belongs to, if it can be read. */
  public Optional<QueryPlan> startedPlan(Query query) {
    return definition(query.id(), query.execution().started().revisionOfState()).readablePlan();
  }

  public Optional<DataSource> dataSource(String name) {
    return dataSources("WHERE name = ?", name).stream().findFirst();
  }

  public List<DataSource> dataSources() {
    return dataSources("ORDER BY name");
  }

  /** Returns false if the name is in use. */
  public boolean addDataSource(DataSource source) {
    return database.update(
        "INSERT INTO data_sources (name, definition) VALUES (?, ?) ON CONFLICT DO NOTHING",
        source.name(),
        DataSourceRecords.write(source));
  }

  /**
   * Changes a data source and, in the same transaction, asks for its queries to restart. Returns
   * them.
   */
  public List<Query> changeDataSource(String name, UnaryOperator<DataSource> change) {
    return database.inTransaction(
        () -> {
          DataSource changed =
              change.apply(dataSource(name).orElseThrow(() -> DataSources.notFound(name)));
          database.update(
              "UPDATE data_sources SET definition = ? WHERE name = ?",
              DataSourceRecords.write(changed),
              name);
          List<Query> users = usersOf(name);
          users.forEach(
              query -> changed(query, "Its data source " + Quoting.name(name) + " was changed."));
          users.forEach(
              query ->
                  replace(
                      query,
                      query.edit(
                          next -> {
                            next.restartRequests++;
                            next.retryNow();
                            next.transactions =
                                next.transactions == null ? null : next.transactions.withRetryAt(0);
                          })));
          return users;
        });
  }

  /** Returns false if there is none of that name; throws while a query uses it. */
  public boolean removeDataSource(String name) {
    return database.inTransaction(
        () -> {
          List<Query> users = usersOf(name);
          if (!users.isEmpty()) {
            throw new StreamQException(
                StreamQException.Code.CONFLICT,
                "The data source "
                    + Quoting.name(name)
                    + " is used by "
                    + users.stream().map(query -> Quoting.name(query.name())).collect(joining(", "))
                    + ". Drop or change those queries first.");
          }
          return database.update("DELETE FROM data_sources WHERE name = ?", name);
        });
  }

  /**
   * The queries that use the data source, including dropped ones whose transactions are still open.
   */
  public List<Query> usersOf(String source) {
    String using =
        "WHERE EXISTS (SELECT 1 FROM revision_sources s WHERE s.query_id = q.id AND s.source = ? AND s.revision ";
    return Stream.concat(
            queries(using + "IN (q.revision, q.settled_revision)) ORDER BY q.name", source)
                .stream(),
            queries(using + "> q.revision) ORDER BY q.name", source).stream()
                .filter(query -> query.intent().upcoming() != null))
        .distinct()
        .toList();
  }

  /**
   * Waits until a condition on the registry holds; returns false if it still does not after {@code
   * timeout}.
   */
  public boolean await(BooleanSupplier condition, Duration timeout) throws InterruptedException {
    return database.await(condition, timeout);
  }

  private boolean insert(Query query) {
    return database.update(
        "INSERT INTO queries (id, name, version, revision, settled_revision, record) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        query.id(),
        query.name(),
        query.version(),
        query.revision().number(),
        settledNumber(query),
        QueryRecords.write(query));
  }

  private static int settledNumber(Query query) {
    return query.intent().settled() == null ? 0 : query.intent().settled().number();
  }

  private List<Query> queries(String clause, Object... parameters) {
    return database.select(
        QUERIES + clause,
        row -> {
          try {
            return QueryRecords.read(row.getString(5));
          } catch (StreamQException e) {
            return Query.unreadable(
                row.getString(1),
                requireNonNullElse(row.getString(2), row.getString(1)),
                row.getLong(3) - 1,
                row.getInt(4),
                Failures.describe(e));
          }
        },
        parameters);
  }

  private List<DataSource> dataSources(String clause, Object... parameters) {
    return database.select(
        "SELECT name, definition FROM data_sources " + clause,
        row -> DataSourceRecords.read(row.getString(1), row.getString(2)),
        parameters);
  }

  @Override
  public void close() {
    database.close();
    dialect.close();
  }
}
