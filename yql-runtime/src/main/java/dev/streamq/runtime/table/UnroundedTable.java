package dev.streamq.runtime.table;

import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeDuplicator;
import org.jspecify.annotations.Nullable;

/**
 * Reads a database's DECIMAL without changing it. Flink's connectors round a value to the declared
 * type, and make NULL of one that is too large. So they are asked for a type that loses nothing,
 * and a value that does not fit the declared one is refused here.
 */
final class UnroundedTable {

  private final StoredTable declared;
  private final StoredTable asked;

  UnroundedTable(StoredTable declared) {
    this.declared = declared;
    this.asked = declared.exactDecimals() && takesAnyPrecision(declared) ? widened() : declared;
  }

  /** The table to open. */
  StoredTable asked() {
    return asked;
  }

  /** As {@link TableValues#fromRow}, for the rows of {@link #asked}. */
  Function<RowData, @Nullable Object[]> fromRow(BitSet used) {
    Function<RowData, @Nullable Object[]> read = TableValues.fromRow(asked, used);
    if (asked.equals(declared)) {
      return read;
    }
    Type columns = TableValues.type(Tables.rowType(declared));
    int[] decimals =
        IntStream.range(0, columns.items().size())
            .filter(i -> columns.item(i).contains(Kind.DECIMAL))
            .toArray();
    return row -> {
      @Nullable Object[] values = read.apply(row);
      for (int i : decimals) {
        values[i] = fitted(values[i], columns.item(i), columns.names().get(i));
      }
      return values;
    };
  }

  private @Nullable Object fitted(@Nullable Object value, Type type, String column) {
    if (value instanceof Object[] items) {
      return IntStream.range(0, items.length)
          .mapToObj(i -> fitted(items[i], itemOf(type, i), column))
          .toArray();
    }
    if (value == null || type.kind() != Kind.DECIMAL) {
      return value;
    }
    Object fitted = Decimals.exact((BigDecimal) value, type);
    if (fitted == null) {
      String text = Decimals.text((BigDecimal) value);
      throw new BadValueException(
          "`"
              + column
              + "` is "
              + Texts.quote(text)
              + ", which is no "
              + type.withOptional(false)
              + ". "
              + Decimals.remedy(text, type).orElse("Declare the type that it has"));
    }
    return fitted;
  }

  private static Type itemOf(Type container, int index) {
    if (container.kind() == Kind.DICT) {
      return Type.tuple(container.items());
    }
    return container.item(container.kind() == Kind.LIST ? 0 : index);
  }

  /** Other dialects refuse a DECIMAL of 38 digits. */
  private static boolean takesAnyPrecision(StoredTable table) {
    return StockSinks.isJdbc(table.options())
        && table.options().getOrDefault("url", "").matches("jdbc:(postgresql|mysql):.*");
  }

  /** The spare digits are shared between both sides of the point. */
  private static LogicalType wider(DecimalType type) {
    int spare = Decimals.MAX_PRECISION - type.getPrecision();
    return new DecimalType(type.isNullable(), Decimals.MAX_PRECISION, type.getScale() + spare / 2);
  }

  private StoredTable widened() {
    LogicalTypeDuplicator copier =
        new LogicalTypeDuplicator() {
          @Override
          public LogicalType visit(DecimalType decimal) {
            return wider(decimal);
          }
        };
    List<String> types =
        Tables.rowType(declared).getChildren().stream()
            .map(type -> type.accept(copier).asSerializableString())
            .toList();
    return new StoredTable(
        declared.path(),
        declared.columns(),
        types,
        declared.primaryKey(),
        declared.options(),
        true);
  }
}
