package dev.streamq.runtime.step.join;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Step;
import dev.streamq.runtime.step.Steps;
import dev.streamq.runtime.step.UsedColumns;
import dev.streamq.runtime.table.TableLookup;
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
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Takes rows of a joined table through the join's steps, and finds their keys. */
final class TableSide {
  /** Turns a row of the table into at most one. */
  private record Reading(Function<RowData, @Nullable Object[]> reader, List<Step> steps) {
    static Reading of(
        Operation.Join join, BitSet wanted, TableLookup table, NodeContext nodeContext) {
      List<BitSet> used = UsedColumns.ofTable(join, wanted);
      return new Reading(
          table.reader(used.get(0)),
          IntStream.range(0, join.steps().size())
              .mapToObj(i -> Steps.of(join.steps().get(i), used.get(i + 1), nodeContext))
              .toList());
    }

    List<Row> apply(RowData found) {
      List<Row> rows = List.of(Row.of(reader.apply(found)));
      for (Step step : steps) {
        List<Row> next = new ArrayList<>(1);
        rows.forEach(row -> step.process(row, next::add));
        rows = next;
      }
      return rows;
    }
  }

  private final String name;
  private final Reading whole;
  private final Reading keysOnly;
  private final Evaluator[] keys;
  private final Keys encoder = new Keys();

  TableSide(Operation.Join join, TableLookup table, NodeContext nodeContext) {
    name = join.tableName();
    whole = Reading.of(join, nodeContext.task().used(), table, nodeContext);
    keysOnly = Reading.of(join, new BitSet(), table, nodeContext);
    keys = Steps.guarded(join.tableKeys().stream(), "compute a key of the JOIN", nodeContext);
  }

  /**
   * Processes the rows that the database found for one key. If {@code key} is given, it keeps only
   * the rows whose key YQL finds equal to it.
   */
  Matches matches(List<RowData> found, @Nullable String key) {
    List<@Nullable Object[]> rows = new ArrayList<>(found.size());
    try {
      for (RowData tableRow : found) {
        for (Row row : whole.apply(tableRow)) {
          if (key == null || key.equals(keyOf(row))) {
            rows.add(row.values());
          }
        }
      }
    } catch (BadValueException | BadRowException e) {
      return failed(e);
    }
    return new Matches(rows, null);
  }

  /** Throws if a row's key cannot be computed, since any row of the stream might be its match. */
  Map<String, Matches> byKey(List<RowData> all) {
    Map<String, Matches> index = new HashMap<>();
    Map<String, Matches> failures = new HashMap<>();
    for (RowData tableRow : all) {
      try {
        for (Row row : whole.apply(tableRow)) {
          index
              .computeIfAbsent(keyOf(row), key -> new Matches(new ArrayList<>(1), null))
              .rows()
              .add(row.values());
        }
      } catch (BadValueException | BadRowException e) {
        keysOf(tableRow).forEach(key -> failures.put(key, failed(e)));
      }
    }
    index.putAll(failures);
    return index;
  }

  private List<String> keysOf(RowData found) {
    try {
      return keysOnly.apply(found).stream().map(this::keyOf).toList();
    } catch (BadValueException | BadRowException e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "Cannot read the table " + name + " until a row of it is corrected: " + e.getMessage());
    }
  }

  private String keyOf(Row row) {
    return Texts.raw(encoder.encode(Evaluators.evalAll(keys, row)));
  }

  private static Matches failed(RuntimeException cause) {
    return new Matches(List.of(), String.valueOf(cause.getMessage()));
  }
}
