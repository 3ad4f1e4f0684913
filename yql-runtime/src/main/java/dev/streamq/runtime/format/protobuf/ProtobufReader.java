package dev.streamq.runtime.format.protobuf;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import dev.streamq.yql.value.json.JsonWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns parsed messages into the values of a declared type. A part that does not fit fails only the
 * messages that have it.
 */
final class ProtobufReader {
  private final TimeSpelling times;
  private final Map<Descriptor, UnaryOperator<Object>> documents = new HashMap<>();

  ProtobufReader(TimeSpelling times) {
    this.times = times;
  }

  /** {@code newest} is the same message in the subject's newest schema. */
  UnaryOperator<Object> message(Descriptor written, Descriptor newest, Type declared, String path) {
    ProtobufTypes.Scalar scalar = ProtobufTypes.scalarOf(written);
    Kind kind = declared.kind();
    if (scalar != null && kind != Kind.STRUCT) {
      UnaryOperator<Object> fit = ValueFit.of(scalar.type().kind(), declared, times, path);
      return value ->
          fit.apply(
              Optional.ofNullable(scalar.value().apply((Message) value))
                  .orElseThrow(
                      () ->
                          ValueFit.misfit(
                              path,
                              "a " + written.getName() + " out of range",
                              declared,
                              "Declare it as a Struct to get its parts")));
    }
    if (ProtobufTypes.isWrapper(written) && kind != Kind.STRUCT) {
      UnaryOperator<Object> inner = scalar(written.getFields().get(0), declared, path);
      return value -> inner.apply(ProtobufTypes.field((Message) value, 1));
    }
    if (kind.isDocument()) {
      // Made when first needed, since a message may contain itself.
      return value ->
          requireNonNull(
              Scalars.parse(
                  (byte[])
                      documents
                          .computeIfAbsent(written, any -> document(written, path))
                          .apply(value),
                  kind));
    }
    return kind == Kind.STRUCT
        ? struct(written, newest, declared, path)
        : misfit(path, "a message", declared);
  }

  private UnaryOperator<Object> document(Descriptor written, String path) {
    Type own = ProtobufTypes.of(written);
    UnaryOperator<Object> struct = struct(written, written, own, path);
    JsonWriter writer = new JsonWriter(own, false);
    return value -> writer.write(struct.apply(value));
  }

  private UnaryOperator<Object> struct(
      Descriptor written, Descriptor newest, Type declared, String path) {
    List<Function<Message, @Nullable Object>> members = new ArrayList<>();
    for (int i = 0; i < declared.names().size(); i++) {
      String name = declared.names().get(i);
      FieldDescriptor known = named(newest, name, declared);
      // A field is its number, so a producer may rename it.
      FieldDescriptor field =
          known == null
              ? named(written, name, declared)
              : written.findFieldByNumber(known.getNumber());
      members.add(member(field, known, declared.item(i), JsonMembers.path(path, name)));
    }
    return value -> {
      @Nullable Object[] values = new Object[members.size()];
      Arrays.setAll(values, i -> members.get(i).apply((Message) value));
      return values;
    };
  }

  private static @Nullable FieldDescriptor named(Descriptor message, String name, Type declared) {
    String found =
        JsonMembers.find(
            name,
            declared.names(),
            message.getFields().stream().map(FieldDescriptor::getName).toList());
    return found == null ? null : message.findFieldByName(found);
  }

  /**
   * A field that is not set is NULL if Protobuf can tell, and has no default of its own. Otherwise
   * it has its default.
   */
  private Function<Message, @Nullable Object> member(
      @Nullable FieldDescriptor field,
      @Nullable FieldDescriptor known,
      Type declared,
      String path) {
    FieldDescriptor either = field == null ? known : field;
    if (either == null) {
      return message -> ValueFit.absent(path, "is not in the message's schema", declared);
    }
    UnaryOperator<Object> value = field(either, requireNonNullElse(known, either), declared, path);
    boolean nullIfUnset = either.hasPresence() && !either.hasDefaultValue();
    return message -> {
      if (nullIfUnset && (field == null || !message.hasField(field))) {
        return ValueFit.absent(path, "is not set", declared);
      }
      return value.apply(field == null ? either.getDefaultValue() : message.getField(field));
    };
  }

