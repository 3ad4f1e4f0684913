package dev.streamq.connector.sink;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.format.MessageEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Builds a sink that writes to one topic, by default at least once: a checkpoint completes only
 * after the broker has acknowledged every message before it.
 *
 * <p>The sink is Flink's own Kafka sink, set up so that this holds whatever properties are passed.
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
    Properties producer = ClientProperties.producer(properties);
    producer.putIfAbsent(
        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
        Long.toString(DEFAULT_TRANSACTION_TIMEOUT.toMillis()));
    // The sink sets the same serializers itself, and warns if it finds them set.
    producer
        .keySet()
        .removeAll(
            Set.of(
                ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
                ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG));
    KafkaSinkBuilder<ProducerRecord<byte[], byte[]>> sink =
        KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
            .setKafkaProducerConfig(producer)
            .setRecordSerializer(new AsTheyAre());
    if (transactionalIdPrefix == null) {
      sink.setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE);
    } else {
      sink.setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
          .setTransactionalIdPrefix(transactionalIdPrefix)
          .setTransactionNamingStrategy(TransactionNamingStrategy.INCREMENTING);
    }
    return new MessageSink<>(
        new Outbox.Settings<>(topic, Map.copyOf(properties), encoder, writing), sink.build());
  }

  /** Not a lambda: its serialized form would name Kafka's classes, which the shaded jars move. */
  private static final class AsTheyAre
      implements KafkaRecordSerializationSchema<ProducerRecord<byte[], byte[]>> {
    private static final long serialVersionUID = 1L;

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        ProducerRecord<byte[], byte[]> message,
        KafkaRecordSerializationSchema.KafkaSinkContext context,
        Long timestamp) {
      return message;
    }
  }
}
