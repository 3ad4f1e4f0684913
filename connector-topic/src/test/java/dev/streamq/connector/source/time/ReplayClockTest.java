package dev.streamq.connector.source.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.source.split.PartitionProgress;
import dev.streamq.connector.source.split.PartitionSplit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The watermarks of a reader on its way to offset 5 of two partitions, which lag by two elements.
 */
class ReplayClockTest {
  private static final TopicPartition A = new TopicPartition("t", 0);
  private static final TopicPartition B = new TopicPartition("t", 1);

  private final Map<TopicPartition, PartitionProgress> partitions = new HashMap<>();
  private ReplayClock clock;

  private void start(long cut, boolean last, TopicPartition... idle) {
    Parking parking =
        new Parking(new Position.Offsets(Map.of(A, 5L, B, 5L), Map.of()), Set.of(idle), cut, last);
    clock =
        new ReplayClock(
            new EventTime<Long>(time -> time, 10, Duration.ofSeconds(5), null, 2, "group"),
            parking);
    for (TopicPartition partition : List.of(A, B)) {
      PartitionProgress progress =
          new PartitionProgress(
              new PartitionSplit(partition, TopicId.parse("id"), 0, PartitionSplit.NO_STOP));
      progress.replayUntil(parking);
      partitions.put(partition, progress);
      clock.add(progress);
    }
  }

  /** Each in a batch of its own. Returns the watermark after the last. */
  private long read(TopicPartition partition, long... times) {
    for (long time : times) {
      partitions.get(partition).believe(time);
      partitions.get(partition).moveTo(partitions.get(partition).nextOffset() + 1, 0);
      clock.batchEmitted();
    }
    return clock.advance();
  }

  @Test
  void itMovesOnTheWayButStaysBehindTheLatestElementsAndTheCut() {
    start(350, true);

    assertThat(read(A, 100, 200, 300, 400)).isEqualTo(EventTime.NONE);
    assertThat(read(B, 150, 250, 500, 600)).isEqualTo(199);
    assertThat(read(A, 700)).isEqualTo(249);
    assertThat(read(B, 800)).isEqualTo(349);
    assertThat(clock.arrive()).isEqualTo(699);
  }

  @ParameterizedTest
  @CsvSource({"true, 900", "false, " + EventTime.NONE})
  void onlyTheLastStepEndsAtTheCutEvenIfTheRowsAreEarlier(boolean last, long watermark) {
    start(900, last);
    read(A, 1, 2, 3, 4, 5);
    read(B, 1, 2, 3, 4, 5);

    assertThat(clock.arrive()).isEqualTo(watermark);
  }

  @Test
  void withoutACutAnIdlePartitionHoldsNothingBack() {
    start(Parking.NO_CUT, true, B);
    read(B, 1, 2, 3, 4, 5);

    assertThat(read(A, 100, 200, 300)).isEqualTo(99);
    assertThat(clock.isIdle()).isFalse();
  }
}
