package dev.streamq.connector.config;

import java.io.Serializable;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a read except how its messages are decoded.
 *
 * @param stop null for a read that never ends
 * @param awaitFirstCheckpoint whether a fresh read holds back until its offsets are checkpointed
 * @param failOnDataLoss whether to fail, and not go on, when unread messages are gone
 * @param histories what a fresh read takes over from an earlier one
 */
public record ReadSettings(
    List<String> topics,
    Map<String, String> properties,
    Position start,
    @Nullable Position stop,
    Duration discoveryInterval,
    boolean awaitFirstCheckpoint,
    boolean failOnDataLoss,
    Map<TopicPartition, ReadHistory> histories)
    implements Serializable {

  /** Short, because a partition found late delivers rows that may have missed their windows. */
  public static final Duration DEFAULT_DISCOVERY_INTERVAL = Duration.ofSeconds(5);

  public ReadSettings {
    topics = List.copyOf(new LinkedHashSet<>(topics));
    properties = Map.copyOf(properties);
    histories = Map.copyOf(histories);
    if (topics.isEmpty()) {
      throw new IllegalArgumentException("A topic source needs at least one topic.");
    }
    if (discoveryInterval.toMillis() <= 0) {
      throw new IllegalArgumentException(
          "Partition discovery cannot be turned off, or messages in new partitions would be missed. Give a positive interval.");
    }
    ClientProperties.checkForReading(properties);
  }

  public ReadSettings(
      List<String> topics,
      Map<String, String> properties,
      Position start,
      @Nullable Position stop,
      Duration discoveryInterval,
      boolean awaitFirstCheckpoint) {
    this(topics, properties, start, stop, discoveryInterval, awaitFirstCheckpoint, false, Map.of());
  }

  /** An endless read from the end of the topics. */
  public static ReadSettings of(List<String> topics, Map<String, String> properties) {
    return new ReadSettings(
        topics, properties, Position.latest(), null, DEFAULT_DISCOVERY_INTERVAL, false);
  }

  public ReadSettings withStart(Position position) {
    return new ReadSettings(
        topics,
        properties,
        position,
        stop,
        discoveryInterval,
        awaitFirstCheckpoint,
        failOnDataLoss,
        histories);
  }

  public ReadSettings withAwaitFirstCheckpoint(boolean await) {
    return new ReadSettings(
        topics, properties, start, stop, discoveryInterval, await, failOnDataLoss, histories);
  }

  public ReadSettings withFailOnDataLoss(boolean fail) {
    return new ReadSettings(
        topics, properties, start, stop, discoveryInterval, awaitFirstCheckpoint, fail, histories);
  }

  public ReadSettings withHistories(Map<TopicPartition, ReadHistory> earlier) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        awaitFirstCheckpoint,
        failOnDataLoss,
        earlier);
  }
}
