package dev.streamq.connector.sink;

import dev.streamq.connector.config.StateVersions;
import dev.streamq.connector.transaction.SealedTransaction;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/**
 * What a writer hands to its committer.
 *
 * @param producer the one that wrote the transaction; null once this has been serialized
 */
public record Committable(
    SealedTransaction transaction, @Nullable KafkaProducer<byte[], byte[]> producer) {
  /** The stored form. Version 1 is that of Flink's Kafka sink. */
  static final class Serializer implements SimpleVersionedSerializer<Committable> {
    private static final int VERSION = 2;

    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(Committable committable) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(96);
      WriterStateSerializer.write(committable.transaction(), out);
      return out.getCopyOfBuffer();
    }

    @Override
    public Committable deserialize(int version, byte[] bytes) throws IOException {
      StateVersions.requireKnown("sink", version, 1, VERSION);
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      if (version == 1) {
        in.skipBytesToRead(Short.BYTES + Long.BYTES);
        return new Committable(SealedTransaction.withUniqueId(in.readUTF(), 0), null);
      }
      return new Committable(WriterStateSerializer.readTransaction(in), null);
    }
  }
}
