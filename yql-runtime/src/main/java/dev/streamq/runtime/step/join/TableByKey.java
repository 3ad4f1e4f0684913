package dev.streamq.runtime.step.join;

import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.table.TableLookup;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.row.Row;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A joined table that is searched by key. Its latest hits are remembered for a while. */
final class TableByKey implements JoinedTable {
  private static final long MAX_KEYS = 100_000;

  private record Hit(Matches matches, long askedAt) {}

  private final TableLookup table;
  private final TableSide side;
  private final Evaluator[] sought;
  private final boolean asksInBatches;
  private final long maxAge;
  private final long maxKeys;

  /** False with the streamlookup hint, where the database alone decides which values are equal. */
  private final boolean checksKeys;

  /** The oldest comes first. */
  private final Map<String, Hit> hits = new LinkedHashMap<>();

  TableByKey(Operation.Join join, StoredTable stored, JoinSearch search, NodeContext nodeContext) {
    Operation.Lookup hint = join.lookup();
    table =
        nodeContext.open(
            stored, search.columns(), search.values().stream().map(Expression::type).toList());
    side = new TableSide(join, table, nodeContext);
    sought = search.values().stream().map(nodeContext.evaluators()::of).toArray(Evaluator[]::new);
    asksInBatches = TableLookup.findsManyAtOnce(stored);
    maxAge = hint == null ? MAX_AGE : TimeUnit.SECONDS.toMillis(hint.ttlSeconds());
    maxKeys = hint == null ? MAX_KEYS : hint.maxCachedRows();
    checksKeys = hint == null;
  }

  @Override
  public @Nullable Matches remembered(String key, long now) {
    Hit hit = hits.get(key);
    return hit != null && JoinedTable.isFresh(hit.askedAt(), now, maxAge) ? hit.matches() : null;
  }

  @Override
  public Map<String, Matches> ask(Map<String, @Nullable Object[]> keys, long now) {
    Iterator<List<RowData>> found =
        table
            .find(
                keys.values().stream().map(key -> Evaluators.evalAll(sought, Row.of(key))).toList())
            .iterator();
    Map<String, Matches> answers = new HashMap<>();
    for (String key : keys.keySet()) {
      Matches matches = side.matches(found.next(), checksKeys ? key : null);
      answers.put(key, matches);
      hits.remove(key);
      if (matches.isHit()) {
        hits.put(key, new Hit(matches, now));
      }
    }
    forgetOldest(now);
    return answers;
  }

  private void forgetOldest(long now) {
    Iterator<Hit> oldest = hits.values().iterator();
    while (oldest.hasNext()
        && (!JoinedTable.isFresh(oldest.next().askedAt(), now, maxAge) || hits.size() > maxKeys)) {
      oldest.remove();
    }
  }

  @Override
  public boolean asksInBatches() {
    return asksInBatches;
  }
}
