package dev.streamq.job.state.handover;

import static java.util.stream.Collectors.joining;

import dev.streamq.connector.config.Parking;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** Says how much a replay reads. */
public final class ReplayEstimate {
  /** Messages in a second, as one subtask with RocksDB manages them. Both are rough. */
  private static final long YQL_RATE = 100_000;

  private static final long FLINK_SQL_RATE = 50_000;
  private static final int MAX_NAMED = 4;

  private final Map<TopicPartition, Long> starts =
      new TreeMap<>(
          Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
  private final Map<TopicPartition, Long> counts = new HashMap<>();

  /** Counts a message once for each read. */
  private long work;

  public void add(ReadSettings started, Parking parking) {
    ((Position.Offsets) started.start())
        .offsets()
        .forEach(
            (partition, start) -> {
              long count = parking.at().offsets().getOrDefault(partition, start) - start;
              if (count > 0) {
                work += count;
                counts.merge(partition, count, Math::max);
                starts.merge(partition, start, Math::min);
              }
            });
  }

  public long messages() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  String text(QueryPlan plan) {
    String count = "About " + messages() + " messages will be read again";
    if (work == 0) {
      return count + ".";
    }
    long seconds = 1 + work / (plan.body() instanceof YqlPlan ? YQL_RATE : FLINK_SQL_RATE);
    return count
        + ", from "
        + starts.entrySet().stream()
            .limit(MAX_NAMED)
            .map(
                start ->
                    "offset "
                        + start.getValue()
                        + " of "
                        + start.getKey().topic()
                        + " partition "
                        + start.getKey().partition())
            .collect(joining(", "))
        + (starts.size() > MAX_NAMED ? " and " + (starts.size() - MAX_NAMED) + " more" : "")
        + ". That takes roughly "
        + (seconds < 120 ? seconds + " s" : seconds / 60 + " minutes")
        + " at parallelism 1.";
  }
}
