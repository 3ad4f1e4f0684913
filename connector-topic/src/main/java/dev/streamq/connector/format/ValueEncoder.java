package dev.streamq.connector.format;

import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;

record ValueEncoder<T>(SerializationSchema<T> schema) implements MessageEncoder<T> {
  @Override
  public void open(SerializationSchema.InitializationContext context) throws Exception {
    schema.open(context);
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(String topic, T element) {
    return new ProducerRecord<>(topic, schema.serialize(element));
  }
}
