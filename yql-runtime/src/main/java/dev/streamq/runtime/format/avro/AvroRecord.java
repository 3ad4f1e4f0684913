package dev.streamq.runtime.format.avro;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.runtime.format.ValueFit;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record as a Struct, by Avro's rules for a reader whose schema differs from the writer's.
 */
final class AvroRecord implements AvroReader.Part {
  /** Stands for a string that no later step reads. */
  private static final byte[] UNBUILT = new byte[0];

  private static final int UNDECLARED = -1;

  /** The written fields in their order, and then the members that they lack. */
  private final AvroReader.Part[] parts;

  /** The member that each part fills. */
  private final int[] members;

  private final int width;

  /**
   * The name of a whole message that is of another record than the subject, and has none of the
   * members.
   */
  private final @Nullable String otherType;

  AvroRecord(
      AvroReader reader,
      Schema written,
      Schema newest,
      Type declared,
      String path,
      IntPredicate used) {
    width = declared.names().size();
    List<Integer> order = match(written.getFields(), newest, declared.names());
    boolean isOther = path.isEmpty() && !written.getName().equals(newest.getName());
    otherType =
        isOther && order.stream().allMatch(member -> member == UNDECLARED)
            ? written.getFullName()
            : null;
    IntStream.range(0, width).filter(member -> !order.contains(member)).forEach(order::add);
    members = order.stream().mapToInt(Integer::intValue).toArray();
    parts = new AvroReader.Part[members.length];
    for (int i = 0; i < parts.length; i++) {
      Schema schema = i < written.getFields().size() ? written.getFields().get(i).schema() : null;
      if (members[i] == UNDECLARED) {
        parts[i] = skipping(requireNonNull(schema));
        continue;
      }
      String name = declared.names().get(members[i]);
      Schema.Field known = fieldOf(newest, name);
      Type type = declared.item(members[i]);
      if (schema == null) {
        parts[i] = missing(reader, known, type, JsonMembers.path(path, name));
      } else if (!used.test(members[i])
          && type.kind().isString()
          && AvroTypes.withoutNull(schema).getType() == Schema.Type.STRING
          && (type.optional() || !schema.isNullable())) {
        parts[i] = skipping(schema);
      } else {
        parts[i] =
            reader.part(
                schema,
                known == null ? null : known.schema(),
                type,
                JsonMembers.path(path, name),
                all -> true);
      }
    }
  }

  @Override
  public Object read(AvroInput in) throws IOException {
    if (otherType != null) {
      throw ValueFit.otherType(otherType);
    }
    @Nullable Object[] values = new Object[width];
    in.enterRecord();
    for (int i = 0; i < parts.length; i++) {
      Object value = parts[i].read(in);
      if (members[i] != UNDECLARED) {
        values[members[i]] = value;
      }
    }
    in.leaveRecord();
    return values;
  }

  /** The member of each field. Its own name wins over an alias, and that over another spelling. */
  private static List<Integer> match(
      List<Schema.Field> fields, Schema newest, List<String> declared) {
    List<Integer> members =
        new ArrayList<>(fields.stream().map(field -> declared.indexOf(field.name())).toList());
    for (int member = 0; member < declared.size(); member++) {
      String name = declared.get(member);
      Schema.Field known = fieldOf(newest, name);
      Set<String> names = known == null ? Set.of(name) : namesOf(known);
      List<Schema.Field> free =
          fields.stream().filter(field -> members.get(field.pos()) == UNDECLARED).toList();
      if (!members.contains(member)) {
        String alike =
            JsonMembers.find(name, declared, free.stream().map(Schema.Field::name).toList());
        int found =
            Stream.concat(
                    free.stream().filter(field -> !Collections.disjoint(namesOf(field), names)),
                    free.stream().filter(field -> field.name().equals(alike)))
                .mapToInt(Schema.Field::pos)
                .findFirst()
                .orElse(UNDECLARED);
        if (found != UNDECLARED) {
          members.set(found, member);
        }
      }
    }
    return members;
  }

  private static Set<String> namesOf(Schema.Field field) {
    return Stream.concat(Stream.of(field.name()), field.aliases().stream()).collect(toSet());
  }

  private static Schema.@Nullable Field fieldOf(Schema record, String name) {
    return Stream.concat(
            Stream.ofNullable(record.getField(name)),
            record.getFields().stream().filter(field -> field.aliases().contains(name)))
        .findFirst()
        .orElse(null);
  }

  private static AvroReader.Part skipping(Schema schema) {
    return in -> {
      in.skip(schema);
      return UNBUILT;
    };
  }

  /** The field's default in the newest schema, or else NULL. */
  private static AvroReader.Part missing(
      AvroReader reader, Schema.@Nullable Field known, Type type, String path) {
    if (known != null && known.hasDefaultValue()) {
      try {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new GenericDatumWriter<>(known.schema())
            .write(
                GenericData.get().getDefaultValue(known),
                EncoderFactory.get().directBinaryEncoder(bytes, null));
        Object value =
            reader
                .part(known.schema(), null, type, path, all -> true)
                .read(new AvroInput().reset(bytes.toByteArray(), 0));
        return in -> value;
      } catch (IOException | AvroRuntimeException | BadValueException e) {
        return in ->
            ValueFit.absent(
                path, "is missing, and its default is no " + type.withOptional(false), type);
      }
    }
    return in -> ValueFit.absent(path, "is not in the message's schema and has no default", type);
  }
}
