package dev.streamq.runtime.skip;

import static java.util.Objects.requireNonNullElse;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;

/**
 * Keeps a {@link ReplayRecord} in the ledger's state. Unlike the ledger's own ranges, these are
 * exact.
 */
final class ReplayLog {
  static final int MAX_RANGES = 10_000;

  private record Partition(Input topic, int number) {}

  private final ListState<byte[]> state;
  private final List<ReplayRecord.Start> starts;
  private final Map<Partition, ReplayRecord.Skipped> skipped = new LinkedHashMap<>();
  private int ranges;
  private boolean changed;

  /** {@code starts} count only for a warm-up's first job. */
  ReplayLog(OperatorStateStore store, List<ReplayRecord.Start> starts) throws Exception {
    state =
        store.getListState(
            new ListStateDescriptor<>(
                ReplayRecord.STATE, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    Iterator<byte[]> stored = state.get().iterator();
    changed = !stored.hasNext() && !starts.isEmpty();
    ReplayRecord record =
        stored.hasNext() ? ReplayRecord.of(stored.next()) : new ReplayRecord(starts, List.of());
    this.starts = record.starts();
    record
        .skipped()
        .forEach(
            offsets -> skipped.put(new Partition(offsets.topic(), offsets.partition()), offsets));
    ranges = record.skipped().stream().mapToInt(offsets -> offsets.ranges().size()).sum();
  }

  void addSkipped(Input topic, int partition, long offset) {
    Partition key = new Partition(topic, partition);
    ReplayRecord.Skipped before =
        skipped.computeIfAbsent(
            key,
            none -> new ReplayRecord.Skipped(topic, partition, new TreeMap<>(), Long.MAX_VALUE));
    NavigableMap<Long, Long> own = before.ranges();
    Map.Entry<Long, Long> below = own.floorEntry(offset);
    if (offset >= before.unknownFrom() || (below != null && below.getValue() > offset)) {
      return;
    }
    changed = true;
    long first = below != null && below.getValue() == offset ? below.getKey() : offset;
    if (first == offset && ranges >= MAX_RANGES) {
      skipped.put(key, new ReplayRecord.Skipped(topic, partition, own, offset));
      return;
    }
    ranges -= own.size();
    own.put(first, requireNonNullElse(own.remove(offset + 1), offset + 1));
    ranges += own.size();
  }

  ReplayRecord record() {
    return new ReplayRecord(starts, List.copyOf(skipped.values()));
  }

  void store() throws Exception {
    if (changed) {
      state.update(List.of(record().toBytes()));
      changed = false;
    }
  }
}
