package dev.streamq.runtime.window;

import static dev.streamq.runtime.window.WindowModel.AGGREGATES;
import static dev.streamq.runtime.window.WindowModel.HOP;
import static dev.streamq.runtime.window.WindowModel.NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Type;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The window operator against a model that keeps every row of every window. */
class WindowOperatorTest extends WindowSubtasks {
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
  void aSmallLimitIsNamedInItsOwnUnit() throws Exception {
    keyLimit = 64L << 10;
    start(
        new Operation.Window(List.of(NUMBER), AGGREGATES.subList(4, 5), HOP, HOP, 0, 1, null, null),
        1 << 20,
        1,
        null);
    for (long row = 0; row < 5000; row++) {
      hold(1, 5, row);
    }

    assertThatThrownBy(this::deliver).hasMessageContaining("the limit of 64 KiB");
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
}
