package dev.streamq.it.formats;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.Workspace;
import dev.streamq.runtime.format.registry.Framing;
import java.io.ByteArrayOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** A producer's and a consumer's side of Avro behind a registry, with Avro's own library. */
final class AvroMessages {
  private AvroMessages() {}

  /**
   * Single quotes stand for double ones, in the fields and in {@link #framed(String, Schema,
   * String)}.
   */
  static Schema record(String fields) {
    return new Schema.Parser()
        .parse(("{'type':'record','name':'Trip','fields':[" + fields + "]}").replace('\'', '"'));
  }

  static byte[] framed(String subject, Schema schema, String json) {
    return framed(
        subject,
        schema,
        Workspace.<Object>unchecked(
            () ->
                new GenericDatumReader<>(schema)
                    .read(
                        null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')))));
  }

  static byte[] framed(String subject, Schema schema, Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return Workspace.unchecked(
        () -> {
          new GenericDatumWriter<>(schema)
              .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
          return Framing.framed(
              Apicurio.shared().register(subject, "AVRO", schema.toString()), bytes.toByteArray());
        });
  }

  static String text(byte[] message) {
    Schema schema = new Schema.Parser().parse(Apicurio.shared().schema(Framing.idOf(message)));
    return Workspace.unchecked(
            () ->
                new GenericDatumReader<>(schema)
                    .read(
                        null, DecoderFactory.get().binaryDecoder(Framing.payloadOf(message), null)))
        .toString()
        .replace('"', '\'');
  }
}
