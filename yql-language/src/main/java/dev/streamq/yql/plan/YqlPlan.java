package dev.streamq.yql.plan;

import static java.util.Objects.requireNonNull;

import dev.streamq.error.DeepStack;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A YQL body as a graph. Each node comes after its inputs.
 *
 * @param jars URIs of the jars that its catalog tables and functions may need
 */
public record YqlPlan(List<Node> nodes, List<String> jars) implements PlanBody {
  public static final String WINDOW_UID_PREFIX = "window:";
  public static final String LIMIT_UID_PREFIX = "limit:";

  /**
   * One operation.
   *
   * @param inputs indexes of nodes
   * @param uid of its operator, if that has state. It follows from all that the state depends on.
   */
  public record Node(Operation operation, List<Integer> inputs, @Nullable String uid) {}

  YqlPlan asWritten() {
    return new YqlPlan(
        nodes.stream()
            .map(
                node ->
                    node.operation() instanceof Operation.Scan scan
                        ? new Node(scan.asWritten(), node.inputs(), node.uid())
                        : node)
            .toList(),
        jars);
  }

  List<String> windowUids() {
    return nodes.stream()
        .filter(node -> node.operation() instanceof Operation.Window)
        .map(node -> requireNonNull(node.uid()))
        .toList();
  }

  /**
   * The tables that the plan reads, and then those that it writes. The order matters because a
   * written table may list only some of its columns.
   */
  public List<StoredTable> tables() {
    return Stream.concat(
            tablesRead(),
            nodes.stream()
                .map(Node::operation)
                .flatMap(
                    operation ->
                        operation instanceof Operation.WriteTable write
                            ? Stream.of(write.table())
                            : Stream.empty()))
        .toList();
  }

  public Stream<StoredTable> tablesRead() {
    return Stream.concat(
        nodes.stream()
            .map(Node::operation)
            .flatMap(
                operation -> {
                  if (operation instanceof Operation.Scan scan) {
                    return Stream.ofNullable(scan.decoding().table());
                  }
                  return operation instanceof Operation.TableRows rows
                      ? Stream.of(rows.table())
                      : Stream.empty();
                }),
        nodes.stream().map(Node::operation).flatMap(YqlPlan::tablesAskedBy));
  }

  /** The tables that the operation joins, or selects values from. */
  public static Stream<StoredTable> tablesAskedBy(Operation operation) {
    return Stream.concat(
        Stream.ofNullable(operation instanceof Operation.Join join ? join.table() : null),
        DeepStack.call(() -> operation.expressions().flatMap(Expression::tables).toList())
            .stream());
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
   * For each read's uid, the reads in the earlier plan from whose offsets it may continue, the best
   * match first. Two reads of one topic may be at different offsets, and their uids differ only by
   * an ordinal, so they are matched by how they decode.
   */
  public Map<String, List<String>> predecessorsIn(YqlPlan earlier) {
    Map<String, Operation.Scan> before = earlier.scans();
    Map<String, String> matches = new HashMap<>();
    scans()
        .forEach(
            (uid, scan) ->
                before.keySet().stream()
                    .filter(
                        old ->
                            TopicRead.areSiblings(uid, old)
                                && requireNonNull(before.get(old))
                                    .decoding()
                                    .equals(scan.decoding()))
                    .min(
                        Comparator.comparing((String old) -> !scan.equals(before.get(old)))
                            .thenComparing(old -> !old.equals(uid)))
                    .ifPresent(old -> matches.put(uid, old)));
    Map<String, List<String>> predecessors = new TreeMap<>();
    for (String uid : scans().keySet()) {
      // An old read without a match may have been merged into any new read of the same topics.
      List<String> olds =
          Stream.concat(
                  Stream.ofNullable(matches.get(uid)),
                  before.keySet().stream()
                      .filter(
                          old -> TopicRead.areSiblings(uid, old) && !matches.containsValue(old)))
              .toList();
      if (!olds.isEmpty()) {
        predecessors.put(uid, olds);
      }
    }
    return predecessors;
  }

  /**
   * Whether every read can simply continue from the offsets stored under its own uid. With {@code
   * fewerWrites}, an old read that has no match is assumed to be gone with its write.
   */
  public boolean readsLike(YqlPlan earlier, boolean fewerWrites) {
    Map<String, List<String>> predecessors = predecessorsIn(earlier);
    Set<String> before = earlier.scans().keySet();
    return scans().keySet().stream()
        .allMatch(
            uid -> {
              List<String> olds = predecessors.getOrDefault(uid, List.of());
              return before.contains(uid)
                  ? olds.indexOf(uid) == 0 && (olds.size() == 1 || fewerWrites)
                  : olds.isEmpty();
            });
  }

  private Map<String, Operation.Scan> scans() {
    Map<String, Operation.Scan> scans = new TreeMap<>();
    nodes.stream()
        .filter(node -> node.operation() instanceof Operation.Scan)
        .forEach(
            node ->
                scans.put(
                    requireNonNull(node.uid()), ((Operation.Scan) node.operation()).asWritten()));
    return scans;
  }
}
