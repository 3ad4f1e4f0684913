package dev.streamq.job.kafka;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.Option;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.KafkaCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The topic statements that change or list topics. */
public final class Topics {
  private static final int MAX_PARTITIONS = 10_000;
  private static final Duration POLL = Duration.ofMillis(10);

  /** YDB's options for a topic's consumers, capacity and billing, which Kafka has no use for. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile(
          "CONSUMER|PARTITION_COUNT_LIMIT|MAX_ACTIVE_PARTITIONS|PARTITION_WRITE_\\w+|AUTO_PARTITIONING_\\w+|METERING_MODE");

  private final DataSources sources;

  public Topics(DataSources sources) {
    this.sources = sources;
  }

  public static boolean hasNoEffect(Option option) {
    return WITHOUT_EFFECT.matcher(option.key()).matches();
  }

  public void create(TopicName topic, List<Option> options, boolean ifNotExists) {
    NewTopic definition = definition(topic.name(), options);
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      admin.call(topic.name(), client -> client.createTopics(List.of(definition)).all());
      awaitVisible(admin, topic.name(), true);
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
  public boolean isMissing(TopicName topic, List<Option> options) {
    NewTopic definition = definition(topic.name(), options);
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

  public void drop(TopicName topic, boolean ifExists) {
    try (TopicAdmin admin = sources.admin(KafkaCluster.of(topic.source()))) {
      admin.call(topic.name(), client -> client.deleteTopics(List.of(topic.name())).all());
      awaitVisible(admin, topic.name(), false);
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

  /** Writes the messages in order, and returns once the broker has them all. */
  public void insert(TopicName topic, List<Optional<byte[]>> messages) {
    KafkaCluster cluster = KafkaCluster.of(topic.source());
    try (TopicAdmin admin = sources.admin(cluster)) {
      admin.describe(List.of(topic.name()));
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
      for (Optional<byte[]> message : messages) {
        var unused =
            producer.send(
                new ProducerRecord<>(topic.name(), message.orElse(null)),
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

  private static NewTopic definition(String name, List<Option> options) {
    int partitions = 1;
    Optional<Short> copies = Optional.empty();
    Map<String, String> settings = new HashMap<>();
    for (Option option : options) {
      if (option.key().equals("MIN_ACTIVE_PARTITIONS")) {
        partitions = option.count(MAX_PARTITIONS);
      } else if (option.key().equals("REPLICATION_FACTOR")) {
        copies = Optional.of((short) option.count(Short.MAX_VALUE));
      } else if (!hasNoEffect(option)) {
        Map.Entry<String, String> setting = setting(option);
        if (settings.put(setting.getKey(), setting.getValue()) != null) {
          throw option.refused("Another option sets " + setting.getKey() + " too. Remove one.");
        }
      }
    }
    settings.putIfAbsent(
        TopicConfig.RETENTION_MS_CONFIG, Long.toString(Duration.ofDays(1).toMillis()));
    return new NewTopic(name, Optional.of(partitions), copies).configs(settings);
  }

  /** The broker checks the setting's name and value. */
  private static Map.Entry<String, String> setting(Option option) {
    if (option.key().equals("RETENTION_PERIOD")) {
      return Map.entry(
          TopicConfig.RETENTION_MS_CONFIG,
          Long.toString(option.duration(Duration.ofMillis(1), Duration.ofDays(36_500)).toMillis()));
    }
    if (option.key().equals("CLEANUP_POLICY")) {
      return Map.entry(TopicConfig.CLEANUP_POLICY_CONFIG, option.text().toLowerCase(Locale.ROOT));
    }
    if (!option.key().contains(".")) {
      throw option.unknown(
          "min_active_partitions, retention_period, replication_factor, cleanup_policy and 'topic.<Kafka topic setting>'");
    }
    return Map.entry(option.key().replaceFirst("^topic\\.", ""), option.text());
  }

  /**
   * The controller confirms a change before the brokers know of it, and the next statement will ask
   * a broker.
   */
  private static void awaitVisible(TopicAdmin admin, String name, boolean present) {
    long deadline = System.nanoTime() + TopicAdmin.DEFAULT_TIMEOUT.toNanos();
    while (names(admin).contains(name) != present && System.nanoTime() < deadline) {
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private static Set<String> names(TopicAdmin admin) {
    return admin.call("", client -> client.listTopics().names());
  }
}
