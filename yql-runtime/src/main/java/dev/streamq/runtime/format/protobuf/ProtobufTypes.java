package dev.streamq.runtime.format.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.streamq.runtime.format.SchemaWalk;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The YQL types of Protobuf's messages and fields. */
final class ProtobufTypes {
  /** A message that stands for one scalar. {@code value} is null outside the type's range. */
  record Scalar(Type type, Function<Message, @Nullable Object> value) {}

  private final SchemaWalk walk = new SchemaWalk();

  private ProtobufTypes() {}

  static Type of(Descriptor message) {
    return new ProtobufTypes().struct(message);
  }

  /** Null for an ordinary message. */
  static @Nullable Scalar scalarOf(Descriptor message) {
    return switch (message.getFullName()) {
      case "google.protobuf.Timestamp" ->
          new Scalar(Type.TIMESTAMP64, value -> micros(value, Kind.TIMESTAMP64));
      case "google.protobuf.Duration" ->
          new Scalar(Type.of(Kind.INTERVAL64), value -> micros(value, Kind.INTERVAL64));
      case "google.type.Date" ->
          new Scalar(
              Type.DATE32,
              value ->
                  Times.parseInstant(
                      String.format(
                          Locale.ROOT,
                          "%04d-%02d-%02d",
                          number(value, 1),
                          number(value, 2),
                          number(value, 3)),
                      Kind.DATE32));
      case "confluent.type.Decimal" ->
          new Scalar(
              ValueFit.ANY_DECIMAL,
              value ->
                  ValueFit.decimal(
                      ((ByteString) field(value, 1)).toByteArray(), (int) number(value, 3)));
      default -> null;
    };
  }

  /** Whether it is one of those, such as StringValue, that only make a scalar optional. */
  static boolean isWrapper(Descriptor message) {
    return message.getFile().getName().equals("google/protobuf/wrappers.proto");
  }

  private static @Nullable Long micros(Message time, Kind kind) {
    Long seconds = Times.scaled(number(time, 1), Times.SECOND, kind);
    return seconds == null ? null : Times.checked(seconds + number(time, 2) / 1000, kind);
  }

  private static long number(Message message, int field) {
    return ((Number) field(message, field)).longValue();
  }

  static Object field(Message message, int number) {
    return message.getField(message.getDescriptorForType().findFieldByNumber(number));
  }

  static Type of(FieldDescriptor field) {
    return new ProtobufTypes().typeOf(field);
  }

  private Type struct(Descriptor message) {
    return walk.typeOf(
        message,
        () ->
            Type.struct(
                message.getFields().stream().map(FieldDescriptor::getName).toList(),
                message.getFields().stream().map(this::typeOf).toList()));
  }

  private Type typeOf(FieldDescriptor field) {
    if (field.isMapField()) {
      List<FieldDescriptor> parts = field.getMessageType().getFields();
      return Type.dict(single(parts.get(0)), typeOf(parts.get(1))).withOptional(true);
    }
    return (field.isRepeated() ? Type.list(single(field)) : single(field)).withOptional(true);
  }

  private Type single(FieldDescriptor field) {
    if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
      return kindOf(field) == Kind.FLOAT ? Type.DOUBLE : Type.of(kindOf(field));
    }
    Descriptor message = field.getMessageType();
    Scalar scalar = scalarOf(message);
    if (scalar != null) {
      return scalar.type();
    }
    return isWrapper(message) ? single(message.getFields().get(0)) : struct(message);
  }

  /** For a field that is no message. */
  static Kind kindOf(FieldDescriptor field) {
    return switch (field.getType()) {
      case BOOL -> Kind.BOOL;
      case FLOAT -> Kind.FLOAT;
      case DOUBLE -> Kind.DOUBLE;
      case STRING, ENUM -> Kind.UTF8;
      case BYTES -> Kind.STRING;
      case UINT64, FIXED64 -> Kind.UINT64;
      default -> Kind.INT64;
    };
  }
}
