package dev.streamq.gateway.statement;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.Position;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Redrives;
import dev.streamq.gateway.statement.backup.LiveQuery;
import dev.streamq.job.options.OnError;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveCounts;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.ReplayRecord;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.TopicWrite;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * REDRIVE DEAD LETTERS. It records which letters the query's next job is to take, and waits for
 * that job.
 */
record RedriveLetters(Services services) {
  private static final List<Result.Field> COUNTS =
      Stream.of("dead_letters", "processed", "failed_again", "late", "repeats", "unusable")
          .map(Result::bigint)
          .toList();
  private static final Duration BETWEEN_CHECKPOINTS = Duration.ofMillis(250);

  Result run(QueryStatement.Redrive statement) throws InterruptedException {
    while (true) {
      Query query = services.toAlter(statement.name(), statement.ifExists());
      if (query == null) {
        return Result.OK;
      }
      Redrive active = query.intent().redrives().active();
      if (active != null && hasItsTopic(active)) {
        return await(query.id(), active.number());
      }
      Redrive redrive = plan(new LiveQuery(services, requireReady(query)));
      if (redrive.from().equals(redrive.until())) {
        return resultOf(RedriveCounts.NONE);
      }
      if (services.registry().atomically(() -> begin(query, redrive))) {
        services.leadership().wake(query.id());
        return await(query.id(), redrive.number());
      }
    }
  }

  /** The reconciler changes a running query's record too, which makes no difference here. */
  private boolean begin(Query planned, Redrive redrive) {
    Query query = services.registry().byId(planned.id()).orElse(null);
    if (query == null || !query.hasStateOf(planned) || query.pendingRevision() != null) {
      return false;
    }
    Query next =
        query.edit(
            draft -> {
              draft.redrives = draft.redrives.beginning(redrive);
              draft.restartRequests++;
            });
    services.registry().replace(query, next);
    services
        .registry()
        .changed(
            next, "A redrive takes its dead letters from the topic '" + redrive.topic() + "'.");
    return true;
  }

  private boolean hasItsTopic(Redrive redrive) {
    try (TopicAdmin admin = services.sources().admin(redrive.cluster())) {
      return admin.describe(List.of(redrive.topic())).get(0).id().text().equals(redrive.topicId());
    }
  }

