package dev.streamq.yql.plan;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A plan in words, for EXPLAIN. */
public final class PlanText {
  private PlanText() {}

  public static String of(QueryPlan plan) {
    if (plan.body() instanceof FlinkSqlPlan sql) {
      JsonNode steps = sql.compiled().path("nodes");
      return IntStream.range(0, steps.size())
          .mapToObj(i -> (i + 1) + ". " + steps.get(i).path("description").asText())
          .collect(joining("\n"));
    }
    List<YqlPlan.Node> nodes = ((YqlPlan) plan.body()).nodes();
    return IntStream.range(0, nodes.size())
        .mapToObj(
            i ->
                (i + 1)
                    + ". "
                    + nodes.get(i).operation().accept(new Description(plan, nodes.get(i)))
                    + inputs(nodes.get(i), i))
        .collect(joining("\n"));
  }

  private static String inputs(YqlPlan.Node node, int index) {
    return node.inputs().isEmpty() || node.inputs().equals(List.of(index - 1))
        ? ""
        : node.inputs().stream()
            .map(input -> Integer.toString(input + 1))
            .collect(joining(", ", " (from ", ")"));
  }

  private record Description(QueryPlan plan, YqlPlan.Node node) implements PlanVisitor<String> {
    @Override
    public String scan(Operation.Scan scan) {
      MessageFormat format = scan.decoding().format();
      return "Read "
          + String.join(", ", plan.reads().get(plan.indexOfRead(node)).topics())
          + (format == null ? "" : " as " + format.title());
    }

    @Override
    public String tableRows(Operation.TableRows rows) {
      return "Read " + rows.table().name();
    }

    @Override
    public String oneRow(Operation.OneRow oneRow) {
      return "One row";
    }

    @Override
    public String filter(Operation.Filter filter) {
      return "Filter";
    }

    @Override
    public String project(Operation.Project project) {
      return "Compute " + String.join(", ", project.names());
    }

    @Override
    public String flatten(Operation.Flatten flatten) {
      return "Flatten";
    }

    @Override
    public String union(Operation.Union union) {
      return "Union";
    }

    @Override
    public String limit(Operation.Limit limit) {
      return "Limit to " + limit.count() + (limit.count() == 1 ? " row" : " rows");
    }

    @Override
    public String total(Operation.Total total) {
      return "Aggregate all rows";
    }

    @Override
    public String join(Operation.Join join) {
      return "Join " + join.tableName() + (join.lookup() == null ? "" : ", looked up by key");
    }

    @Override
    public String window(Operation.Window window) {
      return "Windows of "
          + Duration.ofMillis(window.length())
          + " every "
          + Duration.ofMillis(window.hop())
          + (window.zone() == null ? "" : " in " + window.zone())
          + ", delayed by "
          + Duration.ofMillis(window.delay())
          + window.aggregates().stream()
              .map(aggregate -> aggregate.method().name())
              .collect(joining(", ", ": ", ""));
    }

    @Override
    public String writeTopic(Operation.WriteTopic write) {
      return "Write "
          + plan.writes().get(write.write()).topics().get(0)
          + (write.valueSchema() == null
              ? ""
              : " as "
                  + write.valueSchema().format().title()
                  + ", under the subject "
                  + write.valueSchema().subject());
    }

    @Override
    public String writeTable(Operation.WriteTable write) {
      return "Write " + write.table().name();
    }
  }
}
