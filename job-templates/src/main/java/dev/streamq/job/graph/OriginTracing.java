package dev.streamq.job.graph;

import dev.streamq.runtime.guard.TracingSerializer;
import dev.streamq.runtime.row.CurrentRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.graph.StreamingJobGraphGenerator;
import org.apache.flink.streaming.api.operators.UdfStreamOperatorFactory;

/**
 * Works out how far the {@link CurrentRow} follows the rows of a job, and makes it follow them from
 * task to task.
 */
final class OriginTracing {
  /** What an operator does with the origins of its rows. */
  enum Role {
    /** Its output has the origin of its input. */
    KEEPS,

    /** It names rows by their origins, and its output has none. */
    USES,

    IGNORES,

    /** Its input must arrive in Flink's own form. */
    UNKNOWN
  }

  private final StreamGraph graph;
  private final Map<Integer, Role> roles;
  private final Map<Integer, Boolean> emitsOrigins = new HashMap<>();

  /** {@code roles} are by the ids of the graph's nodes. */
  OriginTracing(StreamGraph graph, Map<Integer, Role> roles) {
    this.graph = graph;
    this.roles = roles;
  }

  /** Whether the current row belongs to each row that arrives at this input, counted from 0. */
  boolean reaches(StreamNode node, int input) {
    return node.getInEdges().stream()
        .filter(edge -> inputOf(edge) == input)
        .anyMatch(
            edge ->
                emitsOrigins(graph.getSourceVertex(edge))
                    && (!crossesTasks(edge) || canCarry(sharingForm(edge))));
  }

  void install() {
    Set<StreamEdge> carrying = new HashSet<>();
    for (StreamNode node : graph.getStreamNodes()) {
      for (StreamEdge edge : node.getInEdges()) {
        boolean wanted = roleOf(node.getId()) == Role.KEEPS || roleOf(node.getId()) == Role.USES;
        if (wanted
            && crossesTasks(edge)
            && emitsOrigins(graph.getSourceVertex(edge))
            && canCarry(sharingForm(edge))) {
          carrying.addAll(sharingForm(edge));
        }
      }
    }
    for (StreamEdge edge : carrying) {
      StreamNode source = graph.getSourceVertex(edge);
      source.setSerializerOut(tracing(source.getTypeSerializerOut(), emitsOrigins(source)));
      TypeSerializer<?>[] inputs = graph.getTargetVertex(edge).getTypeSerializersIn();
      inputs[inputOf(edge)] = tracing(inputs[inputOf(edge)], false);
    }
  }

  private static TypeSerializer<?> tracing(TypeSerializer<?> rows, boolean traced) {
    return rows instanceof TracingSerializer ? rows : new TracingSerializer(rows, traced);
  }

  private boolean emitsOrigins(StreamNode node) {
    Boolean known = emitsOrigins.get(node.getId());
    if (known == null) {
      known =
          (node.getOperatorFactory() instanceof UdfStreamOperatorFactory<?> function
                  && function.getUserFunction() instanceof CurrentRow.Setter)
              || (roleOf(node.getId()) == Role.KEEPS && reaches(node, 0));
      emitsOrigins.put(node.getId(), known);
    }
    return known;
  }

  /**
   * All edges between tasks whose rows have the same form as this one's: an operator has one for
   * its output, and one for each input.
   */
  private Set<StreamEdge> sharingForm(StreamEdge first) {
    Set<StreamEdge> found = new HashSet<>();
    Deque<StreamEdge> left = new ArrayDeque<>(List.of(first));
    while (!left.isEmpty()) {
      StreamEdge edge = left.remove();
      if (crossesTasks(edge) && found.add(edge)) {
        left.addAll(graph.getSourceVertex(edge).getOutEdges());
        graph.getTargetVertex(edge).getInEdges().stream()
            .filter(other -> inputOf(other) == inputOf(edge))
            .forEach(left::add);
      }
    }
    return found;
  }

  private boolean canCarry(Set<StreamEdge> edges) {
    return edges.stream().noneMatch(edge -> roleOf(edge.getTargetId()) == Role.UNKNOWN);
  }

  private boolean crossesTasks(StreamEdge edge) {
    return edge.getOutputTag() == null && !StreamingJobGraphGenerator.isChainable(edge, graph);
  }

  private Role roleOf(int node) {
    return roles.getOrDefault(node, Role.UNKNOWN);
  }

  /** Flink numbers the inputs from 1, unless there is only one. */
  private static int inputOf(StreamEdge edge) {
    return Math.max(0, edge.getTypeNumber() - 1);
  }

  /**
   * Call this last. Asking whether operators are chained makes the graph cache them, in a field
   * that a JobManager reads without the job's classes.
   */
  void clearGraphsCache() {
    try {
      ((Map<?, ?>) FieldUtils.readDeclaredField(graph, "nodeToHeadOperatorCache", true)).clear();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
