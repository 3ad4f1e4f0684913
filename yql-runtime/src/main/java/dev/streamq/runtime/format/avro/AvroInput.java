package dev.streamq.runtime.format.avro;

import dev.streamq.runtime.format.SchemaWalk;
import dev.streamq.yql.value.BadValueException;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * The bytes of one Avro value. No length in them can make it allocate more than the message holds.
 */
final class AvroInput {
  /** Items that are null take no bytes, so their number needs a limit of its own. */
  private static final int MAX_ITEMS = 10_000_000;

  BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private int size;
  private long items;
  private int depth;

  /** Reads one item of an array or a map. */
  @FunctionalInterface
  interface Item {
    void read() throws IOException;
  }

  AvroInput reset(byte[] message, int from) {
    decoder = DecoderFactory.get().binaryDecoder(message, from, message.length - from, decoder);
    size = message.length;
    items = 0;
    depth = 0;
    return this;
  }

  /** Those of a string, of bytes or of a fixed. */
  byte[] bytes(Schema schema) throws IOException {
    byte[] bytes = new byte[length(schema)];
    decoder.readFixed(bytes);
    return bytes;
  }

  void skipBytes(Schema schema) throws IOException {
    decoder.skipFixed(length(schema));
  }

  private int length(Schema schema) throws IOException {
    long length =
        schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : decoder.readLong();
    if (length < 0 || length > size) {
      throw new EOFException();
    }
    return (int) length;
  }

  /** The number of a union's branch or of an enum's symbol. */
  int index(int count) throws IOException {
    int index = decoder.readInt();
    if (index < 0 || index >= count) {
      throw new IOException("it has the choice " + index + " where the schema has " + count);
    }
    return index;
  }

  void forEachItem(Item item) throws IOException {
    for (long count = decoder.readArrayStart(); count != 0; count = decoder.arrayNext()) {
      items += count;
      if (items > MAX_ITEMS) {
        throw new BadValueException("It has more than " + MAX_ITEMS + " items");
      }
      for (long i = 0; i < count; i++) {
        item.read();
      }
    }
  }

  void enterRecord() {
    SchemaWalk.requireShallow(depth++);
  }

  void leaveRecord() {
    depth--;
  }

  void skip(Schema schema) throws IOException {
    switch (schema.getType()) {
      case NULL -> {}
      case BOOLEAN -> decoder.skipFixed(1);
      case INT, LONG, ENUM -> decoder.readLong();
      case FLOAT -> decoder.skipFixed(Float.BYTES);
      case DOUBLE -> decoder.skipFixed(Double.BYTES);
      case STRING, BYTES, FIXED -> skipBytes(schema);
      case UNION -> skip(schema.getTypes().get(index(schema.getTypes().size())));
      case ARRAY -> forEachItem(() -> skip(schema.getElementType()));
      case MAP ->
          forEachItem(
              () -> {
                skipBytes(schema);
                skip(schema.getValueType());
              });
      case RECORD -> {
        enterRecord();
        for (Schema.Field field : schema.getFields()) {
          skip(field.schema());
        }
        leaveRecord();
      }
    }
  }
}
