package dev.streamq.runtime.row;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.SourceMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Converts between Kafka's messages and the origins of rows, which know nothing of Kafka. */
public final class Origins {
  private Origins() {}

  /** {@code firstInput} is where the topics of the message's read begin in {@code topics}. */
  public static Origin.Message of(
      ConsumerRecord<byte[], byte[]> message, int firstInput, List<String> topics) {
    int input = firstInput;
    boolean matched = TopicPatterns.isPattern(topics.get(input));
    while (!matched && !topics.get(input).equals(message.topic())) {
      input++;
    }
    List<SourceMessage.Header> headers = new ArrayList<>(0);
    for (Header header : message.headers()) {
      headers.add(new SourceMessage.Header(header.key(), header.value()));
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
            headers));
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
