package dev.streamq.connector.source.split;

import dev.streamq.connector.config.StateVersions;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/** The stored form of an {@link EnumeratorState}. */
public final class EnumeratorStateSerializer implements SimpleVersionedSerializer<EnumeratorState> {
  private static final int VERSION = 2;

  private final PartitionSplitSerializer splits = new PartitionSplitSerializer();

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(EnumeratorState state) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(state.known().size());
    for (TopicPartition partition : state.known()) {
      out.writeUTF(partition.topic());
      out.writeInt(partition.partition());
    }
    SimpleVersionedSerialization.writeVersionAndSerializeList(splits, state.unassigned(), out);
    out.writeBoolean(state.parked());
    return out.getCopyOfBuffer();
  }

  @Override
  public EnumeratorState deserialize(int version, byte[] bytes) throws IOException {
    StateVersions.requireKnown("source", version, 1, VERSION);
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    Set<TopicPartition> known = new HashSet<>();
    for (int left = in.readInt(); left > 0; left--) {
      known.add(new TopicPartition(in.readUTF(), in.readInt()));
    }
    return new EnumeratorState(
        known,
        SimpleVersionedSerialization.readVersionAndDeserializeList(splits, in),
        version > 1 && in.readBoolean());
  }
}
