package dev.streamq.job.state.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.state.fit.NodeIds;
import dev.streamq.runtime.guard.TimeCut;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a replay of a plan needs and where it ends, as far as that follows from the plans and the
 * last snapshot.
 */
public final class Replay {
  /** No YQL window closes beyond its own cut, so its reads need none. */
  private static final long BEYOND_ALL_CUTS = Long.MAX_VALUE / 2;

  private final QueryPlan plan;
  private final @Nullable Long outputFrom;
  private final @Nullable Predecessor earlier;
  private final UpdatedTables tables;
  private final TableRoles roles;
  private final WindowMatching matching;
  private final @Nullable Cuts windowCuts;
  private final @Nullable TableCuts tableCuts;
  private final @Nullable Horizons horizons;

  public Replay(QueryPlan wanted, @Nullable Long outputFrom, @Nullable Predecessor earlier) {
    this.outputFrom = outputFrom;
    this.earlier = earlier;
    tables = new UpdatedTables(wanted, earlier == null ? null : earlier.plan());
    plan = tables.withCopy();
    roles = new TableRoles(plan);
    Map<Integer, WindowRole> windows = WindowRole.allOf(plan);
    matching =
        new WindowMatching(
            Stream.concat(windows.values().stream(), ownTimed().map(TableRoles.Timed::role))
                .toList(),
            earlier == null ? List.of() : earlier.marks(),
            (one, other) -> earlier != null && earlier.areChained(one, other));
    if (plan.body() instanceof FlinkSqlPlan body) {
      windowCuts = null;
      tableCuts = new TableCuts(body, roles, this::wantedCut);
      horizons =
          new Horizons(
              body,
              roles,
              tables.results().stream()
                  .flatMap(
                      result ->
                          Stream.concat(Stream.of(result.sink().id()), result.copies().stream()))
                  .collect(toSet()),
              this::firstResultOf);
    } else {
      windowCuts =
          new Cuts(
              (YqlPlan) plan.body(),
              node ->
                  outputFrom == null
                      ? matching.cutOf(requireNonNull(windows.get(node)))
                      : Cut.at(outputFrom - 1, Cut.NEVER));
      tableCuts = null;
      horizons = null;
    }
  }

  /** Whether the plan has state that is computed from its input. */
  public static boolean hasState(QueryPlan plan) {
    return plan.body() instanceof FlinkSqlPlan body
        ? FlinkSqlNode.allOf(body).stream().anyMatch(FlinkSqlNode::keepsRows)
        : !plan.windowUids().isEmpty();
  }

  private Stream<TableRoles.Timed> ownTimed() {
    return roles.timed().stream().filter(timed -> !UpdatedTables.isCopy(timed.node().id()));
  }

  private TimeCut wantedCut(TableRoles.Timed timed) {
    if (UpdatedTables.isCopy(timed.node().id())) {
      return TimeCut.at(
          requireNonNull(earlier).markOf(timed.node().id() - NodeIds.LIMIT).watermark());
    }
    if (outputFrom != null) {
      // A window's results have the time just before its end.
      boolean isWindow =
          timed.shape() instanceof TimeShape.Grid || timed.shape() instanceof TimeShape.Session;
      return writesFrom().isPresent()
          ? TimeCut.FREE
          : TimeCut.at(outputFrom - (isWindow ? 2 : 1), TimeCut.NONE);
    }
    return earlier == null ? TimeCut.FREE : TableCuts.after(timed, roles, matching, earlier);
  }

  private long firstResultOf(FlinkSqlNode node) {
    TimeCut cut = cutOf(node);
    if (cut.isFree()) {
      return requireNonNullElse(outputFrom, TimeShape.ALWAYS);
    }
    return cut.watermark() == TimeCut.NONE ? TimeShape.ALWAYS : cut.watermark() + 1;
  }

