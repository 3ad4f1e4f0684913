package dev.streamq.runtime.format.registry;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.avro.AvroLanguage;
import dev.streamq.runtime.format.json.JsonSchemaLanguage;
import dev.streamq.runtime.format.protobuf.ProtobufLanguage;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of the kinds of schema that a registry holds. Each method throws {@link BadValueException}
 * for a schema or type that it cannot use.
 */
public interface SchemaLanguage {
  static SchemaLanguage of(MessageFormat format) {
    return switch (requireNonNull(format.registered())) {
      case AVRO -> new AvroLanguage();
      case PROTOBUF -> new ProtobufLanguage();
      default -> new JsonSchemaLanguage();
    };
  }

  /**
   * The type that reads all values of the schema. Its numbers have 64 bits, so that a producer may
   * widen them.
   */
  Type typeOf(RegisteredSchema schema);

  /** As the other form, for the part of the schema that this framed message is of. */
  default Type typeOf(RegisteredSchema schema, byte[] message) {
    return typeOf(schema);
  }

  /**
   * Reads framed messages that were written with the schema. {@code newest} gives defaults and
   * other names.
   */
  ValueReader reader(RegisteredSchema written, @Nullable RegisteredSchema newest, Wanted wanted);

  /**
   * The text of a schema for values of the type. It keeps what it can of the {@code previous}
   * version, so that its consumers go on.
   */
  String schemaFor(Type type, @Nullable RegisteredSchema previous);

  /**
   * Writes values of the type, without framing, under a schema that {@link #schemaFor} made for it.
   */
  Function<Object, byte[]> writer(String schema, Type type);
}
