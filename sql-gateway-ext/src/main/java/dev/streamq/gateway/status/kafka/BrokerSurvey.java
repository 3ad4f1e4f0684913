package dev.streamq.gateway.status.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.streamq.connector.admin.TopicInfo;
import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.TopicRead;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks all brokers at once where the topics of some reads start and end. Each cluster gets one
 * batch of requests, and all share one wait. Nothing is cached, so every answer is newer than the
 * survey.
 */
public final class BrokerSurvey {
  private final Map<KafkaCluster, Batch> batches = new HashMap<>();
  private final Map<KafkaCluster, String> unresolved = new HashMap<>();

  public BrokerSurvey(Brokers brokers, List<TopicRead> reads) {
    Map<Map<String, String>, Batch> byAddress = new HashMap<>();
    reads.stream()
        .collect(groupingBy(TopicRead::cluster))
        .forEach(
            (cluster, own) -> {
              try {
                Batch batch = byAddress.computeIfAbsent(brokers.address(cluster), Batch::new);
                own.forEach(read -> batch.topics.addAll(read.topics()));
                batches.put(cluster, batch);
              } catch (StreamQException e) {
                unresolved.put(cluster, Failures.describe(e));
              }
            });
    byAddress.forEach((address, batch) -> batch.send(brokers.admin(address)));
  }

  /** Returns when all have answered, or at the deadline, which is by {@link System#nanoTime}. */
  public void await(long deadline) throws InterruptedException {
    for (Batch batch : batches.values()) {
      batch.over.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  /** The read's topics. A pattern stands for those that are known so far to match it. */
  public List<String> topicsOf(TopicRead read) {
    Batch batch = batches.get(read.cluster());
    return batch == null || batch.existing == null
        ? read.topics()
        : TopicPatterns.expand(read.topics(), batch.existing);
  }

  /** What has arrived so far. */
  public TopicBounds of(KafkaCluster cluster, String topic) {
    Batch batch = batches.get(cluster);
    return batch == null
        ? TopicBounds.unknown(requireNonNull(unresolved.get(cluster)))
        : batch.bounds(topic);
  }

  private static final class Batch {
    private final String address;
    private final Set<String> topics = new HashSet<>();
    private final CountDownLatch over = new CountDownLatch(1);

    // The client's network thread fills these.
    private volatile @Nullable Set<String> existing;
    private final Map<String, TopicInfo> described = new ConcurrentHashMap<>();
    private final Map<String, Throwable> failures = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> starts = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();

    Batch(Map<String, String> properties) {
      address = requireNonNull(properties.get(ClientProperties.BOOTSTRAP_SERVERS));
    }

    void send(CompletableFuture<Admin> client) {
      var unused =
          client
              .thenCompose(
                  admin ->
                      describe(admin)
                          .thenCompose(
                              done ->
                                  CompletableFuture.allOf(
                                      list(admin, OffsetSpec.latest(), ends),
                                      list(admin, OffsetSpec.earliest(), starts))))
              .whenComplete(
                  (done, failure) -> {
                    if (failure != null) {
                      topics.forEach(topic -> failures.putIfAbsent(topic, failure));
                    }
                    over.countDown();
                  });
    }

    private CompletionStage<Void> describe(Admin admin) {
      if (topics.stream().noneMatch(TopicPatterns::isPattern)) {
        return describe(admin, topics);
      }
      return admin
          .listTopics()
          .names()
          .toCompletionStage()
          .thenCompose(
              names -> {
                existing = names;
                return describe(admin, TopicPatterns.expand(topics, names));
              });
    }

    private CompletableFuture<Void> describe(Admin admin, Collection<String> names) {
      return all(
          admin.describeTopics(names).topicNameValues().entrySet().stream()
              .map(
                  answer ->
                      handleAnswer(
                          answer.getKey(),
                          answer.getValue(),
                          topic ->
                              described.put(
                                  answer.getKey(),
                                  new TopicInfo(
                                      topic.name(),
                                      new TopicId("", topic.topicId().toString()),
                                      topic.partitions().size())))));
    }

    private CompletableFuture<Void> list(
        Admin admin, OffsetSpec edge, Map<TopicPartition, Long> into) {
      Map<TopicPartition, OffsetSpec> request =
          described.values().stream()
              .flatMap(topic -> topic.partitions().stream())
              .collect(toMap(partition -> partition, partition -> edge));
      ListOffsetsResult result =
          admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
      return all(
          request.keySet().stream()
              .map(
                  partition ->
                      handleAnswer(
                          partition.topic(),
                          result.partitionResult(partition),
                          found -> into.put(partition, found.offset()))));
    }

    /** One topic's failure must not hide the answers about the others. */
    private <T> CompletableFuture<Void> handleAnswer(
        String topic, KafkaFuture<T> answer, Consumer<T> use) {
      return answer
          .toCompletionStage()
          .thenAccept(use)
          .exceptionally(
              failure -> {
                failures.putIfAbsent(topic, failure);
                return null;
              })
          .toCompletableFuture();
    }

    private static CompletableFuture<Void> all(Stream<CompletableFuture<Void>> answers) {
      return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new));
    }

    TopicBounds bounds(String topic) {
      TopicInfo info = described.get(topic);
      if (info == null) {
        return TopicBounds.unknown(trouble(topic));
      }
      List<TopicPartition> partitions = info.partitions();
      Map<TopicPartition, Long> known = only(partitions, ends);
      return new TopicBounds(
          info.id(),
          partitions,
          only(partitions, starts),
          known,
          known.size() == partitions.size() ? null : trouble(topic));
    }

    private static Map<TopicPartition, Long> only(
        List<TopicPartition> partitions, Map<TopicPartition, Long> offsets) {
      return partitions.stream()
          .filter(offsets::containsKey)
          .collect(toMap(partition -> partition, offsets::get));
    }

    private String trouble(String topic) {
      Throwable cause = failures.get(topic);
      while (cause != null && cause.getCause() != null) {
        cause = cause.getCause();
      }
      if (cause instanceof UnknownTopicOrPartitionException) {
        return "The topic " + topic + " does not exist on Kafka at " + address + ".";
      }
      return cause == null || cause instanceof org.apache.kafka.common.errors.TimeoutException
          ? "Kafka at " + address + " does not answer, so the lag is unknown."
          : "Cannot ask Kafka at "
              + address
              + " for the lag: "
              + String.valueOf(cause.getMessage()).replaceFirst("\\.?$", ".");
    }
  }
}
