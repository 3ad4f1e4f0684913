package dev.streamq.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the subtasks of a window operator on real RocksDB, and collects what they emit. */
abstract class WindowSubtasks {
  static final int KEY_GROUPS = 16;
  @TempDir Path directory;

  final List<KeyedOneInputStreamOperatorTestHarness<String, Tuple2<String, byte[]>, Row>> subtasks =
      new ArrayList<>();
  final List<Object[]> results = new ArrayList<>();
  final List<Long> lateOffsets = new ArrayList<>();
  final Map<Integer, RowBatch> held = new HashMap<>();
  Operation.Window running;
  Aggregates sums;
  long offset;
  Cut cut = Cut.NONE;
  Long keyLimit;
  LateRows lateRows = LateRows.DROP;

  @AfterEach
  void closeSubtasks() throws Exception {
    IOUtils.closeAll(subtasks);
    subtasks.clear();
  }

  void assertNoState() throws Exception {
    for (var subtask : subtasks) {
      subtask.snapshot(1, 1);
      KeyedStateBackend<String> backend = subtask.getOperator().getKeyedStateBackend();
      try (Stream<String> keys = backend.getKeys("keys", VoidNamespace.INSTANCE);
          Stream<String> schedules = backend.getKeys("agenda", VoidNamespace.INSTANCE);
          Stream<String> chunks = backend.getKeys("chunks", VoidNamespace.INSTANCE);
          Stream<String> sums = backend.getKeys("sums", VoidNamespace.INSTANCE)) {
        assertThat(Stream.of(keys, schedules, chunks, sums).flatMap(all -> all))
            .as("state after the last window")
            .isEmpty();
      }
    }
  }

  static String keyOf(long key) {
    return Texts.raw(new Keys().encode(new Object[] {key}));
  }

  int owner(long key) {
    return KeyGroupRangeAssignment.assignKeyToParallelOperator(
        keyOf(key), KEY_GROUPS, subtasks.size());
  }

  void send(long key, long time, Long value) throws Exception {
    hold(key, time, value);
    deliver();
  }

  Row rowOf(long key, long time, Long value) {
    Object[] values =
        Stream.concat(
                Stream.of(Texts.fromRaw(keyOf(key))),
                running.aggregates().stream().map(aggregate -> WindowModel.input(aggregate, value)))
            .toArray();
    return new Row(values, time, new Origin.Message(0, null, 0, ++offset, null));
  }

  /** One row in eight goes by itself, as a replayed one would. */
  void hold(long key, long time, Long value) throws IOException {
    Row row = rowOf(key, time, value);
    RowBatch batch =
        held.computeIfAbsent(
            KeyedStore.groupOf(HopWindows.keyBytesOf(row), KEY_GROUPS),
            group -> new RowBatch(group, keyOf(key)));
    if (sums != null && offset % 8 != 0) {
      batch.sum(row, (Origin.Message) row.origin(), new Hops(running), sums);
    } else {
      batch.add(row);
    }
  }

  void deliver() throws Exception {
    List<RowBatch> batches = List.copyOf(held.values());
    held.clear();
    for (RowBatch batch : batches) {
      subtasks
          .get(
              KeyGroupRangeAssignment.assignKeyToParallelOperator(
                  batch.key, KEY_GROUPS, subtasks.size()))
          .processElement(new StreamRecord<>(Tuple2.of(batch.key, batch.toBytes())));
    }
  }

  void start(Operation.Window shape, long heap, int parallelism, OperatorSubtaskState state)
      throws Exception {
    int before = subtasks.size();
    running = shape;
    sums = SumWindows.canHold(shape) ? new Aggregates(shape.aggregates()) : null;
    collect();
    closeSubtasks();
    for (int index = 0; index < parallelism; index++) {
      var subtask =
          new KeyedOneInputStreamOperatorTestHarness<String, Tuple2<String, byte[]>, Row>(
              new WindowOperator(
                  shape,
                  new WindowMark(
                      new WindowRole("w", 1, shape.length(), "", List.of(), List.of(), Map.of()),
                      cut),
                  new Rejector("job", true, List.of(), List.of("in")),
                  new WindowMemory(heap, keyLimit),
                  lateRows,
                  false),
              batch -> batch.f0,
              BasicTypeInfo.STRING_TYPE_INFO,
              KEY_GROUPS,
              parallelism,
              index);
      subtasks.add(subtask);
      subtask.setStateBackend(new EmbeddedRocksDBStateBackend());
      subtask.setCheckpointStorage(new FileSystemCheckpointStorage(directory.toUri()));
      subtask.setup(RowInformation.INSTANCE.createSerializer(new SerializerConfigImpl()));
      if (state != null) {
        subtask.initializeState(
            AbstractStreamOperatorTestHarness.repartitionOperatorState(
                state, KEY_GROUPS, before, parallelism, index));
      }
      subtask.open();
    }
  }

  OperatorSubtaskState snapshot() throws Exception {
    deliver();
    OperatorSubtaskState[] states = new OperatorSubtaskState[subtasks.size()];
    for (int i = 0; i < states.length; i++) {
      states[i] = subtasks.get(i).snapshot(1, 1);
    }
    return AbstractStreamOperatorTestHarness.repackageState(states);
  }

  void finish() throws Exception {
    deliver();
    for (var subtask : subtasks) {
      subtask.processWatermark(Long.MAX_VALUE);
    }
    collect();
  }

  void collect() {
    for (var subtask : subtasks) {
      subtask.extractOutputValues().stream()
          .filter(row -> !row.replayed())
          .forEach(row -> results.add(row.values()));
      subtask.getOutput().clear();
      var rejections = subtask.getSideOutput(Rejection.OUTPUT);
      while (rejections != null && !rejections.isEmpty()) {
        lateOffsets.add(rejections.poll().getValue().offset());
      }
    }
  }
}
