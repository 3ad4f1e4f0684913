package dev.streamq.runtime.window;

import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one place that sets Flink's current key by hand, and knows its key groups. Data of a whole
 * key group is stored under a made-up key: the first of "0", "1", ... that falls into the group.
 */
public final class KeyedStore implements WindowStore {
  private static final String KEYS = "keys";

  private final KeyedStateBackend<String> backend;
  private final int groupCount;
  private final List<Integer> groups = new ArrayList<>();
  private final Map<Integer, String> groupKeys = new HashMap<>();
  private final ValueState<byte[]> states;
  private final MapState<Integer, byte[]> chunks;
  private final ValueState<Long> closed;
  private final MapState<String, byte[]> schedule;
  private final MapState<String, byte[]> sums;

  KeyedStore(AbstractStreamOperator<?> operator) {
    this(
        operator.getKeyedStateBackend(),
        operator.getKeyedStateStore(),
        operator.getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks());
  }

  public KeyedStore(KeyedStateBackend<String> backend, KeyedStateStore store, int groupCount) {
    this.backend = backend;
    this.groupCount = groupCount;
    KeyGroupRange range = ((CheckpointableKeyedStateBackend<String>) backend).getKeyGroupRange();
    range.forEach(groups::add);
    for (int number = 0; groupKeys.size() < groups.size(); number++) {
      String key = Integer.toString(number);
      if (range.contains(groupOf(key))) {
        groupKeys.putIfAbsent(groupOf(key), key);
      }
    }

    PrimitiveArrayTypeInfo<byte[]> bytes = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    states = store.getState(new ValueStateDescriptor<>(KEYS, bytes));
    chunks =
        store.getMapState(new MapStateDescriptor<>("chunks", BasicTypeInfo.INT_TYPE_INFO, bytes));
    closed = store.getState(new ValueStateDescriptor<>("closed", BasicTypeInfo.LONG_TYPE_INFO));
    // Checkpoints hold the schedule under this name.
    schedule =
        store.getMapState(
            new MapStateDescriptor<>("agenda", BasicTypeInfo.STRING_TYPE_INFO, bytes));
    sums =
        store.getMapState(new MapStateDescriptor<>("sums", BasicTypeInfo.STRING_TYPE_INFO, bytes));
  }

  /** As {@link #groupOf(String, int)}, for the key with a character for each of these bytes. */
  static int groupOf(byte[] key, int groupCount) {
    int hashCode = 0;
    for (byte next : key) {
      hashCode = 31 * hashCode + (next & 0xFF);
    }
    return KeyGroupRangeAssignment.computeKeyGroupForKeyHash(hashCode, groupCount);
  }

  /**
   * The least common multiple of the numbers of key groups of the tasks that this operator's task
   * feeds. Two keys that share one of that many groups also share a key group in each of those
   * tasks. After a restore, their numbers of key groups may differ from this task's.
   */
  static int groupsDownstreamOf(AbstractStreamOperator<?> operator) {
    return Stream.of(operator.getContainingTask().getEnvironment().getAllWriters())
        .map(writer -> BigInteger.valueOf(writer.getNumTargetKeyGroups()))
        .reduce(BigInteger.ONE, (one, other) -> one.multiply(other).divide(one.gcd(other)))
        .intValueExact();
  }

  static int groupOf(String key, int groupCount) {
    return KeyGroupRangeAssignment.assignToKeyGroup(key, groupCount);
  }

  @Override
  public Stream<String> keys() {
    return backend.getKeys(KEYS, VoidNamespace.INSTANCE);
  }

  @Override
  public List<Integer> groups() {
    return groups;
  }

  @Override
  public int groupOf(String key) {
    return groupOf(key, groupCount);
  }

  @Override
  public byte @Nullable [] get(String key) throws IOException {
    backend.setCurrentKey(key);
    return states.value();
  }

  @Override
  public void put(String key, byte @Nullable [] state) throws IOException {
    backend.setCurrentKey(key);
    states.update(state);
  }

  @Override
  public void putChunk(String key, int number, byte[] chunk) throws Exception {
    backend.setCurrentKey(key);
    chunks.put(number, chunk);
  }

  @Override
  public byte[] takeChunk(String key, int number) throws Exception {
    backend.setCurrentKey(key);
    byte[] chunk = chunks.get(number);
    chunks.remove(number);
    return chunk;
  }

  @Override
  public @Nullable Long closed(int group) throws IOException {
    selectGroup(group);
    return closed.value();
  }

  @Override
  public void setClosed(int group, long window) throws IOException {
    selectGroup(group);
    closed.update(window);
  }

  @Override
  public List<Page> pages(int group) throws Exception {
    selectGroup(group);
    List<Page> pages = new ArrayList<>();
    for (String name : schedule.keys()) {
      pages.add(page(name));
    }
    return pages;
  }

  @Override
  public void putPage(int group, Page page, byte[] keys) throws Exception {
    selectGroup(group);
    schedule.put(name(page), keys);
  }

  @Override
  public byte[] takePage(int group, Page page) throws Exception {
    selectGroup(group);
    byte[] keys = schedule.get(name(page));
    schedule.remove(name(page));
    return keys;
  }

  /** Gives each page of the group's sums, and its size. */
  void listSums(int group, ObjIntConsumer<Page> out) throws Exception {
    selectGroup(group);
    sums.entries().forEach(entry -> out.accept(page(entry.getKey()), entry.getValue().length));
  }

  byte[] sums(int group, Page page) throws Exception {
    selectGroup(group);
    return sums.get(name(page));
  }

  void putSums(int group, Page page, byte[] lines) throws Exception {
    selectGroup(group);
    sums.put(name(page), lines);
  }

  void removeSums(int group, Page page) throws Exception {
    selectGroup(group);
    sums.remove(name(page));
  }

  private static Page page(String name) {
    String[] parts = name.split("/", -1);
    return new Page(Long.parseLong(parts[0]), Integer.parseInt(parts[1]));
  }

  private static String name(Page page) {
    return page.hop() + "/" + page.number();
  }

  private void selectGroup(int group) {
    backend.setCurrentKey(groupKeys.get(group));
  }
}
