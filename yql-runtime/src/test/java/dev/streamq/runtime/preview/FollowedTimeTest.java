package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.source.time.EventTime;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class FollowedTimeTest {
  @Test
  void theSlowestPartitionCountsUntilItIsIdle() {
    TopicPartition fast = new TopicPartition("t", 0);
    TopicPartition slow = new TopicPartition("t", 1);
    FollowedTime time = new FollowedTime(Set.of(fast, slow), 5000, 0);
    time.add(fast, 900, 1000);
    assertThat(time.at(1000)).isEqualTo(EventTime.NONE);
    time.add(slow, 100, 2000);
    time.add(fast, 800, 6000);
    assertThat(time.at(6999)).isEqualTo(100);
    assertThat(time.at(7000)).isEqualTo(900);
    assertThat(time.at(60_000)).isEqualTo(900);
  }
}
