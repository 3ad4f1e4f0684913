package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns in which SHOW STATE gives a plan's open windows. Plans do not name a window's values,
 * so each gets the name under which it is selected, or else one from its source or its function.
 */
final class WindowColumns {
  /** {@code columns} says where each value of the window's rows goes. */
  record Window(int number, String uid, Operation.Window shape, List<Integer> columns) {}

  private record Selected(int place, String name) {}

  private final List<YqlPlan.Node> nodes;
  private final List<String> names = new ArrayList<>();
  private final List<Type> types = new ArrayList<>();
  private final List<Window> windows = new ArrayList<>();
  private final boolean numbered;

  WindowColumns(YqlPlan plan) {
    nodes = plan.nodes();
    List<Integer> found =
        IntStream.range(0, nodes.size())
            .filter(i -> nodes.get(i).operation() instanceof Operation.Window)
            .boxed()
            .toList();
    numbered = found.size() > 1;
    if (numbered) {
      place("window", Type.INT64, List.of());
    }
    found.forEach(this::add);
  }

  List<Window> windows() {
    return windows;
  }

  /** A Struct. */
  Type type() {
    return Type.struct(names, types);
  }

  Row rowOf(Window window, Row result) {
    @Nullable Object[] values = new Object[names.size()];
    if (numbered) {
      values[0] = (long) window.number();
    }
    for (int i = 0; i < window.columns().size(); i++) {
      values[window.columns().get(i)] = result.values()[i];
    }
    return Row.of(values);
  }

  private void add(int node) {
    Operation.Window shape = (Operation.Window) nodes.get(node).operation();
    List<Integer> columns = new ArrayList<>();
    for (Expression key : shape.keys()) {
      String name =
          selection(node, columns.size())
              .map(Selected::name)
              .or(
                  () ->
                      key instanceof Expression.Column column
                          ? nameIn(nodes.get(node).inputs().get(0), column.index())
                          : Optional.empty())
              .orElse("key");
      columns.add(place(name, key.type(), columns));
    }
    columns.add(place("window_start", Type.TIMESTAMP, columns));
    columns.add(place("window_end", Type.TIMESTAMP, columns));
    int first = columns.size();
    shape.aggregates().forEach(aggregate -> columns.add(-1));
    // The plan has its own order, and users expect that of their SELECT.
    IntStream.range(first, columns.size())
        .boxed()
        .sorted(
            Comparator.comparingInt(
                column -> selection(node, column).map(Selected::place).orElse(Integer.MAX_VALUE)))
        .forEachOrdered(
            column -> {
              Aggregate aggregate = shape.aggregates().get(column - first);
              String name =
                  selection(node, column)
                      .map(Selected::name)
                      .orElse(aggregate.method().name().toLowerCase(Locale.ROOT));
              columns.set(column, place(name, aggregate.type(), columns));
            });
    windows.add(
        new Window(windows.size() + 1, requireNonNull(nodes.get(node).uid()), shape, columns));
  }

  /** Windows share a column if their values agree in name and type. */
  private int place(String name, Type given, List<Integer> taken) {
    Type type = given.withOptional(true);
    for (int number = 1; ; number++) {
      String candidate = number == 1 ? name : name + "_" + number;
      int index = names.indexOf(candidate);
      if (index < 0) {
        names.add(candidate);
        types.add(type);
        return names.size() - 1;
      }
      if (types.get(index).equals(type) && !taken.contains(index) && !(numbered && index == 0)) {
        return index;
      }
    }
  }

  private Optional<Selected> selection(int node, int column) {
    for (int next = node + 1; next < nodes.size(); next++) {
      if (nodes.get(next).inputs().contains(node)) {
        if (nodes.get(next).operation() instanceof Operation.Project project) {
          return IntStream.range(0, project.values().size())
              .filter(
                  i ->
                      project.values().get(i) instanceof Expression.Column selected
                          && selected.index() == column)
              .mapToObj(i -> new Selected(i, project.names().get(i)))
              .filter(selected -> !selected.name().matches("(?:column[0-9]+)?"))
              .findFirst();
        }
        return nodes.get(next).operation() instanceof Operation.Filter
            ? selection(next, column)
            : Optional.empty();
      }
    }
    return Optional.empty();
  }

  private Optional<String> nameIn(int node, int column) {
    Operation operation = nodes.get(node).operation();
    if (operation instanceof Operation.Filter) {
      return nameIn(nodes.get(node).inputs().get(0), column);
    }
    List<String> known =
        operation instanceof Operation.Scan scan ? scan.decoding().columns().names() : List.of();
    return (operation instanceof Operation.Project project ? project.names() : known)
        .stream().skip(column).findFirst().filter(name -> !name.isEmpty());
  }
}
