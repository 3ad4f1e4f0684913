package dev.streamq.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Nothing that follows a row on the way to a window may overtake it. */
class RowBatcherTest {
  private OneInputStreamOperatorTestHarness<Row, Tuple2<String, byte[]>> feed;

  @BeforeEach
  void holdTwoRows() throws Exception {
    feed =
        new OneInputStreamOperatorTestHarness<>(
            new RowBatcher(new Operation.Window(List.of(), List.of(), 10, 10, 0, 1, null, null)));
    feed.open();
    send(1, 1);
    send(2, 1);
    assertThat(feed.getOutput()).isEmpty();
  }

  @AfterEach
  void close() throws Exception {
    feed.close();
  }

  @Test
  void aWatermarkWaitsForThem() throws Exception {
    feed.processWatermark(new Watermark(5));
    assertThat(sent()).containsExactly(1L, 2L, new Watermark(5));
  }

  @Test
  void idlenessWaitsForThem() throws Exception {
    feed.processWatermarkStatus(WatermarkStatus.IDLE);
    assertThat(sent()).containsExactly(1L, 2L, WatermarkStatus.IDLE);
  }

  @Test
  void aCheckpointWaitsForThem() throws Exception {
    feed.prepareSnapshotPreBarrier(1);
    assertThat(sent()).containsExactly(1L, 2L);
  }

  @Test
  void theyLeaveInTimeAndOnlyOnce() throws Exception {
    feed.setProcessingTime(200);
    send(3, 1);
    feed.setProcessingTime(400);
    assertThat(sent()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void theyLeaveWhenMuchIsHeld() throws Exception {
    send(3, 4 << 20);
    assertThat(sent()).containsExactly(1L, 2L, 3L);
  }

  private void send(long time, int bytes) throws Exception {
    feed.processElement(
        new StreamRecord<>(
            new Row(new Object[] {new byte[] {1}, new byte[bytes]}, time, Origin.NONE)));
  }

  /** A row stands as its time. */
  private List<Object> sent() throws Exception {
    List<Object> sent = new ArrayList<>();
    for (Object element : feed.getOutput()) {
      if (element instanceof StreamRecord<?> batch) {
        RowBatch.read(
            (byte[]) ((Tuple2<?, ?>) batch.getValue()).f1, row -> sent.add(row.time()), sent::add);
      } else {
        sent.add(element);
      }
    }
    return sent;
  }
}
