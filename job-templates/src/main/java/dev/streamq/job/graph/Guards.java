package dev.streamq.job.graph;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.sink.MessageSink;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.state.replay.Replay;
import dev.streamq.job.state.replay.UpdatedTables;
import dev.streamq.runtime.guard.Guard;
import dev.streamq.runtime.guard.GuardedFactory;
import dev.streamq.runtime.guard.GuardedInput;
import dev.streamq.runtime.guard.Lateness;
import dev.streamq.runtime.guard.MutedGuard;
import dev.streamq.runtime.guard.RowGuard;
import dev.streamq.runtime.guard.SinkGuard;
import dev.streamq.runtime.guard.TimeGuard;
import dev.streamq.runtime.guard.TimestampGuard;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.jdbc.RefusedRows;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.QueryPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Puts a {@link Guard} around each operator of a job that can meet a bad or late row and cannot
 * reject it by itself.
 */
final class Guards {
  private static final Pattern UID_IN_PLAN = Pattern.compile("([0-9]{1,9})_(.+)");
  private static final String ENFORCER = "constraint-validator";
  private static final String STAMPER = "timestamp-inserter";

  /**
   * One of the job's operators that takes Flink SQL's rows.
   *
   * @param planned null if it is part of a YQL body
   * @param part its name among the operators of that node
   */
  private record Operator(
      StreamNode node,
      Transformation<?> transformation,
      List<RowType> inputs,
      @Nullable FlinkSqlNode planned,
      String part) {
    boolean isPartOfSink() {
      return planned == null || planned.type().equals("sink");
    }

    boolean writesToKafka() {
      return transformation instanceof SinkTransformation<?, ?> sink
          && sink.getSink() instanceof MessageSink;
    }

    boolean writesToDatabase() {
      return node.getOperatorFactory() instanceof SimpleOperatorFactory<?> simple
          && simple.getOperator() instanceof RefusedRows.Reporter;
    }

    boolean writes() {
      return writesToDatabase()
          || transformation instanceof LegacySinkTransformation
          || (transformation instanceof SinkTransformation<?, ?> sink
              && !(sink.getSink() instanceof DiscardingSink));
    }

    boolean isCopy() {
      return planned != null && UpdatedTables.isCopy(planned.id());
    }

    boolean checksOnly() {
      return part.equals(ENFORCER) || part.equals(STAMPER);
    }

    /**
     * Another connector's operator, or an asynchronous one, may put its input into state as it
     * arrived.
     */
    OriginTracing.Role role() {
      if (writesToKafka() || writesToDatabase()) {
        return OriginTracing.Role.USES;
      }
      if (planned == null || planned.isAsynchronous()) {
        return OriginTracing.Role.UNKNOWN;
      }
      if (checksOnly() || planned.keepsOrigins()) {
        return OriginTracing.Role.KEEPS;
      }
      if (isPartOfSink()) {
        return part.equals("upsert-materialize") || part.equals(UpdatedTables.OPERATOR)
            ? OriginTracing.Role.IGNORES
            : OriginTracing.Role.UNKNOWN;
      }
      return planned.lateness().isPresent() ? OriginTracing.Role.USES : OriginTracing.Role.IGNORES;
    }
  }

  private final StreamGraph graph;
  private final Rejector rejector;
  private final QueryPlan plan;
  private final @Nullable Replay replay;
  private final List<Operator> operators = new ArrayList<>();

