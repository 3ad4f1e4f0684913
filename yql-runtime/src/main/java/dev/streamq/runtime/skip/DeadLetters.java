package dev.streamq.runtime.skip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.format.TopicMessage;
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
  private static final String PREFIX = "streamq.";

  private final String query;
  private final String target;
  private final Map<String, String> targetProperties;
  private final List<Map<String, String>> inputProperties;
  private transient @Nullable TopicLimits limits;
  private transient @Nullable Map<Map<String, String>, MessageFetcher> fetchers;

  /** {@code inputProperties} has the client properties of each of the plan's inputs. */
  public DeadLetters(
      String query,
      String target,
      Map<String, String> targetProperties,
      List<Map<String, String>> inputProperties) {
    this.query = query;
    this.target = target;
    this.targetProperties = targetProperties;
    this.inputProperties = inputProperties;
  }

  /** {@code topic} is null for a row that does not come from a single message. */
  TopicMessage of(@Nullable String topic, Rejection rejection) {
    List<TopicMessage.MessageHeader> own = new ArrayList<>(List.of(header("query", query)));
    TopicMessage original = rejection.message();
    if (topic != null) {
      own.addAll(
          List.of(
              header("topic", topic),
              header("partition", rejection.partition()),
              header("offset", rejection.offset())));
      original = original == null ? fetch(topic, rejection) : original;
    }
    own.add(header("error", SkippedRange.shortened(rejection.describe())));
    if (original == null) {
      own.add(
          header(
              "missing",
              topic == null
                  ? "the row stems from no single message"
                  : "the topic no longer holds the message"));
      return letter(null, new byte[0], own);
    }
    List<TopicMessage.MessageHeader> all =
        Stream.concat(
                original.headers().stream().filter(header -> !header.name().startsWith(PREFIX)),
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
    headers.add(header("truncated", length(key) + length(value)));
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
    if (fetchers == null) {
      fetchers = new HashMap<>();
    }
    return fetchers
        .computeIfAbsent(inputProperties.get(rejection.input()), MessageFetcher::new)
        .fetch(new TopicPartition(topic, rejection.partition()), rejection.offset());
  }

  private TopicMessage letter(
      byte @Nullable [] key, byte @Nullable [] value, List<TopicMessage.MessageHeader> headers) {
    return new TopicMessage(target, 0, 0, 0, key, value, headers);
  }

  private static TopicMessage.MessageHeader header(String name, Object value) {
    return new TopicMessage.MessageHeader(PREFIX + name, value.toString().getBytes(UTF_8));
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
