package dev.streamq.gateway.console;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.PartitionRows;
import dev.streamq.gateway.statement.Result;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.StatementRunner;
import dev.streamq.gateway.status.QueryReport;
import dev.streamq.gateway.status.ReplayProgress;
import dev.streamq.gateway.status.Status;
import dev.streamq.gateway.status.flink.CheckpointView;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.gateway.status.monitor.History;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The data of the list and of a query's page. */
final class QueryViews {
  private final Services services;
  private final History history;
  private final String flink;

  /** {@code flink} is the address of the cluster's web UI. */
  QueryViews(Services services, History history, String flink) {
    this.services = services;
    this.history = history;
    this.flink = flink;
  }

  /** {@code sqlName} is the name as a statement needs it, and ages are by the gateway's clock. */
  record Summary(
      String id,
      String name,
      String sqlName,
      Status status,
      boolean run,
      @Nullable String jobUrl,
      @Nullable Long lag,
      @Nullable Double read,
      @Nullable Double written,
      @Nullable Long checkpointAgeMillis,
      int restarts,
      @Nullable String lastError,
      @Nullable String note,
      @Nullable ReplayProgress replay) {}

  /** Either of a statement's result and its error. */
  record Section(@Nullable Table table, @Nullable String error) {}

  /**
   * All that a query's page shows.
   *
   * @param badRecord the record that holds the query up
   * @param state the parts that keep more than offsets, in words
   */
  record Page(
      Summary summary,
      boolean mayChange,
      int revision,
      String body,
      Section definition,
      long lastErrorAt,
      @Nullable String badRecord,
      @Nullable String deadLetterTopic,
      List<String> state,
      List<PlanOutline.Step> plan,
      Table partitions,
      Section events,
      List<CheckpointView> checkpoints,
      List<History.Sample> history) {}

  /** A query with what it reads and writes. */
  record Link(Summary summary, List<PlanOutline.Step> ends) {}

  List<Summary> list() throws InterruptedException {
    return services.status().list(name -> true).stream().map(this::summary).toList();
  }

  List<Link> links() throws InterruptedException {
    return services.status().list(name -> true).stream()
        .map(
            report ->
                new Link(
                    summary(report),
                    PlanOutline.of(
                            services.registry().definition(report.query()), report.live().flow())
                        .stream()
                        .filter(step -> step.kind() != PlanOutline.Kind.STEP)
                        .toList()))
        .toList();
  }

  Optional<Page> page(String name, boolean mayChange) throws InterruptedException {
    return services.status().list(name::equals).stream()
        .findFirst()
        .map(report -> page(report, mayChange));
  }

  private Page page(QueryReport report, boolean mayChange) {
    Query query = report.query();
    Definition running = services.registry().definition(query);
    int latest = query.latestRevision().number();
    return new Page(
        summary(report),
        mayChange,
        latest,
        services.registry().definition(query.id(), latest).body(),
        section(statements -> statements.definitionAsWritten(query.name())),
        services.status().lastFailureAt(query),
        report.status() == Status.FAILED ? query.trouble().badRecord() : null,
        running.readableOptions().flatMap(QueryOptions::deadLetterTopic).orElse(null),
        running.readablePlan().map(QueryPlan::stateHolders).orElse(List.of()),
        PlanOutline.of(running, report.live().flow()),
        Table.of(PartitionRows.of(report)),
        section(statements -> statements.events(query.name())),
        report.live().checkpoints(),
        history.of(query.id()));
  }

  private Summary summary(QueryReport report) {
    Query query = report.query();
    Instant checkpoint = report.lastCheckpointAt();
    LiveJob.Flow flow = report.live().flow();
    return new Summary(
        query.id(),
        query.name(),
        Quoting.nameIfNeeded(query.name()),
        report.status(),
        query.shouldRun(),
        report.jobId() == null ? null : flink + "/#/job/running/" + report.jobId() + "/overview",
        report.lag(),
        flow == null ? null : flow.read(),
        flow == null ? null : flow.written(),
        checkpoint == null
            ? null
            : Math.max(0, services.clock().millis() - checkpoint.toEpochMilli()),
        query.trouble().restarts(),
        query.trouble().lastError(),
        report.note(),
        report.replay());
  }

  /** A query whose stored text is damaged must still have a page. */
  private Section section(Function<StatementRunner, Result> content) {
    try {
      return new Section(Table.of(content.apply(new StatementRunner(services))), null);
    } catch (StreamQException e) {
      return new Section(null, Failures.describe(e));
    }
  }
}
