package dev.streamq.job.graph;

import static java.util.stream.Collectors.toCollection;

import dev.streamq.error.StreamQException;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.replay.UpdatedTables;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks the state in a snapshot for which a new job has no operator. Flink would drop it. */
final class UnclaimedState {

  private UnclaimedState() {}

  /**
   * The uid of a sink. Its state names transactions, so it must never reach a sink on another
   * cluster or with another prefix.
   */
  static String sinkUid(TopicWrite write, int index) {
    String source = write.cluster().dataSource();
    return "write:" + write.topics().get(0) + ":" + index + (source == null ? "" : ":" + source);
  }

  /**
   * Throws unless a change has removed each of these operators on purpose, or it has done its work
   * after a replay.
   */
  static void requireRemoved(Set<String> unclaimed, JobSpec spec) {
    List<QueryPlan> earlier = spec.earlierPlans().get();
    Set<String> removed =
        earlier.stream().flatMap(UnclaimedState::uidsOf).collect(toCollection(HashSet::new));
    uidsOf(spec.plan()).forEach(removed::remove);
    List<String> unexplained =
        unclaimed.stream()
            .map(
                uid ->
                    uid.startsWith(Snapshot.COMMITTER_PREFIX)
                        ? uid.substring(Snapshot.COMMITTER_PREFIX.length())
                        : uid)
            .filter(uid -> !uid.startsWith(RedriveMark.UID_PREFIX))
            .filter(uid -> !uid.endsWith("_" + UpdatedTables.OPERATOR))
            .filter(
                uid ->
                    removed.stream()
                        .noneMatch(
                            gone ->
                                uid.equals(gone)
                                    || uid.startsWith(gone + ":")
                                    || uid.startsWith(gone + "_")))
            .filter(
                uid ->
                    Stream.concat(earlier.stream(), Stream.of(spec.plan()))
                        .noneMatch(plan -> comesWithOptions(uid, plan)))
            .sorted()
            .toList();
    if (!unexplained.isEmpty()) {
      throw new StreamQException(
          StreamQException.Code.UNREADABLE,
          "The checkpoint has state that no operator of the query would take, although no change to the query removed these operators: "
              + String.join(", ", unexplained)
              + ".");
    }
  }

  private static Stream<String> uidsOf(QueryPlan plan) {
    Stream<String> nodes =
        plan.body() instanceof YqlPlan yql
            ? yql.nodes().stream().flatMap(node -> Stream.ofNullable(node.uid()))
            : Stream.concat(
                plan.reads().stream().map(TopicRead::uid),
                FlinkSqlNode.allOf((FlinkSqlPlan) plan.body()).stream()
                    .map(node -> Integer.toString(node.id())));
    return Stream.concat(
        nodes,
        IntStream.range(0, plan.writes().size())
            .mapToObj(index -> sinkUid(plan.writes().get(index), index)));
  }

  /**
   * Whether the uid belongs to an operator that options can add or remove: the ledger, or the sink
   * for dead letters, which is numbered after the plan's own sinks.
   */
  private static boolean comesWithOptions(String uid, QueryPlan plan) {
    return uid.equals(SkipRecord.UID)
        || uid.matches("(?s)write:[^:]*:" + plan.writes().size() + "(?::.*)?");
  }
}
