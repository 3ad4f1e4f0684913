package dev.streamq.job.state.replay;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.Parking;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.TableTime;
import dev.streamq.runtime.guard.Lateness;
import dev.streamq.runtime.guard.TimeCut;
import dev.streamq.runtime.guard.TimeMark;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Where a warm-up leaves each node of a Flink SQL plan that goes by event time. */
final class TableCuts {
  private final TableRoles roles;
  private final Map<Integer, TimeCut> cuts = new HashMap<>();

  /** By the index of each read with a WATERMARK: the latest cut among all that share its clock. */
  private final Map<Integer, Long> arrivals = new HashMap<>();

  TableCuts(FlinkSqlPlan plan, TableRoles roles, Function<TableRoles.Timed, TimeCut> wanted) {
    this.roles = roles;
    Map<Integer, TableTime> times = TableTime.allOf(plan, Instant.now());
    Map<Integer, Long> byGroup = new HashMap<>();
    for (TableRoles.Timed timed : roles.timed()) {
      TimeCut cut = notAfterInputs(timed, wanted.apply(timed));
      cuts.put(timed.node().id(), cut);
      if (!cut.isFree()) {
        TableTime.readsFeeding(timed.node()).stream()
            .forEach(
                read ->
                    byGroup.merge(
                        requireNonNull(times.get(read)).group(), cut.closed(), Math::max));
      }
    }
    times.forEach(
        (read, time) -> arrivals.put(read, byGroup.getOrDefault(time.group(), Parking.NO_CUT)));
  }

  /** The cut that follows from the old node whose place this one takes. */
  static TimeCut after(
      TableRoles.Timed timed, TableRoles roles, WindowMatching matching, Predecessor earlier) {
    Optional<WindowRole> match = matching.matchOf(timed.role());
    if (match.isEmpty()) {
      return timed.shape() instanceof TimeShape.Grid || timed.shape() instanceof TimeShape.Session
          ? TimeCut.at(TimeCut.NONE)
          : TimeCut.FREE;
    }
    Cut ends = matching.cutOf(timed.role());
    long written = ends.least() == Cut.NEVER ? TimeCut.NONE : ends.least() - 1;
    if (ends.closed() < ends.least()) {
      return TimeCut.at(written, ends.closed() == Cut.NEVER ? TimeCut.NONE : ends.closed() - 1);
    }
    TableRoles.Timed old = earlier.timed(match.get()).orElse(null);
    if (old == null || written == TimeCut.NONE) {
      return TimeCut.at(written);
    }
    TimeMark mark = earlier.markOf(old.node().id());
    if (written < old.shape().writtenAt(mark.watermark())) {
      return TimeCut.at(written);
    }
    // What is held back or left out would be missing from a later node's state.
    boolean isLast = timed.node().isLastAmong(roles.nodes());
    if (timed.shape() instanceof TimeShape.Session now
        && old.shape() instanceof TimeShape.Session then) {
      return session(now, then, mark, isLast);
    }
    return timed.shape() instanceof TimeShape.Interval now
            && old.shape() instanceof TimeShape.Interval then
        ? join(now, then, mark, isLast)
        : TimeCut.at(written);
  }

  private static TimeCut session(
      TimeShape.Session now, TimeShape.Session then, TimeMark mark, boolean isLast) {
    long shorterBy = Math.max(0, then.length() - now.length());
    long watermark = mark.watermark() - (isLast ? 0 : shorterBy);
    return new TimeCut(
        watermark,
        watermark,
        TimeCut.NONE,
        List.of(),
        isLast && shorterBy > 0 ? then.length() : 0,
        TimeCut.NONE,
        false);
  }

  /** Each row without a partner is written once, by whichever join waits less long for it. */
  private static TimeCut join(
      TimeShape.Interval now, TimeShape.Interval then, TimeMark mark, boolean isLast) {
    long watermark = mark.watermark();
    List<Long> padded = new ArrayList<>();
    for (int input = 0; input < Math.min(now.waits().size(), then.waits().size()); input++) {
      boolean both = now.waits().get(input) >= 0 && then.waits().get(input) >= 0;
      long until =
          both
              ? Math.max(mark.paddedAt(input), mark.watermark() - then.waits().get(input))
              : TimeCut.NONE;
      watermark = both ? Math.min(watermark, until + now.waits().get(input)) : watermark;
      padded.add(until);
    }
    return new TimeCut(
        watermark, watermark, TimeCut.NONE, isLast ? padded : List.of(), 0, TimeCut.NONE, false);
  }

  /** Results that an earlier node still holds must not come too late for this one. */
  private TimeCut notAfterInputs(TableRoles.Timed timed, TimeCut wanted) {
    TimeCut cut = wanted;
    for (FlinkSqlNode node : timed.node().upstream()) {
      TimeCut before = cuts.get(node.id());
      if (before != null
          && !cut.isFree()
          && before.watermark() < cut.watermark()
          && !(roles.of(node).orElseThrow().shape() instanceof TimeShape.Grid grid
              && grid.writtenAt(cut.watermark()) <= before.watermark())) {
        cut = TimeCut.at(before.watermark(), Math.min(before.watermark(), cut.closed()));
      }
    }
    return cut;
  }

  /** The first phase of a window aggregation has the cut of the second. */
  TimeCut of(FlinkSqlNode node) {
    List<TimeCut> later =
        roles.timed().stream()
            .filter(timed -> timed.node().isFedBy(node))
            .map(timed -> requireNonNull(cuts.get(timed.node().id())))
            .toList();
    TimeCut own =
        node.lateness().equals(Optional.of(Lateness.COUNTED_LATER))
            ? new TimeCut(
                later.get(0).watermark(),
                TimeCut.NONE,
                TimeCut.NONE,
                List.of(),
                0,
                TimeCut.NONE,
                false)
            : cuts.getOrDefault(node.id(), TimeCut.FREE);
    return own.arrivingAt(
        node.reads().stream().mapToLong(this::arrivalOf).max().orElse(Parking.NO_CUT),
        later.stream().anyMatch(cut -> !cut.isFree()));
  }

  long arrivalOf(int read) {
    return arrivals.getOrDefault(read, Parking.NO_CUT);
  }

  Optional<Instant> earliest() {
    return cuts.entrySet().stream()
        .filter(
            cut ->
                !UpdatedTables.isCopy(cut.getKey())
                    && !cut.getValue().isFree()
                    && cut.getValue().watermark() != TimeCut.NONE)
        .map(cut -> Instant.ofEpochMilli(cut.getValue().watermark() + 1))
        .min(Instant::compareTo);
  }
}
