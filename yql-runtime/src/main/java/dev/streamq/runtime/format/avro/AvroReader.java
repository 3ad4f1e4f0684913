package dev.streamq.runtime.format.avro;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.ValueFit;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonWriter;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro of one schema straight into the values of a declared type. A part that does not fit
 * fails only the messages that have it.
 */
final class AvroReader implements ValueReader {
  /** Reads one value. */
  @FunctionalInterface
  interface Part {
    @Nullable Object read(AvroInput in) throws IOException;
  }

  private final AvroInput input = new AvroInput();
  private final Wanted wanted;
  private final IdentityHashMap<Schema, Part> documents = new IdentityHashMap<>();
  private final boolean framed;
  private final Part root;

  AvroReader(Schema written, @Nullable Schema newest, Wanted wanted, boolean framed) {
    this.framed = framed;
    this.wanted = wanted;
    this.root = part(written, newest, wanted.type(), "", wanted.used());
  }

  @Override
  public @Nullable Object read(byte[] message) {
    try {
      Object value = root.read(input.reset(message, framed ? Framing.LENGTH : 0));
      if (!input.decoder.isEnd()) {
        throw new IOException("more bytes follow its value");
      }
      return value;
    } catch (IOException | AvroRuntimeException | UnsupportedOperationException e) {
      throw new BadValueException(
          "It is not Avro of "
              + (framed
                  ? "the schema with the id " + Framing.idOf(message)
                  : "the table's columns, in their order and without a schema registry's framing")
              + ": "
              + (e instanceof EOFException ? "it ends too early" : e.getMessage()));
    }
  }

  /**
   * {@code newest} is the same part of the subject's newest schema. {@code used} is for a record's
   * members.
   */
  Part part(
      Schema written, @Nullable Schema newest, Type declared, String path, IntPredicate used) {
    if (written.isUnion()) {
      Part[] branches =
          written.getTypes().stream()
              .map(branch -> part(branch, newest, declared, path, used))
              .toArray(Part[]::new);
      return in -> branches[in.index(branches.length)].read(in);
    }
    if (written.getType() == Schema.Type.NULL) {
      return in -> ValueFit.absent(path, "is null", declared);
    }
    boolean nested =
        Set.of(Schema.Type.RECORD, Schema.Type.ARRAY, Schema.Type.MAP).contains(written.getType())
            && !AvroTypes.isVariableDecimal(written);
    if (!nested) {
      return AvroScalars.reader(written, declared, wanted, path);
    }
    Schema known = newest == null ? written : AvroTypes.withoutNull(newest);
    return declared.kind().isDocument()
        ? document(written, declared.kind(), path)
        : container(
            written, known.getType() == written.getType() ? known : written, declared, path, used);
  }

  private Part container(
      Schema written, Schema newest, Type declared, String path, IntPredicate used) {
    Kind kind = declared.kind();
    if (written.getType() == Schema.Type.RECORD && kind == Kind.STRUCT) {
      return new AvroRecord(this, written, newest, declared, path, used);
    }
    if (written.getType() == Schema.Type.ARRAY && kind == Kind.LIST) {
      return list(
          part(
              written.getElementType(),
              newest.getElementType(),
              declared.item(0),
              path + "[]",
              all -> true));
    }
    if (written.getType() == Schema.Type.MAP && kind == Kind.DICT) {
      Part key =
          AvroScalars.reader(
              Schema.create(Schema.Type.STRING), declared.item(0), wanted, path + "[]");
      Part value =
          part(
              written.getValueType(),
              newest.getValueType(),
              declared.item(1),
              path + "[]",
              all -> true);
      return list(in -> new @Nullable Object[] {key.read(in), value.read(in)});
    }
    return in -> {
      throw ValueFit.misfit(path, "an Avro " + written.getType().getName(), declared, null);
    };
  }

  private static Part list(Part item) {
    return in -> {
      List<@Nullable Object> items = new ArrayList<>();
      in.forEachItem(() -> items.add(item.read(in)));
      return items.toArray();
    };
  }

  /** Made when first needed, since a schema may contain itself. */
  private Part document(Schema written, Kind kind, String path) {
    return in -> {
      Part json = documents.get(written);
      if (json == null) {
        Type own = AvroTypes.of(written);
        Part value = container(written, written, own, path, all -> true);
        JsonWriter writer = new JsonWriter(own, false);
        json = next -> writer.write(value.read(next));
        documents.put(written, json);
      }
      byte[] text = (byte[]) requireNonNull(json.read(in));
      return kind == Kind.JSON ? text : Scalars.parse(text, kind);
    };
  }
}