  /**
   * With OUTPUT_FROM, a plan that writes each result as soon as its rows arrive does so for the
   * messages written from that time on.
   */
  public Optional<Instant> writesFrom() {
    boolean waits =
        plan.body() instanceof YqlPlan
            || ownTimed().anyMatch(timed -> !(timed.shape() instanceof TimeShape.Interval));
    return waits || outputFrom == null
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(outputFrom));
  }

  /** What the warm-up runs. */
  public QueryPlan plan() {
    return plan;
  }

  public UpdatedTables tables() {
    return tables;
  }

  public Cut cutOfWindow(int node) {
    return requireNonNull(windowCuts).of(node);
  }

  public TimeCut cutOf(FlinkSqlNode node) {
    return requireNonNull(tableCuts).of(node);
  }

  /** As {@link Parking#cut}. */
  public long cutOfRead(int read) {
    return tableCuts == null ? BEYOND_ALL_CUTS : tableCuts.arrivalOf(read);
  }

  public Optional<Instant> earliestCut() {
    return tableCuts == null ? requireNonNull(windowCuts).earliest() : tableCuts.earliest();
  }

  /** Whether the node's rows end up in any state. */
  public boolean buildsState(FlinkSqlNode node) {
    return node.keepsRows()
        || requireNonNull(horizons).isNeeded(node)
        || (node.isSink()
            && node.isUpdating()
            && node.upstream().stream().anyMatch(FlinkSqlNode::keepsRows));
  }

  /** Empty if the read feeds no state. */
  public Optional<Need> needOf(TopicRead read) {
    if (!(plan.body() instanceof YqlPlan body)) {
      return roles.nodes().stream()
          .filter(node -> node.read().equals(OptionalInt.of(plan.reads().indexOf(read))))
          .findFirst()
          .flatMap(requireNonNull(horizons)::of);
    }
    for (int node = 0; node < body.nodes().size(); node++) {
      if (read.uid().equals(body.nodes().get(node).uid())
          && body.nodes().get(node).operation() instanceof Operation.Scan scan
          && scan.time() != null) {
        long time = requireNonNull(windowCuts).neededFrom(node).orElse(Cut.NEVER);
        return Optional.of(
            new Need(
                time,
                time,
                Need.leadOf(scan),
                WindowRole.Clock.of(scan),
                "the windows",
                Need.Use.STREAM,
                false));
      }
    }
    return Optional.empty();
  }

  /** Clauses that say what the earlier job holds, and no node of the plan would write. */
  public List<String> losses() {
    if (earlier == null) {
      return List.of();
    }
    List<WindowRole> removed =
        matching.removed().stream()
            .filter(earlier::waits)
            .filter(old -> !isUpdatedInstead(old))
            .toList();
    List<String> losses = new ArrayList<>(earlier.irreplaceable());
    movedRows().ifPresent(losses::add);
    removed.stream()
        .flatMap(old -> earlier.timed(old).stream())
        .map(timed -> describeRemoved(timed.node()))
        .distinct()
        .forEach(losses::add);
    if (!removed.isEmpty() && earlier.timed(removed.get(0)).isEmpty()) {
      losses.add(WindowMatching.describeRemoved(removed));
    }
    return losses;
  }

  /** A clause, if open windows hold rows whose place depended on when they arrived. */
  public Optional<String> movedRows() {
    return earlier != null
            && earlier.progress().windows().stream().anyMatch(mark -> mark.adjustedUntil() != null)
        ? Optional.of(
            "until they close, the open windows hold late rows that ADJUST has moved there, and a replay would not move them again")
        : Optional.empty();
  }

  public static String describeRemoved(FlinkSqlNode node) {
    return "nothing takes the place of "
        + node.title()
        + ", so the rows that wait in it for the watermark would never be written";
  }

  /** Whether an updating result counts the same topic's rows into the same table. */
  private boolean isUpdatedInstead(WindowRole old) {
    return tables.results().stream()
        .map(result -> roles.roleOf(result.sink().inputs().get(0), "", 1))
        .anyMatch(
            now ->
                !Collections.disjoint(now.topics(), old.topics())
                    && !Collections.disjoint(now.targets(), old.targets()));
  }

  /** Sentences on where the result may differ from that of a query which had run from the start. */
  public List<String> remarks() {
    List<String> remarks = new ArrayList<>(tables.remarks());
    List<FlinkSqlNode> building =
        roles.nodes().stream()
            .filter(node -> !UpdatedTables.isCopy(node.id()) && buildsState(node))
            .toList();
    if (building.stream().anyMatch(node -> node.type().equals("lookup-join"))) {
      remarks.add("Lookups see their table as it is now.");
    }
    if (building.stream()
        .anyMatch(
            node ->
                node.json().path("state").findValuesAsText("ttl").stream()
                    .anyMatch(ttl -> !ttl.startsWith("0 ")))) {
      remarks.add("The lifetime of state counts from the replay.");
    }
    if (earlier != null && ownTimed().anyMatch(this::cutsSessionsShort)) {
      remarks.add(
          "Of the sessions that are open, only the rows within one gap of the cut are sure to be written.");
    }
    if (earlier != null && ownTimed().anyMatch(this::narrowsOuterJoin)) {
      remarks.add(
          "A row whose partner only the longer interval allowed may be written once more, without a partner.");
    }
    return remarks;
  }

  private boolean narrowsOuterJoin(TableRoles.Timed timed) {
    return timed.shape() instanceof TimeShape.Interval now
        && !now.waits().isEmpty()
        && oldShapeOf(timed)
            .filter(old -> old instanceof TimeShape.Interval && old.length() > now.length())
            .isPresent();
  }

  private Optional<TimeShape> oldShapeOf(TableRoles.Timed timed) {
    return matching
        .matchOf(timed.role())
        .flatMap(requireNonNull(earlier)::timed)
        .map(TableRoles.Timed::shape);
  }

  private boolean cutsSessionsShort(TableRoles.Timed timed) {
    return oldShapeOf(timed)
        .filter(
            old ->
                old instanceof TimeShape.Session
                    && cutOf(timed.node()).sessionGap() == 0
                    && !(timed.shape() instanceof TimeShape.Session now
                        && now.length() >= old.length()))
        .isPresent();
  }
}
