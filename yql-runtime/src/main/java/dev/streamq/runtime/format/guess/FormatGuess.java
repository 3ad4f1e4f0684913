package dev.streamq.runtime.format.guess;

import dev.streamq.runtime.format.ChangeEvents;
import dev.streamq.runtime.format.RowFormat;
import dev.streamq.runtime.format.parquet.ParquetFormat;
import dev.streamq.runtime.format.registry.Framing;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.format.registry.SchemaLanguage;
import dev.streamq.runtime.format.registry.SchemaRegistry;
import dev.streamq.yql.function.library.RowFunctions;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.RegisteredSchema;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Type;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A way to read some messages.
 *
 * @param hasBadMessages whether a few of them cannot be read that way
 */
public record FormatGuess(Operation.Decoding decoding, boolean hasBadMessages) {
  private static final int MAX_COLUMNS = 500;

  /**
   * {@code values} has the newest last. The guess is {@code raw} unless another format reads most
   * of them.
   */
  public static FormatGuess of(
      List<byte[]> values, String subject, @Nullable RegistryAccess registry) {
    List<Supplier<Optional<Operation.Decoding>>> ways =
        List.of(
            () -> registry == null ? Optional.empty() : registered(values, subject, registry),
            () ->
                newest(values, ParquetFormat::isParquet)
                    .map(file -> decoding(ParquetFormat.typeOf(file), MessageFormat.PARQUET)),
            () ->
                JsonTypes.ofRows(values)
                    .map(
                        row ->
                            changesOr(
                                row, MessageFormat.DEBEZIUM_JSON, MessageFormat.JSON_EACH_ROW)),
            () -> HeaderTypes.decoding(values));
    for (Supplier<Optional<Operation.Decoding>> way : ways) {
      Operation.Decoding decoding =
          unlessBad(way)
              .flatMap(found -> found)
              .filter(found -> !found.schema().items().isEmpty())
              .orElse(null);
      if (decoding != null) {
        RowFormat format = RowFormat.of(decoding, new BitSet(), registry);
        long bad = values.stream().filter(value -> !reads(format, value)).count();
        if (2 * bad <= values.size()) {
          return new FormatGuess(decoding, bad > 0);
        }
      }
    }
    return new FormatGuess(
        Operation.Decoding.of(
            Type.struct(List.of("Data"), List.of(Type.STRING)), MessageFormat.RAW),
        false);
  }

  /** Empty if the work finds a message or a schema to be bad. */
  static <T> Optional<T> unlessBad(Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }

  private static boolean reads(RowFormat format, byte[] value) {
    return unlessBad(
            () -> {
              format.decode(value, row -> {});
              return true;
            })
        .isPresent();
  }

  private static Optional<byte[]> newest(List<byte[]> values, Predicate<byte[]> among) {
    return values.stream().filter(among).reduce((older, newer) -> newer);
  }

  /**
   * From the schema of the newest message whose id the registry knows, or from the subject if there
   * are no messages.
   */
  private static Optional<Operation.Decoding> registered(
      List<byte[]> values, String subject, RegistryAccess access) {
    SchemaRegistry registry = new SchemaRegistry(access);
    if (values.isEmpty()) {
      return registry.versions(subject, 1).stream()
          .findFirst()
          .map(schema -> of(schema, SchemaLanguage.of(schema.format()).typeOf(schema)));
    }
    Set<Integer> asked = new HashSet<>();
    return IntStream.range(0, values.size())
        .mapToObj(i -> values.get(values.size() - 1 - i))
        .filter(value -> Framing.isFramed(value) && asked.add(Framing.idOf(value)))
        .flatMap(
            value ->
                registry
                    .byId(Framing.idOf(value))
                    .map(
                        schema ->
                            of(schema, SchemaLanguage.of(schema.format()).typeOf(schema, value)))
                    .stream())
        .findFirst();
  }

  private static Operation.Decoding of(RegisteredSchema schema, Type type) {
    Type row = type.kind() == Kind.STRUCT ? type : Type.struct(List.of("Data"), List.of(type));
    return schema.format() == MessageFormat.AVRO
        ? changesOr(row, MessageFormat.DEBEZIUM_AVRO, MessageFormat.AVRO)
        : decoding(row, schema.format());
  }

  private static Operation.Decoding changesOr(
      Type type, MessageFormat ofChanges, MessageFormat plain) {
    return ChangeEvents.rowOf(type)
        .map(row -> decoding(row, ofChanges))
        .orElseGet(() -> decoding(type, plain));
  }

  /**
   * Every column is optional, since older messages may lack it. Names that no SCHEMA may have are
   * left out.
   */
  static Operation.Decoding decoding(Type row, MessageFormat format) {
    List<String> names =
        row.names().stream()
            .filter(
                name ->
                    !name.isEmpty()
                        && !name.startsWith("__ydb_")
                        && !RowFunctions.systemColumns().containsKey(name))
            .limit(MAX_COLUMNS)
            .toList();
    return Operation.Decoding.of(
        Type.struct(
            names,
            names.stream().map(name -> declarable(row.item(row.names().indexOf(name)))).toList()),
        format);
  }

  private static Type declarable(Type type) {
    if (type.kind() == Kind.DICT) {
      return Type.dict(type.item(0), declarable(type.item(1))).withOptional(true);
    }
    boolean empty =
        type.kind() == Kind.NULL || (type.kind() == Kind.STRUCT && type.items().isEmpty());
    return (empty
            ? Type.JSON
            : type.withItems(type.items().stream().map(FormatGuess::declarable).toList()))
        .withOptional(true);
  }
}
