package dev.streamq.runtime.format.avro;

import dev.streamq.runtime.format.SchemaWalk;
import dev.streamq.runtime.format.TimeCount;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The YQL types of Avro's schemas. */
final class AvroTypes {
  private final SchemaWalk walk = new SchemaWalk();

  private AvroTypes() {}

  static Type of(Schema schema) {
    return new AvroTypes().typeOf(schema);
  }

  /** The name of its logical type. Debezium gives its own only as Kafka Connect's. */
  static String logicalName(Schema schema) {
    return Stream.of("logicalType", "connect.name")
        .map(schema::getProp)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("");
  }

  /** The one branch of a union that is not null, or else the schema itself. */
  static Schema withoutNull(Schema schema) {
    List<Schema> branches =
        schema.isUnion()
            ? schema.getTypes().stream().filter(branch -> !branch.isNullable()).toList()
            : List.of();
    return branches.size() == 1 ? branches.get(0) : schema;
  }

  static @Nullable TimeCount timeOf(Schema schema) {
    return schema.getType() == Schema.Type.INT || schema.getType() == Schema.Type.LONG
        ? TimeCount.named(logicalName(schema))
        : null;
  }

  static boolean isDecimal(Schema schema) {
    return logicalName(schema).equals("decimal")
        && (schema.getType() == Schema.Type.BYTES || schema.getType() == Schema.Type.FIXED);
  }

  static boolean isVariableDecimal(Schema schema) {
    return schema.getFullName().equals(ValueFit.VARIABLE_DECIMAL);
  }

  /** A decimal's precision or scale. */
  static int digits(Schema schema, String which) {
    return schema.getObjectProp(which) instanceof Number digits ? digits.intValue() : 0;
  }

  private Type typeOf(Schema schema) {
    return present(withoutNull(schema)).withOptional(schema.isNullable());
  }

  private Type present(Schema schema) {
    TimeCount time = timeOf(schema);
    if (time != null) {
      return Type.of(time.kind());
    }
    if (isDecimal(schema)) {
      return ValueFit.decimalType(Decimals.MAX_PRECISION, digits(schema, "scale"));
    }
    return switch (schema.getType()) {
      case BOOLEAN -> Type.BOOL;
      case INT, LONG -> Type.INT64;
      case FLOAT, DOUBLE -> Type.DOUBLE;
      case STRING, ENUM ->
          logicalName(schema).equals(ValueFit.ZONED_TIMESTAMP) ? Type.TIMESTAMP64 : Type.UTF8;
      case BYTES, FIXED -> Type.STRING;
      case ARRAY -> Type.list(typeOf(schema.getElementType()));
      case MAP -> Type.dict(Type.UTF8, typeOf(schema.getValueType()));
      case RECORD -> record(schema);
      case UNION, NULL -> Type.JSON;
    };
  }

  private Type record(Schema schema) {
    return isVariableDecimal(schema)
        ? ValueFit.ANY_DECIMAL
        : walk.typeOf(
            schema.getFullName(),
            () ->
                Type.struct(
                    schema.getFields().stream().map(Schema.Field::name).toList(),
                    schema.getFields().stream().map(field -> typeOf(field.schema())).toList()));
  }
}
