package dev.streamq.job.state.replay;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.window.Cut;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.YqlPlan;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntFunction;

/**
 * For a replay: the cut of each windowed aggregation in a plan, and the earliest event time from
 * which each node's rows are needed. A cut is the time up to which the old body has written its
 * windows.
 */
final class Cuts {
  private static final long NOT_NEEDED = Long.MAX_VALUE;

  private final Map<Integer, Cut> cuts = new HashMap<>();
  private final long[] needed;

  Cuts(YqlPlan plan, IntFunction<Cut> written) {
    needed = new long[plan.nodes().size()];
    Arrays.fill(needed, NOT_NEEDED);
    for (int i = needed.length - 1; i >= 0; i--) {
      YqlPlan.Node node = plan.nodes().get(i);
      long from = needed[i];
      if (node.operation() instanceof Operation.Window window) {
        Cut cut = written.apply(i);
        // A downstream window may need results of this window that were written before the cut.
        long floor = Math.min(cut.least(), from == Cut.NEVER ? from : from - 1);
        cuts.put(i, cut.withFloor(floor));
        Hops hops = new Hops(window);
        from =
            floor == Cut.NEVER
                ? floor
                : hops.start(hops.of(floor) + 1 - window.length() / window.hop()) - window.shift();
      }
      for (int input : node.inputs()) {
        needed[input] = Math.min(needed[input], from);
      }
    }
  }

  Cut of(int window) {
    return requireNonNull(cuts.get(window));
  }

  OptionalLong neededFrom(int node) {
    return needed[node] == NOT_NEEDED ? OptionalLong.empty() : OptionalLong.of(needed[node]);
  }

  Optional<Instant> earliest() {
    return cuts.values().stream()
        .map(Cut::least)
        .filter(time -> time != Cut.NEVER)
        .min(Long::compare)
        .map(Instant::ofEpochMilli);
  }
}
