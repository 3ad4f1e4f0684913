package dev.streamq.connector.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.Position;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.config.TopicPatterns;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Kafka's admin client, with short timeouts and errors that name the address and the way out. */
public final class TopicAdmin implements AutoCloseable {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

  private final Admin admin;
  private final String address;
  private final Duration timeout;

  public TopicAdmin(Map<String, String> properties) {
    this(properties, DEFAULT_TIMEOUT);
  }

  public TopicAdmin(Map<String, String> properties, Duration timeout) {
    Properties config = ClientProperties.admin(properties, timeout);
    this.address = config.getProperty(ClientProperties.BOOTSTRAP_SERVERS);
    this.timeout = timeout;
    try {
      this.admin = Admin.create(config);
    } catch (KafkaException e) {
      Throwable reason = requireNonNullElse(e.getCause(), e);
      throw new BrokerException(
          "Cannot connect to Kafka at "
              + address
              + ": "
              + reason.getMessage()
              + ". Check the address and the Kafka properties.",
          e);
    }
  }

  /** Throws unless the cluster answers. */
  public void requireAnswer() {
    await(admin.describeCluster().clusterId(), "");
  }

  /** Describes the topics. Those that are named must exist, and a pattern may match none. */
  public List<TopicInfo> describe(Collection<String> entries) {
    List<String> topics =
        TopicPatterns.expand(
            entries,
            entries.stream().anyMatch(TopicPatterns::isPattern)
                ? await(admin.listTopics().names(), "")
                : Set.of());
    Map<String, CompletableFuture<TopicInfo>> answers = describeLater(topics);
    return topics.stream().map(topic -> await(requireNonNull(answers.get(topic)), topic)).toList();
  }

  /** Starts to describe each topic, without waiting. */
  public Map<String, CompletableFuture<TopicInfo>> describeLater(Collection<String> topics) {
    Map<String, CompletableFuture<TopicInfo>> answers = new HashMap<>();
    CompletionStage<String> cluster = admin.describeCluster().clusterId().toCompletionStage();
    admin
        .describeTopics(Set.copyOf(topics))
        .topicNameValues()
        .forEach(
            (name, answer) ->
                answers.put(
                    name,
                    answer
                        .toCompletionStage()
                        .toCompletableFuture()
                        .thenCombine(cluster, this::info)));
    return answers;
  }

  private TopicInfo info(TopicDescription topic, @Nullable String cluster) {
    if (topic.partitions().isEmpty()) {
      throw incompleteAnswer("the partitions of topic '" + topic.name() + "'");
    }
    return new TopicInfo(
        topic.name(),
        new TopicId(requireNonNullElse(cluster, ""), topic.topicId().toString()),
        topic.partitions().size());
  }

  private BrokerException incompleteAnswer(String missing) {
    return new BrokerException(
        "Kafka at " + address + " left out " + missing + ". Check its brokers, and try again.",
        null);
  }

  /** The topic's settings, with the broker's defaults, as far as the broker tells them. */
  public Map<String, String> settings(String topic) {
    return settings(new ConfigResource(ConfigResource.Type.TOPIC, topic), topic);
  }

  /** The settings of one of the brokers, as far as it tells them. */
  public Map<String, String> brokerSettings() {
    String broker = await(admin.describeCluster().nodes(), "").iterator().next().idString();
    return settings(new ConfigResource(ConfigResource.Type.BROKER, broker), "");
  }

