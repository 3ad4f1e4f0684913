package dev.streamq.deploy;

import dev.streamq.catalog.CatalogStore;
import dev.streamq.flinksql.FlinkSqlSession;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Opens sessions whose default catalog is a draft. */
public interface Drafts {
  /** The session ends with the work. */
  <T> T with(CatalogStore draft, Function<FlinkSqlSession, T> work);

  /**
   * The catalog and the database that a session starts in. Empty if that catalog is not the
   * registry's.
   */
  Optional<List<String>> defaultPath();
}