  private Query requireReady(Query query) {
    String name = Quoting.name(query.name());
    QueryOptions options = services.registry().definition(query).options();
    if (options.deadLetterTopic().isEmpty() || options.onError() == OnError.FAIL) {
      throw StreamQException.invalid(
          "A redrive needs the query's DEAD_LETTER_TOPIC, and a way to set aside what fails again. First ALTER "
              + name
              + " with SET (ON_ERROR = DEAD_LETTER"
              + (options.deadLetterTopic().isEmpty() ? ", DEAD_LETTER_TOPIC = ...)." : ")."));
    }
    if (!query.revision().checkpointed() || query.revision().bounded()) {
      throw StreamQException.invalid(
          name
              + " has no checkpoints, or an input that ends, so nothing would record which letters it has taken. Read its dead-letter topic with another query.");
    }
    if (query.pendingRevision() != null || !query.shouldRun()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "A redrive needs a query that runs, with no change under way. Start "
              + name
              + " or wait for its change, and try again.");
    }
    return query;
  }

  private Redrive plan(LiveQuery live) throws InterruptedException {
    Query query = live.query();
    Definition definition = services.registry().definition(query);
    TopicWrite letters =
        new Outputs(definition.plan(), definition.options()).deadLetters().orElseThrow();
    Redrives earlier = query.intent().redrives();
    // Under exactly once, this makes the letters so far visible.
    requireCheckpoint(live);
    live.awaitCommitted();
    try (TopicAdmin admin = services.sources().admin(letters.cluster())) {
      TopicInfo topic = admin.describe(letters.topics()).get(0);
      Map<Integer, Long> from = offsets(admin, topic, Position.earliest());
      Map<Integer, Long> until = offsets(admin, topic, Position.latest());
      earlier
          .taken()
          .getOrDefault(topic.id().text(), Map.of())
          .forEach(
              (partition, next) ->
                  from.computeIfPresent(
                      partition,
                      (same, first) ->
                          Math.min(Math.max(first, next), until.getOrDefault(partition, first))));
      // Only a checkpoint after the last of these letters tells which messages will not be read
      // again.
      requireCheckpoint(live);
      return new Redrive(
          earlier.count() + 1,
          query.revision().generation(),
          letters.cluster(),
          topic.name(),
          topic.id().text(),
          from,
          until,
          query.id(),
          query.name(),
          earlier.originals(),
          spansOf(live.checkpoints(), query.revision().generation()));
    }
  }

  private void requireCheckpoint(LiveQuery live) {
    Job job = live.query().job();
    if (job == null || !services.cluster().checkpoint(job.id(), Services.MAX_WAIT)) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          Quoting.name(live.query().name())
              + " cannot take a checkpoint now. Try again when it is RUNNING.");
    }
  }

  private static Map<Integer, Long> offsets(TopicAdmin admin, TopicInfo topic, Position position) {
    Map<Integer, Long> offsets = new TreeMap<>();
    admin
        .resolve(List.of(topic), position)
        .offsets()
        .forEach((partition, offset) -> offsets.put(partition.partition(), offset));
    return offsets;
  }

  private static List<Redrive.Span> spansOf(QueryCheckpoints checkpoints, int generation) {
    ReplayRecord replay = checkpoints.replay(generation);
    return checkpoints.required(generation).reads().entrySet().stream()
        .flatMap(read -> read.getValue().stream().map(split -> replay.spanOf(read.getKey(), split)))
        .toList();
  }

  /** It waits for as long as the redrive gets on. */
  private Result await(String id, int number) throws InterruptedException {
    RedriveMark seen = null;
    Instant deadline = services.clock().instant().plus(Services.MAX_WAIT);
    while (true) {
      services.await(id, Services::isSteady);
      Query query =
          services
              .registry()
              .byId(id)
              .filter(Query::isKept)
              .orElseThrow(
                  () ->
                      new StreamQException(
                          StreamQException.Code.CONFLICT,
                          "Another statement dropped the query meanwhile."));
      Redrives redrives = query.intent().redrives();
      Redrive active = redrives.active();
      if (active == null || active.number() != number) {
        return resultOf(redrives, number);
      }
      if (!query.shouldRun() || services.clock().instant().isAfter(deadline)) {
        throw new StreamQException(
            StreamQException.Code.UNAVAILABLE,
            "The redrive has not ended, and goes on whenever "
                + Quoting.name(query.name())
                + " runs. Repeat this statement to wait for it."
                + (query.trouble().lastError() == null
                    ? ""
                    : " The query's last error: " + query.trouble().lastError()));
      }
      RedriveMark mark = advance(query, active);
      if (mark != null && !mark.equals(seen)) {
        seen = mark;
        deadline = services.clock().instant().plus(Services.MAX_WAIT);
      }
    }
  }

  /** Has the job take a checkpoint, and ends the redrive if that shows it to be done. */
  private @Nullable RedriveMark advance(Query query, Redrive active) throws InterruptedException {
    LiveQuery live = new LiveQuery(services, query);
    live.checkpoint();
    Thread.sleep(BETWEEN_CHECKPOINTS.toMillis());
    RedriveMark mark =
        query.hasSettledState()
            ? live.committedSnapshot()
                .map(progress -> RedriveMark.of(active, progress.redrives()))
                .orElse(null)
            : null;
    if (mark != null && mark.done()) {
      services
          .registry()
          .replace(query, query.edit(next -> next.redrives = next.redrives.endedAt(mark)));
    }
    return mark;
  }

  private static Result resultOf(Redrives redrives, int number) {
    Redrives.Outcome outcome = redrives.last();
    if (outcome == null || redrives.count() != number || !outcome.whole()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "Another statement has changed the query during the redrive. SHOW STREAMING QUERY EVENTS has its counts, and another redrive takes what is left.");
    }
    return resultOf(outcome.counts());
  }

  private static Result resultOf(RedriveCounts counts) {
    return new Result(
        COUNTS,
        List.of(
            Result.row(
                counts.letters(),
                counts.processed(),
                counts.failed(),
                counts.late(),
                counts.repeats(),
                counts.unusable())));
  }
}
