package dev.streamq.job.state.replay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.TableTime;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds the nodes of a Flink SQL plan whose readings of the clock matter. The planner often carries
 * a table's processing time through a join and a ranking, only to drop it afterwards.
 */
final class ClockUse {
  private final Map<Integer, BitSet> usedColumns = new HashMap<>();

  /** Each of the nodes comes after its inputs. */
  ClockUse(List<FlinkSqlNode> nodes) {
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FlinkSqlNode node = nodes.get(i);
      BitSet used = usedInputsOf(node);
      int first = 0;
      for (FlinkSqlNode input : node.inputs()) {
        int width = input.columns().size();
        usedOf(input).or(used.get(first, first + width));
        first += width;
      }
    }
  }

  boolean readsClock(FlinkSqlNode node) {
    if (node.type().equals("calc")) {
      return usedExpressions(node).anyMatch(TableTime::hasTimeOfDay);
    }
    return (node.type().equals("window-table-function") && node.lateness().isEmpty())
        || TableTime.hasTimeOfDay(
            node.isScan() ? node.json().at("/scanTableSource/abilities") : node.json());
  }

  private BitSet usedOf(FlinkSqlNode node) {
    return usedColumns.computeIfAbsent(node.id(), any -> new BitSet());
  }

  private Stream<JsonNode> usedExpressions(FlinkSqlNode calc) {
    return Stream.concat(
        Stream.of(calc.json().path("condition")),
        usedOf(calc).stream().mapToObj(calc.json().path("projection")::path));
  }

  /** The columns of all inputs are counted in one row. */
  private BitSet usedInputsOf(FlinkSqlNode node) {
    JsonNode json = node.json();
    BitSet used = node.type().equals("calc") ? new BitSet() : (BitSet) usedOf(node).clone();
    Consumer<JsonNode> use = index -> used.set(index.asInt());
    switch (node.type()) {
      case "calc" ->
          usedExpressions(node)
              .forEach(expression -> expression.findValues("inputIndex").forEach(use));
      case "join" -> {
        json.at("/joinSpec/leftKeys").forEach(use);
        json.at("/joinSpec/rightKeys")
            .forEach(index -> used.set(node.inputs().get(0).columns().size() + index.asInt()));
        json.path("joinSpec").findValues("inputIndex").forEach(use);
      }
      case "exchange", "rank", "deduplicate" -> {
        json.path("uniqueKeys").forEach(use);
        json.at("/partition/fields").forEach(use);
        json.path("orderBy").findValues("index").forEach(use);
        json.path("rankRange").findValues("endIndex").forEach(use);
      }
      default ->
          used.set(0, node.inputs().stream().mapToInt(input -> input.columns().size()).sum());
    }
    return used;
  }
}
