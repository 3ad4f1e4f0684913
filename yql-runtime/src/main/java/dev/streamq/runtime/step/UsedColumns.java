package dev.streamq.runtime.step;

import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.YqlPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Finds which columns are ever read. As in YQL, the others are not computed, and cannot fail. */
public final class UsedColumns {
  /** More columns than any node has. */
  private static final int ALL = 4096;

  private UsedColumns() {}

  private static BitSet all() {
    BitSet all = new BitSet();
    all.set(0, ALL);
    return all;
  }

  static List<BitSet> of(List<YqlPlan.Node> nodes) {
    List<BitSet> used =
        new ArrayList<>(Stream.generate(BitSet::new).limit(nodes.size() - 1L).toList());
    used.add(all());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      BitSet read = readBy(nodes.get(i).operation(), used.get(i));
      // A scan has no input, and computes its time from its own columns.
      for (int input : nodes.get(i).inputs().isEmpty() ? List.of(i) : nodes.get(i).inputs()) {
        used.get(input).or(read);
      }
    }
    return used;
  }

  /**
   * For the table of a join and then for each of its steps, the columns that are read of its rows.
   */
  public static List<BitSet> ofTable(Operation.Join join, BitSet used) {
    return ofSteps(
        join.steps(),
        columns(
            used.get(join.width(), join.width() + join.tableWidth()), join.tableKeys().stream()));
  }

  /**
   * For the input of the steps and then for each of them, the columns that are read of its rows.
   */
  static List<BitSet> ofSteps(List<Operation> steps, BitSet wanted) {
    Deque<BitSet> stages = new ArrayDeque<>(List.of(wanted));
    for (int i = steps.size() - 1; i >= 0; i--) {
      stages.push(readBy(steps.get(i), stages.getFirst()));
    }
    return List.copyOf(stages);
  }

  private static BitSet readBy(Operation operation, BitSet used) {
    return operation.accept(new InputColumns(used));
  }

  /** The columns of its input that an operation reads, if {@code used} are wanted of its output. */
  private record InputColumns(BitSet used) implements PlanVisitor<BitSet> {
    @Override
    public BitSet scan(Operation.Scan scan) {
      return columns(used, Stream.ofNullable(scan.time()));
    }

    @Override
    public BitSet tableRows(Operation.TableRows tableRows) {
      return used;
    }

    @Override
    public BitSet oneRow(Operation.OneRow oneRow) {
      return used;
    }

    @Override
    public BitSet filter(Operation.Filter filter) {
      return columns(used, Stream.of(filter.condition()));
    }

    @Override
    public BitSet project(Operation.Project project) {
      return columns(
          new BitSet(),
          used.get(0, project.values().size()).stream().mapToObj(project.values()::get));
    }

    @Override
    public BitSet flatten(Operation.Flatten flatten) {
      return columns(used.get(0, flatten.width()), Stream.of(flatten.list()));
    }

    @Override
    public BitSet union(Operation.Union union) {
      return used;
    }

    @Override
    public BitSet limit(Operation.Limit limit) {
      return used;
    }

    @Override
    public BitSet total(Operation.Total total) {
      return columns(new BitSet(), total.expressions());
    }

    @Override
    public BitSet join(Operation.Join join) {
      return columns(used.get(0, join.width()), join.keys().stream());
    }

    @Override
    public BitSet window(Operation.Window window) {
      return columns(new BitSet(), window.expressions());
    }

    @Override
    public BitSet writeTopic(Operation.WriteTopic write) {
      return columns(new BitSet(), write.expressions());
    }

    @Override
    public BitSet writeTable(Operation.WriteTable write) {
      return all();
    }
  }

  private static BitSet columns(BitSet passed, Stream<Expression> expressions) {
    BitSet read = (BitSet) passed.clone();
    expressions.forEach(expression -> read.or(expression.columns()));
    return read;
  }
}
