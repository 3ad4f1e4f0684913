package dev.streamq.runtime.format.protobuf;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import dev.streamq.runtime.format.ColumnNames;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Protobuf. A schema is a whole file, and each message says after its id which of the file's
 * messages it is.
 */
public final class ProtobufLanguage implements SchemaLanguage {
  @Override
  public Type typeOf(RegisteredSchema schema) {
    return ProtobufTypes.of(first(ProtoFiles.parse(schema)));
  }

  @Override
  public Type typeOf(RegisteredSchema schema, byte[] message) {
    try {
      return ProtobufTypes.of(named(ProtoFiles.parse(schema), payloadOf(message)));
    } catch (IOException e) {
      throw malformed(schema, e);
    }
  }

  @Override
  public ValueReader reader(
      RegisteredSchema written, @Nullable RegisteredSchema newest, Wanted wanted) {
    FileDescriptor file = ProtoFiles.parse(written);
    FileDescriptor known = newest == null ? file : ProtoFiles.parse(newest);
    ProtobufReader readers = new ProtobufReader(wanted.times());
    Map<Descriptor, UnaryOperator<Object>> byMessage = new HashMap<>();
    return message -> {
      try {
        CodedInputStream in = payloadOf(message);
        Descriptor type = named(file, in);
        return byMessage
            .computeIfAbsent(
                type,
                any ->
                    readers.message(
                        type,
                        requireMeant(type, namesake(type, known), wanted.type()),
                        wanted.type(),
                        ""))
            .apply(DynamicMessage.parseFrom(type, in));
      } catch (IOException e) {
        throw malformed(written, e);
      }
    };
  }

  private static CodedInputStream payloadOf(byte[] message) {
    return CodedInputStream.newInstance(message, Framing.LENGTH, message.length - Framing.LENGTH);
  }

  private static BadValueException malformed(RegisteredSchema schema, IOException cause) {
    return new BadValueException(
        "It is not Protobuf of the schema with the id "
            + schema.id()
            + ": "
            + String.valueOf(cause.getMessage()).replaceFirst("(?s)\\.(?:\\s.*)?$", ""));
  }

  /**
   * Refuses one of a file's other messages if it would give a row of NULLs. Returns {@code known}.
   */
  private static Descriptor requireMeant(Descriptor written, Descriptor known, Type declared) {
    List<String> fields =
        Stream.of(written, known)
            .flatMap(type -> type.getFields().stream())
            .map(FieldDescriptor::getName)
            .toList();
    if (!written.equals(first(written.getFile()))
        && declared.kind() == Kind.STRUCT
        && !ColumnNames.anyOf(declared.names(), fields)) {
      throw ValueFit.otherType(written.getFullName());
    }
    return known;
  }

  /**
   * The same message in another version of the file, or else the message itself. A file's only
   * message may have been renamed.
   */
  private static Descriptor namesake(Descriptor type, FileDescriptor other) {
    Descriptor outer = type.getContainingType();
    if (outer != null) {
      return requireNonNullElse(namesake(outer, other).findNestedTypeByName(type.getName()), type);
    }
    boolean alone =
        other.getMessageTypes().size() == 1 && type.getFile().getMessageTypes().size() == 1;
    return alone
        ? first(other)
        : requireNonNullElse(other.findMessageTypeByName(type.getName()), type);
  }

  /** Reads the indexes that lead to a message. None at all stands for the first. */
  private static Descriptor named(FileDescriptor file, CodedInputStream in) throws IOException {
    Descriptor type = first(file);
    List<Descriptor> among = file.getMessageTypes();
    for (int left = in.readSInt32(); left != 0; left--) {
      int index = in.readSInt32();
      if (index < 0 || index >= among.size()) {
        throw new IOException("it names a message that the schema does not have");
      }
      type = among.get(index);
      among = type.getNestedTypes();
    }
    return type;
  }

  private static Descriptor first(FileDescriptor file) {
    if (file.getMessageTypes().isEmpty()) {
      throw new BadValueException("The schema defines no message");
    }
    return file.getMessageTypes().get(0);
  }

  @Override
  public String schemaFor(Type type, @Nullable RegisteredSchema previous) {
    return ProtobufOutput.schemaFor(
        type, previous == null ? null : first(ProtoFiles.parse(previous)));
  }

  @Override
  public Function<Object, byte[]> writer(String schema, Type type) {
    Function<Object, DynamicMessage> message =
        ProtobufWriter.message(
            first(
                ProtoFiles.parse(
                    new RegisteredSchema(0, MessageFormat.PROTOBUF, schema, List.of()))),
            type,
            "");
    return value -> ArrayUtils.insert(0, message.apply(value).toByteArray(), (byte) 0);
  }
}
