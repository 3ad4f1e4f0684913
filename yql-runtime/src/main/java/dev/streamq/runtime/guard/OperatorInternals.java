package dev.streamq.runtime.guard;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGeneratorSupplier;
import org.apache.flink.table.runtime.generated.WatermarkGenerator;
import org.apache.flink.table.runtime.operators.TableStreamOperator;
import org.apache.flink.table.runtime.operators.aggregate.window.LocalSlicingWindowAggOperator;
import org.apache.flink.table.runtime.operators.window.tvf.common.ClockService;
import org.apache.flink.table.runtime.operators.window.tvf.slicing.SliceAssigner;
import org.apache.flink.table.runtime.util.TimeWindowUtil;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** The one place that reads the private parts of Flink SQL's operators. */
final class OperatorInternals {
  /** Says whether all windows of a row have closed at a watermark. */
  @FunctionalInterface
  interface Closing {
    boolean hasClosed(RowData row, long watermark);
  }

  private OperatorInternals() {}

  /** How many rows the operator has dropped as late. It must be open. */
  static LongSupplier lateRows(StreamOperator<?> operator) {
    Map<?, ?> metrics =
        (Map<?, ?>) read(AbstractMetricGroup.class, "metrics", operator.getMetricGroup());
    Counter[] counters =
        Stream.of(
                "numLateRecordsDropped", "leftNumLateRecordsDropped", "rightNumLateRecordsDropped")
            .map(metrics::get)
            .filter(Counter.class::isInstance)
            .toArray(Counter[]::new);
    return () -> {
      long sum = 0;
      for (Counter counter : counters) {
        sum += counter.getCount();
      }
      return sum;
    };
  }

  /** For the first phase of a window aggregation. */
  static Closing closing(StreamOperator<?> local) {
    SliceAssigner slices =
        (SliceAssigner) read(LocalSlicingWindowAggOperator.class, "sliceAssigner", local);
    ZoneId zone = (ZoneId) read(LocalSlicingWindowAggOperator.class, "shiftTimezone", local);
    ClockService clock = ClockService.ofSystem();
    return (row, watermark) ->
        TimeWindowUtil.isWindowFired(
            slices.getLastWindowEnd(slices.assignSliceEnd(row, clock)), watermark, zone);
  }

  /** State that is stored with the operator's own. Each subtask gets that of all subtasks back. */
  static ListState<Long> sharedState(StreamOperator<?> operator, String name) throws Exception {
    return ((AbstractStreamOperator<?>) operator)
        .getOperatorStateBackend()
        .getUnionListState(new ListStateDescriptor<>(name, LongSerializer.INSTANCE));
  }

  static boolean isFirstSubtask(StreamOperator<?> operator) {
    return ((AbstractStreamOperator<?>) operator)
            .getRuntimeContext()
            .getTaskInfo()
            .getIndexOfThisSubtask()
        == 0;
  }

  static KeyedStateBackend<RowData> keyedState(StreamOperator<?> operator) {
    return ((AbstractStreamOperator<?>) operator).getKeyedStateBackend();
  }

  /** The time at which an interval join next looks at the current key's rows of that input. */
  static ValueState<Long> joinTimer(StreamOperator<?> join, int input) throws Exception {
    return keyedState(join)
        .getPartitionedState(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            new ValueStateDescriptor<>(
                input == 0 ? "IntervalJoinRightTimerState" : "IntervalJoinLeftTimerState",
                Long.class));
  }

  /** Fires the timers that were set for times which had already passed. */
  static void fireTimers(StreamOperator<?> operator, long watermark) throws Exception {
    ((AbstractStreamOperator<?>) operator).processWatermark(new Watermark(watermark));
  }

  /**
   * Sets a window aggregation's restored watermark to {@code instead} if it is after {@code limit}.
   * Call it before it is opened.
   */
  static void capRestoredWatermark(StreamOperator<?> operator, long limit, long instead)
      throws IllegalAccessException {
    if (operator instanceof TableStreamOperator<?>) {
      Field field = field(TableStreamOperator.class, "currentWatermark");
      if (field.getLong(operator) > limit && field.getLong(operator) != Long.MAX_VALUE) {
        field.setLong(operator, instead);
      }
    }
  }

  /** A table's WATERMARK expression. The strategy itself tells only the greatest value so far. */
  static FunctionWithException<RowData, @Nullable Long, Exception> expression(
      WatermarkStrategy<RowData> strategy, WatermarkGeneratorSupplier.Context context) {
    Object generator = strategy.createWatermarkGenerator(context);
    return ((WatermarkGenerator)
            read(
                GeneratedWatermarkGeneratorSupplier.DefaultWatermarkGenerator.class,
                "innerWatermarkGenerator",
                generator))
        ::currentWatermark;
  }

  private static Object read(Class<?> owner, String name, Object instance) {
    try {
      return requireNonNull(field(owner, name).get(instance));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(
          "This version of Flink is not one that StreamQ was built for.", e);
    }
  }
}
