package dev.streamq.gateway.registry;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Event;
import dev.streamq.gateway.query.Query;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the registry holds of one query. Backups store it.
 *
 * @param record as {@link QueryRecords} writes it
 */
public record QueryImage(String record, List<StoredRevision> revisions, List<StoredEvent> events) {
  /** A row of the table of revisions. */
  public record StoredRevision(
      int number, String body, String options, String plan, long createdAt) {
    public static StoredRevision of(int number, Definition definition) {
      return new StoredRevision(
          number,
          definition.body(),
          definition.optionsJson(),
          definition.planJson(),
          definition.createdAt().toEpochMilli());
    }

    public Definition definition() {
      return new Definition(body, options, plan, Instant.ofEpochMilli(createdAt));
    }
  }

  /** {@code holder} names the operator whose state has the event's range, while one does. */
  public record StoredEvent(@Nullable String holder, Event event) {}

  public static QueryImage of(
      Query query, List<StoredRevision> revisions, List<StoredEvent> events) {
    return new QueryImage(QueryRecords.write(query), revisions, events);
  }

  public Query query() {
    return QueryRecords.read(record);
  }

  /** One that is missing comes back as one that cannot be read. */
  public Definition definition(int number) {
    return revisions.stream()
        .filter(revision -> revision.number() == number)
        .map(StoredRevision::definition)
        .findFirst()
        .orElse(Definition.MISSING);
  }

  /** With that record, and one more revision. */
  public QueryImage revised(Query next, Definition definition) {
    return of(
        next,
        Stream.concat(
                revisions.stream(),
                Stream.of(StoredRevision.of(next.revision().number(), definition)))
            .toList(),
        events);
  }
}
