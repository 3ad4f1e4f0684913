package dev.streamq.runtime.step.join;

import dev.streamq.runtime.table.TableLookup;
import dev.streamq.yql.function.operator.Conversions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How the database is asked for the rows of a join's key. It follows from the plan and is not
 * stored in it.
 *
 * @param columns the indexes of the table's columns to search by
 * @param values what to seek in each of those columns, computed from a row of the join's keys
 */
record JoinSearch(List<Integer> columns, List<Expression> values) {
  /** Null if the table must be read whole, because no search is sure to find every match. */
  static @Nullable JoinSearch of(Operation.Join join, StoredTable table) {
    Operation.Lookup hint = join.lookup();
    if (hint != null) {
      return new JoinSearch(
          hint.columns(),
          IntStream.range(0, join.keys().size()).mapToObj(i -> key(join, i)).toList());
    }
    Map<Integer, Expression> sought = new LinkedHashMap<>();
    for (int i = 0; i < join.keys().size(); i++) {
      Expression ofTable = beforeSteps(join.tableKeys().get(i), join.steps());
      if (ofTable instanceof Expression.Column column && comparesExactly(column.type().kind())) {
        sought.putIfAbsent(column.index(), key(join, i));
      } else if (ofTable instanceof Expression.Call call && isReversibleCast(call)) {
        Expression.Column column = (Expression.Column) call.arguments().get(0);
        sought.putIfAbsent(column.index(), Conversions.cast(key(join, i), column.type()));
      }
    }

    boolean byPrimaryKey =
        !table.primaryKey().isEmpty()
            && table.primaryKey().stream()
                .map(table.columns()::indexOf)
                .allMatch(sought::containsKey);
    // Other columns may have no index, and a scan for each single key would be too slow.
    boolean byAllKeys =
        !sought.isEmpty()
            && sought.size() == join.keys().size()
            && TableLookup.findsManyAtOnce(table);
    return byPrimaryKey || byAllKeys
        ? new JoinSearch(List.copyOf(sought.keySet()), List.copyOf(sought.values()))
        : null;
  }

  private static Expression key(Operation.Join join, int index) {
    Type type = join.keys().get(index).type();
    return new Expression.Column(index, join.seeksItems() ? type.item(0) : type);
  }

  /**
   * Rewrites a key in terms of the table's own columns. Gives up on anything but a column or a
   * reversible cast, since a search cannot use other expressions.
   */
  private static @Nullable Expression beforeSteps(Expression key, List<Operation> steps) {
    Expression value = key;
    for (int i = steps.size() - 1; i >= 0; i--) {
      if (!(value instanceof Expression.Column
          || (value instanceof Expression.Call call && isReversibleCast(call)))) {
        return null;
      }
      if (steps.get(i) instanceof Operation.Project project) {
        value = value.over(project.values());
      }
    }
    return value;
  }

  /** Rounding, or a time zone, can make the database miss a value that YQL finds equal. */
  private static boolean comparesExactly(Kind kind) {
    return !kind.isFloating()
        && kind != Kind.TIMESTAMP
        && !kind.isWide()
        && !kind.isZoned()
        && !kind.isContainer();
  }

  /** Whether it casts a column so that no two values give the same result. */
  private static boolean isReversibleCast(Expression.Call call) {
    if (!call.function().equals("CAST")
        || !(call.arguments().get(0) instanceof Expression.Column column)) {
      return false;
    }
    Kind from = column.type().kind();
    Kind to = call.type().kind();
    return to.isString() ? from.isInteger() || from.isString() : to.isInteger() && from.isInteger();
  }
}
