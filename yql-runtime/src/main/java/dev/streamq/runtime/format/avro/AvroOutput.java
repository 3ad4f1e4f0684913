package dev.streamq.runtime.format.avro;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.TimeCount;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Makes the Avro schema of a query's output. Every field may be null, since any expression may be.
 */
final class AvroOutput {
  private final Map<String, Schema> records = new HashMap<>();

  Schema schemaFor(Type type, @Nullable Schema previous) {
    return present(type, previous == null ? null : AvroTypes.withoutNull(previous), "");
  }

  private Schema nullable(Type type, @Nullable Schema previous, String path) {
    Schema none = Schema.create(Schema.Type.NULL);
    return type.kind() == Kind.NULL
        ? none
        : Schema.createUnion(
            none, present(type, previous == null ? null : AvroTypes.withoutNull(previous), path));
  }

  private Schema present(Type type, @Nullable Schema previous, String path) {
    Schema.Type before = previous == null ? null : previous.getType();
    return switch (type.kind()) {
      case STRUCT -> record(type, before == Schema.Type.RECORD ? previous : null, path);
      case LIST ->
          Schema.createArray(
              nullable(
                  type.item(0),
                  before == Schema.Type.ARRAY ? requireNonNull(previous).getElementType() : null,
                  path));
      case DICT -> {
        if (!type.item(0).kind().isString()) {
          throw unfit(type, path, "The keys of a map are strings");
        }
        yield Schema.createMap(
            nullable(
                type.item(1),
                before == Schema.Type.MAP ? requireNonNull(previous).getValueType() : null,
                path));
      }
      case TUPLE, NULL -> throw unfit(type, path, "Use a Struct, or CAST it");
      default -> previous != null && keeps(previous, type, path) ? previous : scalar(type);
    };
  }

  /**
   * A registry compares neither units nor scales, and a consumer would misread a value if they
   * changed.
   */
  private static boolean keeps(Schema previous, Type type, String path) {
    Kind kind = type.kind();
    if (AvroTypes.isDecimal(previous)
        && kind == Kind.DECIMAL
        && AvroTypes.digits(previous, "scale") != type.scale()) {
      throw unfit(
          type,
          path,
          "The subject has it with another scale: CAST it to Decimal("
              + AvroTypes.digits(previous, "precision")
              + ", "
              + AvroTypes.digits(previous, "scale")
              + ")");
    }
    TimeCount time = AvroTypes.timeOf(previous);
    if (time != null) {
      return time.kind().isInterval()
          ? kind.isInterval()
          : kind.isTime() && (time.kind() == Kind.DATE32) == (kind.unit() == Times.DAY);
    }
    return kind.isString()
        && (previous.getType() == Schema.Type.ENUM
            || (previous.getType() == Schema.Type.BYTES && !AvroTypes.isDecimal(previous)));
  }

  private static Schema scalar(Type type) {
    Kind kind = type.kind();
    if (kind.isInstant()) {
      return kind.unit() == Times.DAY
          ? LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT))
          : LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
    }
    return switch (kind) {
      case BOOL -> Schema.create(Schema.Type.BOOLEAN);
      case INT8, UINT8, INT16, UINT16, INT32 -> Schema.create(Schema.Type.INT);
      case UINT32, INT64, UINT64 -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case DECIMAL ->
          LogicalTypes.decimal(type.precision(), type.scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case UUID -> LogicalTypes.uuid().addToSchema(Schema.create(Schema.Type.STRING));
      default -> Schema.create(Schema.Type.STRING);
    };
  }

  private Schema record(Type type, @Nullable Schema previous, String path) {
    String stem =
        previous == null
            ? "streamq.Row" + (path.isEmpty() ? "" : "_" + path.replace('.', '_'))
            : previous.getFullName();
    List<Schema.Field> fields = new ArrayList<>();
    for (int i = 0; i < type.names().size(); i++) {
      String name = type.names().get(i);
      if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
        throw unfit(
            type.item(i),
            JsonMembers.path(path, name),
            "A name has only letters, digits and underscores: rename it with AS");
      }
      Schema.Field before = previous == null ? null : previous.getField(name);
      fields.add(
          new Schema.Field(
              name,
              nullable(
                  type.item(i),
                  before == null ? null : before.schema(),
                  JsonMembers.path(path, name)),
              null,
              JsonProperties.NULL_VALUE));
    }
    // A name stands for one shape, which several fields may have.
    Schema record = Schema.createRecord(stem, null, null, false, fields);
    Schema named = records.putIfAbsent(stem, record);
    return named == null || named.equals(record)
        ? record
        : Schema.createRecord(
            stem + "_" + path.replace('.', '_'),
            null,
            null,
            false,
            fields.stream().map(field -> new Schema.Field(field, field.schema())).toList());
  }

  private static BadValueException unfit(Type type, String path, String remedy) {
    return new BadValueException(
        "Avro cannot hold "
            + (path.isEmpty() ? "the value" : "`" + path + "`")
            + ", of type "
            + type
            + ". "
            + remedy);
  }
}
