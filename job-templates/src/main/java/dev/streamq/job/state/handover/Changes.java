package dev.streamq.job.state.handover;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.ReadFrom;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.fit.ShapeFit;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.job.state.replay.Obstacles;
import dev.streamq.job.state.replay.Predecessor;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.job.state.replay.WindowMatching;
import dev.streamq.runtime.window.WindowRole;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what a change would do to a query's state, without making the change. */
public final class Changes {
  private final DataSources sources;
  private final Supplier<Predecessor> predecessor;

  /**
   * {@code predecessor} reads the query's newest snapshot. It is called only if its state is in
   * question.
   */
  public Changes(DataSources sources, Supplier<Predecessor> predecessor) {
    this.sources = sources;
    this.predecessor = predecessor;
  }

  /** The lineage of a query that has no earlier checkpoint to continue from. */
  public static Lineage fresh(int generation, QueryPlan plan, GivenOptions given) {
    return starting(generation, plan, given.readFrom(), given.outputFrom());
  }

  private static Lineage starting(
      int generation, QueryPlan plan, @Nullable ReadFrom readFrom, @Nullable Long outputFrom) {
    if (outputFrom == null) {
      return new Lineage(generation, readFrom);
    }
    if (plan.checkpointsDisabled()) {
      throw StreamQException.invalid(
          "OUTPUT_FROM needs checkpoints. Remove it, or PRAGMA ydb.DisableCheckpoints.");
    }
    if (!Replay.hasState(plan) && Obstacles.in(plan).isEmpty()) {
      return new Lineage(
          generation, requireNonNullElse(readFrom, ReadFrom.at(Instant.ofEpochMilli(outputFrom))));
    }
    Obstacles.in(plan)
        .ifPresent(
            obstacle -> {
              throw StreamQException.invalid(
                  "OUTPUT_FROM needs a time that is in the messages, and "
                      + obstacle
                      + ". Use READ_FROM.");
            });
    return new Lineage(generation, readFrom, true, outputFrom);
  }

  private static boolean canRebuild(QueryPlan plan) {
    return !plan.checkpointsDisabled() && Obstacles.in(plan).isEmpty();
  }

  /**
   * The verdict on going from one plan to another.
   *
   * @param from null if the stored plan cannot be read
   * @param generation the number to use if the state cannot stay as it is
   */
  public Change assess(
      Lineage current,
      Started started,
      @Nullable QueryPlan from,
      QueryPlan to,
      GivenOptions given,
      int generation) {
    boolean applied = started.generation() == current.generation();
    boolean hasState = started.checkpointed() && (applied || hasStateToRebuild(current));
    if (given.keepsState()) {
      return keptByShape(current, hasState, from, to);
    }
    if (!given.movesStart() && from != null && StateFit.fits(from, to)) {
      Change kept =
          kept(
              given.force() && current.whole() ? current.replaying(false) : current,
              hasState,
              from,
              to);
      return kept.verdict() == Verdict.KEEP_STATE && current.needsWarmUp(started)
          ? new Change(
              Verdict.REPLAY,
              "The replay that an earlier statement asked for has yet to run.",
              kept.lineage())
          : kept;
    }

    Lineage next = next(applied ? null : current, from, to, given, generation);
    Optional<String> loss = hasState ? certainLoss(from, to, next) : Optional.empty();
    if (loss.isPresent()) {
      return Change.losing(loss.get(), next);
    }
    boolean leavesState = hasState && hasMoreThanOffsets(requireNonNull(from));
    return uncertain(next, started, leavesState, from, to);
  }

  /**
   * The verdict where it depends on the last snapshot and the topics. {@code leavesState} says
   * whether the query has more than offsets now.
   */
  private Change uncertain(
      Lineage next, Started started, boolean leavesState, @Nullable QueryPlan from, QueryPlan to) {
    if (started.checkpointed()
        && next.readFrom() == null
        && canRebuild(to)
        && (leavesState || Replay.hasState(to))) {
      return rebuilt(next, from, to);
    }
    return next.replays()
        ? replayed(to, next, null)
        : new Change(Verdict.KEEP_STATE, withoutState(started, next), next);
  }

  /**
   * Whether a replay that has not started yet is due to rebuild state of the last snapshot. That is
   * still state which a further change could lose.
   */
  private boolean hasStateToRebuild(Lineage pending) {
    return pending.replays() && pending.readFrom() == null && predecessor.get().hasState();
  }

