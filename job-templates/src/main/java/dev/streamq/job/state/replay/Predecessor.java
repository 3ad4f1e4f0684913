package dev.streamq.job.state.replay;

import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.runtime.guard.TimeCut;
import dev.streamq.runtime.guard.TimeMark;
import dev.streamq.runtime.window.Cut;
import dev.streamq.runtime.window.WindowMark;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The job that a change replaces: its plan, and its newest snapshot. */
public final class Predecessor {
  private final @Nullable QueryPlan plan;
  private final Progress progress;
  private final @Nullable TableRoles tables;

  /** {@code plan} is null if it cannot be read. */
  public Predecessor(@Nullable QueryPlan plan, Progress progress) {
    this.plan = plan;
    this.progress = progress;
    this.tables = plan != null && plan.body() instanceof FlinkSqlPlan ? new TableRoles(plan) : null;
  }

  public @Nullable QueryPlan plan() {
    return plan;
  }

  public Progress progress() {
    return progress;
  }

  public boolean isFlinkSql() {
    return tables != null;
  }

  public boolean hasState() {
    return tables == null
        ? !progress.windows().isEmpty()
        : tables.nodes().stream().anyMatch(FlinkSqlNode::keepsRows);
  }

  /** Its operators that go by event time, each with the time up to which it has written. */
  public List<WindowMark> marks() {
    return tables == null
        ? progress.windows()
        : tables.timed().stream()
            .map(
                timed -> {
                  TimeMark mark = markOf(timed.node().id());
                  long written =
                      Math.max(
                          mark.written(),
                          mark.watermark() == TimeCut.NONE
                              ? TimeCut.NONE
                              : timed.shape().writtenAt(mark.watermark()));
                  long end = written == TimeCut.NONE ? Cut.NEVER : written + 1;
                  return new WindowMark(
                      timed.role(),
                      Cut.at(
                          end,
                          mark.watermark() == TimeCut.NONE
                              ? Cut.NEVER
                              : Math.min(end, mark.watermark() + 1)));
                })
            .toList();
  }

  TimeMark markOf(int node) {
    return storedMark(node).orElse(TimeMark.of(List.of(), List.of()));
  }

  private Optional<TimeMark> storedMark(int node) {
    return progress.timeMarks().entrySet().stream()
        .filter(mark -> mark.getKey().startsWith(node + "_"))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  Optional<TableRoles.Timed> timed(WindowRole role) {
    return tables == null ? Optional.empty() : tables.of(role);
  }

  /** Whether rows wait in it for results that are yet to be written. */
  public boolean waits(WindowRole role) {
    return timed(role).map(timed -> timed.node().waitsForWatermark()).orElse(true);
  }

  /** Whether one feeds the other in a Flink SQL plan. */
  boolean areChained(WindowRole one, WindowRole other) {
    return timed(one)
        .flatMap(
            first ->
                timed(other)
                    .map(
                        second ->
                            first.node().isFedBy(second.node())
                                || second.node().isFedBy(first.node())))
        .orElse(false);
  }

  /** Why the cut cannot be known, if it cannot. */
  public Optional<String> withoutCut() {
    return Stream.ofNullable(tables)
        .flatMap(all -> all.timed().stream())
        .filter(timed -> storedMark(timed.node().id()).isEmpty())
        .findFirst()
        .map(
            timed ->
                "the checkpoint is from an earlier release, and does not say how far "
                    + timed.node().title()
                    + " has written. To lose nothing, start the query once as it is, and then change it");
  }

  /** What it holds that is in no topic. */
  public List<String> irreplaceable() {
    return tables == null ? List.of() : irreplaceable(tables.nodes());
  }

  /** Of these nodes of its plan. */
  public List<String> irreplaceable(List<FlinkSqlNode> nodes) {
    return nodes.stream()
        .filter(
            node ->
                !node.isForeign()
                    || progress.statefulUids().stream()
                        .anyMatch(
                            uid ->
                                uid.matches(
                                    "(?:.*: )?"
                                        + node.id()
                                        + "_(?!upsert-materialize|"
                                        + UpdatedTables.OPERATOR
                                        + ").*")))
        .flatMap(node -> Obstacles.heldBy(node).stream())
        .distinct()
        .toList();
  }
}
