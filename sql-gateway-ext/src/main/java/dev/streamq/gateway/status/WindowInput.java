package dev.streamq.gateway.status;

import static java.util.stream.Collectors.toSet;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The reads whose event time closes one window, or releases the rows of another operator that waits
 * for it. Times are in milliseconds.
 *
 * @param reads indexes among the plan's reads
 */
record WindowInput(Set<Integer> reads, long hop, long delay) {
  /** Many operators of Flink SQL have no hop, and move on with each watermark. */
  private static final long ASSUMED_HOP = 1000;

  /**
   * The inputs of the plan's windows. A YQL window that is fed only by other windows is left out.
   */
  static List<WindowInput> of(QueryPlan plan) {
    if (!(plan.body() instanceof YqlPlan yql)) {
      return FlinkSqlNode.allOf((FlinkSqlPlan) plan.body()).stream()
          .filter(FlinkSqlNode::waitsForWatermark)
          .map(
              node ->
                  new WindowInput(
                      TableTime.readsFeeding(node).stream().boxed().collect(toSet()),
                      ASSUMED_HOP,
                      0))
          .toList();
    }
    List<WindowInput> windows = new ArrayList<>();
    List<Set<Integer>> readsOf = new ArrayList<>();
    for (YqlPlan.Node node : yql.nodes()) {
      Set<Integer> reads =
          node.operation() instanceof Operation.Scan
              ? Set.of(plan.indexOfRead(node))
              : node.inputs().stream()
                  .flatMap(input -> readsOf.get(input).stream())
                  .collect(toSet());
      if (node.operation() instanceof Operation.Window window && !reads.isEmpty()) {
        windows.add(new WindowInput(reads, window.hop(), window.delay()));
        reads = Set.of();
      }
      readsOf.add(reads);
    }
    return windows;
  }

  /**
   * How far the read's watermark is behind its event time; empty if it has none. In YQL that is the
   * longest delay.
   */
  static OptionalLong delayOf(QueryPlan plan, int read) {
    if (plan.body() instanceof FlinkSqlPlan body) {
      TableTime time = TableTime.allOf(body, Instant.now()).get(read);
      return time == null
          ? OptionalLong.empty()
          : OptionalLong.of(-time.clock().watermarkOffset().orElseThrow());
    }
    return of(plan).stream()
        .filter(window -> window.reads().contains(read))
        .mapToLong(WindowInput::delay)
        .max();
  }
}
