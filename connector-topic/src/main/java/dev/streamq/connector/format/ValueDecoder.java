package dev.streamq.connector.format;

import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

record ValueDecoder<T>(DeserializationSchema<T> schema) implements MessageDecoder<T> {
  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    schema.open(context);
  }

  @Override
  public boolean readsTombstones() {
    return false;
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<T> out) throws IOException {
    schema.deserialize(message.value(), out);
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return schema.getProducedType();
  }
}
