package dev.streamq.gateway.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.error.Failures;
import dev.streamq.error.SourcePosition;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.statement.Services;
import dev.streamq.job.compile.TopicSummary;
import dev.streamq.job.kafka.StoredMessages;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.TopicRead;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the console shows of topics. It holds messages, and so is not for viewers. */
record TopicViews(Services services) {
  private static final int NEWEST = 20;
  private static final int MAX_BYTES = 16 << 10;

  /** {@code source} is null for the default cluster. */
  record Topic(@Nullable String source, @Nullable String name) {}

  /** A message that a query has read. */
  record Place(@Nullable String query, @Nullable String topic, int partition, long offset) {}

  /** {@code start} has the first bytes in Base64. */
  record Bytes(int size, String start) {
    static @Nullable Bytes of(byte @Nullable [] bytes) {
      return bytes == null
          ? null
          : new Bytes(
              bytes.length,
              Base64.getEncoder()
                  .encodeToString(Arrays.copyOf(bytes, Math.min(bytes.length, MAX_BYTES))));
    }
  }

  record Header(String name, @Nullable Bytes value) {}

  record Message(
      int partition,
      String offset,
      long at,
      @Nullable Bytes key,
      @Nullable Bytes value,
      List<Header> headers) {
    static Message of(ConsumerRecord<byte[], byte[]> message) {
      return new Message(
          message.partition(),
          Long.toString(message.offset()),
          message.timestamp(),
          Bytes.of(message.key()),
          Bytes.of(message.value()),
          Stream.of(message.headers().toArray())
              .map(header -> new Header(header.key(), Bytes.of(header.value())))
              .toList());
    }
  }

  /** How the topic can be read. */
  record Guess(String format, List<String> columns, String schema, String statement) {}

  /**
   * It has either a guess or an error, since a schema registry can be away while Kafka is not.
   * {@code newest} starts with the newest.
   */
  record Page(long size, List<Message> newest, @Nullable Guess guess, @Nullable String error) {}

  Page page(Topic topic) {
    String name = requireNonNullElse(topic.name(), "");

    StoredMessages.Sample sample =
        new StoredMessages(services.sources())
            .sample(KafkaCluster.of(topic.source()), name, TopicSummary.SAMPLE);
    List<ConsumerRecord<byte[], byte[]>> newest = new ArrayList<>(sample.newest());
    Collections.reverse(newest);
    List<Message> shown = newest.stream().limit(NEWEST).map(Message::of).toList();
    try {
      TopicSummary found =
          TopicSummary.of(
              new TopicName(topic.source(), name, new SourcePosition(1, 1)),
              sample,
              services.sources());
      return new Page(
          sample.size(),
          shown,
          new Guess(found.format().title(), found.columns(), found.schema(), found.statement()),
          null);
    } catch (StreamQException e) {
      return new Page(sample.size(), shown, null, Failures.describe(e));
    }
  }

  /**
   * One for each cluster on which the query reads the topic, and that still has a message there.
   */
  List<Message> messagesAt(Place place) {
    String topic = requireNonNullElse(place.topic(), "");
    Query query = requireNonNull(services.toAlter(requireNonNullElse(place.query(), ""), false));
    List<KafkaCluster> clusters =
        services.registry().definition(query).plan().reads().stream()
            .filter(read -> TopicPatterns.cover(read.topics(), topic))
            .map(TopicRead::cluster)
            .distinct()
            .toList();
    if (clusters.isEmpty()) {
      throw StreamQException.invalid("The query no longer reads the topic '" + topic + "'.");
    }
    return clusters.stream()
        .flatMap(
            cluster ->
                new StoredMessages(services.sources())
                        .at(cluster, new TopicPartition(topic, place.partition()), place.offset())
                        .stream())
        .map(Message::of)
        .toList();
  }
}
