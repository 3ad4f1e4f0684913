package dev.streamq.connector.format;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

final class RawDecoder implements MessageDecoder<TopicMessage> {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean readsTombstones() {
    return true;
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<TopicMessage> out) {
    out.collect(TopicMessage.of(message));
  }

  @Override
  public TypeInformation<TopicMessage> getProducedType() {
    return TypeInformation.of(TopicMessage.class);
  }
}
