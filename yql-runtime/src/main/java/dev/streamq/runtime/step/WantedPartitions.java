package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.DeepStack;
import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The partitions of a scan whose rows can pass the WHEREs after it. This follows from the plan, and
 * is not stored in it.
 *
 * @param condition over a row that holds only the partition's number
 */
public record WantedPartitions(SerializableJson<Expression> condition) implements Serializable {
  private static final Expression TRUE = Expression.Constant.of(Type.BOOL, true);
  private static final Expression PARTITION =
      requireNonNull(RowFunctions.systemColumns().get("__ydb_partition_id"));
  private static final Expression NUMBER = new Expression.Column(0, PARTITION.type());

  public static WantedPartitions of(YqlPlan plan, int scan) {
    return new WantedPartitions(
        SerializableJson.of(
            DeepStack.call(() -> after(plan.nodes(), scan, new BitSet())), Expression.class));
  }

  public boolean contains(int partition) {
    try {
      return Boolean.TRUE.equals(
          new Evaluators(null).of(condition.get()).eval(Row.of(new Object[] {(long) partition})));
    } catch (BadValueException e) {
      // The WHERE fails too, and that makes its rows bad records.
      return true;
    }
  }

  /** {@code copies} are the columns of the node that hold the partition's number. */
  private static Expression after(List<YqlPlan.Node> nodes, int node, BitSet copies) {
    List<Expression> ways =
        IntStream.range(node + 1, nodes.size())
            .filter(next -> nodes.get(next).inputs().contains(node))
            .mapToObj(next -> through(nodes, next, copies))
            .toList();
    return ways.isEmpty() ? TRUE : any(ways);
  }

  private static Expression through(List<YqlPlan.Node> nodes, int node, BitSet copies) {
    Operation operation = nodes.get(node).operation();
    if (operation instanceof Operation.Filter filter) {
      return all(List.of(implied(filter.condition(), copies), after(nodes, node, copies)));
    }
    if (operation instanceof Operation.Project project) {
      BitSet selected = new BitSet();
      IntStream.range(0, project.values().size())
          .filter(i -> isPartition(project.values().get(i), copies))
          .forEach(selected::set);
      return after(nodes, node, selected);
    }
    // Which rows these give depends on all rows that reach them.
    return operation instanceof Operation.Window
            || operation instanceof Operation.Limit
            || operation instanceof Operation.Total
        ? TRUE
        : after(nodes, node, copies);
  }

  /** A condition on the partition alone that holds wherever the given one does. */
  private static Expression implied(Expression condition, BitSet copies) {
    if (condition instanceof Expression.Call call
        && Set.of("AND", "OR").contains(call.function())) {
      List<Expression> parts =
          call.arguments().stream().map(part -> implied(part, copies)).toList();
      return call.function().equals("AND") ? all(parts) : any(parts);
    }
    Expression unknown = new Expression.Constant(PARTITION.type(), null);
    return !Evaluators.isConstant(condition)
            && Evaluators.isConstant(replaced(condition, copies, unknown))
        ? replaced(condition, copies, NUMBER)
        : TRUE;
  }

  private static Expression replaced(Expression condition, BitSet copies, Expression partition) {
    return condition.rewrite(
        part -> isPartition(part, copies) ? Optional.of(partition) : Optional.empty());
  }

  private static boolean isPartition(Expression value, BitSet copies) {
    return value instanceof Expression.Column column
        ? copies.get(column.index())
        : value.equals(PARTITION);
  }

  private static Expression all(List<Expression> conditions) {
    List<Expression> parts = conditions.stream().filter(part -> !part.equals(TRUE)).toList();
    return parts.isEmpty() ? TRUE : joined("AND", parts);
  }

  private static Expression any(List<Expression> conditions) {
    return conditions.contains(TRUE) ? TRUE : joined("OR", conditions.stream().distinct().toList());
  }

  private static Expression joined(String operator, List<Expression> parts) {
    return parts.size() == 1 ? parts.get(0) : new Expression.Call(operator, parts, Type.BOOL);
  }
}
