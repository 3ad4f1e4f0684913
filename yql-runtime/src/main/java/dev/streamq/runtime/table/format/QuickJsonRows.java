package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamq.runtime.format.json.ConnectJson;
import dev.streamq.runtime.table.TableValues;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonSlots;
import dev.streamq.yql.value.json.JsonText;
import dev.streamq.yql.value.json.QuickJsonReader;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's usual messages with YQL's {@link QuickJsonReader}. It gives what {@link
 * JsonRowReader} would give, or gives up.
 */
final class QuickJsonRows {
  /** Gives a member that is not NULL as Flink holds it. */
  @FunctionalInterface
  private interface Field {
    @Nullable Object of(JsonSlots slots, int member) throws IOException;
  }

  private final Function<LogicalType, JsonRowReader.Reader> readers;
  private final QuickJsonReader reader;
  private final Field[] columns;

  /** {@code readers} read the values of the types that the quick reader does not know. */
  QuickJsonRows(RowType type, Function<LogicalType, JsonRowReader.Reader> readers) {
    this.readers = readers;
    this.reader = QuickJsonReader.literal(shapeOf(type));
    this.columns = fields(type);
  }

  /** Null if it has given up. */
  @Nullable RowData read(byte[] message) {
    try {
      return !ConnectJson.mayStartAt(message, 0) && reader.readOne(message)
          ? row(reader.slots(), columns)
          : null;
    } catch (IOException | BadValueException e) {
      return null;
    }
  }

  private static Type shapeOf(LogicalType type) {
    Type shape =
        switch (type.getTypeRoot()) {
          case BOOLEAN, INTEGER, BIGINT, DOUBLE, CHAR, VARCHAR -> TableValues.type(type);
          case ROW ->
              Type.struct(
                  ((RowType) type).getFieldNames(),
                  type.getChildren().stream().map(QuickJsonRows::shapeOf).toList());
          default -> Type.JSON;
        };
    return shape.withOptional(true);
  }

  private Field[] fields(LogicalType row) {
    return row.getChildren().stream().map(this::field).toArray(Field[]::new);
  }

  private Field field(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN, BIGINT, DOUBLE -> JsonSlots::value;
      case INTEGER -> (slots, member) -> (int) slots.number(member);
      case CHAR, VARCHAR -> (slots, member) -> StringData.fromBytes((byte[]) slots.value(member));
      case ROW -> {
        Field[] fields = fields(type);
        yield (slots, member) -> row(slots.struct(member), fields);
      }
      default -> parsed(readers.apply(type));
    };
  }

  private static Field parsed(JsonRowReader.Reader value) {
    return (slots, member) -> {
      try (JsonParser in = JsonText.messageParser((byte[]) requireNonNull(slots.value(member)))) {
        in.nextToken();
        return value.read(in);
      }
    };
  }

  private static RowData row(JsonSlots slots, Field[] fields) throws IOException {
    GenericRowData row = new GenericRowData(fields.length);
    for (int i = 0; i < fields.length; i++) {
      if (!slots.isNull(i)) {
        row.setField(i, fields[i].of(slots, i));
      }
    }
    return row;
  }
}
