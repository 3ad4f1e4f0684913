package dev.streamq.value;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes values of one type as JSON. One thread at a time may use it. */
public final class JsonWriter {
  @FunctionalInterface
  private interface Part {
    void write(Object value, JsonGenerator out) throws IOException;
  }

  private final boolean sorted;
  private final Part root;
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();
  private @Nullable JsonGenerator idle;

  /** With {@code sorted}, keys are in the order of their bytes, else in that of the type. */
  public JsonWriter(Type type, boolean sorted) {
    this.sorted = sorted;
    this.root = part(type);
  }

  public byte[] write(@Nullable Object value) {
    try {
      bytes.reset();
      JsonGenerator out = idle == null ? JsonText.FACTORY.createGenerator(bytes) : idle;
      // A generator that fails is left in the middle of a value, and must not be used again.
      idle = null;
      write(root, value, out);
      out.flush();
      idle = out;
      return bytes.toByteArray();
    } catch (IOException e) {
      throw JsonText.invalid(e);
    }
  }

  private static void write(Part part, @Nullable Object value, JsonGenerator out)
      throws IOException {
    if (value == null) {
      out.writeNull();
    } else {
      part.write(value, out);
    }
  }

  private Part part(Type type) {
    Kind kind = type.kind();
    return switch (kind) {
      case NULL, BOOL -> (value, out) -> out.writeBoolean((Boolean) value);
      case UINT8, INT8, UINT16, INT16, UINT32, INT32, INT64 ->
          (value, out) -> out.writeNumber((long) value);
      case UINT64 -> (value, out) -> out.writeNumber(Long.toUnsignedString((Long) value));
      case FLOAT, DOUBLE -> (value, out) -> JsonText.writeDouble((Double) value, out);
      case STRING, UTF8, UUID ->
          (value, out) -> out.writeUTF8String(text(value), 0, ((byte[]) value).length);
      case JSON, YSON ->
          sorted && kind == Kind.JSON
              ? (value, out) -> JsonText.writeCanonical(JsonText.parse((byte[]) value), out)
              : (value, out) -> out.writeRawValue(Texts.string((byte[]) value));
      case DATE, DATETIME, TIMESTAMP, INTERVAL ->
          (value, out) -> out.writeString(Scalars.text(value, kind));
      case LIST, TUPLE -> array(type);
      case STRUCT -> struct(type);
      case DICT ->
          type.item(0).kind().isString()
              ? dict(part(type.item(1)))
              : array(Type.list(Type.tuple(type.items())));
    };
  }

  private static byte[] text(Object value) {
    byte[] text = (byte[]) value;
    if (!Texts.isUtf8(text)) {
      throw new BadValueException(
          "JSON cannot hold the string "
              + Texts.quote(Texts.string(text))
              + ", which is not UTF-8. Encode it, as with String::Base64Encode");
    }
    return text;
  }

  private Part array(Type type) {
    Part[] parts = type.items().stream().map(this::part).toArray(Part[]::new);
    return (value, out) -> {
      Object[] items = (Object[]) value;
      out.writeStartArray();
      for (int i = 0; i < items.length; i++) {
        write(parts[type.kind() == Kind.LIST ? 0 : i], items[i], out);
      }
      out.writeEndArray();
    };
  }

  private Part struct(Type type) {
    Part[] parts = type.items().stream().map(this::part).toArray(Part[]::new);
    SerializedString[] names =
        type.names().stream().map(SerializedString::new).toArray(SerializedString[]::new);
    Stream<Integer> indexes = IntStream.range(0, parts.length).boxed();
    int[] order =
        (sorted
                ? indexes.sorted(Comparator.comparing(type.names()::get, JsonText::compareKeys))
                : indexes)
            .mapToInt(Integer::intValue)
            .toArray();
    return (value, out) -> {
      out.writeStartObject();
      for (int member : order) {
        out.writeFieldName(names[member]);
        write(parts[member], ((Object[]) value)[member], out);
      }
      out.writeEndObject();
    };
  }

  private Part dict(Part payload) {
    ValueOrder keys = new ValueOrder(Type.STRING);
    return (value, out) -> {
      Object[] pairs = ((Object[]) value).clone();
      if (sorted) {
        Arrays.sort(pairs, Comparator.comparing(pair -> ((Object[]) pair)[0], keys));
      }
      out.writeStartObject();
      for (Object entry : pairs) {
        Object[] pair = (Object[]) entry;
        out.writeFieldName(Texts.string(text(pair[0])));
        write(payload, pair[1], out);
      }
      out.writeEndObject();
    };
  }
}
