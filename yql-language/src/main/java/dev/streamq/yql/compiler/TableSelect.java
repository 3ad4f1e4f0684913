package dev.streamq.yql.compiler;

import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that reads no topic, as a row of steps. It becomes a part of a JOIN or of an expression,
 * and its own nodes are left out of the plan.
 *
 * @param table null if the steps make the rows from one empty row
 */
record TableSelect(@Nullable StoredTable table, List<Operation> steps) {
  /** Empty if the rows come from a topic, a JOIN or a UNION ALL. */
  static Optional<TableSelect> of(Draft last) {
    List<Operation> steps = new ArrayList<>();
    Draft node = last;
    while (node.operation instanceof Operation.Filter
        || node.operation instanceof Operation.Project
        || node.operation instanceof Operation.Flatten
        || node.operation instanceof Operation.Limit
        || node.operation instanceof Operation.Total) {
      steps.add(0, node.operation);
      node = node.inputs.get(0);
    }
    if (node.operation instanceof Operation.TableRows rows) {
      return Optional.of(new TableSelect(rows.table(), steps));
    }
    return node.operation instanceof Operation.OneRow
        ? Optional.of(new TableSelect(null, steps))
        : Optional.empty();
  }

  /** The value of the only row, or with {@code isList} a List of all rows' values. */
  static Expression asValue(Relation rows, boolean isList, SourcePosition position) {
    if (rows.node().isStream()) {
      throw StreamQException.invalid(
          position,
          "This SELECT reads a topic, which never ends, so it cannot be a value. A name that the catalog does not have counts as a topic, so check the table's name.");
    }
    if (rows.fields().size() != 1) {
      throw StreamQException.invalid(
          position,
          "A SELECT that is a value has one column, and this one has "
              + rows.fields().size()
              + ". Put them into one with AsTuple or AsStruct.");
    }
    TableSelect select =
        of(rows.node())
            .orElseThrow(
                () ->
                    StreamQException.invalid(
                        position,
                        "A SELECT that is a value reads one table, with no JOIN or UNION ALL. Declare the table on a view that does this."));
    Type type = rows.fields().get(0).value().type();
    return new Expression.Selected(
        select.table, select.steps, isList, isList ? Type.list(type.withOptional(true)) : type);
  }

  /** Whether the rows that a search of the table finds can go through the steps by themselves. */
  boolean canBeJoined() {
    return table == null
        || steps.stream()
            .allMatch(
                step -> step instanceof Operation.Filter || step instanceof Operation.Project);
  }
}
