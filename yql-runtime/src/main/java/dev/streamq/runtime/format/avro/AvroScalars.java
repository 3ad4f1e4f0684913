package dev.streamq.runtime.format.avro;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.TimeCount;
import dev.streamq.runtime.format.ValueFit;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonText;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;

/** Reads Avro's scalars as a declared type. */
final class AvroScalars {
  private AvroScalars() {}

  /** A value as it is written, and its kind. */
  private record Written(Kind kind, AvroReader.Part value) {}

  static AvroReader.Part reader(Schema schema, Type declared, Wanted read, String path) {
    boolean asBytes =
        read.stringIsBytes() && declared.kind() == Kind.STRING && AvroTypes.isDecimal(schema);
    Written written = asBytes ? bytes(schema, Kind.STRING) : written(schema, declared.kind(), path);
    AvroReader.Part value = written.value();
    UnaryOperator<Object> fit = ValueFit.of(written.kind(), declared, read.times(), path);
    return written.kind() == Kind.INT64 && declared.kind() == Kind.INT64
        ? value
        : in -> fit.apply(requireNonNull(value.read(in)));
  }

  private static Written written(Schema schema, Kind wanted, String path) {
    TimeCount time = AvroTypes.timeOf(schema);
    if (time != null && !wanted.isNumber()) {
      return new Written(time.kind(), in -> micros(time, in.decoder.readLong(), path));
    }
    if (AvroTypes.isDecimal(schema)) {
      int scale = AvroTypes.digits(schema, "scale");
      return new Written(Kind.DECIMAL, in -> ValueFit.decimal(in.bytes(schema), scale));
    }
    return switch (schema.getType()) {
      case BOOLEAN -> new Written(Kind.BOOL, in -> in.decoder.readBoolean());
      case INT, LONG -> new Written(Kind.INT64, in -> in.decoder.readLong());
      case FLOAT -> new Written(Kind.FLOAT, in -> (double) in.decoder.readFloat());
      case DOUBLE -> new Written(Kind.DOUBLE, in -> in.decoder.readDouble());
      case ENUM -> {
        byte[][] symbols =
            schema.getEnumSymbols().stream().map(Texts::bytes).toArray(byte[][]::new);
        yield new Written(Kind.UTF8, in -> symbols[in.index(symbols.length)]);
      }
      case RECORD ->
          new Written(
              Kind.DECIMAL,
              in -> {
                int scale = in.decoder.readInt();
                return ValueFit.decimal(in.bytes(schema), scale);
              });
      default -> bytes(schema, wanted);
    };
  }

  /** A string is checked only if the column says that it is UTF-8. */
  private static Written bytes(Schema schema, Kind wanted) {
    if (AvroTypes.logicalName(schema).equals("io.debezium.data.Json") && wanted.isDocument()) {
      return new Written(Kind.JSON, in -> JsonText.canonical(JsonText.parse(in.bytes(schema))));
    }
    return new Written(Kind.STRING, in -> in.bytes(schema));
  }

  private static long micros(TimeCount time, long count, String path) {
    Long micros = time.micros(count);
    if (micros == null) {
      throw ValueFit.misfit(
          path,
          Long.toString(count),
          Type.of(time.kind()),
          "Declare it as Int64 to get the number");
    }
    return micros;
  }
}
