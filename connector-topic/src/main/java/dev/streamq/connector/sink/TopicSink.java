package dev.streamq.connector.sink;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.format.MessageEncoder;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Builds a sink that writes to one topic, at least once: a checkpoint completes only after the
 * broker has acknowledged every message before it.
 *
 * <p>The sink is Flink's own Kafka sink, set up so that this holds whatever properties are passed.
 */
public final class TopicSink<T> {
  private final MessageEncoder<T> encoder;
  private final Map<String, String> properties = new HashMap<>();
  private @Nullable String topic;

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

  public Sink<T> build() {
    if (topic == null) {
      throw new IllegalArgumentException("A topic sink needs a topic.");
    }
    return KafkaSink.<T>builder()
        .setKafkaProducerConfig(ClientProperties.producer(properties))
        .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
        .setRecordSerializer(new Encoding<>(topic, encoder))
        .build();
  }

  private record Encoding<T>(String topic, MessageEncoder<T> encoder)
      implements KafkaRecordSerializationSchema<T> {
    @Override
    public void open(
        SerializationSchema.InitializationContext context,
        KafkaRecordSerializationSchema.KafkaSinkContext sink)
        throws Exception {
      encoder.open(context);
    }

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        T element, KafkaRecordSerializationSchema.KafkaSinkContext sink, Long timestamp) {
      return encoder.encode(topic, element);
    }
  }
}
