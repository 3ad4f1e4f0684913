package dev.streamq.connector.sink;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.connector.memory.MemoryCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.AbstractRecords;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * Says before a message is sent whether its topic will ever take it. Only one thread may use it.
 */
public final class TopicLimits {
  /**
   * An upper bound for the bytes that Kafka's framing adds to a batch of one message, or to a
   * header.
   */
  private static final int FRAMING = 128;

  private static final int DEFAULT_TOPIC_BYTES = 1_048_588;
  private static final long REFRESH_NANOS = Duration.ofSeconds(5).toNanos();

  private final Map<String, String> properties;
  private final String topic;
  private final int requestBytes;
  private final CompressionType compression;
  private int topicBytes;
  private boolean compacted;
  private long maxBehindMillis = Long.MAX_VALUE;
  private long maxAheadMillis = Long.MAX_VALUE;
  private boolean loaded;
  private long loadedAt;

  public TopicLimits(Map<String, String> properties, String topic) {
    Map<String, Object> producer =
        ProducerConfig.configDef().parse(ClientProperties.producer(properties));
    this.properties = properties;
    this.topic = topic;
    // For a topic whose settings may not be read, the user's own limit counts, or else Kafka's
    // default.
    this.topicBytes =
        properties.containsKey(ProducerConfig.MAX_REQUEST_SIZE_CONFIG)
            ? Integer.MAX_VALUE
            : DEFAULT_TOPIC_BYTES;
    this.requestBytes =
        (Integer) requireNonNull(producer.get(ProducerConfig.MAX_REQUEST_SIZE_CONFIG));
    this.compression =
        CompressionType.forName(
            (String) requireNonNull(producer.get(ProducerConfig.COMPRESSION_TYPE_CONFIG)));
  }

  /** Null if the message is acceptable. Throws if the broker must be asked and does not answer. */
  public @Nullable String refusal(
      byte @Nullable [] key, byte @Nullable [] value, List<TopicMessage.MessageHeader> headers) {
    if (loaded
        && (key != null || !compacted)
        && roughSize(key, value, headers) <= Math.min(requestBytes, topicBytes)) {
      return null;
    }
    refresh();
    if (key == null && compacted) {
      return "it has no key, and the topic '" + topic + "' is compacted";
    }
    Header[] all =
        headers.stream()
            .map(header -> new RecordHeader(header.name(), header.value()))
            .toArray(Header[]::new);
    int estimate =
        AbstractRecords.estimateSizeInBytesUpperBound(
            RecordBatch.CURRENT_MAGIC_VALUE, compression, key, value, all);
    if (estimate > requestBytes) {
      return tooLarge(
          estimate,
          requestBytes,
          "the producer's max.request.size, which is its buffer.memory unless set,");
    }
    int size =
        MemoryRecords.withRecords(
                Compression.of(compression).build(), new SimpleRecord(0, key, value, all))
            .sizeInBytes();
    return size > topicBytes
        ? tooLarge(size, topicBytes, "max.message.bytes of the topic '" + topic + "'")
        : null;
  }

  @Nullable String refusal(ProducerRecord<byte[], byte[]> message) {
    List<TopicMessage.MessageHeader> headers = new ArrayList<>(0);
    message
        .headers()
        .forEach(
            header -> headers.add(new TopicMessage.MessageHeader(header.key(), header.value())));
    return refusal(message.key(), message.value(), headers, message.timestamp());
  }

  /** As the form without it, and the timestamp is checked too, if there is one. */
  public @Nullable String refusal(
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<TopicMessage.MessageHeader> headers,
      @Nullable Long timestamp) {
    String refusal = refusal(key, value, headers);
    if (refusal != null || timestamp == null || timeRefusal(timestamp) == null) {
      return refusal;
    }
    refresh();
    return timeRefusal(timestamp);
  }

  private @Nullable String timeRefusal(long timestamp) {
    if (timestamp < 0) {
      return "its timestamp " + Instant.ofEpochMilli(timestamp) + " is before 1970";
    }
    long ahead = timestamp - System.currentTimeMillis();
    if (ahead <= maxAheadMillis && -ahead <= maxBehindMillis) {
      return null;
    }
    return "its timestamp "
        + Instant.ofEpochMilli(timestamp)
        + " is further in the "
        + (ahead > 0
            ? "future than " + TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG
            : "past than " + TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG)
        + " of the topic '"
        + topic
        + "' allows";
  }

  /** The limits may have been raised meanwhile. */
  private void refresh() {
    if (!loaded || System.nanoTime() - loadedAt > REFRESH_NANOS) {
      loadTopicSettings();
    }
  }

  private static long timeLimit(Map<String, String> settings, String name) {
    // Brokers before Kafka 3.6 have one setting for both directions.
    String limit = settings.getOrDefault(name, settings.get("message.timestamp.difference.max.ms"));
    return limit == null
            || "LogAppendTime".equals(settings.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG))
        ? Long.MAX_VALUE
        : Long.parseLong(limit);
  }

  private static String tooLarge(int size, int limit, String setting) {
    return "it is too large, with " + size + " bytes where " + setting + " allows " + limit;
  }

  private static long roughSize(
      byte @Nullable [] key, byte @Nullable [] value, List<TopicMessage.MessageHeader> headers) {
    long size = FRAMING + length(key) + length(value);
    for (int i = 0; i < headers.size(); i++) {
      size += FRAMING + 3L * headers.get(i).name().length() + length(headers.get(i).value());
    }
    return size;
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  private void loadTopicSettings() {
    Map<String, String> settings =
        MemoryCluster.at(properties)
            .map(memory -> memory.settings(topic))
            .orElseGet(this::askForSettings);
    topicBytes =
        Optional.ofNullable(settings.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
            .map(Integer::valueOf)
            .orElse(topicBytes);
    compacted =
        settings
            .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
            .contains(TopicConfig.CLEANUP_POLICY_COMPACT);
    maxBehindMillis = timeLimit(settings, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG);
    maxAheadMillis = timeLimit(settings, TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG);
    loaded = true;
    loadedAt = System.nanoTime();
  }

  private Map<String, String> askForSettings() {
    try (TopicAdmin admin = new TopicAdmin(properties)) {
      return admin.settings(topic);
    }
  }
}
