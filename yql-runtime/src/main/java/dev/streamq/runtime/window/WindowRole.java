package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.plan.CanonicalForm;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.TopicRead;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A window's place in its plan, by which a changed plan finds the old window that each new window
 * replaces.
 *
 * @param depth how many windows lie on the longest path from a source to it, itself included
 * @param keys equal for two windows only if the same rows get the same keys
 * @param clocks how each read that feeds it finds event time, by the read's uid
 */
public record WindowRole(
    String uid,
    int depth,
    long length,
    String keys,
    List<String> topics,
    List<String> targets,
    Map<String, Clock> clocks) {
  /**
   * How a read finds a message's event time.
   *
   * @param time the format and the expression, with its columns by name
   * @param columns all that a message must have to be decoded
   */
  public record Clock(String time, List<String> columns) {
    public static Clock of(Operation.Scan scan) {
      Operation.Decoding decoding = scan.decoding();
      List<String> columns =
          IntStream.range(0, decoding.columns().items().size())
              .mapToObj(
                  i ->
                      decoding.columns().names().get(i)
                          + " "
                          + CanonicalForm.of(decoding.columns().item(i)))
              .toList();
      // Only CSV without a header finds its columns by position. For the others, names count.
      Expression time =
          decoding.format() == MessageFormat.CSV
              ? requireNonNull(scan.time())
              : requireNonNull(scan.time())
                  .over(
                      columns.stream()
                          .<Expression>map(column -> new Expression.Constant(Type.STRING, column))
                          .toList());
      return new Clock(
          hash(
              List.of(
                  String.valueOf(
                      decoding.table() == null ? decoding.format() : decoding.table().path()),
                  decoding.delimiter()
                      + (decoding.times() == null ? "" : CanonicalForm.of(decoding.times())),
                  time)),
          columns);
    }
  }

  /** The role of each of the plan's windows, by the index of its node. Empty for Flink SQL. */
  public static NavigableMap<Integer, WindowRole> allOf(QueryPlan plan) {
    NavigableMap<Integer, WindowRole> roles = new TreeMap<>();
    if (plan.body() instanceof YqlPlan body) {
      for (int i = 0; i < body.nodes().size(); i++) {
        if (body.nodes().get(i).operation() instanceof Operation.Window window) {
          roles.put(i, of(plan, body, i, window, roles));
        }
      }
    }
    return roles;
  }

  private static WindowRole of(
      QueryPlan plan,
      YqlPlan body,
      int node,
      Operation.Window window,
      Map<Integer, WindowRole> earlier) {
    List<Integer> before = body.upstreamOf(node).stream().filter(i -> i != node).boxed().toList();
    Set<String> topics = new TreeSet<>();
    Map<String, Clock> clocks = new TreeMap<>();
    for (int i : before) {
      if (body.nodes().get(i).operation() instanceof Operation.Scan scan) {
        TopicRead read = plan.reads().get(plan.indexOfRead(body.nodes().get(i)));
        topics.addAll(read.topics());
        clocks.put(read.uid(), Clock.of(scan));
      }
    }
    return new WindowRole(
        requireNonNull(body.nodes().get(node).uid()),
        1
            + before.stream()
                .map(earlier::get)
                .filter(Objects::nonNull)
                .mapToInt(WindowRole::depth)
                .max()
                .orElse(0),
        window.length(),
        hash(
            List.of(
                window.keys(), before.stream().map(i -> body.nodes().get(i).operation()).toList())),
        List.copyOf(topics),
        IntStream.range(node, body.nodes().size())
            .filter(i -> body.upstreamOf(i).get(node))
            .boxed()
            .flatMap(i -> targetOf(plan, body.nodes().get(i).operation()))
            .toList(),
        clocks);
  }

  private static Stream<String> targetOf(QueryPlan plan, Operation operation) {
    if (operation instanceof Operation.WriteTopic write) {
      return plan.writes().get(write.write()).topics().stream();
    }
    return operation instanceof Operation.WriteTable write
        ? Stream.of(write.table().name())
        : Stream.empty();
  }

  private static String hash(Object value) {
    return CanonicalForm.hash(CanonicalForm.of(value));
  }
}
