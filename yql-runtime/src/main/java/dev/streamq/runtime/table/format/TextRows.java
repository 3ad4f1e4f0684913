package dev.streamq.runtime.table.format;

import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.json.JsonMembers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeDuplicator;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows whose numbers, times and booleans are still text into rows of their declared types.
 */
final class TextRows {
  @FunctionalInterface
  private interface Conversion {
    @Nullable Object apply(Object value);
  }

  private final boolean nullIfUnfit;

  TextRows(boolean nullIfUnfit) {
    this.nullIfUnfit = nullIfUnfit;
  }

  /** The type with a string in the place of each such value. */
  static LogicalType asText(LogicalType type) {
    return type.accept(
        new LogicalTypeDuplicator() {
          @Override
          protected LogicalType defaultMethod(LogicalType part) {
            return ColumnText.parser(part) == null ? part : VarCharType.STRING_TYPE;
          }
        });
  }

  /**
   * The function takes a row that starts with the fields of {@link #asText}, and gives those of
   * {@code type}.
   */
  Function<RowData, GenericRowData> rows(RowType type, String path) {
    int count = type.getFieldCount();
    RowData.FieldGetter[] getters = new RowData.FieldGetter[count];
    Conversion[] fields = new Conversion[count];
    for (int i = 0; i < count; i++) {
      getters[i] = RowData.createFieldGetter(asText(type.getTypeAt(i)).copy(true), i);
      fields[i] =
          conversion(type.getTypeAt(i), JsonMembers.path(path, type.getFieldNames().get(i)));
    }
    return row -> {
      GenericRowData converted = new GenericRowData(row.getRowKind(), count);
      for (int i = 0; i < count; i++) {
        converted.setField(i, apply(fields[i], getters[i].getFieldOrNull(row)));
      }
      return converted;
    };
  }

  private static @Nullable Object apply(Conversion conversion, @Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  private Conversion conversion(LogicalType type, String path) {
    ColumnText.Parser parser = ColumnText.parser(type);
    if (parser != null) {
      return value -> parsed(parser, value.toString(), type, path);
    }
    if (type instanceof RowType row) {
      Function<RowData, GenericRowData> members = rows(row, path);
      return value -> members.apply((RowData) value);
    }
    return switch (type.getTypeRoot()) {
      case ARRAY -> {
        var items = items(type.getChildren().get(0), path);
        yield value ->
            TableFormats.array(type.getChildren().get(0), items.apply((ArrayData) value));
      }
      case MAP -> map(items(type.getChildren().get(1), path));
      default -> value -> value;
    };
  }

  private @Nullable Object parsed(
      ColumnText.Parser parser, String text, LogicalType type, String path) {
    Object value = parser.parse(text);
    if (value == null && !nullIfUnfit && !text.isBlank()) {
      throw ColumnText.misfit(path, Texts.quote(text), text, type);
    }
    return value;
  }

  private Function<ArrayData, List<@Nullable Object>> items(LogicalType element, String path) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(asText(element).copy(true));
    Conversion item = conversion(element, path + "[]");
    return array -> {
      List<@Nullable Object> items = new ArrayList<>();
      for (int i = 0; i < array.size(); i++) {
        items.add(apply(item, getter.getElementOrNull(array, i)));
      }
      return items;
    };
  }

  private static Conversion map(Function<ArrayData, List<@Nullable Object>> payloads) {
    return value -> {
      ArrayData keys = ((MapData) value).keyArray();
      List<@Nullable Object> converted = payloads.apply(((MapData) value).valueArray());
      Map<StringData, @Nullable Object> entries = new HashMap<>();
      for (int i = 0; i < keys.size(); i++) {
        entries.put(keys.getString(i), converted.get(i));
      }
      return new GenericMapData(entries);
    };
  }
}
