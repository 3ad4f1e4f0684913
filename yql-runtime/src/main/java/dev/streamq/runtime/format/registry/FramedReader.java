package dev.streamq.runtime.format.registry;

import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.yql.plan.InputSchemas;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads each message with the schema whose id it starts with. */
public final class FramedReader implements ValueReader {
  private static final int MAX_READERS = 1000;

  /** An id that the registry lacks is asked for again after this time, and not for each message. */
  private static final long UNKNOWN_NANOS = Duration.ofSeconds(1).toNanos();

  private final MessageFormat format;
  private final RegistryAccess registry;
  private final @Nullable InputSchemas planned;
  private final Wanted wanted;
  private final Map<Integer, ValueReader> readers = new HashMap<>();
  private @Nullable RegisteredSchema nearest;

  public FramedReader(
      MessageFormat format,
      RegistryAccess registry,
      @Nullable InputSchemas planned,
      Wanted wanted) {
    this.format = format;
    this.registry = registry;
    this.planned = planned;
    this.wanted = wanted;
  }

  @Override
  public @Nullable Object read(byte[] message) {
    if (!Framing.isFramed(message)) {
      throw new BadValueException(
          "It does not start with a zero byte and a schema's id, as a schema registry's messages do. DESCRIBE TOPIC says which format the topic has");
    }
    int id = Framing.idOf(message);
    ValueReader reader = readers.get(id);
    if (reader == null) {
      if (readers.size() == MAX_READERS) {
        readers.clear();
      }
      reader = readerFor(id);
      readers.put(id, reader);
    }
    return reader.read(message);
  }

  private ValueReader readerFor(int id) {
    try {
      return readerFor(
          KnownSchemas.byId(registry, id, planned)
              .orElseThrow(
                  () ->
                      new BadValueException(
                          "It names the unknown schema id "
                              + id
                              + ", which the registry at "
                              + registry
                              + " does not have")));
    } catch (BadValueException e) {
      long asked = System.nanoTime();
      return message -> {
        if (System.nanoTime() - asked < UNKNOWN_NANOS) {
          throw e;
        }
        readers.remove(id);
        return read(message);
      };
    }
  }

  private ValueReader readerFor(RegisteredSchema written) {
    if (written.format() != format) {
      throw new BadValueException(
          "Its schema, with the id "
              + written.id()
              + ", is "
              + written.format().title()
              + " and not "
              + format.title());
    }
    SchemaLanguage language = SchemaLanguage.of(format);
    RegisteredSchema newest = planned == null ? null : nearest(language, planned);
    Type type = wanted.type();
    if (type.names().size() == 1 && isOneValue(language, written, type.names().get(0))) {
      ValueReader value = language.reader(written, newest, wanted.onlyColumn());
      return message -> new @Nullable Object[] {value.read(message)};
    }
    return language.reader(written, newest, wanted);
  }

  /**
   * The newest version among those that have the most of the declared names. It still knows a
   * column that later versions renamed or removed.
   */
  private RegisteredSchema nearest(SchemaLanguage language, InputSchemas subject) {
    if (nearest == null) {
      nearest =
          subject.versions().stream()
              .filter(version -> version.format() == format)
              .max(Comparator.comparingLong(version -> namesIn(language, version)))
              .orElseThrow();
    }
    return nearest;
  }

  private long namesIn(SchemaLanguage language, RegisteredSchema version) {
    try {
      return common(wanted.type(), language.typeOf(version));
    } catch (BadValueException e) {
      return -1;
    }
  }

  private static long common(Type declared, Type given) {
    long count = 0;
    for (int i = 0; i < declared.items().size() && declared.kind() == given.kind(); i++) {
      int other =
          declared.kind() == Kind.STRUCT ? given.names().indexOf(declared.names().get(i)) : i;
      count += other < 0 ? 0 : 1 + common(declared.item(i), given.item(other));
    }
    return count;
  }

  /** Whether the schema has no fields, so that a single column gets the whole value. */
  private boolean isOneValue(SchemaLanguage language, RegisteredSchema written, String column) {
    Kind kind = format == MessageFormat.PROTOBUF ? Kind.STRUCT : language.typeOf(written).kind();
    return kind != Kind.STRUCT && (kind != Kind.JSON || column.equals("Data"));
  }
}
