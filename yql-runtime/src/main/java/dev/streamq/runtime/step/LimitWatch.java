package dev.streamq.runtime.step;

import static java.util.stream.Collectors.toSet;

import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.YqlPlan;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a read when every LIMIT that matters has been reached, so that the job can end.
 *
 * <p>Flink carries nothing upstream. A job with a LIMIT has a parallelism of 1, so all of its
 * operators are in one slot, and share a table in memory.
 *
 * @param own for each way from the read to a write, the LIMITs on it, as indexes of nodes
 * @param all the same for all reads
 */
public record LimitWatch(String jobId, Set<Set<Integer>> own, Set<Set<Integer>> all)
    implements Serializable {
  private record Key(String jobId, int node) {}

  /** Has an entry for each LIMIT whose operator is open. */
  private static final Map<Key, Boolean> REACHED = new ConcurrentHashMap<>();

  /** Whether each row that the plan writes has passed a LIMIT. */
  public static boolean ends(YqlPlan plan) {
    return allHaveLimits(allWays(plan, ways(plan)));
  }

  /** Null unless the plan {@link #ends}. */
  public static @Nullable LimitWatch of(String jobId, YqlPlan plan, int scan) {
    List<Set<Set<Integer>>> ways = ways(plan);
    Set<Set<Integer>> all = allWays(plan, ways);
    return allHaveLimits(all) ? new LimitWatch(jobId, ways.get(scan), all) : null;
  }

  private static boolean allHaveLimits(Set<Set<Integer>> ways) {
    return !ways.contains(Set.<Integer>of());
  }

  private static Set<Set<Integer>> allWays(YqlPlan plan, List<Set<Set<Integer>>> ways) {
    return IntStream.range(0, ways.size())
        .filter(node -> plan.nodes().get(node).inputs().isEmpty())
        .boxed()
        .flatMap(node -> ways.get(node).stream())
        .collect(toSet());
  }

  private static List<Set<Set<Integer>>> ways(YqlPlan plan) {
    List<Set<Set<Integer>>> ways =
        Stream.<Set<Set<Integer>>>generate(HashSet::new).limit(plan.nodes().size()).toList();
    for (int i = ways.size() - 1; i >= 0; i--) {
      YqlPlan.Node node = plan.nodes().get(i);
      for (Set<Integer> later : ways.get(i).isEmpty() ? Set.of(Set.<Integer>of()) : ways.get(i)) {
        Set<Integer> limits = new HashSet<>(later);
        if (node.operation() instanceof Operation.Limit) {
          limits.add(i);
        }
        node.inputs().forEach(input -> ways.get(input).add(limits));
      }
    }
    return ways;
  }

  static void publish(String jobId, int node, boolean reached) {
    REACHED.put(new Key(jobId, node), reached);
  }

  static void withdraw(String jobId, int node) {
    REACHED.remove(new Key(jobId, node));
  }

  /** The reads end together. The LIMITs behind one that has just ended are no longer open. */
  boolean areReached() {
    return own.stream().allMatch(this::isCut)
        && all.stream()
            .allMatch(
                way ->
                    isCut(way)
                        || way.stream()
                            .noneMatch(node -> REACHED.containsKey(new Key(jobId, node))));
  }

  private boolean isCut(Set<Integer> way) {
    return way.stream().anyMatch(node -> REACHED.getOrDefault(new Key(jobId, node), false));
  }
}
