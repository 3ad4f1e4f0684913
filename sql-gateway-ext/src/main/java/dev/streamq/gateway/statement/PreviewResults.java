package dev.streamq.gateway.statement;

import static java.util.Objects.requireNonNullElseGet;

import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonWriter;
import dev.streamq.yql.value.row.Row;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns rows of YQL's values into a statement's result. */
final class PreviewResults {
  private PreviewResults() {}

  /** {@code columns} is a Struct. */
  static Result of(Type columns, PreviewRows rows) {
    return new Result(fields(columns), rows.stream().map(row -> row(columns, row)).toList());
  }

  static List<Result.Field> fields(Type columns) {
    return IntStream.range(0, columns.items().size())
        .mapToObj(i -> new Result.Field(columns.names().get(i), shownAs(columns.item(i).kind())))
        .toList();
  }

  static List<@Nullable Object> row(Type columns, Row row) {
    return Result.row(
        IntStream.range(0, columns.items().size())
            .mapToObj(i -> shown(row.values()[i], columns.item(i)))
            .toArray());
  }

  private static Class<?> shownAs(Kind kind) {
    if (kind.isInteger()) {
      return kind == Kind.UINT64 ? BigDecimal.class : Long.class;
    }
    if (kind == Kind.BOOL) {
      return Boolean.class;
    }
    return kind == Kind.DOUBLE ? Double.class : String.class;
  }

  private static @Nullable Object shown(@Nullable Object value, Type type) {
    Kind kind = type.kind();
    if (value == null || (shownAs(kind) != String.class && kind != Kind.UINT64)) {
      return value;
    }
    if (kind.isContainer()) {
      return Texts.string(new JsonWriter(type, false).write(readable(value, type)));
    }
    return kind == Kind.UINT64
        ? new BigDecimal(Scalars.text(value, kind))
        : Scalars.text(value, kind);
  }

  /**
   * Bytes that are not UTF-8 are shown as replacement characters, as they are in a column of their
   * own.
   */
  private static @Nullable Object readable(@Nullable Object value, Type type) {
    if (value instanceof Object[] items) {
      Type item = type.kind() == Kind.DICT ? Type.tuple(type.items()) : null;
      return IntStream.range(0, items.length)
          .mapToObj(
              i ->
                  readable(
                      items[i],
                      requireNonNullElseGet(
                          item, () -> type.item(type.kind() == Kind.LIST ? 0 : i))))
          .toArray();
    }
    return value instanceof byte[] text && type.kind().isString()
        ? Texts.bytes(Texts.string(text))
        : value;
  }
}
