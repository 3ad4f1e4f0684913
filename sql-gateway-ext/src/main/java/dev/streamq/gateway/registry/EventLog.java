package dev.streamq.gateway.registry;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.streamq.gateway.query.Event;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.runtime.skip.Skip;
import dev.streamq.runtime.skip.SkipRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The bounded history of each query. A checkpoint's skipped ranges replace those taken from the one
 * before, so nothing that a job does twice is counted twice.
 */
public final class EventLog {
  /**
   * How many events are kept for each query, not counting the ranges that come from checkpoints.
   */
  static final int MAX_MILESTONES = 1000;

  /**
   * When a query has more than this many ranges that no job's state holds any more, the older half
   * is merged by partition.
   */
  static final int MAX_CLOSED_RANGES = 1000;

  private static final String COLUMNS =
      "happened_at, kind, topic, part, first_offset, last_offset, amount, message, author";
  private static final String IS_RANGE =
      Event.Kind.RANGES.stream()
          .map(kind -> "'" + kind + "'")
          .collect(joining(", ", "kind IN (", ")"));

  private record Entry(long number, @Nullable String holder, Event event) {}

  private final Database database;

  EventLog(Database database) {
    this.database = database;
  }

  /**
   * The query's events, oldest first. It writes nothing.
   *
   * @param newest the newest snapshot of that generation, whose ranges may not be stored here yet
   */
  public List<Event> of(String queryId, int generation, @Nullable Progress newest) {
    return merged("", queryId, generation, newest);
  }

  /**
   * For a copy of the query. Its snapshot has no state of sinks, so no operator holds their events.
   */
  List<QueryImage.StoredEvent> stored(String queryId) {
    return entries("query_id = ? ORDER BY number", queryId).stream()
        .map(
            entry ->
                new QueryImage.StoredEvent(
                    entry.event().kind() == Event.Kind.OUTPUT_GONE ? null : entry.holder(),
                    entry.event()))
        .toList();
  }

  void addAll(String queryId, List<QueryImage.StoredEvent> events) {
    events.forEach(stored -> insert(queryId, stored.holder(), stored.event()));
  }

  /** As {@link #of}, but only the skipped ranges. */
  public List<Event> skipsOf(String queryId, int generation, @Nullable Progress newest) {
    return merged(" AND " + IS_RANGE, queryId, generation, newest).stream()
        .filter(event -> Event.Kind.SKIPS.contains(event.kind()))
        .toList();
  }

  private List<Event> merged(
      String condition, String queryId, int generation, @Nullable Progress newest) {
    List<Entry> stored = entries("query_id = ?" + condition + " ORDER BY number", queryId);
    Map<String, List<Event>> fresh =
        newest == null || hasLater(queryId, generation, newest.snapshot().id())
            ? Map.of()
            : byHolder(generation, newest);
    Set<Event> seen = new HashSet<>();
    return Stream.concat(
            stored.stream()
                .filter(entry -> entry.holder() == null || !fresh.containsKey(entry.holder()))
                .map(Entry::event),
            fresh.values().stream().flatMap(List::stream))
        .sorted(Comparator.comparingLong(Event::at))
        .filter(event -> !isReportedByEachRead(event) || seen.add(event.withoutTime()))
        .toList();
  }

  /** Two reads of one topic both report these, and the user should see them once. */
  private static boolean isReportedByEachRead(Event event) {
    return (event.kind() == Event.Kind.DATA_LOSS || event.kind() == Event.Kind.TOMBSTONE)
        && event.count() != null;
  }

  private boolean hasLater(String queryId, int generation, long snapshot) {
    return !database
        .select(
            "SELECT id FROM queries WHERE id = ? AND (events_generation > ? OR (events_generation = ? AND events_snapshot > ?))",
            row -> row.getString(1),
            queryId,
            generation,
            generation,
            snapshot)
        .isEmpty();
  }

  /** Stores the skipped ranges of a snapshot, unless those of a later one are here. */
  public void absorb(String queryId, int generation, Progress progress) {
    absorb(queryId, generation, progress.snapshot().id(), byHolder(generation, progress));
  }

  /** Stores the ledger of a job that has read all of its input. */
  public void absorbLast(String queryId, int generation, SkipRecord ledger) {
    absorb(
        queryId,
        generation,
        Long.MAX_VALUE,
        byHolder(generation, Map.of(SkipRecord.UID, ledger.skips()), Set.of()));
  }

  private static Map<String, List<Event>> byHolder(int generation, Progress progress) {
    Map<String, List<Event>> events =
        byHolder(generation, progress.skipsByHolder(), progress.namesOnSeveralClusters());
    progress
        .writes()
        .forEach(
            (uid, subtasks) -> {
              // Every subtask notices the same deletion.
              Set<List<Object>> seen = new HashSet<>();
              events.put(
                  generation + "/" + uid,
                  subtasks.stream()
                      .flatMap(subtask -> subtask.gone().stream())
                      .filter(
                          gone ->
                              seen.add(
                                  List.of(
                                      gone.id(),
                                      gone.topic(),
                                      gone.partition(),
                                      gone.lastOffset())))
                      .map(Event::of)
                      .toList());
            });
    return events;
  }

