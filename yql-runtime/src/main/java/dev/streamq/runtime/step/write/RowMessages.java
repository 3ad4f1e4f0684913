package dev.streamq.runtime.step.write;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.format.MessageEncoder;
import dev.streamq.connector.format.TopicMessage;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Hands the sink what a {@link MessageStep} has made. */
public final class RowMessages implements MessageEncoder<Row> {
  private static final long serialVersionUID = 1L;

  static List<TopicMessage.MessageHeader> headers(Object[] pairs) {
    if (pairs.length == 0) {
      return List.of();
    }
    List<TopicMessage.MessageHeader> headers = new ArrayList<>(pairs.length);
    for (Object entry : pairs) {
      Object[] pair = (Object[]) entry;
      headers.add(new TopicMessage.MessageHeader(Texts.string((byte[]) pair[0]), (byte[]) pair[1]));
    }
    return headers;
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(String topic, Row row) {
    @Nullable Object[] parts = row.values();
    ProducerRecord<byte[], byte[]> message =
        new ProducerRecord<>(topic, null, (Long) parts[3], (byte[]) parts[0], (byte[]) parts[1]);
    headers((Object[]) requireNonNull(parts[2]))
        .forEach(header -> message.headers().add(header.name(), header.value()));
    return message;
  }
}
