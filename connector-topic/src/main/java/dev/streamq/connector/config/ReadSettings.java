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
 * @param topics names, or {@link TopicPatterns}
 * @param stop null for a read that never ends
 * @param hold whether the read waits for a completed checkpoint before it emits anything
 * @param failOnDataLoss whether to fail, and not go on, when unread messages are gone
 * @param histories what a fresh read takes over from an earlier one
 * @param parking null unless the read is to wait at some offsets
 * @param retainedCheckpoints how many checkpoints the job is to keep at least
 */
public record ReadSettings(
    List<String> topics,
    Map<String, String> properties,
    Position start,
    @Nullable Position stop,
    Duration discoveryInterval,
    Hold hold,
    boolean failOnDataLoss,
    Map<TopicPartition, ReadHistory> histories,
    @Nullable Parking parking,
    int retainedCheckpoints)
    implements Serializable {

  /**
   * When a read waits for a completed checkpoint before it emits. Until a checkpoint holds the
   * start offsets, a restart looks them up again and may get different offsets.
   */
  public enum Hold {
    NEVER,
    /** Only a read that is not restored waits. */
    IF_FRESH,
    /**
     * A restored read waits too, so that no message can fail the job before the job has stored a
     * checkpoint of its own.
     */
    ALWAYS
  }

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
      Hold hold) {
    this(topics, properties, start, stop, discoveryInterval, hold, false, Map.of(), null, 1);
  }

  /** An endless read from the end of the topics. */
  public static ReadSettings of(List<String> topics, Map<String, String> properties) {
    return new ReadSettings(
        topics, properties, Position.latest(), null, DEFAULT_DISCOVERY_INTERVAL, Hold.NEVER);
  }

  public ReadSettings withStart(Position position) {
    return new ReadSettings(
        topics,
        properties,
        position,
        stop,
        discoveryInterval,
        hold,
        failOnDataLoss,
        histories,
        parking,
        retainedCheckpoints);
  }

  public ReadSettings withHold(Hold until) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        until,
        failOnDataLoss,
        histories,
        parking,
        retainedCheckpoints);
  }

  public ReadSettings withFailOnDataLoss(boolean fail) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        hold,
        fail,
        histories,
        parking,
        retainedCheckpoints);
  }

  public ReadSettings withHistories(Map<TopicPartition, ReadHistory> earlier) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        hold,
        failOnDataLoss,
        earlier,
        parking,
        retainedCheckpoints);
  }

  public ReadSettings withParking(Parking at) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        hold,
        failOnDataLoss,
        histories,
        at,
        retainedCheckpoints);
  }

  public ReadSettings withRetainedCheckpoints(int count) {
    return new ReadSettings(
        topics,
        properties,
        start,
        stop,
        discoveryInterval,
        hold,
        failOnDataLoss,
        histories,
        parking,
        count);
  }

  /** Whether the read ends by itself. One that parks does not. */
  public boolean ends() {
    return stop != null && parking == null;
  }
}
