package dev.streamq.connector.sink;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.config.TopicId;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Properties;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.KafkaClient;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.internals.ProducerInterceptors;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.common.utils.Time;

/** What the sink needs of Kafka's producer beyond its public interface. */
final class ProducerInternals {
  /**
   * Is told what the brokers say of the topics that a producer writes, on the producer's thread.
   */
  interface TopicListener {
    void exists(String topic, TopicId id);

    /** A broker may also say so of a new topic, of which it has yet to hear. */
    void missing(String topic);
  }

  private ProducerInternals() {}

  /** A producer that never creates a topic. Kafka has no setting for that. */
  @SuppressWarnings("unchecked") // The serializers in the properties are for bytes.
  static KafkaProducer<byte[], byte[]> create(Properties properties, TopicListener listener) {
    ProducerConfig config = new ProducerConfig(properties);
    ProducerMetadata metadata = new Metadata(config, listener);
    metadata.bootstrap(ClientUtils.parseAndValidateAddresses(config));
    try {
      Constructor<?> constructor =
          KafkaProducer.class.getDeclaredConstructor(
              ProducerConfig.class,
              Serializer.class,
              Serializer.class,
              ProducerMetadata.class,
              KafkaClient.class,
              ProducerInterceptors.class,
              ApiVersions.class,
              Time.class);
      constructor.setAccessible(true);
      return (KafkaProducer<byte[], byte[]>)
          constructor.newInstance(
              config, null, null, metadata, null, null, new ApiVersions(), Time.SYSTEM);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException own
          ? own
          : new IllegalStateException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This is not the version of kafka-clients that the topic connector was built with.", e);
    }
  }

  private static final class Metadata extends ProducerMetadata {
    private final TopicListener listener;

    Metadata(ProducerConfig config, TopicListener listener) {
      super(
          config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
          config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
          config.getLong(ProducerConfig.METADATA_MAX_AGE_CONFIG),
          config.getLong(ProducerConfig.METADATA_MAX_IDLE_CONFIG),
          new LogContext(),
          new ClusterResourceListeners(),
          Time.SYSTEM);
      this.listener = listener;
    }

    @Override
    public synchronized MetadataRequest.Builder newMetadataRequestBuilder() {
      return new MetadataRequest.Builder(super.newMetadataRequestBuilder().topics(), false);
    }

    @Override
    public synchronized MetadataRequest.Builder newMetadataRequestBuilderForNewTopics() {
      return new MetadataRequest.Builder(
          super.newMetadataRequestBuilderForNewTopics().topics(), false);
    }

    @Override
    public synchronized void update(
        int requestVersion, MetadataResponse response, boolean isPartial, long now) {
      super.update(requestVersion, response, isPartial, now);
      for (MetadataResponse.TopicMetadata topic : response.topicMetadata()) {
        if (topic.error() == Errors.NONE) {

          listener.exists(
              topic.topic(),
              new TopicId(
                  requireNonNullElse(response.clusterId(), ""), topic.topicId().toString()));
        } else if (topic.error() == Errors.UNKNOWN_TOPIC_OR_PARTITION) {
          listener.missing(topic.topic());
        }
      }
    }
  }
}
