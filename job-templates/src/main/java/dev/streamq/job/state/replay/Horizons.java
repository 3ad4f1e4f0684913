package dev.streamq.job.state.replay;

import dev.streamq.connector.source.time.EventTime;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.runtime.guard.Lateness;
import dev.streamq.runtime.window.Cut;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * For a replay of a Flink SQL plan: the earliest event time from which each node's rows are needed.
 */
final class Horizons {
  private static final long NOT_NEEDED = Long.MAX_VALUE;

  /** As in {@link Need}. */
  private record From(long time, long enough, String holder) {
    From and(From other) {
      return new From(
          Math.min(time, other.time),
          Math.min(enough, other.enough),
          other.enough < enough ? other.holder : holder);
    }
  }

  private final FlinkSqlPlan plan;
  private final TableRoles roles;
  private final Map<Integer, From> needed = new HashMap<>();

  /**
   * {@code firstResult} gives the time of the first result that a node has yet to write, or {@link
   * TimeShape#ALWAYS}.
   */
  Horizons(
      FlinkSqlPlan plan,
      TableRoles roles,
      Set<Integer> rebuiltSinks,
      ToLongFunction<FlinkSqlNode> firstResult) {
    this.plan = plan;
    this.roles = roles;
    for (int i = roles.nodes().size() - 1; i >= 0; i--) {
      FlinkSqlNode node = roles.nodes().get(i);
      for (int input = 0; input < node.inputs().size(); input++) {
        From from =
            rebuiltSinks.contains(node.id())
                ? new From(TimeShape.ALWAYS, TimeShape.ALWAYS, "")
                : inputOf(node, input, firstResult);
        if (from != null) {
          needed.merge(node.inputs().get(input).id(), from, From::and);
        }
      }
    }
  }

  private @Nullable From inputOf(
      FlinkSqlNode node, int input, ToLongFunction<FlinkSqlNode> firstResult) {
    From later = needed.get(node.id());
    if (!node.keepsRows() || node.lateness().equals(Optional.of(Lateness.COUNTED_LATER))) {
      return later;
    }
    TimeShape shape = roles.of(node).map(TableRoles.Timed::shape).orElse(null);
    if (shape == null) {
      return new From(TimeShape.ALWAYS, TimeShape.ALWAYS, node.title());
    }
    long own = firstResult.applyAsLong(node);
    long time = back(shape, input, Math.min(own, later == null ? NOT_NEEDED : later.time()));
    long enough = back(shape, input, Math.min(own, later == null ? NOT_NEEDED : later.enough()));
    return new From(
        skipsRows(node) ? TimeShape.ALWAYS : time,
        enough,
        later != null && later.enough() < own && !later.holder().isEmpty()
            ? later.holder()
            : node.title());
  }

  private static long back(TimeShape shape, int input, long time) {
    return time == TimeShape.ALWAYS ? time : shape.neededFrom(time, input);
  }

  /** If a match uses up its rows, which rows match depends on all matches before. */
  private static boolean skipsRows(FlinkSqlNode node) {
    return node.type().equals("match")
        && !node.json().at("/matchSpec/after/value").asText().equals("SKIP_TO_NEXT_ROW");
  }

  boolean isNeeded(FlinkSqlNode node) {
    return needed.containsKey(node.id());
  }

  Optional<Need> of(FlinkSqlNode scan) {
    From from = needed.get(scan.id());
    if (from == null) {
      return Optional.empty();
    }
    TableTime time =
        TableTime.followsRows(scan)
            ? TableTime.allOf(plan, Instant.now()).get(scan.read().orElseThrow())
            : null;
    LongUnaryOperator onClock =
        row ->
            time == null || row == TimeShape.ALWAYS ? Cut.NEVER : row - time.clock().aheadMillis();
    return Optional.of(
        new Need(
            onClock.applyAsLong(from.time()),
            onClock.applyAsLong(from.enough()),
            EventTime.MAX_AHEAD_MILLIS,
            roles.clockOf(scan),
            from.holder(),
            useOf(scan),
            UpdatedTables.isCopy(scan.id())));
  }

  private static Need.Use useOf(FlinkSqlNode scan) {

    if (scan.connector().equals("upsert-kafka")) {
      return Need.Use.TABLE;
    }
    return scan.table().at("/resolvedTable/options").has("scan.startup.mode")
        ? Need.Use.STREAM
        : Need.Use.WHOLE_STREAM;
  }
}