  /**
   * Hosted services leave out some settings, or refuse the request with an error of their choice.
   */
  private Map<String, String> settings(ConfigResource resource, String topic) {
    try {
      return await(
              requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)),
              topic)
          .entries()
          .stream()
          .filter(entry -> entry.value() != null)
          .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    } catch (BrokerException e) {
      Throwable cause = e.getCause();
      if (cause instanceof AuthorizationException
          || cause instanceof UnsupportedVersionException
          || cause instanceof InvalidRequestException
          || cause instanceof PolicyViolationException) {
        return Map.of();
      }
      throw e;
    }
  }

  /** Turns a position into a number for every partition that the topics have now. */
  public Position.Offsets resolve(List<TopicInfo> topics, Position position) {
    List<TopicPartition> partitions =
        topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    Map<String, String> ids = new HashMap<>();
    topics.forEach(topic -> ids.put(topic.name(), topic.id().text()));
    if (position instanceof Position.Offsets given) {
      topics.forEach(topic -> requireAllPartitions(topic, given));
      ids.putAll(given.topicIds());
      return new Position.Offsets(complete(partitions, given), ids);
    }
    if (position instanceof Position.AtTime time) {
      return new Position.Offsets(offsetsAt(partitions, time.epochMillis()), ids);
    }
    OffsetSpec edge =
        position instanceof Position.Earliest ? OffsetSpec.earliest() : OffsetSpec.latest();
    return new Position.Offsets(list(partitions, edge), ids);
  }

  /**
   * Fixes the start of a read as numbers, so that a job which fails before its first checkpoint
   * does not look up "latest" a second time and skip what came in between.
   */
  public ReadSettings pinStart(ReadSettings settings) {
    return settings.withStart(resolve(describe(settings.topics()), settings.start()));
  }

  /** Where the partitions end, counting messages of transactions that are still open. */
  public Map<TopicPartition, Long> logEnds(Collection<TopicPartition> partitions) {
    return list(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /**
   * The largest timestamp in each partition. A partition is left out if it is empty or its broker
   * does not support the request.
   */
  public Map<TopicPartition, Long> latestTimestamps(Collection<TopicPartition> partitions) {
    ListOffsetsResult result =
        admin.listOffsets(
            partitions.stream()
                .collect(toMap(partition -> partition, partition -> OffsetSpec.maxTimestamp())));
    Map<TopicPartition, Long> times = new HashMap<>();
    for (TopicPartition partition : partitions) {
      try {
        times.put(
            partition, await(result.partitionResult(partition), partition.topic()).timestamp());
      } catch (BrokerException e) {
        if (!(e.getCause() instanceof UnsupportedVersionException)) {
          throw e;
        }
      }
    }
    times.values().removeIf(time -> time < 0);
    return times;
  }

  /** Empty if there is no such consumer group. */
  public Optional<ConsumerGroup> group(String name) {
    int members;
    try {
      members =
          await(
                  requireNonNull(
                      admin.describeConsumerGroups(List.of(name)).describedGroups().get(name)),
                  "")
              .members()
              .size();
    } catch (BrokerException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return Optional.empty();
      }
      throw e;
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata(), "")
        .forEach(
            (partition, committed) ->
                Optional.ofNullable(committed)
                    .ifPresent(at -> offsets.put(partition, at.offset())));
    // Brokers before Kafka 4 describe an unknown group as one with nothing in it.
    return members == 0 && offsets.isEmpty()
        ? Optional.empty()
        : Optional.of(new ConsumerGroup(members, offsets));
  }

  /** Makes any other admin call, and translates its errors. Error messages name {@code topic}. */
  public <T> T call(String topic, Function<Admin, KafkaFuture<T>> request) {
    return await(request.apply(admin), topic);
  }

  private Map<TopicPartition, Long> offsetsAt(List<TopicPartition> partitions, long epochMillis) {
    // The ends come first, so that a message written between the two calls is not passed over.
    Map<TopicPartition, Long> offsets = list(partitions, OffsetSpec.latest());
    // Kafka gives negative times special meanings.
    list(partitions, OffsetSpec.forTimestamp(Math.max(0, epochMillis)))
        .forEach(
            (partition, offset) -> {
              if (offset >= 0) {
                offsets.put(partition, offset);
              }
            });
    return offsets;
  }

  /**
   * Refuses a description that lacks a known partition. Topics never lose partitions, and the
   * missing partition would later be discovered as new and read from its start.
   */
  private void requireAllPartitions(TopicInfo topic, Position.Offsets given) {
    if (topic.id().isSurely(TopicId.parse(given.topicIds().getOrDefault(topic.name(), "")))) {
      given.offsets().keySet().forEach(partition -> requirePartition(topic, partition));
    }
  }

  /** Throws if a partition that the topic is known to have is not in its description. */
  public void requirePartition(TopicInfo topic, TopicPartition partition) {
    if (partition.topic().equals(topic.name()) && partition.partition() >= topic.partitionCount()) {
      throw incompleteAnswer(
          "partition " + partition.partition() + " of topic '" + topic.name() + "'");
    }
  }

  private Map<TopicPartition, Long> complete(
      List<TopicPartition> partitions, Position.Offsets given) {
    Map<TopicPartition, Long> offsets = list(partitions, OffsetSpec.earliest());
    given
        .offsets()
        .forEach(
            (partition, offset) -> {
              // Offsets that come with a topic id were taken from a real topic, so they are not a
              // user's mistake. The reader reports any data loss.
              if (!offsets.containsKey(partition)
                  && !given.topicIds().containsKey(partition.topic())) {
                throw new BrokerException(
                    "An offset is given for partition "
                        + partition.partition()
                        + " of topic '"
                        + partition.topic()
                        + "', which is not among those read. Remove it.",
                    null);
              }
              offsets.replace(partition, offset);
            });
    return offsets;
  }

  private Map<TopicPartition, Long> list(List<TopicPartition> partitions, OffsetSpec spec) {
    return list(partitions, spec, IsolationLevel.READ_COMMITTED);
  }

  private Map<TopicPartition, Long> list(
      Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, spec));
    ListOffsetsResult result = admin.listOffsets(request, new ListOffsetsOptions(isolation));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (TopicPartition partition : partitions) {
      long offset = await(result.partitionResult(partition), partition.topic()).offset();
      if (offset < 0 && !(spec instanceof OffsetSpec.TimestampSpec)) {
        throw incompleteAnswer("the offsets of " + partition);
      }
      offsets.put(partition, offset);
    }
    return offsets;
  }

  private <T> T await(Future<T> answer, String topic) {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BrokerException("Interrupted while waiting for Kafka at " + address + ".", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof BrokerException own) {
        throw own;
      }
      throw new BrokerException(
          explain(cause, topic),
          cause,
          cause instanceof UnknownTopicOrPartitionException ? topic : null);
    }
  }

  private String explain(Throwable cause, String topic) {
    if (cause instanceof UnknownTopicOrPartitionException) {
      return "Topic '"
          + topic
          + "' does not exist on Kafka at "
          + address
          + ". Check the name, or create the topic first.";
    }
    if (cause instanceof InvalidTopicException) {
      return "'"
          + topic
          + "' is not a valid topic name. Use up to 249 letters, digits, dots, underscores and hyphens.";
    }
    if (cause instanceof org.apache.kafka.common.errors.TimeoutException) {
      return "Kafka at "
          + address
          + " did not answer within "
          + timeout.toSeconds()
          + " s. Check the address, and that the broker is running.";
    }
    return "Kafka at " + address + " refused the request: " + cause.getMessage();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
