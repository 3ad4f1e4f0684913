package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.KnownSchemas;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.plan.OutputSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.formats.avro.RowDataToAvroConverters;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of a table as Avro behind a schema registry, with the bytes that Flink's own
 * format gives.
 */
final class AvroRowWriter implements SerializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  private final RegistryAccess registry;
  private final OutputSchema output;
  private final RowDataToAvroConverters.RowDataToAvroConverter converter;
  private final boolean ofChanges;
  private transient @Nullable Schema schema;
  private transient @Nullable GenericDatumWriter<Object> writer;
  private transient int id;

  /** With {@code ofChanges}, the type is that of Debezium's envelope. */
  AvroRowWriter(RegistryAccess registry, OutputSchema output, RowType type, boolean ofChanges) {
    this.registry = registry;
    this.output = output;
    this.converter = RowDataToAvroConverters.createConverter(type);
    this.ofChanges = ofChanges;
  }

  @Override
  public void open(SerializationSchema.InitializationContext context) {
    schema = new Schema.Parser().parse(output.text());
    writer = new GenericDatumWriter<>(schema);
    id = KnownSchemas.idOf(registry, output);
  }

  @Override
  public byte[] serialize(RowData row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      requireNonNull(writer)
          .write(
              converter.convert(schema, ofChanges ? envelope(row) : row),
              EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Framing.framed(id, bytes.toByteArray());
  }

  /** As in Flink, an update is written as a delete and an insert. */
  private static RowData envelope(RowData row) {
    boolean adds = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
    return GenericRowData.of(
        adds ? null : row, adds ? row : null, StringData.fromString(adds ? "c" : "d"));
  }
}
