package dev.streamq.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A YQL body as a graph. Each node comes after its inputs.
 *
 * @param jars URIs of the jars that its catalog tables and functions may need
 */
public record YqlPlan(List<Node> nodes, List<String> jars) implements PlanBody {
  public static final String WINDOW_UID_PREFIX = "window:";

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

  List<String> windowUids() {
    return nodes.stream()
        .filter(node -> node.operation() instanceof Operation.Window)
        .map(node -> requireNonNull(node.uid()))
        .toList();
  }

  /** The node and all that lead to it. */
  public BitSet upstreamOf(int node) {
    BitSet reached = new BitSet();
    reached.set(node);
    for (int i = node; i >= 0; i = reached.previousSetBit(i - 1)) {
      nodes.get(i).inputs().forEach(reached::set);
    }
    return reached;
  }

  /** The windows, and the nodes whose rows reach one. */
  public BitSet feedingWindows() {
    BitSet feeding = new BitSet();
    IntStream.range(0, nodes.size())
        .filter(i -> nodes.get(i).operation() instanceof Operation.Window)
        .forEach(i -> feeding.or(upstreamOf(i)));
    return feeding;
  }

  /**
   * Whether no read would take over another's offsets. Two reads of one topic stand at different
   * offsets, and their uids differ only by their order.
   */
  boolean readsLike(YqlPlan earlier) {
    Map<String, Operation.Decoding> before = earlier.decodings();
    return decodings().entrySet().stream()
        .allMatch(
            read ->
                read.getValue().equals(before.getOrDefault(read.getKey(), read.getValue()))
                    || before.keySet().stream()
                            .filter(uid -> TopicRead.areSiblings(uid, read.getKey()))
                            .count()
                        == 1);
  }

  private Map<String, Operation.Decoding> decodings() {
    return nodes.stream()
        .filter(node -> node.operation() instanceof Operation.Scan)
        .collect(
            toMap(
                node -> requireNonNull(node.uid()),
                node -> ((Operation.Scan) node.operation()).decoding()));
  }
}
