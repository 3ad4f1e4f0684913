package dev.streamq.runtime.table.format;

import dev.streamq.error.StreamQException;
import dev.streamq.runtime.table.TableValues;
import dev.streamq.yql.value.Kind;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Lets YQL's readers serve a Flink SQL table: each of its types has a YQL type that holds all its
 * values.
 */
final class TableShapes {
  private TableShapes() {}

  /** Every part is optional. The connector checks NOT NULL. */
  static Type of(LogicalType flink) {
    List<Type> parts = flink.getChildren().stream().map(TableShapes::of).toList();
    Type type =
        switch (flink.getTypeRoot()) {
          case DATE -> Type.DATE32;
          case TIME_WITHOUT_TIME_ZONE -> Type.INTERVAL;
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Type.TIMESTAMP64;
          case INTERVAL_YEAR_MONTH -> Type.INT32;
          case INTERVAL_DAY_TIME -> Type.INT64;
          case ARRAY -> Type.list(parts.get(0));
          case MAP -> Type.dict(parts.get(0), parts.get(1));
          case MULTISET -> Type.dict(parts.get(0), Type.INT32);
          case ROW -> Type.struct(((RowType) flink).getFieldNames(), parts);
          case BOOLEAN,
              TINYINT,
              SMALLINT,
              INTEGER,
              BIGINT,
              FLOAT,
              DOUBLE,
              DECIMAL,
              BINARY,
              VARBINARY,
              CHAR,
              VARCHAR ->
              TableValues.type(flink);
          default -> Type.JSON;
        };
    return type.withOptional(true);
  }

  /**
   * For JSON in Kafka Connect's wrapper. Bytes are to stay as they are written, and so is text
   * unless it is {@code converted}.
   */
  static Type ofJson(LogicalType flink, boolean converted) {
    return asJson(of(flink), kind -> kind == Kind.STRING || (kind == Kind.UTF8 && !converted));
  }

  private static Type asJson(Type type, Predicate<Kind> among) {
    return among.test(type.kind())
        ? Type.JSON
        : type.withItems(type.items().stream().map(item -> asJson(item, among)).toList());
  }

  /** Turns a value of {@link #of} that type into Flink's own. */
  static Function<@Nullable Object, @Nullable Object> toFlink(LogicalType flink) {
    UnaryOperator<Object> present =
        flink.getChildren().isEmpty() ? scalar(flink) : container(flink);
    return value -> value == null ? null : present.apply(value);
  }

  private static UnaryOperator<Object> scalar(LogicalType flink) {
    return switch (flink.getTypeRoot()) {
      case BOOLEAN, BIGINT, INTERVAL_DAY_TIME, DOUBLE, BINARY, VARBINARY -> value -> value;
      case TINYINT -> value -> ((Long) value).byteValue();
      case SMALLINT -> value -> ((Long) value).shortValue();
      case INTEGER, INTERVAL_YEAR_MONTH -> value -> ((Long) value).intValue();
      case FLOAT -> value -> ((Double) value).floatValue();
      case DECIMAL ->
          value ->
              DecimalData.fromBigDecimal(
                  (BigDecimal) value,
                  LogicalTypeChecks.getPrecision(flink),
                  LogicalTypeChecks.getScale(flink));
      case CHAR, VARCHAR -> value -> StringData.fromBytes((byte[]) value);
      case DATE -> value -> (int) ((Long) value / Times.DAY);
      case TIME_WITHOUT_TIME_ZONE -> value -> (int) ((Long) value / Times.MILLISECOND);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.isCompact(LogicalTypeChecks.getPrecision(flink))
              ? value ->
                  TimestampData.fromEpochMillis(Math.floorDiv((Long) value, Times.MILLISECOND))
              : value -> TimestampData.fromLocalDateTime(Times.split((Long) value));
      default ->
          throw StreamQException.invalid(
              "Avro cannot hold a column of type " + flink.asSummaryString() + ".");
    };
  }

  private static UnaryOperator<Object> container(LogicalType flink) {
    List<Function<@Nullable Object, @Nullable Object>> parts =
        Stream.concat(flink.getChildren().stream(), Stream.of(new IntType()))
            .map(TableShapes::toFlink)
            .toList();
    if (flink.is(LogicalTypeRoot.ARRAY)) {
      return value ->
          TableFormats.array(
              flink.getChildren().get(0),
              Arrays.stream((Object[]) value).map(parts.get(0)).toList());
    }
    if (flink instanceof RowType row) {
      return value ->
          GenericRowData.of(
              IntStream.range(0, row.getFieldCount())
                  .mapToObj(i -> parts.get(i).apply(((Object[]) value)[i]))
                  .toArray());
    }
    return value -> {
      Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
      for (Object pair : (Object[]) value) {
        entries.put(
            parts.get(0).apply(((Object[]) pair)[0]), parts.get(1).apply(((Object[]) pair)[1]));
      }
      return new GenericMapData(entries);
    };
  }
}
