package dev.streamq.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.value.ValueCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows, aggregated by hop. Hop {@code s} starts at {@code s} times the hop's length, and
 * only hops with rows take room.
 *
 * <p>A long window is not summed hop by hop. Aligned blocks of 8, 64, 512 ... hops keep their sums
 * until a late row changes them, so each result merges a number of parts that grows only with the
 * logarithm of the window's length.
 */
final class Slices {
  static final long NONE = Long.MAX_VALUE;

  private static final int BLOCK_BITS = 3;
  private static final int SLICE_WEIGHT = 64;

  private static final class Slice {
    final long hop;
    final Accumulator[] values;

    /** By level less one: the sums of the blocks in which this is the first slice. */
    Accumulator @Nullable [] @Nullable [] blocks;

    Slice(long hop, Accumulator[] values) {
      this.hop = hop;
      this.values = values;
    }
  }

  private final Aggregates aggregates;
  private final int levels;
  private final List<Slice> slices = new ArrayList<>(2);
  private long weight;

  Slices(Aggregates aggregates, long hopsPerWindow) {
    this.aggregates = aggregates;
    // Blocks pay only where at least two fit in a window.
    this.levels = Math.max(0, (62 - Long.numberOfLeadingZeros(hopsPerWindow)) / BLOCK_BITS);
  }

  /** Each level of blocks may hold a list's items once more. */
  long weight() {
    return weight * (1 + levels);
  }

  /** The first hop from {@code from} on that has rows, or {@link #NONE}. */
  long first(long from) {
    int at = placeOf(from);
    return at == slices.size() ? NONE : slices.get(at).hop;
  }

  /**
   * Adds the inputs that stand from {@code offset} on.
   *
   * @param summed whether a window with this hop may have been summed already
   */
  void add(long hop, @Nullable Object[] inputs, int offset, boolean summed) {
    for (int level = 1; summed && level <= levels; level++) {
      int first = placeOf(blockStart(hop, level));
      if (first < slices.size() && slices.get(first).blocks != null) {
        requireNonNull(slices.get(first).blocks)[level - 1] = null;
      }
    }
    Accumulator[] values = sliceFor(hop).values;
    weight -= Aggregates.weight(values);
    for (int i = 0; i < values.length; i++) {
      Object input = inputs[offset + i];
      if (input != null) {
        values[i].add(input);
      }
    }
    weight += Aggregates.weight(values);
  }

  private Slice sliceFor(long hop) {
    int last = slices.size() - 1;
    int at = last >= 0 && slices.get(last).hop == hop ? last : placeOf(hop);
    if (at > last || slices.get(at).hop != hop) {
      insert(at, new Slice(hop, aggregates.create()));
    }
    return slices.get(at);
  }

  private void insert(int at, Slice slice) {
    slices.add(at, slice);
    weight += SLICE_WEIGHT + Aggregates.weight(slice.values);
  }

  /** The aggregates over the hops from {@code from} and before {@code to}. */
  Accumulator[] sum(long from, long to) {
    return sum(from, to, levels);
  }

  private Accumulator[] sum(long from, long to, int highestLevel) {
    Accumulator[] total = aggregates.create();
    int at = placeOf(from);
    while (at < slices.size() && slices.get(at).hop < to) {
      Slice slice = slices.get(at);
      int level = highestLevel;
      while (level > 0
          && (blockStart(slice.hop, level) < from || blockEnd(slice.hop, level) > to)) {
        level--;
      }
      int next = level == 0 ? at + 1 : placeOf(blockEnd(slice.hop, level));
      Aggregates.merge(total, next == at + 1 ? slice.values : block(slice, level));
      at = next;
    }
    return total;
  }

  private Accumulator[] block(Slice first, int level) {
    if (first.blocks == null) {
      first.blocks = new Accumulator[levels][];
    }
    Accumulator @Nullable [][] blocks = first.blocks;
    if (blocks[level - 1] == null) {
      blocks[level - 1] = sum(blockStart(first.hop, level), blockEnd(first.hop, level), level - 1);
    }
    return blocks[level - 1];
  }

  private static long blockStart(long hop, int level) {
    return hop & (-1L << (BLOCK_BITS * level));
  }

  private static long blockEnd(long hop, int level) {
    return blockStart(hop, level) + (1L << (BLOCK_BITS * level));
  }

  void dropBefore(long hop) {
    List<Slice> old = slices.subList(0, placeOf(hop));
    old.forEach(slice -> weight -= SLICE_WEIGHT + Aggregates.weight(slice.values));
    old.clear();
  }

  /** The index of the first slice that is not before the hop. */
  private int placeOf(long hop) {
    int low = 0;
    int high = slices.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (slices.get(middle).hop < hop) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void write(DataOutput out) throws IOException {
    ValueCodec.writeLong(slices.size(), out);
    long previous = 0;
    for (Slice slice : slices) {
      ValueCodec.writeLong(slice.hop - previous, out);
      previous = slice.hop;
      for (Accumulator value : slice.values) {
        ValueCodec.write(value.save(), out);
      }
    }
  }

  void read(DataInput in) throws IOException {
    long hop = 0;
    for (long left = ValueCodec.readLong(in); left > 0; left--) {
      hop += ValueCodec.readLong(in);
      Accumulator[] values = aggregates.create();
      for (Accumulator value : values) {
        Aggregates.merge(value, ValueCodec.read(in));
      }
      insert(slices.size(), new Slice(hop, values));
    }
  }
}
