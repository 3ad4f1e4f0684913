package dev.streamq.job.state.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.streamq.job.flinksql.CompiledPlanReader;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.state.fit.NodeIds;
import dev.streamq.job.state.fit.StateFit;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.jspecify.annotations.Nullable;

/**
 * The updating results of a Flink SQL plan that a replay rebuilds. To find the keys that the old
 * body wrote to the same tables, the warm-up runs a copy of that body beside the new one.
 */
public final class UpdatedTables {
  /** The name of the operator that holds a result's rows, among those of its sink. */
  public static final String OPERATOR = "current-values";

  /**
   * One updating result.
   *
   * @param copies the ids that the old body's sinks for its table have in the warm-up; empty if its
   *     keys are not known
   * @param written whether the old body wrote to its table
   */
  public record Result(FlinkSqlNode sink, List<Integer> copies, boolean written) {}

  private final QueryPlan plan;
  private final @Nullable QueryPlan earlier;
  private final List<Result> results = new ArrayList<>();
  private final Set<Integer> copied = new HashSet<>();
  private final List<String> remarks = new ArrayList<>();

  public UpdatedTables(QueryPlan plan, @Nullable QueryPlan earlier) {
    this.plan = plan;
    this.earlier = earlier;
    for (FlinkSqlNode sink : sinksOf(plan)) {
      List<FlinkSqlNode> olds = sharingTable(sink, earlier);
      if (isRebuilt(sink)) {
        add(sink, olds);
      } else if (olds.stream().anyMatch(UpdatedTables::isRebuilt)) {
        remarks.add(
            "The rows that the old body wrote to "
                + nameOf(sink)
                + " stay as they are, since the new one updates none.");
      }
    }
  }

  private void add(FlinkSqlNode sink, List<FlinkSqlNode> olds) {
    boolean known =
        !olds.isEmpty()
            && sharingTable(sink, plan).size() == 1
            && canRunTogether()
            && olds.stream()
                .allMatch(
                    old ->
                        isRebuilt(old)
                            && keyOf(old).equals(keyOf(sink))
                            && Obstacles.in(old.upstream(), requireNonNull(earlier)).isEmpty());
    if (known) {
      olds.forEach(old -> old.upstream().forEach(node -> copied.add(node.id())));
    }
    boolean written = !olds.isEmpty() || (earlier != null && earlier.body() instanceof YqlPlan);
    results.add(
        new Result(
            sink,
            known ? olds.stream().map(old -> old.id() + NodeIds.LIMIT).toList() : List.of(),
            written));
    remarks.add(
        "The table "
            + nameOf(sink)
            + " gets the current value of each key"
            + (known
                ? ", and the keys that only the old body gave are deleted."
                : written
                    ? ". The keys that only the old body gave cannot be known, so they stay."
                    : "."));
  }

  private boolean canRunTogether() {
    FlinkSqlPlan before = (FlinkSqlPlan) requireNonNull(earlier).body();
    FlinkSqlPlan after = (FlinkSqlPlan) plan.body();
    String zone = TableConfigOptions.LOCAL_TIME_ZONE.key();
    return Objects.equals(before.settings().get(zone), after.settings().get(zone))
        && after.jars().containsAll(before.jars())
        && before.systemFunctions().entrySet().stream()
            .allMatch(
                function ->
                    function
                        .getValue()
                        .equals(
                            after
                                .systemFunctions()
                                .getOrDefault(function.getKey(), function.getValue())));
  }

  private static boolean isRebuilt(FlinkSqlNode sink) {
    return sink.isUpdating() && sink.upstream().stream().anyMatch(FlinkSqlNode::keepsRows);
  }

  private static List<FlinkSqlNode> sinksOf(@Nullable QueryPlan plan) {
    return plan != null && plan.body() instanceof FlinkSqlPlan body
        ? FlinkSqlNode.allOf(body).stream().filter(FlinkSqlNode::isSink).toList()
        : List.of();
  }

  private static List<FlinkSqlNode> sharingTable(FlinkSqlNode sink, @Nullable QueryPlan plan) {
    return sinksOf(plan).stream()
        .filter(other -> StateFit.targetOf(other).equals(StateFit.targetOf(sink)))
        .toList();
  }

  private static String nameOf(FlinkSqlNode sink) {
    return FlinkSqlTable.writtenBy(sink).name();
  }

  /** The names and types of the columns by which a row is known. */
  private static List<String> keyOf(FlinkSqlNode sink) {
    StoredTable table = FlinkSqlTable.writtenBy(sink).stored();
    return (table.primaryKey().isEmpty() ? table.columns() : table.primaryKey())
        .stream()
            .map(name -> name + " " + table.types().get(table.columns().indexOf(name)))
            .toList();
  }

  public List<Result> results() {
    return results;
  }

  public List<String> remarks() {
    return remarks;
  }

  public static boolean isCopy(int node) {
    return node >= NodeIds.LIMIT;
  }

  /** For each read of the copy, the uid of the old read. */
  public Map<String, List<String>> copiedReads() {
    return copiedNodes().stream()
        .filter(node -> node.read().isPresent())
        .collect(toMap(node -> copyOfRead(node).uid(), node -> List.of(oldRead(node).uid())));
  }

  private List<FlinkSqlNode> copiedNodes() {
    return copied.isEmpty()
        ? List.of()
        : FlinkSqlNode.allOf((FlinkSqlPlan) requireNonNull(earlier).body()).stream()
            .filter(node -> copied.contains(node.id()))
            .toList();
  }

  private TopicRead oldRead(FlinkSqlNode scan) {
    return requireNonNull(earlier).reads().get(scan.read().orElseThrow());
  }

  private TopicRead copyOfRead(FlinkSqlNode scan) {
    return oldRead(scan).withOrdinal(scan.id() + NodeIds.LIMIT);
  }

  /** The plan, with the copy added. */
  public QueryPlan withCopy() {
    if (copied.isEmpty()) {
      return plan;
    }
    FlinkSqlPlan before = (FlinkSqlPlan) requireNonNull(earlier).body();
    FlinkSqlPlan after = (FlinkSqlPlan) plan.body();
    ObjectNode compiled = after.compiled().deepCopy();
    List<TopicRead> reads = new ArrayList<>(plan.reads());
    for (FlinkSqlNode node : copiedNodes()) {
      ObjectNode json = node.json().deepCopy();
      compiled.withArray("nodes").add(json.put("id", node.id() + NodeIds.LIMIT));
      if (node.isSink()) {
        json.withObject("/dynamicTableSink/table/resolvedTable/options").remove(KafkaTable.INDEX);
      }
      if (node.read().isPresent()) {
        json.withObject("/scanTableSource/table/resolvedTable/options")
            .put(KafkaTable.INDEX, Integer.toString(reads.size()));
        reads.add(copyOfRead(node));
      }
    }
    CompiledPlanReader.renumbered(before.compiled().deepCopy(), id -> id + NodeIds.LIMIT)
        .path("edges")
        .valueStream()
        .filter(edge -> copied.contains(edge.path("target").asInt() - NodeIds.LIMIT))
        .forEach(compiled.withArray("edges")::add);
    Map<String, String> functions = new TreeMap<>(before.systemFunctions());
    functions.putAll(after.systemFunctions());
    return plan.with(new FlinkSqlPlan(compiled, after.settings(), functions, after.jars()), reads);
  }
}
