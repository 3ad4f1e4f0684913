package dev.streamq.yql.plan;

import java.util.BitSet;
import java.util.List;

/** Finds the reads that must agree on the time. */
public final class ReadGroups {
  private ReadGroups() {}

  /**
   * The lowest number in the read's group. Reads are in one group if they feed the same operator,
   * directly or through other reads of the group.
   *
   * @param feeding for each operator that goes by event time, the reads that feed it
   */
  public static int of(int read, List<BitSet> feeding) {
    BitSet group = new BitSet();
    group.set(read);
    for (int before = 0; before < group.cardinality(); ) {
      before = group.cardinality();
      feeding.stream().filter(group::intersects).toList().forEach(group::or);
    }
    return group.nextSetBit(0);
  }
}
