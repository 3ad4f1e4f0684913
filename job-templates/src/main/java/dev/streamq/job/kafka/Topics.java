package dev.streamq.job.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Messages;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.KafkaCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The topic statements that change or list topics. */
public final class Topics {

  private static final Duration POLL = Duration.ofMillis(10);

  private final DataSources sources;

  public Topics(DataSources sources) {
    this.sources = sources;
  }

  public void create(TopicName topic, List<Option> options, boolean ifNotExists) {
    NewTopic definition = TopicDefinition.of(options).asNew(topic.name());
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      admin.call(topic.name(), client -> client.createTopics(List.of(definition)).all());
      await(() -> names(admin).contains(topic.name()));
    } catch (BrokerException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
      if (!ifNotExists) {
        throw new StreamQException(
            StreamQException.Code.CONFLICT,
            "The topic "
                + topic
                + " already exists. Use another name, or CREATE TOPIC IF NOT EXISTS.",
            e);
      }
    }
  }

  /** Throws if the topic is missing and {@link #create} would fail. It changes nothing. */
  public boolean isMissing(TopicName topic, TopicDefinition wanted) {
    NewTopic definition = wanted.asNew(topic.name());
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      if (names(admin).contains(topic.name())) {
        return false;
      }
      admin.call(
          topic.name(),
          client ->
              client
                  .createTopics(List.of(definition), new CreateTopicsOptions().validateOnly(true))
                  .all());
      return true;
    }
  }

  /**
   * How the topic differs from the definition. Throws if Kafka would refuse the change, but makes
   * none.
   */
  public TopicChange compare(TopicName topic, TopicDefinition wanted) {
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      TopicChange change = TopicChange.between(current(admin, topic.name()), wanted);
      alter(admin, topic.name(), change.to(), true);
      return change;
    }
  }

  /**
   * Changes all that the options state, or else nothing. {@code force} allows a change by which
   * Kafka may delete messages.
   */
  public void alter(TopicName topic, TopicDefinition wanted, boolean force) {
    TopicChange change = compare(topic, wanted);
    if (!change.impossible().isEmpty()) {
      throw StreamQException.invalid(
          "The topic " + topic + " was not changed. " + String.join(" ", change.impossible()));
    }
    if (!force && !change.losses().isEmpty()) {
      throw new StreamQException(
          StreamQException.Code.CONFLICT,
          "The topic "
              + topic
              + " was not changed. "
              + String.join(" ", change.losses())
              + " To allow that, add FORCE = TRUE.");
    }
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      alter(admin, topic.name(), change.to(), false);
      await(() -> TopicChange.between(current(admin, topic.name()), wanted).to().isEmpty());
    }
  }

  private static TopicDefinition current(TopicAdmin admin, String name) {
    List<TopicPartitionInfo> partitions =
        admin
            .call(
                name,
                client ->
                    requireNonNull(
                        client.describeTopics(List.of(name)).topicNameValues().get(name)))
            .partitions();
    return new TopicDefinition(
        partitions.size(), partitions.get(0).replicas().size(), admin.settings(name));
  }

  private static void alter(TopicAdmin admin, String name, TopicDefinition to, boolean onlyChecks) {
    List<AlterConfigOp> changes =
        to.settings().entrySet().stream()
            .map(
                setting ->
                    new AlterConfigOp(
                        new ConfigEntry(setting.getKey(), setting.getValue()),
                        AlterConfigOp.OpType.SET))
            .toList();
    if (!changes.isEmpty()) {
      admin.call(
          name,
          client ->
              client
                  .incrementalAlterConfigs(
                      Map.of(new ConfigResource(ConfigResource.Type.TOPIC, name), changes),
                      new AlterConfigsOptions().validateOnly(onlyChecks))
                  .all());
    }
    Integer partitions = to.partitions();
    if (partitions != null) {
      admin.call(
          name,
          client ->
              client
                  .createPartitions(
                      Map.of(name, NewPartitions.increaseTo(partitions)),
                      new CreatePartitionsOptions().validateOnly(onlyChecks))
                  .all());
    }
  }

  public void drop(TopicName topic, boolean ifExists) {
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      admin.call(topic.name(), client -> client.deleteTopics(List.of(topic.name())).all());
      await(() -> !names(admin).contains(topic.name()));
    } catch (BrokerException e) {
      if (!ifExists || !(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
  }

  public boolean exists(TopicName topic) {
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      return names(admin).contains(topic.name());
    }
  }

  /**
   * Whether the cluster is the topic's own, under whatever name or address. One that does not
   * answer is taken to be another.
   */
  public boolean isOn(TopicName topic, KafkaCluster cluster) {
    KafkaCluster own = KafkaCluster.of(topic.source());
    try {
      return sources.address(own).equals(sources.address(cluster))
          || idOf(own).equals(idOf(cluster));
    } catch (BrokerException e) {
      return false;
    }
  }

  private String idOf(KafkaCluster cluster) {
    try (TopicAdmin admin = sources.admin(cluster)) {
      return admin.call("", client -> client.describeCluster().clusterId());
    }
  }

  public List<TopicInfo> list(@Nullable String source) {
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(source))) {
      return admin.describe(new TreeSet<>(names(admin)));
    }
  }

  /**
   * The messages, for a topic with that many partitions. Throws if any of them cannot be written.
   */
  public static List<ProducerRecord<byte[], byte[]>> records(
      String topic, int partitions, Messages messages, Instant now) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Messages.Message message : messages.rows()) {
      if (requireNonNullElse(message.partition(), 0) >= partitions) {
        throw StreamQException.invalid(
            message.position(),
            "The topic '"
                + topic
                + "' has no partition "
                + message.partition()
                + ". Its last is "
                + (partitions - 1)
                + ".");
      }
      Long time =
          message.writeTime() == null ? null : message.writeTime().timestamp(now).toEpochMilli();
      if (time != null && time < 0) {
        throw StreamQException.invalid(message.position(), "Kafka takes no WriteTime before 1970.");
      }
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(topic, message.partition(), time, message.key(), message.data());
      message.headers().forEach(header -> record.headers().add(header.name(), header.value()));
      records.add(record);
    }
    return records;
  }

  /** Writes the messages in order, and returns once the broker has them all. */
  public void insert(TopicName topic, Messages given) {
    KafkaCluster cluster = KafkaCluster.of(topic.source());
    List<ProducerRecord<byte[], byte[]>> messages;
    try (TopicAdmin admin = sources.admin(cluster)) {
      messages =
          records(
              topic.name(),
              admin.describe(List.of(topic.name())).get(0).partitionCount(),
              given,
              Instant.now());
    }
    Properties config = ClientProperties.producer(sources.clientProperties(cluster));
    String timeout = Long.toString(TopicAdmin.DEFAULT_TIMEOUT.toMillis());
    config.putAll(
        Map.of(
            ProducerConfig.MAX_BLOCK_MS_CONFIG,
            timeout,
            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
            timeout,
            ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
            "5000",
            ProducerConfig.LINGER_MS_CONFIG,
            "0"));
    AtomicInteger failed = new AtomicInteger();
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(config)) {
      for (ProducerRecord<byte[], byte[]> message : messages) {
        var unused =
            producer.send(
                message,
                (written, e) -> {
                  if (e != null) {
                    failed.incrementAndGet();
                    failure.compareAndSet(null, e);
                  }
                });
      }
    }
    Exception first = failure.get();
    if (first != null) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          failed
              + " of "
              + messages.size()
              + " messages were not written to "
              + topic
              + ": "
              + first.getMessage(),
          first);
    }
  }

  /**
   * The controller confirms a change before the brokers know of it, and the next statement will ask
   * a broker.
   */
  private static void await(BooleanSupplier visible) {
    long deadline = System.nanoTime() + TopicAdmin.DEFAULT_TIMEOUT.toNanos();
    while (!visible.getAsBoolean() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private static Set<String> names(TopicAdmin admin) {
    return admin.call("", client -> client.listTopics().names());
  }
}