  private UnaryOperator<Object> field(
      FieldDescriptor field, FieldDescriptor known, Type declared, String path) {
    if (!field.isRepeated()) {
      return single(field, known, declared, path);
    }
    if (declared.kind().isDocument()) {
      Type own = ProtobufTypes.of(field);
      UnaryOperator<Object> items = field(field, field, own, path);
      JsonWriter writer = new JsonWriter(own, true);
      return value -> writer.write(items.apply(value));
    }
    if (field.isMapField() && declared.kind() == Kind.DICT) {
      return map(field, known.isMapField() ? known : field, declared, path);
    }
    if (declared.kind() != Kind.LIST) {
      return misfit(path, field.isMapField() ? "a map" : "repeated", declared);
    }
    UnaryOperator<Object> item = single(field, known, declared.item(0), path + "[]");
    return value -> ((List<?>) value).stream().map(item).toArray();
  }

  /** If a key repeats, its last value counts. */
  private UnaryOperator<Object> map(
      FieldDescriptor field, FieldDescriptor known, Type declared, String path) {
    List<FieldDescriptor> parts = field.getMessageType().getFields();
    UnaryOperator<Object> key = scalar(parts.get(0), declared.item(0), path + "[]");
    UnaryOperator<Object> payload =
        single(
            parts.get(1), known.getMessageType().getFields().get(1), declared.item(1), path + "[]");
    return value -> {
      Map<Object, Object> pairs = new LinkedHashMap<>();
      for (Object entry : (List<?>) value) {
        Object given = ProtobufTypes.field((Message) entry, 1);
        pairs.put(
            given,
            new Object[] {
              key.apply(given), payload.apply(ProtobufTypes.field((Message) entry, 2))
            });
      }
      return pairs.values().toArray();
    };
  }

  private UnaryOperator<Object> single(
      FieldDescriptor field, FieldDescriptor known, Type declared, String path) {
    if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
      return scalar(field, declared, path);
    }
    return message(
        field.getMessageType(),
        (known.getJavaType() == field.getJavaType() ? known : field).getMessageType(),
        declared,
        path);
  }

  private UnaryOperator<Object> scalar(FieldDescriptor field, Type declared, String path) {
    boolean numbered = field.getType() == FieldDescriptor.Type.ENUM && declared.kind().isNumber();
    boolean unsigned =
        field.getType() == FieldDescriptor.Type.UINT32
            || field.getType() == FieldDescriptor.Type.FIXED32;
    UnaryOperator<Object> fit =
        ValueFit.of(numbered ? Kind.INT64 : ProtobufTypes.kindOf(field), declared, times, path);
    return value ->
        fit.apply(
            switch (field.getJavaType()) {
              case INT ->
                  unsigned ? Integer.toUnsignedLong((Integer) value) : (long) (Integer) value;
              case FLOAT -> (double) (Float) value;
              case STRING -> Texts.bytes((String) value);
              case BYTE_STRING -> ((ByteString) value).toByteArray();
              case ENUM -> constant((EnumValueDescriptor) value, numbered);
              default -> value;
            });
  }

  /** A constant that the schema lacks has only its number. */
  private static Object constant(EnumValueDescriptor constant, boolean numbered) {
    if (numbered) {
      return (long) constant.getNumber();
    }
    return Texts.bytes(
        constant.getIndex() < 0 ? Integer.toString(constant.getNumber()) : constant.getName());
  }

  private static UnaryOperator<Object> misfit(String path, String found, Type declared) {
    return value -> {
      throw ValueFit.misfit(path, found, declared, null);
    };
  }
}
