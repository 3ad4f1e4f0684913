package dev.streamq.job.compile;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.BuiltJob;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.OnError;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.fit.NodeIds;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.job.state.handover.StartOffsets;
import dev.streamq.job.state.transaction.TransactionTimeout;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.window.LateRows;
import dev.streamq.yql.ast.Body;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.compiler.Catalog;
import dev.streamq.yql.compiler.NamesInPlan;
import dev.streamq.yql.compiler.StableNames;
import dev.streamq.yql.compiler.YqlLowering;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Everything that can be done and checked for a CREATE or ALTER before anything is changed. */
public final class QueryCompiler {
  private final JobBuilder jobs;
  private final DataSources sources;

  private final BiPredicate<KafkaCluster, String> planned;

  public QueryCompiler(JobBuilder jobs, DataSources sources) {
    this(jobs, sources, (cluster, topic) -> false);
  }

  /** The topics that are {@code planned} need not exist yet. */
  public QueryCompiler(
      JobBuilder jobs, DataSources sources, BiPredicate<KafkaCluster, String> planned) {
    this.planned = planned;
    this.jobs = jobs;
    this.sources = sources;
  }

  public QueryPlan compile(Body body, QueryOptions options, FlinkSqlSession session) {
    return compileAfter(null, body, options, session);
  }

  /** {@code earlier} is the plan of the query that gets this body, if it has one. */
  public QueryPlan compileAfter(
      @Nullable QueryPlan earlier, Body body, QueryOptions options, FlinkSqlSession session) {
    return compileAfter(earlier, body, options, session, Map.of());
  }

  /** {@code parameters} are the values of what a YQL body DECLAREs. */
  public QueryPlan compileAfter(
      @Nullable QueryPlan earlier,
      Body body,
      QueryOptions options,
      FlinkSqlSession session,
      Map<String, String> parameters) {
    if (!parameters.isEmpty() && body instanceof Body.FlinkSql) {
      throw StreamQException.invalid("Only a YQL body takes parameters. Remove --param.");
    }
    QueryPlan plan =
        session.afterSetup(
            options.setup(),
            sources,
            scope ->
                body instanceof Body.Yql yql
                    ? new YqlLowering(
                            catalog(earlier, scope), new RegistrySchemas(sources), parameters)
                        .lower(yql)
                    : compileFlinkSql(earlier, (Body.FlinkSql) body, options, scope));
    plan.writes()
        .forEach(write -> ClientProperties.checkAcknowledgements(write.cluster().properties()));
    new OutputSubjects(plan, sources).checkTables();
    return plan;
  }

  /**
   * The plan of the body with the schemas of the earlier plan, if that makes it the same plan. So a
   * statement that may be run any number of times does not follow a producer's new fields, and
   * needs no registry.
   */
  public Optional<QueryPlan> unchanged(
      @Nullable QueryPlan earlier,
      Body body,
      QueryOptions options,
      FlinkSqlSession session,
      Map<String, String> parameters) {
    if (earlier == null
        || !(earlier.body() instanceof YqlPlan stored && body instanceof Body.Yql yql)
        || !new PlanSchemas(stored).hasAny()) {
      return Optional.empty();
    }
    try {
      QueryPlan plan =
          session.afterSetup(
              options.setup(),
              sources,
              scope ->
                  new YqlLowering(catalog(earlier, scope), new PlanSchemas(stored), parameters)
                      .lower(yql));
      return Optional.of(plan).filter(earlier::isSameAs);
    } catch (StreamQException e) {
      // The body needs other schemas, or has a mistake that its compilation will report.
      return Optional.empty();
    }
  }

  /**
   * Plans from the first release take a message's timestamp to be never NULL. That changes their
   * shape, so the same text would no longer fit their state.
   */
  private QueryPlan compileFlinkSql(
      @Nullable QueryPlan earlier,
      Body.FlinkSql body,
      QueryOptions options,
      FlinkSqlSession session) {
    QueryPlan plan = NodeIds.byMeaning(earlier, session.compile(body, options, sources, false));
    if (earlier == null
        || !(earlier.body() instanceof FlinkSqlPlan stored)
        || StateFit.fits(earlier, plan)
        || stored.compiled().findValues("metadataKeys").stream()
            .flatMap(JsonNode::valueStream)
            .noneMatch(key -> key.asText().equals("timestamp"))) {
      return plan;
    }
    QueryPlan alike = NodeIds.byMeaning(earlier, session.compile(body, options, sources, true));
    return StateFit.fits(earlier, alike) ? alike : plan;
  }

  private static Catalog catalog(@Nullable QueryPlan earlier, FlinkSqlSession session) {
    Catalog tables = new SessionTables(session);
    return earlier != null && earlier.body() instanceof YqlPlan body
        ? new StableNames(tables, new NamesInPlan(earlier, body))
        : tables;
  }

  /** Compiles the text of a stored YQL plan with today's compiler, and that plan's own tables. */
  public QueryPlan compileAgain(QueryPlan stored, String text, FlinkSqlSession session) {
    return withOwnTables(stored, session, lowering -> lowering.lower(parse(text)));
  }

  /** The text of a stored body, with the names spelled out that would now mean something else. */
  public String explicitText(
      QueryPlan stored, QueryOptions options, String text, FlinkSqlSession session) {
    if (!(stored.body() instanceof YqlPlan)) {
      return text;
    }
    Body.Yql body = parse(text);
    List<YqlLowering.Name> names =
        withOwnTables(stored, session, lowering -> lowering.namesIn(body));
    return session.within(options.setup(), sources, scope -> ExplicitNames.in(body, names, scope));
  }

