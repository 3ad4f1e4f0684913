package dev.streamq.runtime.window;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.window.aggregate.SumTable;
import java.io.IOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The sums of one hop, for all keys of one key group. In the store they are pages, each with a
 * version and then lines of a {@link SumTable}. A checkpoint adds pages with only what has come
 * since the last, so a key may be on several. They are merged each time that they have doubled.
 */
final class HopSums {
  private static final int PAGE_BYTES = 256 << 10;

  /** A line takes at most about this many times its stored size on the heap. */
  private static final int HEAP_PER_STORED_BYTE = 8;

  private final SumSpace space;
  private final int group;
  private final long hop;

  /** What the store lacks. */
  private @Nullable SumTable fresh;

  /** All that the store has. */
  private @Nullable SumTable cached;

  private int firstPage;
  private int endPage;
  private long storedBytes;

  /** The size of the pages when no key was on two of them, as far as that is known. */
  private long mergedBytes;

  HopSums(SumSpace space, int group, long hop) {
    this.space = space;
    this.group = group;
    this.hop = hop;
  }

  /** Notes a page that was restored. */
  void found(int page, int bytes) {
    firstPage = storedBytes == 0 ? page : Math.min(firstPage, page);
    endPage = Math.max(endPage, page + 1);
    storedBytes += bytes;
    mergedBytes = Math.max(mergedBytes, bytes);
  }

  void add(int expectedKeys, ThrowingConsumer<SumTable, IOException> change) throws IOException {
    long before = weightOf(fresh);
    if (fresh == null) {
      fresh = space.table(expectedKeys);
      space.changed.add(this);
    }
    change.accept(fresh);
    space.fresh += fresh.weight() - before;
  }

  /** Returns false, perhaps after adding only a part, if the total is too large. */
  boolean addTo(SumTable total, KeyShare share) throws Exception {
    if (cached == null
        && storedBytes > 0
        && space.hasRoomForHop(HEAP_PER_STORED_BYTE * storedBytes)) {
      SumTable all = space.table(0);
      for (int page = firstPage; page < endPage; page++) {
        read(page, all, KeyShare.ALL);
      }
      cache(all);
    }
    if (cached != null) {
      total.merge(cached, share);
    }
    for (int page = firstPage;
        cached == null && page < endPage && space.fits(total, share);
        page++) {
      read(page, total, share);
    }
    if (fresh != null) {
      total.merge(fresh, share);
    }
    return space.fits(total, share);
  }

  private void read(int page, SumTable into, KeyShare share) throws Exception {
    byte[] bytes = space.store.sums(group, new WindowStore.Page(hop, page));
    KeyState.requireKnown(bytes[0]);
    into.read(bytes, 1, bytes.length, share);
  }

  /** Writes what has changed. */
  void store() throws Exception {
    SumTable added = requireNonNull(fresh);
    forgetFresh();
    boolean isFirst = storedBytes == 0;
    storedBytes += write(added);
    if (isFirst) {
      mergedBytes = storedBytes;
      cache(added);
    } else if (cached != null) {
      SumTable all = cached;
      cache(null);
      all.merge(added, KeyShare.ALL);
      cache(all);
    }
    if (storedBytes > 2 * mergedBytes) {
      mergePages();
    }
  }

  private void mergePages() throws Exception {
    HopSums merged = new HopSums(space, group, hop);
    merged.endPage = endPage;
    KeyShare.ALL.sumInParts(
        share -> {
          SumTable total = space.table(0);
          return addTo(total, share) ? total : null;
        },
        total -> merged.storedBytes += merged.write(total));
    removePages();
    firstPage = endPage;
    endPage = merged.endPage;
    storedBytes = merged.storedBytes;
    mergedBytes = storedBytes;
  }

  /** Appends pages, and returns their size. */
  private long write(SumTable table) throws Exception {
    long bytes = 0;
    DataOutputSerializer page = new DataOutputSerializer(256);
    for (int line = 0; line < table.size(); page.clear()) {
      page.writeByte(KeyState.FORMAT_VERSION);
      while (line < table.size() && page.length() < PAGE_BYTES) {
        table.write(line++, page);
      }
      space.store.putSums(group, new WindowStore.Page(hop, endPage++), page.getCopyOfBuffer());
      bytes += page.length();
    }
    return bytes;
  }

  /** Keeps the table as the copy of the store, if there is room. */
  private void cache(@Nullable SumTable table) {
    space.cached -= weightOf(cached);
    cached = space.hasRoomForHop(weightOf(table)) ? table : null;
    space.cached += weightOf(cached);
  }

  /** Frees its heap and its pages. */
  void drop() throws Exception {
    forgetFresh();
    cache(null);
    removePages();
  }

  private void forgetFresh() {
    space.fresh -= weightOf(fresh);
    space.changed.remove(this);
    fresh = null;
  }

  private void removePages() throws Exception {
    for (int page = firstPage; page < endPage; page++) {
      space.store.removeSums(group, new WindowStore.Page(hop, page));
    }
  }

  private static long weightOf(@Nullable SumTable table) {
    return table == null ? 0 : table.weight();
  }
}
