package dev.streamq.runtime.step.join;

import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.SelectedRows;
import dev.streamq.runtime.step.UsedColumns;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The joined rows that the body itself gives, as with AS_TABLE. They never change. */
final class GivenRows implements JoinedTable {
  private final Map<String, Matches> byKey = new HashMap<>();

  GivenRows(Operation.Join join, NodeContext nodeContext) {
    Evaluator[] keys = nodeContext.evaluators().all(join.tableKeys());
    Keys encoder = new Keys();
    List<BitSet> used = UsedColumns.ofTable(join, nodeContext.task().used());
    try {
      for (Row row :
          SelectedRows.rows(null, join.steps(), used.get(used.size() - 1), nodeContext)) {
        byKey
            .computeIfAbsent(
                Texts.raw(encoder.encode(Evaluators.evalAll(keys, row))),
                key -> new Matches(new ArrayList<>(1), null))
            .rows()
            .add(row.values());
      }
    } catch (BadValueException | BadRowException e) {
      throw SelectedRows.cannotRun(null, e);
    }
  }

  @Override
  public Matches remembered(String key, long now) {
    return byKey.getOrDefault(key, Matches.NONE);
  }

  @Override
  public Map<String, Matches> ask(Map<String, @Nullable Object[]> keys, long now) {
    return byKey;
  }

  @Override
  public boolean asksInBatches() {
    return false;
  }
}
