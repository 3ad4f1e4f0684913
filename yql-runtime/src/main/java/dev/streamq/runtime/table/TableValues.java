package dev.streamq.runtime.table;

import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Decimals;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Numbers;
import dev.streamq.yql.value.Scalars;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.ZonedTimes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** YQL's counterparts of Flink SQL's types and values. */
public final class TableValues {
  /** Converts a value that is not NULL. */
  @FunctionalInterface
  interface Conversion {
    Object apply(Object value);
  }

  private TableValues() {}

  public static Type type(LogicalType flink) {
    Type type =
        switch (flink.getTypeRoot()) {
          case BOOLEAN -> Type.BOOL;
          case TINYINT -> Type.of(Kind.INT8);
          case SMALLINT -> Type.of(Kind.INT16);
          case INTEGER -> Type.INT32;
          case BIGINT -> Type.INT64;
          case FLOAT -> Type.of(Kind.FLOAT);
          case DOUBLE -> Type.DOUBLE;
          case DECIMAL -> decimal((DecimalType) flink);
          case CHAR, VARCHAR -> Type.UTF8;
          case BINARY, VARBINARY -> Type.STRING;
          case DATE -> Type.of(Kind.DATE);
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Type.TIMESTAMP;
          case ARRAY -> Type.list(type(flink.getChildren().get(0)));
          case MAP -> Type.dict(type(flink.getChildren().get(0)), type(flink.getChildren().get(1)));
          case ROW ->
              Type.struct(
                  ((RowType) flink).getFieldNames(),
                  flink.getChildren().stream().map(TableValues::type).toList());
          default ->
              throw new BadValueException(
                  "it has a column of type " + flink + ". Declare the table without that column");
        };
    return type.withOptional(flink.isNullable());
  }

  private static Type decimal(DecimalType type) {
    return Type.decimal(type.getPrecision(), type.getScale());
  }

  /**
   * Columns that are not {@code used} become NULL, so a value outside YQL's range does no harm
   * there.
   */
  static Function<RowData, @Nullable Object[]> fromRow(StoredTable table, BitSet used) {
    RowType type = Tables.rowType(table);
    Conversion conversion = members(type, fromChildren(type, table), used::get);
    return row -> (Object[]) conversion.apply(row);
  }

  private static List<Conversion> fromChildren(LogicalType flink, StoredTable table) {
    return flink.getChildren().stream().map(child -> fromFlink(child, table)).toList();
  }

  private static Conversion fromFlink(LogicalType flink, StoredTable table) {
    Kind kind = type(flink).kind();
    List<Conversion> parts = fromChildren(flink, table);
    return switch (flink.getTypeRoot()) {
      case TINYINT, SMALLINT, INTEGER -> value -> ((Number) value).longValue();
      case FLOAT -> value -> ((Number) value).doubleValue();
      case DECIMAL -> fromDecimal(TableDecimals.typeOf((DecimalType) flink, table));
      case CHAR, VARCHAR -> value -> ((StringData) value).toBytes();
      case DATE ->
          value ->
              present(
                  Times.scaled((Integer) value, Times.DAY, kind),
                  LocalDate.ofEpochDay((Integer) value),
                  kind);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          value -> present(Times.of(((TimestampData) value).toInstant()), value, kind);
      case ARRAY -> value -> items((ArrayData) value, flink.getChildren().get(0), parts.get(0));
      case MAP ->
          value -> {
            Object[] keys =
                items(((MapData) value).keyArray(), flink.getChildren().get(0), parts.get(0));
            Object[] payloads =
                items(((MapData) value).valueArray(), flink.getChildren().get(1), parts.get(1));
            return IntStream.range(0, keys.length)
                .filter(i -> keys[i] != null)
                .mapToObj(i -> new Object[] {keys[i], payloads[i]})
                .toArray();
          };
      case ROW -> members(flink, parts, member -> true);
      default -> value -> value;
    };
  }

  private static Conversion fromDecimal(Type type) {
    return value -> {
      BigDecimal number = ((DecimalData) value).toBigDecimal();
      return type.kind() == Kind.DOUBLE
          ? (Object) number.doubleValue()
          : present(Numbers.exact(number, Kind.DECIMAL, type), number, type.kind());
    };
  }

  private static Object present(@Nullable Object converted, Object original, Kind kind) {
    if (converted == null) {
      throw new BadValueException(
          "The table's value " + original + " is outside the range of " + kind.title());
    }
    return converted;
  }

