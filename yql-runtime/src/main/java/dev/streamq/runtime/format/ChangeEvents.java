package dev.streamq.runtime.format;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's change events. A row is the state after the change, or before it for a delete. Then
 * follow the operation, and the state before.
 */
public final class ChangeEvents implements RowFormat {
  public static final List<String> PARTS = List.of("before", "after", "op");

  private final Type schema;
  private final RowFormat envelopes;

  /** {@code format} makes a format for the type of the envelope. */
  ChangeEvents(Type schema, Function<Type, RowFormat> format) {
    this.schema = schema;
    this.envelopes = format.apply(envelopeOf(schema));
  }

  /** A deleted row may have no more than its key, so every column is optional here. */
  public static Type envelopeOf(Type schema) {
    Type row =
        schema
            .withOptional(true)
            .withItems(schema.items().stream().map(column -> column.withOptional(true)).toList());
    return Type.struct(PARTS, List.of(row, row, Type.UTF8.withOptional(true)));
  }

  /** The type of the rows in envelopes of that type; empty if they are no envelopes. */
  public static Optional<Type> rowOf(Type envelope) {
    return envelope.names().containsAll(PARTS)
        ? Stream.of("after", "before")
            .map(part -> envelope.item(envelope.names().indexOf(part)))
            .filter(row -> row.kind() == Kind.STRUCT)
            .findFirst()
        : Optional.empty();
  }

  /** One of c, r, u and d. The envelope has the row that goes with it. */
  public static char operationOf(@Nullable Object[] envelope) {
    String operation = envelope[2] instanceof byte[] text ? Texts.string(text) : null;
    if (operation == null) {
      throw new BadValueException(
          "It has no `op`, so it is no change event. If the connector flattens its events, read them as plain JSON or Avro");
    }
    if (!operation.matches("[crud]")) {
      throw new BadValueException(
          "Its `op` is "
              + Texts.quote(operation)
              + ", which changes no single row. Leave such events out with Debezium's skipped.operations, or skip it");
    }
    int part = operation.equals("d") ? 0 : 1;
    if (envelope[part] == null) {
      throw new BadValueException(
          "Its `op` is " + Texts.quote(operation) + ", and its `" + PARTS.get(part) + "` is null");
    }
    return operation.charAt(0);
  }

  @Override
  public void decode(byte[] message, Consumer<@Nullable Object[]> rows) {
    envelopes.decode(message, envelope -> rows.accept(row(envelope)));
  }

  private @Nullable Object[] row(@Nullable Object[] envelope) {
    boolean deletes = operationOf(envelope) == 'd';
    int width = schema.items().size();
    @Nullable Object[] row =
        Arrays.copyOf((Object[]) requireNonNull(envelope[deletes ? 0 : 1]), width + 2);
    for (int i = 0; i < width && !deletes; i++) {
      if (row[i] == null) {
        row[i] =
            ValueFit.absent("after." + schema.names().get(i), "is null or missing", schema.item(i));
      }
    }
    row[width] = envelope[2];
    row[width + 1] = envelope[0];
    return row;
  }

  @Override
  public boolean hasMatched(@Nullable Object[] row) {
    return RowFormat.super.hasMatched(Arrays.copyOf(row, schema.items().size()));
  }
}
