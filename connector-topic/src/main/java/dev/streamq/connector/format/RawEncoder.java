package dev.streamq.connector.format;

import org.apache.kafka.clients.producer.ProducerRecord;

final class RawEncoder implements MessageEncoder<TopicMessage> {
  private static final long serialVersionUID = 1L;

  @Override
  public ProducerRecord<byte[], byte[]> encode(String topic, TopicMessage message) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, message.key(), message.value());
    for (TopicMessage.MessageHeader header : message.headers()) {
      record.headers().add(header.name(), header.value());
    }
    return record;
  }
}
