package dev.streamq.runtime.window;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.ValueCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Which keys have a result in which window. It takes the place of a timer for each key: entries
 * wait on the heap, and go to the store in pages when they grow too many or a checkpoint comes.
 */
final class WindowSchedule {
  private static final int PAGE_KEYS = 1024;
  private static final int ENTRY_WEIGHT = 56;

  /** What to do with a key whose window closes. */
  @FunctionalInterface
  interface Visitor {
    void visit(String key, long window) throws Exception;
  }

  /** The entries of one window and key group. */
  private static final class Bucket {
    List<String> waiting = new ArrayList<>(0);
    int pages;
  }

  private final WindowStore store;
  private final long capacity;
  private final NavigableMap<Long, Map<Integer, Bucket>> windows = new TreeMap<>();
  private long weight;

  WindowSchedule(WindowStore store, long capacity) throws Exception {
    this.store = store;
    this.capacity = capacity;
    for (int group : store.groups()) {
      for (WindowStore.Page page : store.pages(group)) {
        bucket(page.hop(), group).pages++;
      }
    }
  }

  void add(long window, int group, String key) throws Exception {
    bucket(window, group).waiting.add(key);
    weight += ENTRY_WEIGHT + key.length();
    if (weight > capacity) {
      flush();
    }
  }

  /**
   * Visits and removes all entries up to that window, earliest first, and those added meanwhile.
   */
  void drain(long last, Visitor visitor) throws Exception {
    while (!windows.isEmpty() && windows.firstKey() <= last) {
      Map.Entry<Long, Map<Integer, Bucket>> due = windows.pollFirstEntry();
      long window = due.getKey();
      due.getValue().values().forEach(this::release);
      for (Map.Entry<Integer, Bucket> bucket : due.getValue().entrySet()) {
        for (int page = 0; page < bucket.getValue().pages; page++) {
          visitPage(
              store.takePage(bucket.getKey(), new WindowStore.Page(window, page)), window, visitor);
        }
        for (String key : bucket.getValue().waiting) {
          visitor.visit(key, window);
        }
      }
    }
  }

  private static void visitPage(byte[] page, long window, Visitor visitor) throws Exception {
    DataInputDeserializer in = new DataInputDeserializer(page);
    KeyState.requireKnown(in.readByte());
    for (Object key : ValueCodec.readItems(in)) {
      visitor.visit(Texts.raw((byte[]) key), window);
    }
  }

  void flush() throws Exception {
    for (Map.Entry<Long, Map<Integer, Bucket>> window : windows.entrySet()) {
      for (Map.Entry<Integer, Bucket> bucket : window.getValue().entrySet()) {
        write(window.getKey(), bucket.getKey(), bucket.getValue());
      }
    }
  }

  private void write(long window, int group, Bucket bucket) throws Exception {
    List<String> keys = bucket.waiting;
    // Sort as the store does, so that consecutive keys are found in the same RocksDB block.
    keys.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    for (int from = 0; from < keys.size(); from += PAGE_KEYS) {
      DataOutputSerializer out = new DataOutputSerializer(256);
      out.writeByte(KeyState.FORMAT_VERSION);
      ValueCodec.write(
          keys.subList(from, Math.min(keys.size(), from + PAGE_KEYS)).stream()
              .map(Texts::fromRaw)
              .toArray(),
          out);
      store.putPage(group, new WindowStore.Page(window, bucket.pages++), out.getCopyOfBuffer());
    }
    release(bucket);
    bucket.waiting = new ArrayList<>(0);
  }

  private void release(Bucket bucket) {
    bucket.waiting.forEach(key -> weight -= ENTRY_WEIGHT + key.length());
  }

  private Bucket bucket(long window, int group) {
    return windows
        .computeIfAbsent(window, any -> new HashMap<>())
        .computeIfAbsent(group, any -> new Bucket());
  }
}
