package dev.streamq.connector.sink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.streamq.connector.config.StateVersions;
import dev.streamq.connector.config.TopicId;
import dev.streamq.connector.transaction.IdPool;
import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The stored form of a {@link WriterState}. Version 2 is that of Flink's Kafka sink. */
public final class WriterStateSerializer implements SimpleVersionedSerializer<WriterState> {
  private static final int VERSION = 3;

  /** Begins the bytes, since all sinks keep their state under one name. */
  private static final String MARK = "streamq-sink";

  /**
   * Where the first string's characters begin, after Flink's version and length and its own length.
   */
  private static final int FIRST_TEXT = 2 * Integer.BYTES + Short.BYTES;

  /**
   * Whether an element of a sink's state is that of a query's topic sink. In version 2 it began
   * with the prefix of its ids.
   */
  public static boolean isOwn(byte[] element) {
    return new String(element, ISO_8859_1).startsWith("streamq-", FIRST_TEXT);
  }

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(WriterState state) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeUTF(MARK);
    out.writeBoolean(state.transactions() != null);
    if (state.transactions() != null) {
      write(state.transactions(), out);
    }

    out.writeInt(state.topics().size());
    for (var topic : state.topics().entrySet()) {
      out.writeUTF(topic.getKey());
      out.writeUTF(topic.getValue().id().text());
      out.writeInt(topic.getValue().ends().size());
      for (var end : topic.getValue().ends().entrySet()) {
        out.writeInt(end.getKey());
        out.writeLong(end.getValue());
      }
    }

    out.writeInt(state.gone().size());
    for (GoneOutput gone : state.gone()) {
      out.writeUTF(gone.topic());
      out.writeUTF(gone.id().text());
      out.writeInt(gone.partition());
      out.writeLong(gone.firstOffset());
      out.writeLong(gone.lastOffset());
      out.writeLong(gone.atMillis());
    }
    return out.getCopyOfBuffer();
  }

  @Override
  public WriterState deserialize(int version, byte[] bytes) throws IOException {
    StateVersions.requireKnown("sink", version, 2, VERSION);
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    if (version == 2) {
      return new WriterState(readVersion2(in), Map.of(), List.of());
    }
    in.readUTF();
    TransactionLog transactions = in.readBoolean() ? readLog(in) : null;

    Map<String, WriterState.Written> topics = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      Map<Integer, Long> ends = new TreeMap<>();
      topics.put(in.readUTF(), new WriterState.Written(TopicId.parse(in.readUTF()), ends));
      for (int partitions = in.readInt(); partitions > 0; partitions--) {
        ends.put(in.readInt(), in.readLong());
      }
    }

    List<GoneOutput> gone = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      gone.add(
          new GoneOutput(
              in.readUTF(),
              TopicId.parse(in.readUTF()),
              in.readInt(),
              in.readLong(),
              in.readLong(),
              in.readLong()));
    }
    return new WriterState(transactions, topics, gone);
  }

  private static void write(TransactionLog log, DataOutputSerializer out) throws IOException {
    out.writeUTF(log.pool().stem());
    out.writeInt(log.pool().size());
    out.writeInt(log.sealed().size());
    for (SealedTransaction transaction : log.sealed()) {
      write(transaction, out);
    }
    out.writeLong(log.committedAfter());
    out.writeLong(log.restored());
    out.writeLong(log.first());
  }

  private static TransactionLog readLog(DataInputView in) throws IOException {
    IdPool pool = new IdPool(in.readUTF(), in.readInt());
    List<SealedTransaction> sealed = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      sealed.add(readTransaction(in));
    }
    return new TransactionLog(pool, sealed, in.readLong(), in.readLong(), in.readLong());
  }

  /**
   * Each transaction had an id of its own, which ended with the number of the snapshot that sealed
   * it.
   */
  private static TransactionLog readVersion2(DataInputView in) throws IOException {
    IdPool pool = new IdPool(in.readUTF() + "-" + in.readInt() + "-", 0);
    in.skipBytesToRead(2 * Integer.BYTES);
    List<SealedTransaction> sealed = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      sealed.add(SealedTransaction.withUniqueId(in.readUTF(), in.readLong() - 1));
    }
    return new TransactionLog(pool, sealed, Long.MAX_VALUE, 0, 0);
  }

  static void write(SealedTransaction transaction, DataOutputSerializer out) throws IOException {
    out.writeUTF(transaction.id());
    out.writeLong(transaction.producerId());
    out.writeShort(transaction.epoch());
    out.writeLong(transaction.after());
  }

  static SealedTransaction readTransaction(DataInputView in) throws IOException {
    return new SealedTransaction(in.readUTF(), in.readLong(), in.readShort(), in.readLong());
  }
}
