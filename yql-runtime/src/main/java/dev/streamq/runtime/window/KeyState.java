package dev.streamq.runtime.window;

import dev.streamq.yql.value.ValueCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** All that is kept for one key. In RocksDB it is one value, apart from its {@link Chunks}. */
final class KeyState {
  /** Version 2 may hold Decimals, 3 adds the chunks, and 4 the pages of {@link HopSums}. */
  static final int FORMAT_VERSION = 4;

  private static final int OVERHEAD = 240;

  final String key;
  final int group;
  final Slices slices;

  /** Null unless some of its rows are only in the store. */
  Chunks.@Nullable Summary chunks;

  /** Whether it has rows that the store lacks. Closing a window changes nothing that is stored. */
  boolean dirty;

  boolean stored;

  /** Whether the key has had a row since the cache last considered evicting it. */
  boolean used;

  /** This state's share of the cache's total weight, or 0 if it is not cached. */
  long cachedWeight;

  /** The windows, beyond the key's next window, for which the schedule already lists this key. */
  private @Nullable NavigableSet<Long> scheduled;

  KeyState(String key, int group, Slices slices) {
    this.key = key;
    this.group = group;
    this.slices = slices;
  }

  long weight() {
    return OVERHEAD + key.length() + slices.weight();
  }

  void markScheduled(long window) {
    if (scheduled == null) {
      scheduled = new TreeSet<>();
    }
    scheduled.add(window);
  }

  boolean isScheduled(long window) {
    return scheduled != null && scheduled.contains(window);
  }

  /** Forgets what only windows up to {@code closed} needed. */
  void trim(long closed, long hopsPerWindow) {
    slices.dropBefore(closed + 1 - hopsPerWindow);
    if (scheduled != null) {
      scheduled.headSet(closed, true).clear();
    }
  }

  void write(DataOutput out) throws IOException {
    out.writeByte(FORMAT_VERSION);
    ValueCodec.write(scheduled == null ? new Object[0] : scheduled.toArray(), out);
    slices.write(out);
    ValueCodec.write(
        chunks == null
            ? null
            : new Object[] {(long) chunks.count(), chunks.weight(), chunks.leastWeight()},
        out);
  }

  void read(DataInput in) throws IOException {
    int version = in.readByte();
    requireKnown(version);
    for (Object window : ValueCodec.readItems(in)) {
      markScheduled((Long) window);
    }
    slices.read(in);
    if (version >= 3 && ValueCodec.read(in) instanceof Object[] summary) {
      chunks = new Chunks.Summary((int) (long) summary[0], (long) summary[1], (long) summary[2]);
    }
    stored = true;
  }

  static void requireKnown(int version) throws IOException {
    if (version < 1 || version > FORMAT_VERSION) {
      throw new IOException(
          "A window's state has version "
              + version
              + ", and this release reads up to "
              + FORMAT_VERSION
              + ". Restore it with the release that wrote it, or a later one.");
    }
  }
}