  private static Object[] items(ArrayData array, LogicalType item, Conversion conversion) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(item.copy(true));
    return IntStream.range(0, array.size())
        .mapToObj(i -> apply(conversion, getter.getElementOrNull(array, i)))
        .toArray();
  }

  private static Conversion members(LogicalType row, List<Conversion> parts, IntPredicate wanted) {
    List<RowData.FieldGetter> getters =
        IntStream.range(0, parts.size())
            .mapToObj(i -> RowData.createFieldGetter(row.getChildren().get(i).copy(true), i))
            .toList();
    return value ->
        IntStream.range(0, parts.size())
            .mapToObj(
                i ->
                    wanted.test(i)
                        ? apply(parts.get(i), getters.get(i).getFieldOrNull((RowData) value))
                        : null)
            .toArray();
  }

  private static @Nullable Object apply(Conversion conversion, @Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  /** The function throws {@link BadValueException} for a value that its column cannot hold. */
  public static Function<@Nullable Object[], RowData> toRow(RowType row, List<Type> given) {
    Conversion conversion = toRow(Type.struct(row.getFieldNames(), given), row);
    return values -> (RowData) conversion.apply(values);
  }

  private static Conversion toRow(Type given, RowType row) {
    List<String> names = row.getFieldNames();
    int[] sources = names.stream().mapToInt(given.names()::indexOf).toArray();
    List<Conversion> parts =
        IntStream.range(0, sources.length)
            .mapToObj(i -> toFlink(given.item(sources[i]), row.getTypeAt(i)))
            .toList();
    return values -> {
      GenericRowData converted = new GenericRowData(sources.length);
      for (int i = 0; i < sources.length; i++) {
        try {
          converted.setField(
              i, nullChecked(parts.get(i), ((Object[]) values)[sources[i]], row.getTypeAt(i)));
        } catch (BadValueException e) {
          throw new BadValueException("`" + names.get(i) + "`: " + e.getMessage());
        }
      }
      return converted;
    };
  }

  private static @Nullable Object nullChecked(
      Conversion conversion, @Nullable Object value, LogicalType flink) {
    if (value == null && !flink.isNullable()) {
      throw new BadValueException("it is a key or NOT NULL, and the value is NULL");
    }
    return apply(conversion, value);
  }

  private static Conversion toFlink(Type given, LogicalType flink) {
    Kind from = given.kind();
    if (from == Kind.NULL) {
      return value -> value;
    }
    return switch (flink.getTypeRoot()) {
      case TINYINT -> value -> (byte) integer(value, from, Kind.INT8);
      case SMALLINT -> value -> (short) integer(value, from, Kind.INT16);
      case INTEGER -> value -> (int) integer(value, from, Kind.INT32);
      case BIGINT -> value -> integer(value, from, Kind.INT64);
      case FLOAT -> value -> (float) Scalars.real(value, from);
      case DOUBLE -> value -> Scalars.real(value, from);
      case DECIMAL -> value -> toDecimal(value, from, decimal((DecimalType) flink));
      case CHAR, VARCHAR ->
          value ->
              StringData.fromBytes(
                  (byte[])
                      fitting(Scalars.parse((byte[]) value, Kind.UTF8), value, from, "UTF-8 text"));
      case DATE -> value -> (int) Math.floorDiv(ZonedTimes.local(value), Times.DAY);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          value -> TimestampData.fromLocalDateTime(Times.split(ZonedTimes.micros(value)));
      case ARRAY ->
          toArray(toFlink(given.item(0), flink.getChildren().get(0)), flink.getChildren().get(0));
      case MAP ->
          toMap(
              toFlink(given.item(0), flink.getChildren().get(0)),
              toFlink(given.item(1), flink.getChildren().get(1)));
      case ROW -> toRow(given, (RowType) flink);
      default -> value -> value;
    };
  }

  private static Conversion toArray(Conversion item, LogicalType flink) {
    return list ->
        new GenericArrayData(
            Arrays.stream((Object[]) list).map(value -> nullChecked(item, value, flink)).toArray());
  }

  private static Conversion toMap(Conversion key, Conversion payload) {
    return dict -> {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Object pair : (Object[]) dict) {
        entries.put(key.apply(((Object[]) pair)[0]), apply(payload, ((Object[]) pair)[1]));
      }
      return new GenericMapData(entries);
    };
  }

  private static long integer(Object value, Kind from, Kind to) {
    return (Long) fitting(Numbers.exact(value, from, Type.of(to)), value, from, to.title());
  }

  /** A floating number is rounded as a database would round it. Any other must fit. */
  private static Object toDecimal(Object value, Kind from, Type to) {
    BigDecimal number = Numbers.decimal(value, from);
    BigDecimal rounded = Decimals.rounded(number, to, RoundingMode.HALF_UP);
    if (rounded != null && !from.isFloating() && rounded.compareTo(number) != 0) {
      throw new BadValueException(
          Texts.quote(Scalars.text(value, from))
              + " has more places than "
              + to
              + ". Round it with CAST, or give the column more");
    }
    return DecimalData.fromBigDecimal(
        (BigDecimal)
            fitting(rounded, value, from, "DECIMAL(" + to.precision() + ", " + to.scale() + ")"),
        to.precision(),
        to.scale());
  }

  private static Object fitting(
      @Nullable Object converted, Object value, Kind from, String wanted) {
    if (converted == null) {
      throw new BadValueException(Texts.quote(Scalars.text(value, from)) + " is no " + wanted);
    }
    return converted;
  }
}
