package dev.streamq.gateway.registry;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.gateway.query.Query;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.Optional;

/**
 * Hands waiting statements what a query's record does not keep: why a revision was undone, and a
 * dropped query's last offsets.
 */
public final class Outcomes {
  /** How many outcomes are kept. This is far more than can occur while one statement waits. */
  private static final int KEPT = 1000;

  private static final int OF_DROP = 0;

  /** The next offset that a query would have read. */
  public record Offset(String topic, int partition, long offset) {
    public static List<Offset> of(List<PartitionSplit> splits) {
      return splits.stream()
          .map(
              split ->
                  new Offset(
                      split.partition().topic(), split.partition().partition(), split.nextOffset()))
          .toList();
    }
  }

  private final Database database;

  Outcomes(Database database) {
    this.database = database;
  }

  /**
   * Call this before recording the change, since the number of an undone revision is used again.
   */
  public Watch watch(String queryId) {
    return new Watch(queryId, newest());
  }

  void rejected(Query query, String reason) {
    add(query.id(), query.latestRevision().number(), reason);
  }

  void discarded(Query query, List<PartitionSplit> offsets) {
    add(query.id(), OF_DROP, StoredJson.write(Offset.of(offsets)));
  }

  private void add(String queryId, int revision, String content) {
    database.inTransaction(
        () -> {
          long number = newest() + 1;
          database.update("DELETE FROM outcomes WHERE number < ?", number - KEPT);
          return database.update(
              "INSERT INTO outcomes (number, query_id, revision, content) VALUES (?, ?, ?, ?)",
              number,
              queryId,
              revision,
              content);
        });
  }

  private long newest() {
    return database
        .select("SELECT COALESCE(MAX(number), 0) FROM outcomes", row -> row.getLong(1))
        .get(0);
  }

  /** Reads the outcomes of one query that were recorded after the watch was created. */
  public final class Watch {
    private final String queryId;
    private final long after;

    private Watch(String queryId, long after) {
      this.queryId = queryId;
      this.after = after;
    }

    public Optional<String> rejection(int revision) {
      return first(revision);
    }

    public Optional<List<Offset>> finalOffsets() {
      return first(OF_DROP)
          .map(json -> List.of(StoredJson.read(json, Offset[].class, "the last offsets")));
    }

    private Optional<String> first(int revision) {
      return database
          .select(
              "SELECT content FROM outcomes WHERE number > ? AND query_id = ? AND revision = ? ORDER BY number",
              row -> row.getString(1),
              after,
              queryId,
              revision)
          .stream()
          .findFirst();
    }
  }
}
