package dev.streamq.runtime.preview;

import dev.streamq.connector.source.time.EventTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** The event time of a followed read: that of its slowest partition which is not idle. */
final class FollowedTime {
  private record Seen(long time, long atMillis) {}

  private final Map<TopicPartition, Seen> partitions = new HashMap<>();
  private final long idleMillis;

  FollowedTime(Set<TopicPartition> all, long idleMillis, long nowMillis) {
    this.idleMillis = idleMillis;
    all.forEach(partition -> partitions.put(partition, new Seen(EventTime.NONE, nowMillis)));
  }

  void add(TopicPartition partition, long time, long nowMillis) {
    partitions.merge(
        partition,
        new Seen(time, nowMillis),
        (old, now) -> new Seen(Math.max(old.time(), time), nowMillis));
  }

  /** If all partitions are idle, that of the fastest. */
  long at(long nowMillis) {
    return partitions.values().stream()
        .filter(seen -> nowMillis - seen.atMillis() < idleMillis)
        .mapToLong(Seen::time)
        .min()
        .orElseGet(
            () -> partitions.values().stream().mapToLong(Seen::time).max().orElse(EventTime.NONE));
  }
}
