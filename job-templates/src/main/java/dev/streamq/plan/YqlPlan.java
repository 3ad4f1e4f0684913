package dev.streamq.plan;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A YQL body as a graph. Each node comes after its inputs.
 *
 * @param jars URIs of the jars that its catalog tables and functions may need
 */
public record YqlPlan(List<Node> nodes, List<String> jars) implements PlanBody {
  /**
   * One operation.
   *
   * @param inputs indexes of nodes
   * @param uid of its operator, if that has state. It follows from all that the state depends on.
   */
  public record Node(Operation operation, List<Integer> inputs, @Nullable String uid) {}

  @Override
  public Object stateIdentity() {
    return nodes.stream().map(Node::uid).filter(Objects::nonNull).collect(toSet());
  }
}
