package dev.streamq.runtime.format.avro;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.TimeCount;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import dev.streamq.yql.value.json.JsonMembers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes values of a type under the schema that {@link AvroOutput} made for it. Only one thread may
 * use it.
 */
final class AvroWriter {
  @FunctionalInterface
  private interface Part {
    void write(@Nullable Object value) throws IOException;
  }

  @FunctionalInterface
  private interface Present {
    void write(Object value) throws IOException;
  }

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);
  private final Present root;

  AvroWriter(Schema schema, Type type) {
    root = present(schema, type, "");
  }

  byte[] write(Object value) {
    try {
      // A value that failed may have left its start behind.
      out.flush();
      bytes.reset();
      root.write(value);
      out.flush();
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Part nullable(Schema schema, Type type, String path) {
    if (!schema.isUnion()) {
      return value -> out.writeNull();
    }
    Present present = present(AvroTypes.withoutNull(schema), type, path);
    return value -> {
      out.writeIndex(value == null ? 0 : 1);
      if (value != null) {
        present.write(value);
      }
    };
  }

  private Present present(Schema schema, Type type, String path) {
    Kind kind = type.kind();
    TimeCount time = AvroTypes.timeOf(schema);
    if (time != null) {
      return value ->
          out.writeLong(
              time.count(kind == Kind.TZDATE ? ZonedTimes.local(value) : ZonedTimes.micros(value)));
    }
    return switch (schema.getType()) {
      case BOOLEAN -> value -> out.writeBoolean((Boolean) value);
      case INT, LONG -> {
        UnaryOperator<Object> signed = ValueFit.of(kind, Type.INT64, TimeSpelling.ISO, path);
        yield value -> out.writeLong((Long) signed.apply(value));
      }
      case FLOAT -> value -> out.writeFloat(((Double) value).floatValue());
      case DOUBLE -> value -> out.writeDouble((Double) value);
      case BYTES ->
          value ->
              out.writeBytes(
                  value instanceof BigDecimal number
                      ? number
                          .setScale(type.scale(), RoundingMode.UNNECESSARY)
                          .unscaledValue()
                          .toByteArray()
                      : (byte[]) value);
      case ENUM -> value -> out.writeEnum(symbol(schema, Texts.string((byte[]) value), path));
      case RECORD -> record(schema, type, path);
      case ARRAY -> items(nullable(schema.getElementType(), type.item(0), path + "[]"));
      case MAP -> map(nullable(schema.getValueType(), type.item(1), path + "[]"), path);
      default -> value -> out.writeBytes(ValueFit.utf8(Scalars.format(value, kind), path));
    };
  }

  private static int symbol(Schema schema, String text, String path) {
    if (!schema.hasEnumSymbol(text)) {
      throw new BadValueException(
          ValueFit.subject(path)
              + " is "
              + Texts.quote(text)
              + ", which the subject's enum "
              + schema.getName()
              + " does not have");
    }
    return schema.getEnumOrdinal(text);
  }

  private Present record(Schema schema, Type type, String path) {
    Part[] fields =
        schema.getFields().stream()
            .map(
                field ->
                    nullable(
                        field.schema(),
                        type.item(field.pos()),
                        JsonMembers.path(path, field.name())))
            .toArray(Part[]::new);
    return value -> {
      for (int i = 0; i < fields.length; i++) {
        fields[i].write(((Object[]) value)[i]);
      }
    };
  }

  private Present map(Part payload, String path) {
    return items(
        entry -> {
          Object[] pair = (Object[]) requireNonNull(entry);
          out.writeBytes(ValueFit.utf8((byte[]) pair[0], path));
          payload.write(pair[1]);
        });
  }

  private Present items(Part item) {
    return value -> {
      Object[] items = (Object[]) value;
      out.setItemCount(items.length);
      for (Object next : items) {
        item.write(next);
      }
      out.writeArrayEnd();
    };
  }
}
