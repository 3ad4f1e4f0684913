package dev.streamq.runtime.guard;

import static java.util.stream.Collectors.joining;

import dev.streamq.runtime.row.CurrentRow;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * One input of a guarded operator, and how its rows are named.
 *
 * @param traced whether {@link CurrentRow} belongs to the row that arrives
 * @param key the fields by which a row without an origin is named; if there are none, it is named
 *     by all
 */
public record GuardedInput(RowType type, boolean traced, List<Integer> key)
    implements Serializable {
  private static final int MAX_ITEMS = 10;
  private static final int MAX_NAME = 300;

  public GuardedInput {
    key = List.copyOf(key);
  }

  /** The position of the event time, or -1. */
  int timeField() {
    return IntStream.range(0, type.getFieldCount())
        .filter(
            i ->
                LogicalTypeChecks.canBeTimeAttributeType(type.getTypeAt(i))
                    && LogicalTypeChecks.isRowtimeAttribute(type.getTypeAt(i)))
        .findFirst()
        .orElse(-1);
  }

  /** Where the row that is arriving came from, if that is known. */
  @Nullable Row current() {
    return traced ? CurrentRow.get() : null;
  }

  /** The name stays the same when the row is computed again, so that SKIP BAD RECORD finds it. */
  Row named(RowData row, @Nullable Row current) {
    if (current != null) {
      return current;
    }
    String name =
        key.isEmpty()
            ? "the row " + text(row, type)
            : "the row with the key " + fields(row, type, key.stream());
    return new Row(
        new Object[0],
        Row.NO_TIME,
        new Origin.Computed(
            name.codePointCount(0, name.length()) > MAX_NAME
                ? name.substring(0, name.offsetByCodePoints(0, MAX_NAME)) + "…"
                : name));
  }

  private static String fields(RowData row, RowType type, Stream<Integer> positions) {
    return positions
        .map(
            i ->
                text(
                    RowData.createFieldGetter(type.getTypeAt(i).copy(true), i).getFieldOrNull(row),
                    type.getTypeAt(i)))
        .collect(joining(", ", "(", ")"));
  }

  private static String text(@Nullable Object value, LogicalType type) {
    if (value instanceof RowData row && type instanceof RowType rowType) {
      return fields(row, rowType, IntStream.range(0, row.getArity()).boxed());
    }
    if (value instanceof ArrayData array) {
      LogicalType element = type.getChildren().get(0).copy(true);
      return IntStream.range(0, Math.min(array.size(), MAX_ITEMS))
          .mapToObj(
              i -> text(ArrayData.createElementGetter(element).getElementOrNull(array, i), element))
          .collect(joining(", ", "[", array.size() > MAX_ITEMS ? ", …]" : "]"));
    }
    if (value instanceof StringData || value instanceof byte[]) {
      return Texts.quote(value instanceof byte[] bytes ? Texts.string(bytes) : value.toString());
    }
    if (value instanceof Integer days && type instanceof DateType) {
      return LocalDate.ofEpochDay(days).toString();
    }
    // Other values, such as maps, have no text that stays the same.
    return value == null ? "NULL" : value instanceof Comparable<?> ? value.toString() : "…";
  }
}
