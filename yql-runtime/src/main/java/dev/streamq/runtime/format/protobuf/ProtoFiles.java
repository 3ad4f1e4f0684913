package dev.streamq.runtime.format.protobuf;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import java.io.IOException;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import kotlin.ranges.IntRange;

/**
 * Turns the text of a .proto file into descriptors. This is the one use of Wire's parser. Options
 * are dropped, since none changes what a message holds.
 */
final class ProtoFiles {
  /** The types that registries let a schema import without a reference. */
  private static final List<FileDescriptor> BUILT_IN =
      List.of(
          AnyProto.getDescriptor(),
          DurationProto.getDescriptor(),
          EmptyProto.getDescriptor(),
          FieldMaskProto.getDescriptor(),
          StructProto.getDescriptor(),
          TimestampProto.getDescriptor(),
          WrappersProto.getDescriptor(),
          builtIn(
              "google/type/date.proto",
              "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }"),
          builtIn(
              "google/type/timeofday.proto",
              "package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }"),
          builtIn(
              "google/type/money.proto",
              "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }"),
          builtIn(
              "google/type/latlng.proto",
              "package google.type; message LatLng { double latitude = 1; double longitude = 2; }"),
          builtIn(
              "confluent/type/decimal.proto",
              "package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }"));

  private ProtoFiles() {}

  static FileDescriptor parse(RegisteredSchema schema) {
    Map<String, FileDescriptor> files = new LinkedHashMap<>();
    BUILT_IN.forEach(file -> files.put(file.getName(), file));
    try {
      for (RegisteredSchema.Reference other : schema.references()) {
        if (!files.containsKey(other.name())) {
          files.put(other.name(), file(other.name(), other.text(), files.values()));
        }
      }
      return file("schema.proto", schema.text(), files.values());
    } catch (DescriptorValidationException
        | IllegalStateException
        | IllegalArgumentException
        | StackOverflowError e) {
      throw new BadValueException(
          "The schema with the id "
              + schema.id()
              + " cannot be read as proto2 or proto3: "
              + e.getMessage());
    }
  }

  private static FileDescriptor builtIn(String name, String text) {
    try {
      return file(name, "syntax = \"proto3\"; " + text, List.of());
    } catch (DescriptorValidationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static FileDescriptor file(String name, String text, Collection<FileDescriptor> imports)
      throws DescriptorValidationException {
    // Confluent's clients other than Java's register a compiled file, in Base64.
    FileDescriptorProto.Builder file =
        text.matches("[A-Za-z0-9+/]++=*+") ? compiled(text) : source(name, text);
    file.setName(name)
        .clearDependency()
        .clearPublicDependency()
        .clearWeakDependency()
        .clearService()
        .clearExtension();
    imports.forEach(other -> file.addDependency(other.getName()));
    return FileDescriptor.buildFrom(file.build(), imports.toArray(FileDescriptor[]::new));
  }

  private static FileDescriptorProto.Builder compiled(String base64) {
    try {
      return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(base64)).toBuilder();
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static FileDescriptorProto.Builder source(String name, String text) {
    ProtoFileElement parsed = ProtoParser.Companion.parse(Location.get(name), text);
    boolean isProto3 = parsed.getSyntax() == Syntax.PROTO_3;
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder()
            .setSyntax(isProto3 ? "proto3" : "proto2")
            .setPackage(requireNonNullElse(parsed.getPackageName(), ""));
    addTypes(parsed.getTypes(), isProto3, file::addMessageType, file::addEnumType);
    return file;
  }

  private static void addTypes(
      List<TypeElement> types,
      boolean isProto3,
      Consumer<DescriptorProto> messages,
      Consumer<EnumDescriptorProto> enums) {
    for (TypeElement type : types) {
      if (type instanceof EnumElement constants) {
        EnumDescriptorProto.Builder built =
            EnumDescriptorProto.newBuilder().setName(type.getName());
        constants
            .getConstants()
            .forEach(
                constant ->
                    built
                        .addValueBuilder()
                        .setName(constant.getName())
                        .setNumber(constant.getTag()));
        enums.accept(built.build());
      } else {
        messages.accept(message((MessageElement) type, isProto3));
      }
    }
  }

  private static DescriptorProto message(MessageElement parsed, boolean isProto3) {
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(parsed.getName());
    addTypes(parsed.getNestedTypes(), isProto3, message::addNestedType, message::addEnumType);
    parsed.getFields().forEach(field -> addField(message, field));
    for (OneOfElement choice : parsed.getOneOfs()) {
      choice
          .getFields()
          .forEach(field -> addField(message, field).setOneofIndex(message.getOneofDeclCount()));
      message.addOneofDeclBuilder().setName(choice.getName());
    }
    // In proto3 an optional field is the only member of a oneof, which comes after the real ones.
    for (int i = 0; isProto3 && i < parsed.getFields().size(); i++) {
      if (parsed.getFields().get(i).getLabel() == Field.Label.OPTIONAL) {
        message
            .getFieldBuilder(i)
            .setProto3Optional(true)
            .setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_optional_" + i);
      }
    }
    parsed.getReserveds().stream()
        .flatMap(reserved -> reserved.getValues().stream())
        .forEach(
            value -> {
              if (value instanceof Integer number) {
                message.addReservedRangeBuilder().setStart(number).setEnd(number + 1);
              } else if (value instanceof IntRange range) {
                message
                    .addReservedRangeBuilder()
                    .setStart(range.getFirst())
                    .setEnd(range.getLast() + 1);
              } else {
                message.addReservedName(value.toString());
              }
            });
    return message.build();
  }

  private static FieldDescriptorProto.Builder addField(
      DescriptorProto.Builder message, FieldElement parsed) {
    FieldDescriptorProto.Builder field =
        message.addFieldBuilder().setName(parsed.getName()).setNumber(parsed.getTag());
    field.setLabel(
        parsed.getLabel() == Field.Label.REPEATED
            ? FieldDescriptorProto.Label.LABEL_REPEATED
            : FieldDescriptorProto.Label.LABEL_OPTIONAL);
    if (parsed.getDefaultValue() != null) {
      field.setDefaultValue(parsed.getDefaultValue());
    }
    if (!parsed.getType().startsWith("map<")) {
      return typed(field, parsed.getType());
    }
    String[] types = parsed.getType().replaceAll("^map<|>$|\\s", "").split(",", 2);
    DescriptorProto.Builder entry =
        message.addNestedTypeBuilder().setName("Entry_of_" + parsed.getName());
    entry.getOptionsBuilder().setMapEntry(true);
    typed(entry.addFieldBuilder().setName("key").setNumber(1), types[0]);
    typed(entry.addFieldBuilder().setName("value").setNumber(2), types[1]);
    return field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED).setTypeName(entry.getName());
  }

  private static FieldDescriptorProto.Builder typed(
      FieldDescriptorProto.Builder field, String type) {
    return type.matches("double|float|bool|string|bytes|[su]?int(?:32|64)|s?fixed(?:32|64)")
        ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
        : field.setTypeName(type);
  }
}