  private static boolean hasMoreThanOffsets(QueryPlan plan) {
    return Replay.hasState(plan)
        || (plan.body() instanceof FlinkSqlPlan body
            && FlinkSqlNode.allOf(body).stream().anyMatch(FlinkSqlNode::isForeign));
  }

  /**
   * The lineage of the new generation. If {@code from} has never run, {@code pending} is its
   * lineage, whose start position still applies unless the statement gives another.
   */
  private static Lineage next(
      @Nullable Lineage pending,
      @Nullable QueryPlan from,
      QueryPlan to,
      GivenOptions given,
      int generation) {
    Lineage start =
        pending == null || given.movesStart()
            ? fresh(generation, to, given)
            : starting(generation, to, pending.readFrom(), pending.outputFrom());
    return start.withPredecessors(predecessors(from, to, pending));
  }

  private static Map<String, List<String>> predecessors(
      @Nullable QueryPlan from, QueryPlan to, @Nullable Lineage pending) {
    Map<String, List<String>> predecessors = new HashMap<>();
    if (from != null
        && from.body() instanceof YqlPlan before
        && to.body() instanceof YqlPlan after) {
      predecessors.putAll(after.predecessorsIn(before));
    } else if (from != null
        && from.body() instanceof FlinkSqlPlan
        && to.body() instanceof FlinkSqlPlan) {
      predecessors.putAll(StateFit.predecessors(from, to));
    }
    if (pending != null) {
      predecessors.values().removeIf(olds -> !pending.predecessors().keySet().containsAll(olds));
      predecessors.replaceAll(
          (uid, olds) ->
              olds.stream()
                  .flatMap(old -> requireNonNull(pending.predecessors().get(old)).stream())
                  .distinct()
                  .toList());
    }
    return predecessors;
  }

  private Change keptByShape(
      Lineage current, boolean hasState, @Nullable QueryPlan from, QueryPlan to) {
    Map<String, String> olds = ShapeFit.require(from, to);
    Map<String, String> stored = new HashMap<>(olds);
    stored.replaceAll((uid, old) -> current.storedUidOf(old));
    stored.entrySet().removeIf(uid -> uid.getKey().equals(uid.getValue()));
    Lineage next = current.withStoredUids(stored);
    return (hasState
            ? dropping(next, requireNonNull(from), to, olds.values())
            : Optional.<Change>empty())
        .orElse(
            new Change(
                Verdict.KEEP_STATE,
                "The state is kept as the old body computed it, and the new body goes on from there.",
                next));
  }

