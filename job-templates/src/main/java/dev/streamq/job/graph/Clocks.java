package dev.streamq.job.graph;

import dev.streamq.connector.source.time.EventTime;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.runtime.step.RowTimes;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.ReadGroups;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.row.Row;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the reads of a YQL plan must know of its windows. */
public final class Clocks {
  private Clocks() {}

  /** How the scan at that node keeps event time. Null if it does not. */
  public static @Nullable EventTime<Row> eventTime(
      YqlPlan plan, int node, QueryOptions options, long maxLead, String jobId) {
    Operation.Scan scan = (Operation.Scan) plan.nodes().get(node).operation();
    return scan.time() == null
        ? null
        : new EventTime<>(
            new RowTimes(scan.time().readsClock(), disorder(plan, node)),
            tick(plan.nodes()),
            Duration.ofMillis(scan.idleTimeoutMillis()),
            options.idleAdvance().orElse(null),
            maxLead,
            jobId + "/" + group(plan.nodes(), node));
  }

  /** The largest interval, in milliseconds, such that windows only ever close at its multiples. */
  static long tick(List<YqlPlan.Node> nodes) {
    BigInteger tick = BigInteger.ZERO;
    for (YqlPlan.Node node : nodes) {
      if (node.operation() instanceof Operation.Window window) {
        // A granularity that divides the hop moves no window's closing.
        long rounding =
            window.zone() == null && window.hop() % window.granularity() == 0
                ? 0
                : window.granularity();
        for (long step :
            List.of(
                window.hop(),
                window.delay(),
                rounding,
                window.zone() == null ? 0 : Hops.ZONE_STEP)) {
          tick = tick.gcd(BigInteger.valueOf(step));
        }
      }
    }
    return tick.longValue();
  }

  /**
   * The id of the scan's group. Scans are in one group if they feed the same window, directly or
   * through other scans of the group.
   */
  static int group(List<YqlPlan.Node> nodes, int scan) {
    List<BitSet> scansOf = new ArrayList<>();
    List<BitSet> windows = new ArrayList<>();
    for (YqlPlan.Node node : nodes) {
      BitSet scans = new BitSet();
      scans.set(scansOf.size(), node.inputs().isEmpty());
      node.inputs().forEach(input -> scans.or(scansOf.get(input)));
      scansOf.add(scans);
      if (node.operation() instanceof Operation.Window) {
        windows.add(scans);
      }
    }
    return ReadGroups.of(scan, windows);
  }

  /** How far out of order the windows behind a scan expect its rows to be. */
  static long disorder(YqlPlan plan, int scan) {
    return IntStream.range(0, plan.nodes().size())
        .mapToLong(
            i ->
                plan.nodes().get(i).operation() instanceof Operation.Window window
                        && plan.upstreamOf(i).get(scan)
                    ? window.delay()
                    : 0)
        .max()
        .orElse(0);
  }
}
