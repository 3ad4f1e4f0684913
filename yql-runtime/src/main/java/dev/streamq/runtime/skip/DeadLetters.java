package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.sink.TopicLimits;
import dev.streamq.connector.source.split.SkippedRange;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Makes the dead letter of a rejection. Only one thread may use it. */
public final class DeadLetters implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1L;

  private final String query;
  private final String queryId;
  private final String target;
  private final Map<String, String> targetProperties;
  private final List<Map<String, String>> inputProperties;
  private transient @Nullable TopicLimits limits;
  private transient @Nullable Map<Map<String, String>, MessageFetcher> fetchers;

  /** {@code inputProperties} has the client properties of each of the plan's inputs. */
  public DeadLetters(
      String query,
      String queryId,
      String target,
      Map<String, String> targetProperties,
      List<Map<String, String>> inputProperties) {
    this.query = query;
    this.queryId = queryId;
    this.target = target;
    this.targetProperties = targetProperties;
    this.inputProperties = inputProperties;
  }

  /** {@code topic} is null for a row that does not come from a single message. */
  TopicMessage of(@Nullable Input topic, Rejection rejection) {
    List<TopicMessage.MessageHeader> own =
        new ArrayList<>(
            List.of(header(DeadLetter.QUERY, query), header(DeadLetter.QUERY_ID, queryId)));
    TopicMessage original = rejection.message();
    if (topic != null) {
      own.addAll(
          List.of(
              header(DeadLetter.TOPIC, topic.topic()),
              header(DeadLetter.TOPIC_ID, topic.id()),
              header(DeadLetter.PARTITION, rejection.partition()),
              header(DeadLetter.OFFSET, rejection.offset())));
      original = original == null ? fetch(topic.topic(), rejection) : original;
    }
    own.add(header(DeadLetter.ERROR, SkippedRange.shortened(rejection.describe())));
    if (original == null) {
      own.add(
          header(
              DeadLetter.MISSING,
              topic == null
                  ? "the row stems from no single message"
                  : "the topic no longer holds the message"));
      return letter(null, new byte[0], own);
    }
    own.add(header(DeadLetter.TIMESTAMP, original.timestamp()));
    List<TopicMessage.MessageHeader> all =
        Stream.concat(
                original.headers().stream()
                    .filter(header -> !header.name().startsWith(DeadLetter.PREFIX)),
                own.stream())
            .toList();
    return fits(original.key(), original.value(), all)
        ? letter(original.key(), original.value(), all)
        : truncated(original, own);
  }

  /** Halves the longer of key and value until the dead-letter topic accepts the message. */
  private TopicMessage truncated(TopicMessage original, List<TopicMessage.MessageHeader> headers) {
    byte[] key = original.key();
    byte[] value = original.value();
    headers.add(header(DeadLetter.TRUNCATED, length(key) + length(value)));
    while (length(key) + length(value) > 0 && !fits(key, value, headers)) {
      if (key != null && key.length > length(value)) {
        key = Arrays.copyOf(key, key.length / 2);
      } else {
        value = Arrays.copyOf(requireNonNull(value), length(value) / 2);
      }
    }
    return letter(key, value, headers);
  }

  private boolean fits(
      byte @Nullable [] key, byte @Nullable [] value, List<TopicMessage.MessageHeader> headers) {
    if (limits == null) {
      limits = new TopicLimits(targetProperties, target);
    }
    return limits.refusal(requireNonNullElse(key, new byte[0]), value, headers) == null;
  }

  private @Nullable TopicMessage fetch(String topic, Rejection rejection) {
    Map<String, String> properties = inputProperties.get(rejection.input());
    TopicPartition partition = new TopicPartition(topic, rejection.partition());
    MemoryCluster memory = MemoryCluster.at(properties).orElse(null);
    if (memory != null) {
      return TopicMessage.of(memory.message(partition, rejection.offset()));
    }
    if (fetchers == null) {
      fetchers = new HashMap<>();
    }
    return fetchers
        .computeIfAbsent(properties, MessageFetcher::new)
        .fetch(partition, rejection.offset());
  }

  private TopicMessage letter(
      byte @Nullable [] key, byte @Nullable [] value, List<TopicMessage.MessageHeader> headers) {
    return new TopicMessage(target, 0, 0, 0, key, value, headers);
  }

  private static TopicMessage.MessageHeader header(String name, Object value) {
    return new TopicMessage.MessageHeader(
        DeadLetter.PREFIX + name, value.toString().getBytes(UTF_8));
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  @Override
  public void close() {
    if (fetchers != null) {
      fetchers.values().forEach(IOUtils::closeQuietly);
    }
  }
}
