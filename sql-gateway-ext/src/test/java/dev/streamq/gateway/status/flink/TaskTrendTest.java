package dev.streamq.gateway.status.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskTrendTest {
  private static TaskMetrics reading(double busy, double idle, double messages) {
    return new TaskMetrics(
        "v",
        "task",
        0,
        Map.of(
            "accumulateBusyTimeMs",
            busy,
            "accumulateIdleTimeMs",
            idle,
            "Source__in.numRecordsIn",
            messages));
  }

  @Test
  void aRateOutlastsRepeatsOfACachedReading() {
    TaskTrend trend = new TaskTrend(reading(100, 900, 0));
    trend.add(reading(100, 10_900, 500));
    trend.add(reading(100, 10_900, 500));
    assertThat(trend.rate(TaskMetrics::messagesRead)).isEqualTo(50);
  }

  @Test
  void aRestartedTaskHasNoRateUntilItsSecondReading() {
    TaskTrend trend = new TaskTrend(reading(100, 9000, 700));
    trend.add(reading(100, 900, 10));
    assertThat(trend.hasRates()).isFalse();
    trend.add(reading(100, 1900, 30));
    assertThat(trend.rate(TaskMetrics::messagesRead)).isEqualTo(20);
  }

  @Test
  void idleTimeThatComesInStepsIsNoSaturation() {
    TaskTrend trend = new TaskTrend(reading(1, 0, 0));
    for (long now = 2000; now <= 60_000; now += 2000) {
      trend.add(reading(now % 5000, now - now % 5000, 0));
      assertThat(trend.isSaturated()).as("at %d", now).isFalse();
    }
    trend.add(reading(10_000, 60_000, 0));
    assertThat(trend.isSaturated()).isTrue();
  }

  @Test
  void inputThatComesInBatchesHasASteadyRate() {
    TaskTrend trend = new TaskTrend(reading(1, 0, 0));
    for (long now = 2000; now <= 60_000; now += 2000) {
      trend.add(reading(1, now, Math.floorDiv(now, 4000) * 400));
      if (now >= 8000) {
        assertThat(trend.rate(TaskMetrics::messagesRead)).as("at %d", now).isEqualTo(100);
      }
    }
  }
}
