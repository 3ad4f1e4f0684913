package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.runtime.window.aggregate.SumTable;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingConsumer;

/** The hops of one key group that have rows, and the sums of their {@link Blocks}. */
final class GroupSums {
  private final SumSpace space;
  private final int group;
  private final NavigableMap<Long, HopSums> hops = new TreeMap<>();

  /** By their first hops, at index level - 1. */
  private final List<NavigableMap<Long, SumTable>> blocks;

  /** The keys and the weight of the last window, by which those of the next are guessed. */
  private int lastKeys;

  private long lastWeight;

  GroupSums(SumSpace space, int group, long hopsPerWindow) throws Exception {
    this.space = space;
    this.group = group;
    this.blocks =
        Stream.<NavigableMap<Long, SumTable>>generate(TreeMap::new)
            .limit(Blocks.levels(hopsPerWindow))
            .toList();
    space.store.listSums(group, (page, bytes) -> hop(page.hop()).found(page.number(), bytes));
  }

  /** The hop, which is about to change. */
  HopSums change(long hop) {
    for (int level = 1; level <= blocks.size(); level++) {
      SumTable stale = blocks.get(level - 1).remove(Blocks.start(hop, level));
      space.cached -= stale == null ? 0 : stale.weight();
    }
    return hop(hop);
  }

  private HopSums hop(long hop) {
    return hops.computeIfAbsent(hop, any -> new HopSums(space, group, hop));
  }

  /** The first hop from {@code from} on that has rows, or {@link Slices#NONE}. */
  long first(long from) {
    return requireNonNullElse(hops.ceilingKey(from), Slices.NONE);
  }

  /**
   * Gives the sums over the hops from {@code from} to {@code to}, exclusive, in one or more parts.
   */
  void sum(long from, long to, ThrowingConsumer<SumTable, Exception> out) throws Exception {
    KeyShare.ALL.sumInParts(
        share -> {
          SumTable total = space.table(lastKeys);
          if (!add(total, from, to, blocks.size(), share)) {
            lastKeys = 0;
            return null;
          }
          lastKeys = total.size();
          lastWeight = total.weight() << share.bits();
          return total;
        },
        out);
  }

  /** Adds hops in their order, with blocks up to that level. False if the total is too large. */
  private boolean add(SumTable total, long from, long to, int topLevel, KeyShare share)
      throws Exception {
    for (long next = from, hop = first(from); hop < to; hop = first(next)) {
      int level = topLevel;
      while (level > 0
          && (Blocks.start(hop, level) < next
              || Blocks.start(hop, level) + Blocks.length(level) > to)) {
        level--;
      }
      long start = Blocks.start(hop, level);
      next = start + Blocks.length(level);
      if (!(level == 0 ? hop(hop).addTo(total, share) : addBlock(total, start, level, share))) {
        return false;
      }
    }
    return true;
  }

  private boolean addBlock(SumTable total, long start, int level, KeyShare share) throws Exception {
    long end = start + Blocks.length(level);
    SumTable block = blocks.get(level - 1).get(start);
    if (block == null) {
      if (share.bits() > 0 || !space.hasRoomForBlock(lastWeight)) {
        return add(total, start, end, level - 1, share);
      }
      block = space.table(0);
      if (!add(block, start, end, level - 1, share)) {
        return false;
      }
      if (space.hasRoomForBlock(block.weight())) {
        blocks.get(level - 1).put(start, block);
        space.cached += block.weight();
      }
    }
    total.merge(block, share);
    return space.fits(total, share);
  }

  void dropBefore(long hop) throws Exception {
    while (first(Long.MIN_VALUE) < hop) {
      hops.pollFirstEntry().getValue().drop();
    }
    for (NavigableMap<Long, SumTable> level : blocks) {
      while (!level.isEmpty() && level.firstKey() < hop) {
        space.cached -= level.pollFirstEntry().getValue().weight();
      }
    }
  }
}