  private static Body.Yql parse(String text) {
    return (Body.Yql)
        ((QueryStatement.Create) Script.parse("CREATE STREAMING QUERY q AS\n" + text)).body();
  }

  private <T> T withOwnTables(
      QueryPlan stored, FlinkSqlSession session, Function<YqlLowering, T> work) {
    String setup =
        stored.body().jars().stream()
            .map(jar -> "ADD JAR " + Quoting.flinkString(jar))
            .collect(joining(";"));
    return session.within(
        setup,
        sources,
        scope ->
            work.apply(
                new YqlLowering(
                    new PlanTables(stored, (YqlPlan) stored.body(), scope),
                    new PlanSchemas((YqlPlan) stored.body()),
                    Map.of())));
  }

  /**
   * Throws unless a job can be built from the plan and options. Returns whether that job would end
   * by itself.
   */
  public boolean checkJob(QueryPlan plan, QueryOptions options) {
    checkOptions(plan, options);
    try (BuiltJob job = jobs.dryRun(plan, options, sources)) {
      return job.bounded();
    }
  }

  /** Throws unless the options fit the plan. */
  public void checkOptions(QueryPlan plan, QueryOptions options) {
    if (plan.checkpointsDisabled()
        && !new Outputs(plan, options).transactionalClusters().isEmpty()) {
      throw StreamQException.invalid(
          "Exactly once needs checkpoints. Remove PRAGMA ydb.DisableCheckpoints, or the DELIVERY_GUARANTEE.");
    }

    if (options.lateRows() == LateRows.ADJUST && plan.body() instanceof FlinkSqlPlan) {
      throw StreamQException.invalid(
          "WATERMARK_LATE_EVENTS_POLICY = ADJUST is for the windows of a YQL body. Set it to DROP, and give the query a DEAD_LETTER_TOPIC to keep its late rows.");
    }
    checkDeadLetters(plan, options);
  }

  private void checkDeadLetters(QueryPlan plan, QueryOptions options) {
    TopicWrite deadLetters = new Outputs(plan, options).deadLetters().orElse(null);
    if (deadLetters == null) {
      if (options.onError() == OnError.DEAD_LETTER) {
        throw StreamQException.invalid(
            "ON_ERROR = DEAD_LETTER needs a topic. Add DEAD_LETTER_TOPIC = \"name\".");
      }
      return;
    }
    if (plan.reads().stream()
        .anyMatch(
            read ->
                TopicPatterns.cover(read.topics(), deadLetters.topics().get(0))
                    && sources
                        .address(read.cluster())
                        .equals(sources.address(deadLetters.cluster())))) {
      throw StreamQException.invalid(
          "The query reads its own DEAD_LETTER_TOPIC, so a bad message would go round for ever. Name another topic.");
    }
  }

  public StartOffsets startOffsets() {
    return new StartOffsets(sources, planned);
  }

  /** Throws unless the brokers answer, have all of the plan's topics and allow its transactions. */
  public void checkBrokers(QueryPlan plan, QueryOptions options) {
    try {
      checkBrokers(plan, options, cluster -> true);
    } catch (BrokerException e) {
      throw MissingTopics.named(e, plan);
    }
    DatabaseCheck.run(plan, sources.secrets());
  }

  public void checkBrokers(QueryPlan plan, QueryOptions options, Predicate<KafkaCluster> among) {
    Map<KafkaCluster, Set<String>> topics = new LinkedHashMap<>();
    plan.reads()
        .forEach(
            read ->
                topics
                    .computeIfAbsent(read.cluster(), cluster -> new TreeSet<>())
                    .addAll(read.topics()));
    Outputs outputs = new Outputs(plan, options);
    outputs
        .all()
        .forEach(
            write ->
                topics
                    .computeIfAbsent(write.cluster(), cluster -> new TreeSet<>())
                    .addAll(write.topics()));
    topics.keySet().removeIf(among.negate());
    requireRegistries(plan, among);
    topics.forEach(
        (cluster, names) -> {
          try (TopicAdmin admin = sources.admin(cluster)) {
            names.removeIf(name -> planned.test(cluster, name));
            admin.describe(names);
            outputs
                .deadLetters()
                .filter(deadLetters -> deadLetters.cluster().equals(cluster))
                .map(deadLetters -> deadLetters.topics().get(0))
                .filter(names::contains)
                .ifPresent(
                    topic -> {
                      if (new TopicLimits(sources.clientProperties(cluster), topic)
                              .refusal(null, null, List.of())
                          != null) {
                        throw StreamQException.invalid(
                            "The DEAD_LETTER_TOPIC is compacted, so it would drop dead letters. Name a topic with cleanup.policy = delete.");
                      }
                    });
          }
        });
    outputs.transactionalClusters().stream()
        .filter(among)
        .forEach(
            cluster ->
                TransactionTimeout.check(
                    sources.clientProperties(cluster), options.checkpointInterval()));
  }

  private void requireRegistries(QueryPlan plan, Predicate<KafkaCluster> among) {
    for (YqlPlan.Node node :
        plan.body() instanceof YqlPlan yql ? yql.nodes() : List.<YqlPlan.Node>of()) {
      Optional<KafkaCluster> cluster = Optional.empty();
      if (node.operation() instanceof Operation.Scan scan && scan.decoding().needsRegistry()) {
        cluster = Optional.of(plan.reads().get(plan.indexOfRead(node)).cluster());
      } else if (node.operation() instanceof Operation.WriteTopic write) {
        cluster =
            write.schemas().findAny().map(schema -> plan.writes().get(write.write()).cluster());
      }
      cluster
          .filter(among)
          .ifPresent(needing -> RegistryAccess.required(sources.registry(needing)));
    }
  }
}
