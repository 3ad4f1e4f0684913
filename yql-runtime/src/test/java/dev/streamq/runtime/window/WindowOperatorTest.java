package dev.streamq.runtime.window;

import static dev.streamq.runtime.window.WindowModel.AGGREGATES;
import static dev.streamq.runtime.window.WindowModel.HOP;
import static dev.streamq.runtime.window.WindowModel.NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;
import dev.streamq.runtime.row.RowInformation;
import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Hops;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.state.ListStateDescriptor;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The window operator on real RocksDB, against a model that keeps every row of every window. */
class WindowOperatorTest {
  private static final int KEY_GROUPS = 16;
  @TempDir private Path directory;

  private final List<KeyedOneInputStreamOperatorTestHarness<String, Tuple2<String, byte[]>, Row>>
      subtasks = new ArrayList<>();
  private final List<Object[]> results = new ArrayList<>();
  private final List<Long> lateOffsets = new ArrayList<>();
  private final Map<Integer, RowBatch> held = new HashMap<>();
  private Operation.Window running;
  private Aggregates sums;
  private long offset;
  private Cut cut = Cut.NONE;
  private Long keyLimit;
  private LateRows lateRows = LateRows.DROP;

  @AfterEach
  void closeSubtasks() throws Exception {
    IOUtils.closeAll(subtasks);
    subtasks.clear();
  }

  static LongStream seeds() {
    long first = Long.getLong("streamq.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("streamq.streams", 36));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithTheModel(long seed) throws Exception {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    int hops = List.of(1, 2, 5, 17, 150).get(random.nextInt(5));
    Operation.Window shape =
        new Operation.Window(
            List.of(NUMBER),
            seed % 2 == 0 ? AGGREGATES : WindowModel.SUMS,
            HOP,
            HOP * hops,
            HOP * random.nextInt(3),
            1,
            null,
            null);
    long heap = List.of(1L, 5000L, 1L << 24).get(random.nextInt(3));
    WindowModel model = new WindowModel(shape);
    long now = 1_000_000;
    List<Long> late = new ArrayList<>();
    start(shape, heap, 1, null);
    for (int step = 0; step < 1200; step++) {
      now += random.nextInt(200) == 0 ? 100_000 : random.nextInt(6);
      int dice = random.nextInt(300);
      if (dice == 0) {
        start(shape, heap, 1 + random.nextInt(3), snapshot());
      } else if (dice == 1) {
        snapshot();
      } else if (dice < 40) {
        // Subtasks hear of the watermark at different moments, and may hear of an old one again.
        int subtask = random.nextInt(subtasks.size());
        long watermark = now - random.nextInt(30);
        deliver();
        subtasks.get(subtask).processWatermark(watermark);
        model.advance(watermark, key -> owner(key) == subtask);
      } else {
        long key = random.nextInt(WindowModel.KEYS);
        long time =
            now + (long) (random.nextGaussian() * HOP * (random.nextBoolean() ? 1 : hops + 3));
        Long value = random.nextInt(10) == 0 ? null : (long) random.nextInt(20);
        hold(key, time, value);
        if (!model.add(key, time, value)) {
          late.add(offset);
        }
      }
    }
    finish();
    model.advance(Long.MAX_VALUE, key -> true);
    assertThat(lateOffsets).isNotEmpty().containsExactlyInAnyOrderElementsOf(late);
    assertThat(results.stream().map(model::describe).sorted().toList())
        .isEqualTo(model.results.stream().sorted().toList());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 100_000, 1 << 24})
  void keysWithManyValuesAgreeWithTheModel(long heap) throws Exception {
    Random random = new Random(heap);
    Operation.Window shape =
        new Operation.Window(List.of(NUMBER), AGGREGATES, HOP, 3 * HOP, 0, 1, null, null);
    WindowModel model = new WindowModel(shape);
    start(shape, heap, 1, null);

    for (int step = 0; step < 12_000; step++) {
      long now = 1000 + step / 200;
      if (step % 3100 == 0) {
        start(shape, heap, 1 + random.nextInt(2), snapshot());
      } else if (step % 500 == 0) {
        for (var subtask : subtasks) {
          subtask.processWatermark(now - HOP);
        }
        model.advance(now - HOP, key -> true);
      }
      long key = random.nextInt(3);
      long time = now - random.nextInt(25);
      long value = random.nextInt(1000);
      send(key, time, value);
      model.add(key, time, value);
    }
    finish();
    model.advance(Long.MAX_VALUE, key -> true);

    assertThat(results.stream().map(model::describe).sorted().toList())
        .isEqualTo(model.results.stream().sorted().toList());
    assertNoState();
  }