  /** The verdict if the new plan keeps some state, and has no use for the rest. */
  private Optional<Change> dropping(
      Lineage current, QueryPlan from, QueryPlan to, Collection<String> keptWindows) {
    List<WindowRole> removed =
        WindowRole.allOf(from).values().stream()
            .filter(role -> !keptWindows.contains(role.uid()))
            .toList();
    if (!removed.isEmpty()) {
      return Optional.of(Change.losing(WindowMatching.describeRemoved(removed), current));
    }
    List<FlinkSqlNode> nodes = StateFit.removed(from, to);
    if (nodes.isEmpty()) {
      return Optional.empty();
    }
    List<String> losses =
        Stream.concat(
                nodes.stream()
                    .filter(FlinkSqlNode::holdsUnwrittenRows)
                    .map(Replay::describeRemoved),
                predecessor.get().irreplaceable(nodes).stream())
            .distinct()
            .toList();
    if (!losses.isEmpty()) {
      return Optional.of(Change.losing(String.join("; ", losses), current));
    }
    String unused =
        nodes.stream()
            .filter(FlinkSqlNode::keepsRows)
            .map(FlinkSqlNode::title)
            .distinct()
            .collect(joining(" and "));
    return unused.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Change(
                Verdict.REPLAY,
                "The state that the new body needs is kept, so no message is read again. That of "
                    + unused
                    + " is dropped.",
                current));
  }

  private Change kept(Lineage current, boolean hasState, QueryPlan from, QueryPlan to) {
    Optional<Change> dropping =
        hasState ? dropping(current, from, to, to.windowUids()) : Optional.empty();
    if (dropping.isPresent()) {
      return dropping.get();
    }
    String reason =
        to.windowUids().isEmpty()
            ? "What the query stores fits the new plan, so its offsets and any state are kept."
            : "The windows and their input are unchanged, so the offsets and the open windows are kept.";
    return new Change(Verdict.KEEP_STATE, reason, current);
  }

  private static Optional<String> certainLoss(
      @Nullable QueryPlan from, QueryPlan to, Lineage next) {
    if (from == null) {
      return Optional.of(
          "the stored plan cannot be read, so its state cannot be carried over to the new plan");
    }
    if (to.checkpointsDisabled()) {
      return Optional.of(
          "without checkpoints the query keeps nothing, not even offsets, over a restart");
    }
    String holders =
        from.body() instanceof FlinkSqlPlan body
            ? FlinkSqlNode.allOf(body).stream()
                .filter(node -> node.keepsRows() || node.isForeign())
                .map(FlinkSqlNode::title)
                .distinct()
                .collect(joining(", "))
            : String.join(", ", from.stateHolders());
    if (next.readFrom() != null) {
      return holders.isEmpty()
          ? Optional.empty()
          : Optional.of("READ_FROM empties the state of " + holders);
    }
    return Obstacles.in(to)
        .filter(any -> hasMoreThanOffsets(from))
        .map(
            obstacle ->
                "the plan differs, so the offsets can be kept but not the state of "
                    + holders
                    + ": "
                    + obstacle);
  }

  private static String withoutState(Started started, Lineage next) {
    if (next.readFrom() != null) {
      return "The query has no state to lose. It starts over with " + next.readFrom().sql() + ".";
    }
    return started.checkpointed()
        ? "The query has no state but its offsets, which are kept."
        : "The query has no state.";
  }

  private Change rebuilt(Lineage next, @Nullable QueryPlan from, QueryPlan to) {
    Predecessor earlier = predecessor.get();
    if (earlier.withoutCut().isPresent()) {
      return Change.losing(earlier.withoutCut().get(), next);
    }
    if (!earlier.isFlinkSql()
        && !earlier.hasState()
        && !next.replays()
        && (from == null || !from.windowUids().isEmpty())) {
      return new Change(
          Verdict.KEEP_STATE, "The offsets are kept. The windows have not begun yet.", next);
    }
    return replayed(to, next, earlier);
  }

  private Change replayed(QueryPlan plan, Lineage next, @Nullable Predecessor earlier) {
    Handover handover = new Handover(plan, next.replaying(false), earlier, sources);
    Replay replay = requireNonNull(handover.replay());
    ReplayEstimate estimate = new ReplayEstimate();
    for (TopicRead read : replay.plan().reads()) {
      ReadSettings declared =
          ReadSettings.of(read.topics(), sources.clientProperties(read.cluster()));
      estimate.add(handover.start(read, declared), handover.parking(read, declared, true));
    }
    List<String> losses = handover.losses();
    Lineage lineage = Replay.hasState(plan) ? next.replaying(losses.isEmpty()) : next;
    if (!losses.isEmpty()) {
      return Change.losing(String.join("; ", losses), lineage);
    }
    String finding =
        Replay.hasState(plan)
            ? resultsWritten(replay, next.outputFrom()) + " " + estimate.text(plan)
            : "The new body needs no state, so no message is read again. The old body's state is dropped.";
    return new Change(Verdict.REPLAY, finding, handover.remarks(), lineage);
  }

  private static String resultsWritten(Replay replay, @Nullable Long outputFrom) {
    if (replay.plan().body() instanceof FlinkSqlPlan) {
      return outputFrom != null
          ? "The results from "
              + Instant.ofEpochMilli(outputFrom)
              + " on are written, each complete, and no earlier ones."
          : "The state differs, and is built again."
              + replay
                  .earliestCut()
                  .map(cut -> " The new body writes the results after about " + cut + ".")
                  .orElse("");
    }
    return outputFrom != null
        ? "The windows that end at or after "
            + Instant.ofEpochMilli(outputFrom)
            + " are written, each complete."
        : replay
            .earliestCut()
            .map(
                cut ->
                    "The windows differ. Those that end after about "
                        + cut
                        + " are computed in full by the new body.")
            .orElse(
                "The windows differ, and none has closed so far. The new body computes all of them, going back to where the query began to read.");
  }
}
