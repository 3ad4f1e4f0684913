package dev.streamq.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.ast.TopicName;
import dev.streamq.ast.TopicStatement;
import dev.streamq.flinksql.FlinkSqlSession;
import dev.streamq.query.Job;
import dev.streamq.query.Query;
import dev.streamq.status.EndOffsets;
import dev.streamq.status.QueryReport;
import dev.streamq.status.Status;
import dev.streamq.topic.StoredMessages;
import dev.streamq.topic.Topics;
import dev.streamq.yql.YqlLowering;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** The statements on topics and their messages. */
final class TopicStatements {
  private static final List<Result.Field> TOPICS =
      List.of(Result.text("name"), Result.integer("partitions"));
  private static final Duration CATCH_UP = Duration.ofSeconds(3);
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMillis(200);

  private final Services services;
  private final Supplier<FlinkSqlSession> session;
  private final Topics topics;

  TopicStatements(Services services, Supplier<FlinkSqlSession> session) {
    this.services = services;
    this.session = session;
    this.topics = new Topics(services.sources());
  }

  Result run(TopicStatement statement) throws InterruptedException {
    if (statement instanceof TopicStatement.Show show) {
      return new Result(
          TOPICS,
          topics.list(show.source()).stream()
              .map(topic -> Result.row(topic.name(), topic.partitionCount()))
              .toList());
    }
    if (statement instanceof TopicStatement.Preview preview) {
      return preview(preview);
    }
    if (statement instanceof TopicStatement.Create create) {
      topics.create(create.topic(), create.options(), create.ifNotExists());
    } else if (statement instanceof TopicStatement.Drop drop) {
      topics.drop(drop.topic(), drop.ifExists());
    } else if (statement instanceof TopicStatement.Insert insert) {
      topics.insert(insert.topic(), insert.messages());
    }
    return Result.OK;
  }

  private Result preview(TopicStatement.Preview statement) throws InterruptedException {
    TopicName topic =
        new YqlLowering(name -> session.get().hasTable(name)).source(statement.select());
    letWritersCatchUp(topic.name());
    return new Result(
        List.of(Result.text(YqlLowering.RAW_COLUMN)),
        StoredMessages.read(services.sources(), topic, statement.limit()).stream()
            .map(value -> Result.row(value.map(bytes -> new String(bytes, UTF_8)).orElse(null)))
            .toList());
  }

  /**
   * So that a script which writes a query's input, and then previews its output, sees the result.
   */
  private void letWritersCatchUp(String topic) throws InterruptedException {
    long deadline = System.nanoTime() + CATCH_UP.toNanos();
    try (EndOffsets ends = new EndOffsets(services.sources())) {
      for (Query query : services.registry().all()) {
        Job job = query.job();
        if (job != null && job.revision().checkpointed() && writes(query, topic)) {
          catchUp(query, job, ends, deadline);
        }
      }
    }
  }

  private void catchUp(Query query, Job job, EndOffsets ends, long deadline)
      throws InterruptedException {
    for (int round = 0; System.nanoTime() < deadline; round++) {
      QueryReport report = services.status().read(query, ends);
      if (report.status() != Status.RUNNING || requireNonNullElse(report.lag(), 0L) == 0) {
        // A transaction commits just after its checkpoint completes, and before the next one does.
        if (round > 0 && !job.revision().transactionalClusters().isEmpty()) {
          services.cluster().checkpoint(job.id(), CATCH_UP);
        }
        return;
      }
      Thread.sleep(round == 0 ? 0 : BETWEEN_CHECKPOINTS.toMillis());
      services.cluster().checkpoint(job.id(), CATCH_UP);
    }
  }

  private boolean writes(Query query, String topic) {
    return services.registry().definition(query).readablePlan().stream()
        .flatMap(plan -> plan.writes().stream())
        .anyMatch(write -> write.topics().contains(topic));
  }
}
