package dev.streamq.gateway.console;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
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
import dev.streamq.yql.ast.Quoting;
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
      String name,
      String sqlName,
      Status status,
      boolean run,
      @Nullable String jobUrl,
      @Nullable Long lag,
      LiveJob.@Nullable Flow flow,
      @Nullable Long checkpointAgeMillis,
      int restarts,
      @Nullable String lastError,
      @Nullable String note,
      @Nullable ReplayProgress replay) {}

  /** Either of a statement's result and its error. */
  record Section(@Nullable Table table, @Nullable String error) {}

  record Page(
      Summary summary,
      Section definition,
      Table partitions,
      Section events,
      List<CheckpointView> checkpoints,
      List<History.Sample> history) {}

  List<Summary> list() throws InterruptedException {
    return services.status().list(name -> true).stream().map(this::summary).toList();
  }

  Optional<Page> page(String name) throws InterruptedException {
    QueryReport report = services.status().list(name::equals).stream().findFirst().orElse(null);
    if (report == null) {
      return Optional.empty();
    }
    return Optional.of(
        new Page(
            summary(report),
            section(statements -> statements.definitionAsWritten(name)),
            Table.of(PartitionRows.of(report)),
            section(statements -> statements.events(name)),
            report.live().checkpoints(),
            history.of(report.query().id())));
  }

  private Summary summary(QueryReport report) {
    Query query = report.query();
    Instant checkpoint = report.lastCheckpointAt();
    return new Summary(
        query.name(),
        Quoting.name(query.name()),
        report.status(),
        query.shouldRun(),
        report.jobId() == null ? null : flink + "/#/job/running/" + report.jobId() + "/overview",
        report.lag(),
        report.live().flow(),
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
