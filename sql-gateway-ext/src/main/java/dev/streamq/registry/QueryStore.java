package dev.streamq.registry;

import dev.streamq.query.Query;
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

  void remove(String id);
}
