package dev.streamq.runtime.step.join;

import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.table.TableLookup;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A joined table that cannot be searched by key. Each request reads the whole table again. */
final class WholeTable implements JoinedTable {
  private final TableLookup table;
  private final TableSide side;
  private Map<String, Matches> rows = Map.of();
  private long readAt;

  WholeTable(Operation.Join join, StoredTable stored, NodeContext nodeContext) {
    table = nodeContext.open(stored, List.of(), List.of());
    side = new TableSide(join, table, nodeContext);
  }

  @Override
  public @Nullable Matches remembered(String key, long now) {
    Matches matches = rows.get(key);
    return matches != null && matches.isHit() && JoinedTable.isFresh(readAt, now, MAX_AGE)
        ? matches
        : null;
  }

  @Override
  public Map<String, Matches> ask(Map<String, @Nullable Object[]> keys, long now) {
    // Drop the old rows first, so that the heap need not hold two copies of the table.
    rows = Map.of();
    rows = side.byKey(table.all());
    readAt = now;
    return rows;
  }

  @Override
  public boolean asksInBatches() {
    return true;
  }
}