  /** Half of the rows have one of three values, and the others are spread up to {@code range}. */
  @ParameterizedTest
  @ValueSource(ints = {10, 100_000})
  void sketchesStayNearTheModelThroughRestoresAndRescales(int range) throws Exception {
    Random random = new Random(range);
    Operation.Window shape =
        new Operation.Window(
            List.of(NUMBER),
            List.of(
                new Aggregate(
                    Aggregate.Method.PERCENTILE,
                    NUMBER,
                    false,
                    0,
                    Type.DOUBLE,
                    Expression.Constant.of(Type.DOUBLE, 0.9)),
                new Aggregate(
                    Aggregate.Method.HLL,
                    NUMBER,
                    false,
                    0,
                    Type.UINT64,
                    Expression.Constant.of(Type.INT64, 14L)),
                new Aggregate(
                    Aggregate.Method.TOPFREQ,
                    NUMBER,
                    false,
                    3,
                    Type.list(Type.tuple(List.of(Type.UINT64, Type.INT64))),
                    Expression.Constant.of(Type.INT64, 100L))),
            HOP,
            3 * HOP,
            0,
            1,
            null,
            null);
    WindowModel model = new WindowModel(shape);
    start(shape, 100_000, 1, null);
    for (int step = 0; step < 40_000; step++) {
      if (step % 9000 == 8999) {
        start(shape, 100_000, 1 + step / 9000 % 3, snapshot());
      }
      long key = random.nextInt(2);
      long time = 1000 + step / 1000;
      long value = random.nextInt(random.nextBoolean() ? 3 : range);
      send(key, time, value);
      model.add(key, time, value);
    }
    finish();

    assertThat(results)
        .hasSize(12)
        .allSatisfy(row -> assertNear(row, model.valuesOf(row), range < 100));
  }

  private static void assertNear(Object[] row, List<Long> values, boolean few) {
    int size = values.size();
    assertThat((Double) row[3])
        .isBetween((double) values.get(size * 88 / 100), (double) values.get(size * 92 / 100));
    assertThat((Long) row[4]).isCloseTo(values.stream().distinct().count(), withinPercentage(3));
    assertThat((Object[]) row[5]).hasSize(3);
    for (Object item : (Object[]) row[5]) {
      Object[] pair = (Object[]) item;
      long count = Collections.frequency(values, pair[1]);
      assertThat((Long) pair[1]).isLessThan(3);
      assertThat((Long) pair[0]).isBetween(few ? count : count - size / 50, count);
    }
  }

  @Test
  void aKeyBeyondItsLimitIsNamedButRepeatsDoNotCount() throws Exception {
    keyLimit = 2L << 20;
    start(
        new Operation.Window(List.of(NUMBER), AGGREGATES.subList(4, 5), HOP, HOP, 0, 1, null, null),
        100_000,
        1,
        null);

    for (long row = 0; row < 200_000; row++) {
      send(row % 2, 5, row % 40_000);
    }
    assertThatThrownBy(
            () -> {
              for (long row = 0; row < 80_000; row++) {
                send(6 + row % 2, 5, row);
              }
            })
        .hasMessageMatching("(?s).*the key \\([67]\\) hold more than the limit of 2 MiB.*");
    finish();

    assertThat(results)
        .extracting(row -> row[0], row -> row[3])
        .contains(tuple(0L, 20_000L), tuple(1L, 20_000L));
  }

  /**
   * Allocation stands for the cost, since whatever is read, copied or stored again is allocated.
   */
  @Test
  void aNewDistinctValueCostsNoMoreInALargeKey() throws Exception {
    start(
        new Operation.Window(List.of(NUMBER), AGGREGATES.subList(4, 5), HOP, HOP, 0, 1, null, null),
        1 << 20,
        1,
        null);
    long small = bytesForFortyRowsAfter(0, 40_000);
    long large = bytesForFortyRowsAfter(100_000, 200_000);
    finish();
    assertThat(results).extracting(row -> row[3]).containsOnly(60_100L);
    assertThat(large).isLessThan(2 * small);
  }

