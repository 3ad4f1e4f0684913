package dev.streamq.runtime.step.join;

import dev.streamq.runtime.step.NodeContext;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table of a join, with its cached rows. Keys are encoded, and times are in milliseconds. */
interface JoinedTable {
  /**
   * How long rows stay cached. A plain JOIN promises to see a change within a minute, and this is
   * half of that.
   */
  long MAX_AGE = Duration.ofSeconds(30).toMillis();

  /** Null unless the answer for the key is known, and fresh enough. */
  @Nullable Matches remembered(String key, long now);

  /** Asks the database. The keys come with their values; one that has no rows may be left out. */
  Map<String, Matches> ask(Map<String, @Nullable Object[]> keys, long now);

  /** Whether asking for many keys together is cheaper than for each alone. */
  boolean asksInBatches();

  /** An answer that seems to be from the future is stale, because the clock was set back. */
  static boolean isFresh(long askedAt, long now, long maxAge) {
    return now >= askedAt && now - askedAt < maxAge;
  }

  static JoinedTable of(Operation.Join join, NodeContext nodeContext) {
    StoredTable table = join.table();
    if (table == null) {
      return new GivenRows(join, nodeContext);
    }
    JoinSearch search = JoinSearch.of(join, table);
    return search == null
        ? new WholeTable(join, table, nodeContext)
        : new TableByKey(join, table, search, nodeContext);
  }
}
