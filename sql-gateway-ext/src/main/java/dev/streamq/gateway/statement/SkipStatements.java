package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.QueryDraft;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** SHOW STREAMING QUERY EVENTS and SKIP BAD RECORD. */
final class SkipStatements {
  private static final List<Result.Field> EVENTS =
      List.of(
          Result.text("at"),
          Result.text("kind"),
          Result.text("topic"),
          Result.integer("partition"),
          Result.bigint("first_offset"),
          Result.bigint("last_offset"),
          Result.bigint("count"),
          Result.text("message"),
          Result.text("author"));

  /**
   * How many records to skip are remembered. Older ones are already behind a checkpoint, unless
   * more than this many occur within one checkpoint interval.
   */
  private static final int MAX_RECORDS_TO_SKIP = 100;

  private final Services services;
  private final Registry registry;

  SkipStatements(Services services) {
    this.services = services;
    this.registry = services.registry();
  }

  Result events(String name) {
    Query query = registry.byName(name).orElseThrow(() -> Services.noSuchQuery(name));

    return new Result(
        EVENTS,
        services.status().events(query).stream()
            .map(
                event ->
                    Result.row(
                        Instant.ofEpochMilli(event.at()).toString(),
                        event.kind().name(),
                        event.topic(),
                        event.partition(),
                        event.firstOffset(),
                        event.lastOffset(),
                        event.count(),
                        event.message(),
                        event.author()))
            .toList());
  }

  Result skip(QueryStatement.SkipBadRecord statement) throws InterruptedException {
    while (true) {
      Query query = services.toAlter(statement.name(), statement.ifExists());
      if (query == null) {
        return Result.OK;
      }
      String record =
          Optional.ofNullable(query.trouble().badRecord())
              .orElseThrow(
                  () ->
                      StreamQException.invalid(
                          "No bad record holds up "
                              + Quoting.name(query.name())
                              + ": its last_error names none."));
      if (registry.replace(query, query.edit(next -> addToSkip(record, next)))) {
        services.leadership().wake(query.id());
        services.await(query.id(), Services::isSteady);
        return Result.OK;
      }
    }
  }

  private static void addToSkip(String record, QueryDraft next) {
    next.recordsToSkip =
        Stream.concat(
                next.recordsToSkip.stream()
                    .skip(Math.max(0, next.recordsToSkip.size() - MAX_RECORDS_TO_SKIP + 1)),
                Stream.of(record))
            .toList();
    next.error(null);
    next.halt = null;
    next.restartRequests++;
    next.retryNow();
  }
}
