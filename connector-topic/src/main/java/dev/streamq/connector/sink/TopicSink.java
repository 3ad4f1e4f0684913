package dev.streamq.connector.sink;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.format.MessageEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.jspecify.annotations.Nullable;

/**
 * Builds a sink that writes to one topic, by default at least once: a checkpoint completes only
 * after the broker has acknowledged every message before it.
 */
@PublicEvolving
public final class TopicSink<T> {
  /** The longest timeout that a broker allows by default. */
  public static final Duration DEFAULT_TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

  private final MessageEncoder<T> encoder;
  private final Map<String, String> properties = new HashMap<>();
  private @Nullable String topic;
  private @Nullable String transactionalIdPrefix;

  private TopicSink(MessageEncoder<T> encoder) {
    this.encoder = encoder;
  }

  public static <T> TopicSink<T> builder(MessageEncoder<T> encoder) {
    return new TopicSink<>(encoder);
  }

  public TopicSink<T> bootstrapServers(String servers) {
    return property(ClientProperties.BOOTSTRAP_SERVERS, servers);
  }

  /** Sets a Kafka producer property. {@link #build()} refuses one that could lose messages. */
  public TopicSink<T> property(String key, String value) {
    return properties(Map.of(key, value));
  }

  public TopicSink<T> properties(Map<String, String> more) {
    properties.putAll(more);
    return this;
  }

  public TopicSink<T> topic(String name) {
    topic = name;
    return this;
  }

  /**
   * Writes in transactions that commit when a checkpoint completes. The prefix must stay the same
   * over restarts, and no other sink may share it.
   */
  public TopicSink<T> exactlyOnce(String prefix) {
    transactionalIdPrefix = prefix;
    return this;
  }

  public Sink<T> build() {
    return build(Writing.plain());
  }

  @Internal
  public Sink<T> build(Writing<T> writing) {
    if (topic == null) {
      throw new IllegalArgumentException("A topic sink needs a topic.");
    }
    ClientProperties.checkForWriting(properties);
    return new MessageSink<>(
        new Outbox.Settings<>(topic, Map.copyOf(properties), encoder, writing),
        transactionalIdPrefix);
  }
}