  /** A holder is the operator of one generation that has the ranges in its state. */
  private static Map<String, List<Event>> byHolder(
      int generation, Map<String, List<Skip>> byUid, Set<String> ambiguous) {
    Map<String, List<Event>> events = new TreeMap<>();
    byUid.forEach(
        (uid, skips) ->
            events.put(
                generation + "/" + uid,
                skips.stream()
                    .map(
                        skip ->
                            Event.of(
                                skip, skip.topic() != null && ambiguous.contains(skip.topic())))
                    .toList()));
    return events;
  }

  private Map<String, List<Event>> held(String queryId) {
    return entries("query_id = ? AND holder IS NOT NULL ORDER BY number", queryId).stream()
        .collect(
            groupingBy(
                entry -> requireNonNull(entry.holder()),
                Collectors.mapping(Entry::event, Collectors.toList())));
  }

  private void absorb(String queryId, int generation, long snapshot, Map<String, List<Event>> now) {
    Map<String, List<Event>> before = new HashMap<>(held(queryId));
    now.keySet().forEach(holder -> before.putIfAbsent(holder, List.of()));
    if (before.equals(now)) {
      return;
    }
    database.inTransaction(
        () -> {
          boolean newer = advance(queryId, generation, snapshot);
          if (newer) {
            now.forEach(
                (holder, events) -> {
                  database.update(
                      "DELETE FROM events WHERE query_id = ? AND holder = ?", queryId, holder);
                  events.forEach(event -> insert(queryId, holder, event));
                });
            held(queryId).keySet().stream()
                .filter(holder -> !now.containsKey(holder))
                .forEach(
                    holder ->
                        database.update(
                            "UPDATE events SET holder = NULL WHERE query_id = ? AND holder = ?",
                            queryId,
                            holder));
            mergeOldRanges(queryId);
          }
          return newer;
        });
  }

  private boolean advance(String queryId, int generation, long snapshot) {
    return database.update(
        "UPDATE queries SET events_generation = ?, events_snapshot = ? WHERE id = ? AND (events_generation < ? OR (events_generation = ? AND events_snapshot < ?))",
        generation,
        snapshot,
        queryId,
        generation,
        generation,
        snapshot);
  }

  /** A failure that repeats the last event is only counted. */
  void add(String queryId, Event event) {
    String milestones = "query_id = ? AND NOT " + IS_RANGE + " ORDER BY number DESC LIMIT 1";
    Entry last = entries(milestones, queryId).stream().findFirst().orElse(null);
    if (last != null
        && event.kind() == Event.Kind.FAILURE
        && last.event().kind() == event.kind()
        && last.event().message().equals(event.message())) {
      database.update(
          "UPDATE events SET amount = amount + 1 WHERE query_id = ? AND number = ?",
          queryId,
          last.number());
      return;
    }
    insert(queryId, null, event);
    database.update(
        "DELETE FROM events WHERE query_id = ? AND NOT "
            + IS_RANGE
            + " AND number <= (SELECT number FROM events WHERE "
            + milestones
            + " OFFSET "
            + MAX_MILESTONES
            + ")",
        queryId,
        queryId);
  }

  private void mergeOldRanges(String queryId) {
    List<Entry> closed =
        entries("query_id = ? AND holder IS NULL AND " + IS_RANGE + " ORDER BY number", queryId);
    if (closed.size() > MAX_CLOSED_RANGES) {
      Map<List<Object>, Event> merged = new LinkedHashMap<>();
      for (Entry entry : closed.subList(0, closed.size() - MAX_CLOSED_RANGES / 2)) {
        Event event = entry.event();
        merged.merge(
            Arrays.asList(event.kind(), event.topic(), event.partition()), event, EventLog::merge);
        database.update(
            "DELETE FROM events WHERE query_id = ? AND number = ?", queryId, entry.number());
      }
      merged.values().forEach(event -> insert(queryId, null, event));
    }
  }

  private static Event merge(Event one, Event other) {
    return new Event(
        Math.min(one.at(), other.at()),
        one.kind(),
        one.topic(),
        one.partition(),
        either(one.firstOffset(), other.firstOffset(), Math::min),
        either(one.lastOffset(), other.lastOffset(), Math::max),
        either(one.count(), other.count(), Long::sum),
        one.message(),
        null);
  }

  private static @Nullable Long either(
      @Nullable Long one, @Nullable Long other, BinaryOperator<Long> both) {
    return Stream.of(one, other).filter(Objects::nonNull).reduce(both).orElse(null);
  }

  private void insert(String queryId, @Nullable String holder, Event event) {
    database.update(
        "INSERT INTO events (query_id, number, holder, "
            + COLUMNS
            + ") VALUES (?, (SELECT COALESCE(MAX(number), 0) + 1 FROM events WHERE query_id = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        queryId,
        queryId,
        holder,
        event.at(),
        event.kind().name(),
        event.topic(),
        event.partition(),
        event.firstOffset(),
        event.lastOffset(),
        event.count(),
        event.message(),
        event.author());
  }

  private List<Entry> entries(String condition, String queryId) {
    return database.select(
        "SELECT " + COLUMNS + ", number, holder FROM events WHERE " + condition,
        row -> new Entry(row.getLong("number"), row.getString("holder"), event(row)),
        queryId);
  }

  private static Event event(ResultSet row) throws SQLException {
    Long partition = number(row, 4);
    return new Event(
        row.getLong(1),
        Event.Kind.valueOf(row.getString(2)),
        row.getString(3),
        partition == null ? null : partition.intValue(),
        number(row, 5),
        number(row, 6),
        number(row, 7),
        row.getString(8),
        row.getString(9));
  }

  private static @Nullable Long number(ResultSet row, int column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }
}
