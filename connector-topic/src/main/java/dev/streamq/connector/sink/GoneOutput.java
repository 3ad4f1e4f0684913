package dev.streamq.connector.sink;

import dev.streamq.connector.config.TopicId;

/**
 * Messages that a broker had acknowledged, and no longer has.
 *
 * @param id that of the topic to which they were written
 * @param partition {@link #WHOLE_TOPIC} if another topic now has this name
 * @param lastOffset inclusive
 */
public record GoneOutput(
    String topic, TopicId id, int partition, long firstOffset, long lastOffset, long atMillis) {
  public static final int WHOLE_TOPIC = -1;

  public String describe() {
    return (partition == WHOLE_TOPIC
        ? "The output topic '"
            + topic
            + "' was created again, and what was written to the old one is not in it."
        : "The log of the output topic '"
            + topic
            + "', partition "
            + partition
            + ", was cut back, and what was written at offsets "
            + firstOffset
            + " to "
            + lastOffset
            + " is gone. Earlier offsets may be gone too.");
  }
}
