package dev.streamq.gateway.registry;

import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.gateway.query.Query;
import java.util.List;
import java.util.Optional;

/** The part of the registry that the reconciler writes. */
public interface QueryStore {
  Optional<Query> byId(String id);

  List<Query> all();

  /**
   * Stores {@code next} unless someone else has changed the record since {@code expected} was read.
   */
  boolean replace(Query expected, Query next);

  /** Ends a DROP, and remembers it. */
  void remove(String id);

  /**
   * False also for a query of which the registry knows nothing, as after a restore from a backup.
   */
  boolean wasDropped(String id);

  /** Tells the statement that waits for the query's latest revision why that is being undone. */
  void rejected(Query query, String reason);

  /** Hands the query's last offsets to the DROP statement that waits for them. */
  void discarded(Query query, List<PartitionSplit> offsets);
}