  /** The least of five tries, each with a checkpoint. Four keys share the values. */
  private long bytesForFortyRowsAfter(long first, int earlier) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long value = first;
    long least = Long.MAX_VALUE;
    for (int rows : List.of(earlier, 40, 40, 40, 40, 40)) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (long end = value + rows; value < end; value++) {
        send(value % 4, 5, value);
      }
      snapshot();
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  @Test
  void aWindowOfManyHopsAndAJumpOfYearsCostOnlyTheirData() throws Exception {
    int hops = 50_000;
    start(
        new Operation.Window(List.of(NUMBER), AGGREGATES.subList(0, 1), 1, hops, 0, 1, null, null),
        1L << 28,
        1,
        null);
    long later = Duration.ofDays(100 * 365).toMillis();
    for (long time = 0; time < hops; time++) {
      send(0, time, 1L);
      subtasks.get(0).processWatermark(time);
    }
    send(1, later, 1L);
    finish();
    assertThat(results).hasSize(3 * hops - 1);
    assertThat(results.stream().mapToLong(row -> (Long) row[3]).sum())
        .isEqualTo((hops + 1L) * hops);
  }

  @Test
  void keysBeyondTheCacheLiveInRocksDb() throws Exception {
    Operation.Window shape =
        new Operation.Window(List.of(NUMBER), AGGREGATES.subList(0, 2), HOP, HOP, 0, 1, null, null);
    start(shape, 100_000, 1, null);
    for (long row = 0; row < 60_000; row++) {
      send(row % 30_000, 5, row);
    }
    start(shape, 100_000, 2, snapshot());
    finish();
    assertThat(results)
        .hasSize(30_000)
        .allMatch(row -> row[3].equals(2L) && row[4].equals(2 * (Long) row[0] + 30_000));
    assertNoState();
  }

  /** The heap has room for a few hundred keys, so each key group closes in parts. */
  @Test
  void aKeyGroupBeyondTheHeapAgreesWithItsRows() throws Exception {
    Operation.Window shape =
        new Operation.Window(
            List.of(NUMBER), AGGREGATES.subList(0, 2), HOP, 17 * HOP, 0, 1, null, null);
    start(shape, 1, 1, null);
    for (long row = 0; row < 48_000; row++) {
      hold(row % 12_000, row % 2 == 0 ? 5 : 95, row);
      if (row % 6000 == 5999) {
        snapshot();
      }
    }
    finish();

    assertThat(results)
        .hasSize(17 * 12_000)
        .allMatch(row -> row[3].equals(4L) && row[4].equals(4 * (Long) row[0] + 72_000));
    assertThat(results.stream().map(row -> List.of(row[0], row[2])).distinct())
        .hasSameSizeAs(results);
    assertNoState();
  }

  @Test
  void aCheckpointWritesOnlyTheSumsThatHaveChanged() throws Exception {
    start(
        new Operation.Window(
            List.of(NUMBER), AGGREGATES.subList(0, 2), HOP, 120 * HOP, 0, 1, null, null),
        1 << 24,
        1,
        null);
    for (long row = 0; row < 12_000; row++) {
      hold(row % 100, row / 100 * HOP, 1L);
    }
    snapshot();
    Map<String, String> before = pages();
    send(7, 119 * HOP, 1L);
    snapshot();

    assertThat(pages()).containsAllEntriesOf(before).hasSize(before.size() + 1);
    for (int round = 0; round < 50; round++) {
      send(7, 119 * HOP, 1L);
      snapshot();
    }
    assertThat(pages()).as("pages, once repeats are merged").hasSizeLessThan(before.size() + 20);
  }

  private Map<String, String> pages() throws Exception {
    KeyedStore store = new KeyedStore((WindowOperator) subtasks.get(0).getOperator());
    Map<String, String> pages = new HashMap<>();
    for (int group : store.groups()) {
      List<WindowStore.Page> found = new ArrayList<>();
      store.listSums(group, (page, bytes) -> found.add(page));
      for (WindowStore.Page page : found) {
        pages.put(group + "/" + page, Texts.raw(store.sums(group, page)));
      }
    }
    return pages;
  }

  /** An earlier release stored all windows by key. */
  @Test
  void sumsThatWereStoredByKeyAreTakenOver() throws Exception {
    Operation.Window shape =
        new Operation.Window(List.of(NUMBER), WindowModel.SUMS, HOP, 5 * HOP, 0, 1, null, null);
    WindowModel model = new WindowModel(shape);
    start(shape, 5000, 1, null);
    HopWindows earlier =
        new KeyWindows(
            shape,
            new KeyedStore((WindowOperator) subtasks.get(0).getOperator()),
            new WindowMemory(1 << 20, null),
            row -> results.add(row.values()));
    for (long time = 1000; time < 1100; time++) {
      earlier.add(rowOf(time % 7, time, time % 20));
      model.add(time % 7, time, time % 20);
    }
    earlier.flush();
    earlier.advance(1075);
    earlier.flush();
    start(shape, 5000, 2, snapshot());
    send(3, 1070, 2L);
    model.advance(1075, key -> true);
    model.add(3, 1070, 2L);
    start(shape, 5000, 1, snapshot());
    finish();
    model.advance(Long.MAX_VALUE, key -> true);

    assertThat(results.stream().map(model::describe))
        .containsExactlyInAnyOrderElementsOf(model.results);
    assertNoState();
  }

