package dev.streamq.runtime.row;

import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import dev.streamq.yql.value.row.SourceMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Carries rows between tasks. No checkpoint holds rows, so this form is not a stored format. */
public final class RowSerializer extends TypeSerializer<Row> {
  public static final RowSerializer INSTANCE = new RowSerializer();

  private static final long serialVersionUID = 1L;
  private static final int NONE = 0;
  private static final int PLACE = 1;
  private static final int MESSAGE = 2;
  private static final int WINDOW = 3;

  private RowSerializer() {}

  @Override
  public void serialize(Row row, DataOutputView out) throws IOException {
    ValueCodec.write(row.values(), out);
    out.writeLong(row.time());
    if (row.origin() instanceof Origin.Message source) {
      SourceMessage message = source.message();
      out.writeByte(message == null ? PLACE : MESSAGE);
      writePlace(source, out);
      if (message != null) {
        writeMessage(message, out);
      }
    } else if (row.origin() instanceof Origin.Window window) {
      out.writeByte(WINDOW);
      StringValue.writeString(window.key(), out);
      out.writeLong(window.endMillis());
      out.writeBoolean(window.partial());
    } else {
      out.writeByte(NONE);
    }
    out.writeBoolean(row.replayed());
  }

  /**
   * Omits the message's value, and keeps only whether there was a value, to tell tombstones apart.
   */
  private static void writeMessage(SourceMessage message, DataOutputView out) throws IOException {

    out.writeLong(message.timestamp());
    ValueCodec.write(message.key(), out);
    ValueCodec.write(message.value() == null ? null : new byte[0], out);
    out.writeInt(message.headers().size());
    for (SourceMessage.Header header : message.headers()) {
      StringValue.writeString(header.name(), out);
      ValueCodec.write(header.value(), out);
    }
  }

  @Override
  public Row deserialize(DataInputView in) throws IOException {
    return new Row(ValueCodec.readItems(in), in.readLong(), readOrigin(in), in.readBoolean());
  }

  @Override
  public Row deserialize(Row reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  private static Origin readOrigin(DataInputView in) throws IOException {
    int tag = in.readByte();
    if (tag == NONE) {
      return Origin.NONE;
    }
    if (tag == WINDOW) {
      return new Origin.Window(StringValue.readString(in), in.readLong(), in.readBoolean());
    }
    Origin.Message place = readPlace(in);
    return tag == PLACE
        ? place
        : new Origin.Message(
            place.input(),
            place.matched(),
            place.partition(),
            place.offset(),
            readMessage(place.partition(), place.offset(), in));
  }

  /** Writes where a message is, and nothing of what it holds. */
  public static void writePlace(Origin.Message source, DataOutputView out) throws IOException {
    ValueCodec.writeLong(source.matched() == null ? source.input() : ~source.input(), out);
    if (source.matched() != null) {
      StringValue.writeString(source.matched(), out);
    }
    ValueCodec.writeLong(source.partition(), out);
    out.writeLong(source.offset());
  }

  public static Origin.Message readPlace(DataInputView in) throws IOException {
    int input = (int) ValueCodec.readLong(in);
    return new Origin.Message(
        input < 0 ? ~input : input,
        input < 0 ? StringValue.readString(in) : null,
        (int) ValueCodec.readLong(in),
        in.readLong(),
        null);
  }

  private static SourceMessage readMessage(int partition, long offset, DataInputView in)
      throws IOException {

    long timestamp = in.readLong();
    byte[] key = (byte[]) ValueCodec.read(in);
    byte[] value = (byte[]) ValueCodec.read(in);
    List<SourceMessage.Header> headers = new ArrayList<>(0);
    for (int left = in.readInt(); left > 0; left--) {
      headers.add(
          new SourceMessage.Header(StringValue.readString(in), (byte[]) ValueCodec.read(in)));
    }
    return new SourceMessage(partition, offset, timestamp, key, value, headers);
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public TypeSerializer<Row> duplicate() {
    return this;
  }

  @Override
  public Row createInstance() {
    return Row.EMPTY;
  }

  @Override
  public Row copy(Row row) {
    return row;
  }

  @Override
  public Row copy(Row row, Row reuse) {
    return row;
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowSerializer;
  }

  @Override
  public int hashCode() {
    return RowSerializer.class.getName().hashCode();
  }

  @Override
  public TypeSerializerSnapshot<Row> snapshotConfiguration() {
    return new Configuration();
  }

  /** Flink requires a snapshot of every serializer, even if no state uses the serializer. */
  public static final class Configuration extends SimpleTypeSerializerSnapshot<Row> {
    public Configuration() {
      super(() -> INSTANCE);
    }
  }
}
