package dev.streamq.runtime.format.avro;

import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Avro, in its binary encoding. */
public final class AvroLanguage implements SchemaLanguage {
  @Override
  public Type typeOf(RegisteredSchema schema) {
    return AvroTypes.of(parse(schema));
  }

  @Override
  public ValueReader reader(
      RegisteredSchema written, @Nullable RegisteredSchema newest, Wanted wanted) {
    return new AvroReader(parse(written), newest == null ? null : parse(newest), wanted, true);
  }

  /** Reads messages that are all of one schema, and have no framing. */
  public ValueReader unframed(String schema, Wanted wanted) {
    return new AvroReader(parser().parse(schema), null, wanted, false);
  }

  @Override
  public String schemaFor(Type type, @Nullable RegisteredSchema previous) {
    try {
      return new AvroOutput().schemaFor(type, previous == null ? null : parse(previous)).toString();
    } catch (AvroRuntimeException e) {
      throw new BadValueException(
          "Avro cannot hold the output ("
              + e.getMessage()
              + "). Its names have only letters, digits and underscores: rename a column with AS");
    }
  }

  @Override
  public Function<Object, byte[]> writer(String schema, Type type) {
    return new AvroWriter(parser().parse(schema), type)::write;
  }

  /** Registries take names and defaults that the specification does not. */
  private static Schema.Parser parser() {
    return new Schema.Parser().setValidate(false).setValidateDefaults(false);
  }

  private static Schema parse(RegisteredSchema schema) {
    try {
      Schema.Parser parser = parser();
      schema.references().forEach(other -> parser.parse(other.text()));
      return parser.parse(schema.text());
    } catch (AvroRuntimeException e) {
      throw new BadValueException(
          "The schema with the id "
              + schema.id()
              + " is not valid Avro: "
              + Texts.quote(String.valueOf(e.getMessage())));
    }
  }
}