  private void assertNoState() throws Exception {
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

  @Test
  void eachKeyGroupGoesOnFromItsOwnCut() throws Exception {
    List<Aggregate> count = AGGREGATES.subList(0, 1);
    start(new Operation.Window(List.of(NUMBER), count, HOP, HOP, 0, 1, null, null), 5000, 2, null);
    subtasks.get(0).processWatermark(15);
    subtasks.get(1).processWatermark(25);
    snapshot();
    List<byte[]> marks = new ArrayList<>();
    for (var subtask : subtasks) {
      subtask
          .getOperator()
          .getOperatorStateBackend()
          .getUnionListState(new ListStateDescriptor<>(WindowMark.STATE, byte[].class))
          .get()
          .forEach(marks::add);
    }
    List<String> expected =
        LongStream.range(0, WindowModel.KEYS)
            .boxed()
            .flatMap(
                key ->
                    (owner(key) == 0 ? Stream.of(20, 30) : Stream.of(30))
                        .map(end -> key + "@" + end))
            .toList();

    cut = WindowMark.of(marks).cut();
    start(
        new Operation.Window(List.of(NUMBER), count, HOP, 3 * HOP, 0, 1, null, null),
        5000,
        3,
        null);
    for (long key = 0; key < WindowModel.KEYS; key++) {
      send(key, 5, 1L);
    }
    finish();

    assertThat(expected).hasSizeBetween(WindowModel.KEYS + 1, 2 * WindowModel.KEYS - 1);
    assertThat(results)
        .extracting(row -> row[0] + "@" + (Long) row[2] / 1000)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void anAdjustedRowCountsOnlyInTheEarliestOpenWindow() throws Exception {
    lateRows = LateRows.ADJUST;
    Operation.Window shape =
        new Operation.Window(
            List.of(NUMBER), AGGREGATES.subList(0, 1), HOP, 2 * HOP, 0, 1, null, null);
    start(shape, 5000, 1, null);
    send(1, 45, 1L);
    subtasks.get(0).processWatermark(55);
    start(shape, 5000, 2, snapshot());
    send(1, 5, 1L);
    send(2, 39, 1L);
    send(2, 50, 1L);
    finish();

    assertThat(results)
        .extracting(row -> row[0] + "@" + (Long) row[2] / 1000 + ":" + row[3])
        .containsExactlyInAnyOrder("1@50:1", "1@60:2", "2@60:2", "2@70:1");
  }

  private static String keyOf(long key) {
    return Texts.raw(new Keys().encode(new Object[] {key}));
  }

  private int owner(long key) {
    return KeyGroupRangeAssignment.assignKeyToParallelOperator(
        keyOf(key), KEY_GROUPS, subtasks.size());
  }

  private void send(long key, long time, Long value) throws Exception {
    hold(key, time, value);
    deliver();
  }

  private Row rowOf(long key, long time, Long value) {
    Object[] values =
        Stream.concat(
                Stream.of(Texts.fromRaw(keyOf(key))),
                running.aggregates().stream().map(aggregate -> WindowModel.input(aggregate, value)))
            .toArray();
    return new Row(values, time, new Origin.Message(0, null, 0, ++offset, null));
  }

  /** One row in eight goes by itself, as a replayed one would. */
  private void hold(long key, long time, Long value) throws IOException {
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

  private void deliver() throws Exception {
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

  private void start(Operation.Window shape, long heap, int parallelism, OperatorSubtaskState state)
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

  private OperatorSubtaskState snapshot() throws Exception {
    deliver();
    OperatorSubtaskState[] states = new OperatorSubtaskState[subtasks.size()];
    for (int i = 0; i < states.length; i++) {
      states[i] = subtasks.get(i).snapshot(1, 1);
    }
    return AbstractStreamOperatorTestHarness.repackageState(states);
  }

  private void finish() throws Exception {
    deliver();
    for (var subtask : subtasks) {
      subtask.processWatermark(Long.MAX_VALUE);
    }
    collect();
  }

  private void collect() {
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
