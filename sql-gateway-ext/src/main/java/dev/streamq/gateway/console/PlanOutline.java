package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.status.flink.LiveJob;
import dev.streamq.job.flinksql.FlinkSqlNode;
import dev.streamq.job.options.Outputs;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a plan, for a picture of it. It has none of the tables' options, which may hold
 * passwords.
 */
final class PlanOutline {
  /** What a step is. */
  enum Kind {
    READ,
    WRITE,
    STEP
  }

  /**
   * One step.
   *
   * @param topic true if a read or a write is of topics, and false for a table elsewhere
   * @param source the data source of such topics
   * @param names of the topics or the table
   * @param inputs indexes of earlier steps
   * @param rate per second, for a read or a write of a running job
   */
  record Step(
      Kind kind,
      String title,
      String detail,
      boolean topic,
      @Nullable String source,
      List<String> names,
      List<Integer> inputs,
      @Nullable Double rate) {}

  private final QueryPlan plan;
  private final LiveJob.Flow flow;
  private final List<Step> steps = new ArrayList<>();

  private PlanOutline(QueryPlan plan, LiveJob.Flow flow) {
    this.plan = plan;
    this.flow = flow;
  }

  /** Empty if the plan cannot be read. */
  static List<Step> of(Definition definition, LiveJob.@Nullable Flow flow) {
    QueryPlan plan = definition.readablePlan().orElse(null);
    if (plan == null) {
      return List.of();
    }
    PlanOutline outline = new PlanOutline(plan, requireNonNullElse(flow, LiveJob.Flow.NONE));
    if (plan.body() instanceof YqlPlan yql) {
      outline.add(yql);
    } else {
      outline.add((FlinkSqlPlan) plan.body());
    }
    definition
        .readableOptions()
        .flatMap(options -> new Outputs(plan, options).deadLetters())
        .ifPresent(
            letters -> outline.write("Dead letters", letters, letters.topics().get(0), List.of()));
    return outline.steps;
  }

  private void add(YqlPlan yql) {
    List<Integer> indexes = new ArrayList<>();
    for (YqlPlan.Node node : yql.nodes()) {
      List<Integer> inputs = new ArrayList<>(node.inputs().stream().map(indexes::get).toList());
      YqlPlan.tablesAskedBy(node.operation())
          .distinct()
          .forEach(table -> inputs.add(table(Kind.READ, table.name(), List.of())));
      indexes.add(add(node, inputs));
    }
  }

  private int add(YqlPlan.Node node, List<Integer> inputs) {
    Operation operation = node.operation();
    if (operation instanceof Operation.Scan) {
      return read(plan.reads().get(plan.indexOfRead(node)));
    }
    if (operation instanceof Operation.WriteTopic write) {
      TopicWrite topic = plan.writes().get(write.write());
      return write("Write", topic, topic.topics().get(0), inputs);
    }
    if (operation instanceof Operation.WriteTable write) {
      return write.write() == null
          ? table(Kind.WRITE, write.table().name(), inputs)
          : write("Write", plan.writes().get(write.write()), write.table().name(), inputs);
    }
    if (operation instanceof Operation.Window window) {
      return step(
          "Window",
          Duration.ofMillis(window.length())
              + (window.hop() == window.length()
                  ? ""
                  : " every " + Duration.ofMillis(window.hop())),
          inputs);
    }
    return operation instanceof Operation.Project project
        ? step("Select", String.join(", ", project.names()), inputs)
        : step(operation.getClass().getSimpleName(), "", inputs);
  }

  private void add(FlinkSqlPlan flink) {
    Map<Integer, Integer> indexes = new HashMap<>();
    for (FlinkSqlNode node : FlinkSqlNode.allOf(flink)) {
      List<Integer> inputs =
          new ArrayList<>(
              node.inputs().stream()
                  .map(input -> requireNonNull(indexes.get(input.id())))
                  .toList());
      node.lookupTable().ifPresent(table -> inputs.add(table(Kind.READ, table, List.of())));
      indexes.put(node.id(), node.type().equals("exchange") ? inputs.get(0) : add(node, inputs));
    }
  }

  private int add(FlinkSqlNode node, List<Integer> inputs) {
    if (node.isScan()) {
      return node.read().isPresent()
          ? read(plan.reads().get(node.read().getAsInt()))
          : table(Kind.READ, node.tableName(), inputs);
    }
    if (node.isSink()) {
      return node.write().isPresent()
          ? write("Write", plan.writes().get(node.write().getAsInt()), node.tableName(), inputs)
          : table(Kind.WRITE, node.tableName(), inputs);
    }
    return step(
        node.type().substring(0, 1).toUpperCase(Locale.ROOT)
            + node.type().substring(1).replace('-', ' '),
        node.columns().stream().map(Map.Entry::getKey).collect(joining(", ")),
        inputs);
  }

  private int read(TopicRead read) {
    return append(
        new Step(
            Kind.READ,
            "Read",
            "",
            true,
            read.cluster().dataSource(),
            read.topics(),
            List.of(),
            flow.readBy(read)));
  }

  private int write(String title, TopicWrite write, String sink, List<Integer> inputs) {
    return append(
        new Step(
            Kind.WRITE,
            title,
            "",
            true,
            write.cluster().dataSource(),
            write.topics(),
            inputs,
            flow.writtenTo(sink)));
  }

  private int table(Kind kind, String name, List<Integer> inputs) {
    return append(
        new Step(
            kind,
            kind == Kind.READ ? "Read table" : "Write table",
            "",
            false,
            null,
            List.of(name),
            inputs,
            kind == Kind.READ ? null : flow.writtenTo(name)));
  }

  private int step(String title, String detail, List<Integer> inputs) {
    return append(new Step(Kind.STEP, title, detail, false, null, List.of(), inputs, null));
  }

  private int append(Step step) {
    steps.add(step);
    return steps.size() - 1;
  }
}