  /** {@code replay} is null unless the job is a warm-up. */
  Guards(
      StreamGraph graph,
      List<Transformation<?>> sinks,
      QueryPlan plan,
      Rejector rejector,
      @Nullable Replay replay) {
    this.plan = plan;
    this.replay = replay;
    this.graph = graph;
    this.rejector = rejector;
    Map<String, Transformation<?>> byUid = new HashMap<>();
    sinks.forEach(
        sink -> sink.getTransitivePredecessors().forEach(step -> byUid.put(step.getUid(), step)));
    byUid.remove(null);
    Map<String, FlinkSqlNode> planned = new HashMap<>();
    if (plan.body() instanceof FlinkSqlPlan body) {
      FlinkSqlNode.allOf(body).forEach(node -> planned.put(Integer.toString(node.id()), node));
    }
    for (StreamNode node : graph.getStreamNodes()) {
      Transformation<?> step = byUid.get(node.getTransformationUID());
      if (step != null) {
        List<RowType> inputs =
            step.getInputs().stream()
                .flatMap(input -> Tables.rowTypeOf(input.getOutputType()).stream())
                .toList();
        Matcher uid = UID_IN_PLAN.matcher(step.getUid());
        if (!inputs.isEmpty()) {
          operators.add(
              uid.matches()
                  ? new Operator(node, step, inputs, planned.get(uid.group(1)), uid.group(2))
                  : new Operator(node, step, inputs, null, ""));
        }
      }
    }
  }

  /** {@code ledger} is null if the job skips nothing. */
  void install(@Nullable Transformation<?> ledger) {
    OriginTracing tracing =
        new OriginTracing(
            graph,
            operators.stream().collect(toMap(operator -> operator.node().getId(), Operator::role)));
    tracing.install();
    for (Operator operator : operators) {
      Guard guard = guardOf(operator, inputsOf(operator, tracing));
      if (guard == null) {
        continue;
      }
      StreamNode node = operator.node();
      node.setOperatorFactory(new GuardedFactory(requireNonNull(node.getOperatorFactory()), guard));
      if (ledger != null && !(guard instanceof TimestampGuard) && !operator.isCopy()) {
        int rejections = Transformation.getNewNodeId();
        graph.addVirtualSideOutputNode(node.getId(), rejections, Rejection.OUTPUT);
        graph.addEdge(rejections, ledger.getId(), 0);
      }
    }
    tracing.clearGraphsCache();
  }

  private static List<GuardedInput> inputsOf(Operator operator, OriginTracing tracing) {
    List<Integer> key = List.of();
    if (operator.planned() != null && operator.isPartOfSink()) {
      key = FlinkSqlTable.writtenBy(operator.planned()).keyPositions();
    }
    List<GuardedInput> inputs = new ArrayList<>();
    for (RowType type : operator.inputs()) {
      inputs.add(new GuardedInput(type, tracing.reaches(operator.node(), inputs.size()), key));
    }
    return inputs;
  }

  private @Nullable Guard guardOf(Operator operator, List<GuardedInput> inputs) {
    FlinkSqlNode planned = operator.planned();
    if (operator.writes()) {
      return new SinkGuard(inputs.get(0), rejector, tableOf(operator), !operator.writesToKafka());
    }
    if (planned == null) {
      return null;
    }
    if (replay != null && !replay.buildsState(planned)) {
      return MutedGuard.dropping();
    }
    if (replay != null && planned.type().equals("mini-batch-assigner")) {
      return MutedGuard.bypassing();
    }
    if (operator.isPartOfSink()) {
      return switch (operator.part()) {
        case ENFORCER -> RowGuard.enforcing(inputs.get(0), rejector, tableOf(operator));
        case STAMPER -> new TimestampGuard(inputs.get(0));
        default -> null;
      };
    }
    if (planned.computesRows()) {
      return RowGuard.computing(inputs.get(0), rejector);
    }
    // An interval join whose interval is empty has operators that only pad or drop rows.
    return planned
        .lateness()
        .filter(lateness -> lateness != Lateness.WITHOUT_PARTNER || inputs.size() == 2)
        .map(
            lateness ->
                new TimeGuard(
                    inputs,
                    operator.checksOnly() ? Lateness.NEVER : lateness,
                    rejector,
                    inputs.size() == 2
                        ? planned.paddingWaits((FlinkSqlPlan) plan.body())
                        : List.of(),
                    planned.isLastAmong(FlinkSqlNode.allOf((FlinkSqlPlan) plan.body())),
                    replay == null || operator.checksOnly() ? null : replay.cutOf(planned)))
        .orElse(null);
  }

  private static String tableOf(Operator operator) {
    return operator.planned() == null
        ? operator.transformation().getName().replaceFirst("^Sink: ", "")
        : FlinkSqlTable.writtenBy(operator.planned()).name();
  }
}
