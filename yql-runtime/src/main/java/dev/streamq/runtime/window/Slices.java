package dev.streamq.runtime.window;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.Partials;
import dev.streamq.yql.value.ValueCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.util.function.BiConsumerWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows, aggregated by hop. Hop {@code s} starts at {@code s} times the hop's length, and
 * only hops with rows take room.
 *
 * <p>A long window is not summed hop by hop: {@link Blocks} keep their sums until a late row
 * changes them.
 */
final class Slices {
  static final long NONE = Long.MAX_VALUE;

  private static final int LEVEL_WEIGHT = 64;

  /** Several times the weight of an aggregate without values. */
  private static final int VALUES_WEIGHT = 512;

  private static final Partials[] NO_BLOCKS = {};

  private final Aggregates aggregates;
  private Partials hops;
  private final int levels;

  /** The sums of blocks, keyed by their first hops, at index level - 1. Made when first needed. */
  private Partials[] blocks = NO_BLOCKS;

  Slices(Aggregates aggregates, long hopsPerWindow) {
    this.aggregates = aggregates;
    this.hops = new Partials(aggregates);
    this.levels = Blocks.levels(hopsPerWindow);
  }

  long weight() {
    long weight = hops.weight();
    for (Partials level : blocks) {
      weight += LEVEL_WEIGHT + level.weight();
    }
    return weight;
  }

  /** The weight without the blocks, which can be made again. */
  long ownWeight() {
    return hops.weight();
  }

  /** Whether most of the weight is in collected values, and not in the number of hops. */
  boolean isMostlyValues() {
    return aggregates.collectsValues()
        && hops.weight() > (long) hops.size() * aggregates.count() * VALUES_WEIGHT;
  }

  /** Gives away all rows, as parts of about that weight. The hops still count as having rows. */
  void moveOut(long partWeight, BiConsumerWithException<Long, @Nullable Object[], Exception> out)
      throws Exception {
    Partials full = hops;
    hops = new Partials(aggregates);
    blocks = NO_BLOCKS;
    for (int line = 0; line < full.size(); line++) {
      hops.lineOf(full.hop(line));
      for (@Nullable Object[] part : full.saveInParts(line, partWeight)) {
        out.accept(full.hop(line), part);
      }
    }
  }

  /** Takes rows that were moved out, and which came before those that are here. */
  void moveIn(ThrowingConsumer<BiConsumer<Long, @Nullable Object[]>, Exception> parts)
      throws Exception {
    Partials all = new Partials(aggregates);
    parts.accept(
        (hop, part) -> {
          // A hop that has been dropped stays so.
          if (hops.find(hop) >= 0) {
            all.mergeSaved(all.lineOf(hop), part);
          }
        });
    for (int line = 0; line < hops.size(); line++) {
      all.merge(all.lineOf(hops.hop(line)), hops, line, line + 1);
    }
    hops = all;
    blocks = NO_BLOCKS;
  }

  /** The rows of each hop, of which no aggregate has been moved out. */
  Partials hops() {
    return hops;
  }

  /** The first hop from {@code from} on that has rows, or {@link #NONE}. */
  long first(long from) {
    int line = hops.placeOf(from);
    return line == hops.size() ? NONE : hops.hop(line);
  }

  /**
   * Adds a row, whose aggregates' arguments start at {@code inputs[offset]}.
   *
   * @param summed whether a window with this hop may have been summed already
   */
  void add(long hop, @Nullable Object[] inputs, int offset, boolean summed) {
    for (int level = 1; summed && level <= blocks.length; level++) {
      int stale = blocks[level - 1].find(Blocks.start(hop, level));
      if (stale >= 0) {
        blocks[level - 1].remove(stale);
      }
    }
    hops.add(hops.lineOf(hop), inputs, offset);
  }

  /** The aggregates over the hops from {@code from} to {@code to}, exclusive, as a single line. */
  Partials sum(long from, long to) {
    Partials total = new Partials(aggregates);
    sum(total, total.lineOf(from), from, to, levels);
    return total;
  }

  /**
   * Merges in time order: first the hops before this level's whole blocks, then those blocks, then
   * the remaining hops.
   */
  private void sum(Partials total, int line, long from, long to, int level) {
    int start = hops.placeOf(from);
    int end = hops.placeOf(to);
    if (level == 0 || end - start < Blocks.length(1)) {
      total.merge(line, hops, start, end);
      return;
    }
    long length = Blocks.length(level);
    long blocksFrom = Math.min(to, Blocks.start(from + length - 1, level));
    long blocksTo = Math.max(blocksFrom, Blocks.start(to, level));
    sum(total, line, from, blocksFrom, level - 1);
    for (long hop = first(blocksFrom);
        hop < blocksTo;
        hop = first(Blocks.start(hop, level) + length)) {
      int block = block(Blocks.start(hop, level), length, level);
      total.merge(line, blocks[level - 1], block, block + 1);
    }
    sum(total, line, blocksTo, to, level - 1);
  }

  private int block(long start, long length, int level) {
    if (blocks.length == 0) {
      blocks =
          Stream.generate(() -> new Partials(aggregates)).limit(levels).toArray(Partials[]::new);
    }
    Partials sums = blocks[level - 1];
    int line = sums.find(start);
    if (line < 0) {
      line = sums.lineOf(start);
      sum(sums, line, start, start + length, level - 1);
    }
    return line;
  }

  void dropBefore(long hop) {
    hops.dropBefore(hop);
    for (Partials level : blocks) {
      level.dropBefore(hop);
    }
  }

  void write(DataOutput out) throws IOException {
    ValueCodec.writeLong(hops.size(), out);
    @Nullable Object[] saved = new Object[aggregates.count()];
    long previous = 0;
    for (int line = 0; line < hops.size(); line++) {
      ValueCodec.writeLong(hops.hop(line) - previous, out);
      previous = hops.hop(line);
      hops.save(line, saved);
      for (Object value : saved) {
        ValueCodec.write(value, out);
      }
    }
  }

  void read(DataInput in) throws IOException {
    @Nullable Object[] saved = new Object[aggregates.count()];
    long hop = 0;
    for (long left = ValueCodec.readLong(in); left > 0; left--) {
      hop += ValueCodec.readLong(in);
      for (int i = 0; i < saved.length; i++) {
        saved[i] = ValueCodec.read(in);
      }
      hops.load(hops.lineOf(hop), saved);
    }
  }
}
