package dev.streamq.runtime.format.protobuf;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the .proto file of a query's output. A field keeps the number that it has in the previous
 * version, and no number is given out twice.
 */
final class ProtobufOutput {
  /**
   * Protobuf keeps the numbers from here on for itself. A reserved range that goes beyond is
   * open-ended.
   */
  private static final int FIRST_KEPT = 19_000;

  private final Set<String> imports = new TreeSet<>();

  private ProtobufOutput() {}

  static String schemaFor(Type type, @Nullable Descriptor previous) {
    if (type.kind() != Kind.STRUCT) {
      throw unfit(type, "", "A message has fields: use a Struct, such as AsStruct(id AS id)");
    }
    ProtobufOutput output = new ProtobufOutput();
    String message =
        output.message(previous == null ? "Row" : previous.getName(), type, previous, "");
    String space = previous == null ? "streamq" : previous.getFile().getPackage();
    return "syntax = \"proto3\";\n"
        + (space.isEmpty() ? "" : "package " + space + ";\n")
        + output.imports.stream()
            .map(file -> "import \"google/protobuf/" + file + ".proto\";\n")
            .collect(joining())
        + message;
  }

  private String message(String name, Type type, @Nullable Descriptor previous, String path) {
    List<FieldDescriptor> old = previous == null ? List.of() : previous.getFields();
    NavigableMap<Integer, Integer> reserved = new TreeMap<>();
    for (DescriptorProto.ReservedRange range :
        previous == null
            ? List.<DescriptorProto.ReservedRange>of()
            : previous.toProto().getReservedRangeList()) {
      reserved.put(range.getStart(), range.getEnd() - 1);
    }
    old.stream()
        .filter(field -> !type.names().contains(field.getName()))
        .forEach(field -> reserved.put(field.getNumber(), field.getNumber()));
    int last =
        Stream.concat(old.stream().map(FieldDescriptor::getNumber), reserved.values().stream())
            .filter(number -> number < FIRST_KEPT)
            .reduce(0, Math::max);
    StringBuilder body = new StringBuilder();
    reserved.forEach(
        (from, to) ->
            body.append("reserved ")
                .append(from)
                .append(to > from ? " to " + to : "")
                .append(";\n"));
    // Some registries want the name of a removed field to be reserved too.
    Stream.concat(
            old.stream().map(FieldDescriptor::getName),
            previous == null ? Stream.empty() : previous.toProto().getReservedNameList().stream())
        .filter(gone -> !type.names().contains(gone))
        .sorted()
        .forEach(gone -> body.append("reserved ").append(Quoting.string(gone)).append(";\n"));
    Map<String, String> nested = new LinkedHashMap<>();
    for (int i = 0; i < type.names().size(); i++) {
      String member = type.names().get(i);
      if (!member.matches("[A-Za-z_][A-Za-z0-9_]*")) {
        throw unfit(
            type.item(i),
            JsonMembers.path(path, member),
            "A name has only letters, digits and underscores: rename it with AS");
      }
      FieldDescriptor before = previous == null ? null : previous.findFieldByName(member);
      body.append(field(type.item(i), before, JsonMembers.path(path, member), nested))
          .append(' ')
          .append(member)
          .append(" = ")
          .append(before == null ? ++last : before.getNumber())
          .append(";\n");
    }
    nested.values().forEach(body::append);
    return "message " + name + " {\n" + body.toString().indent(2) + "}\n";
  }

  /** Adds the messages that the field needs to {@code nested}. */
  private String field(
      Type type, @Nullable FieldDescriptor before, String path, Map<String, String> nested) {
    if (type.kind() == Kind.LIST) {
      return "repeated " + single(type.item(0), before, path, nested);
    }
    if (type.kind() == Kind.DICT) {
      Kind key = type.item(0).kind();
      if (!key.isString() && !key.isInteger()) {
        throw unfit(type, path, "The keys of a map are strings or integers");
      }
      return "map<"
          + single(type.item(0), null, path, nested)
          + ", "
          + single(
              type.item(1),
              before != null && before.isMapField()
                  ? before.getMessageType().getFields().get(1)
                  : null,
              path,
              nested)
          + ">";
    }
    String single = single(type, before, path, nested);
    return single.matches("[a-z0-9]+") ? "optional " + single : single;
  }

  private String single(
      Type type, @Nullable FieldDescriptor before, String path, Map<String, String> nested) {
    Kind kind = type.kind();
    if (kind.isInterval() || (kind.isInstant() && kind.unit() != Times.DAY)) {
      imports.add(kind.isInterval() ? "duration" : "timestamp");
      return kind.isInterval() ? "google.protobuf.Duration" : "google.protobuf.Timestamp";
    }
    if (kind == Kind.STRUCT) {
      return nestedMessage(
          type,
          before != null && before.getJavaType() == FieldDescriptor.JavaType.MESSAGE
              ? before.getMessageType()
              : null,
          path,
          nested);
    }
    if (kind.isContainer()) {
      throw unfit(
          type, path, "Only a Struct can be inside a list or a map, and there are no tuples");
    }
    return kind.isString() && before != null && before.getType() == FieldDescriptor.Type.BYTES
        ? "bytes"
        : scalar(kind);
  }

  private String nestedMessage(
      Type type, @Nullable Descriptor previous, String path, Map<String, String> nested) {
    String own = "Row_" + path.replace('.', '_');
    String name =
        previous == null || nested.containsKey(previous.getName()) ? own : previous.getName();
    nested.put(name, message(name, type, previous, path));
    return name;
  }

  private static String scalar(Kind kind) {
    return switch (kind) {
      case BOOL, INT64, UINT64, FLOAT, DOUBLE -> kind.name().toLowerCase(Locale.ROOT);
      case INT8, INT16, INT32 -> "int32";
      case UINT8, UINT16, UINT32 -> "uint32";
      default -> "string";
    };
  }

  private static BadValueException unfit(Type type, String path, String remedy) {
    return new BadValueException(
        "Protobuf cannot hold "
            + (path.isEmpty() ? "the value" : "`" + path + "`")
            + ", of type "
            + type
            + ". "
            + remedy);
  }
}
