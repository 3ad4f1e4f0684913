package dev.streamq.runtime.row;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.SourceMessage;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Converts between Kafka's messages and the origins of rows, which know nothing of Kafka. */
public final class Origins implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int firstInput;
  private final List<String> topics;
  private final boolean matched;

  /** For one read, whose topics begin at {@code firstInput} in {@code topics}. */
  public Origins(int firstInput, List<String> topics) {
    this.firstInput = firstInput;
    this.topics = topics;
    this.matched = TopicPatterns.isPattern(topics.get(firstInput));
  }

  public Origin.Message of(ConsumerRecord<byte[], byte[]> message) {
    int input = firstInput;
    while (!matched && !topics.get(input).equals(message.topic())) {
      input++;
    }
    return new Origin.Message(
        input,
        matched ? message.topic() : null,
        message.partition(),
        message.offset(),
        new SourceMessage(
            message.partition(),
            message.offset(),
            message.timestamp(),
            message.key(),
            message.value(),
            headersOf(message)));
  }

  private static List<SourceMessage.Header> headersOf(ConsumerRecord<byte[], byte[]> message) {
    Header[] headers = message.headers().toArray();
    return headers.length == 0
        ? List.of()
        : Stream.of(headers)
            .map(header -> new SourceMessage.Header(header.key(), header.value()))
            .toList();
  }

  public static TopicMessage inTopic(String topic, SourceMessage message) {
    return new TopicMessage(
        topic,
        message.partition(),
        message.offset(),
        message.timestamp(),
        message.key(),
        message.value(),
        message.headers().stream()
            .map(header -> new TopicMessage.MessageHeader(header.name(), header.value()))
            .collect(Collectors.toList()));
  }
}
