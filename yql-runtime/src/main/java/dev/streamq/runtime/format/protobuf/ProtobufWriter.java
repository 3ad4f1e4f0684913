package dev.streamq.runtime.format.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns values of a type into messages of the schema that {@link ProtobufOutput} made for it. */
final class ProtobufWriter {
  private ProtobufWriter() {}

  /** A member that is NULL is left unset. */
  static Function<Object, DynamicMessage> message(Descriptor message, Type type, String path) {
    List<FieldDescriptor> fields = message.getFields();
    List<UnaryOperator<Object>> values =
        fields.stream()
            .map(
                field ->
                    field(
                        field,
                        type.item(field.getIndex()),
                        JsonMembers.path(path, field.getName())))
            .toList();
    return value -> {
      DynamicMessage.Builder built = DynamicMessage.newBuilder(message);
      for (int i = 0; i < fields.size(); i++) {
        Object member = ((Object[]) value)[i];
        if (member != null) {
          built.setField(fields.get(i), values.get(i).apply(member));
        }
      }
      return built.build();
    };
  }

  private static UnaryOperator<Object> field(FieldDescriptor field, Type type, String path) {
    if (!field.isRepeated()) {
      return single(field, type, path);
    }
    Function<Object, ?> item =
        field.isMapField()
            ? message(field.getMessageType(), type, path)
            : single(field, type.item(0), path + "[]");
    return value ->
        Arrays.stream((Object[]) value)
            .map(
                next -> {
                  if (next == null || (field.isMapField() && ((Object[]) next)[1] == null)) {
                    throw new BadValueException(
                        ValueFit.subject(path)
                            + " has a NULL in it, which a list or map of Protobuf cannot hold. Remove it, or give a fallback with ??");
                  }
                  return item.apply(next);
                })
            .toList();
  }

  private static UnaryOperator<Object> single(FieldDescriptor field, Type type, String path) {
    return switch (field.getJavaType()) {
      case INT -> value -> ((Long) value).intValue();
      case FLOAT -> value -> ((Double) value).floatValue();
      case STRING -> value -> Texts.string(ValueFit.utf8(Scalars.format(value, type.kind()), path));
      case BYTE_STRING -> value -> ByteString.copyFrom((byte[]) value);
      case MESSAGE ->
          type.kind() == Kind.STRUCT
              ? message(field.getMessageType(), type, path)::apply
              : value -> time(field.getMessageType(), (Long) value, type.kind());
      default -> value -> value;
    };
  }

  /** A Timestamp's nanoseconds count forward, and a Duration's have its sign. */
  private static DynamicMessage time(Descriptor message, long micros, Kind kind) {
    long seconds = kind.isInterval() ? micros / Times.SECOND : Math.floorDiv(micros, Times.SECOND);
    return DynamicMessage.newBuilder(message)
        .setField(message.findFieldByNumber(1), seconds)
        .setField(message.findFieldByNumber(2), (int) (micros - seconds * Times.SECOND) * 1000)
        .build();
  }
}
