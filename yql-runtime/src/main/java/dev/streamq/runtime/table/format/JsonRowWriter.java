package dev.streamq.runtime.table.format;

import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.json.JsonBytes;
import java.io.Serializable;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Base64;
import java.util.Locale;
import java.util.function.Function;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a table with {@code 'format' = 'json'}. */
final class JsonRowWriter implements SerializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  /** The values of {@code 'json.map-null-key.mode'}. */
  enum NullKeys {
    FAIL,
    DROP,
    LITERAL
  }

  /**
   * The format's options for writing. {@code isoTimes} puts a T between date and time, and not a
   * space.
   */
  record Style(boolean isoTimes, boolean omitsNulls, NullKeys nullKeys, String nullKeyLiteral)
      implements Serializable {}

  @FunctionalInterface
  private interface Writer {
    void write(Object value);
  }

  private final RowType type;
  private final Style style;
  private transient JsonBytes out;
  private transient Writer root;

  JsonRowWriter(RowType type, Style style) {
    this.type = type;
    this.style = style;
    this.out = new JsonBytes();
    // So that a type which JSON cannot hold is refused when the query is created.
    this.root = row(type, "");
  }

  @Override
  public void open(SerializationSchema.InitializationContext context) {
    out = new JsonBytes();
    root = row(type, "");
  }

  @Override
  public byte[] serialize(RowData row) {
    out.clear();
    root.write(row);
    return out.copy();
  }

  private void write(Writer writer, @Nullable Object value) {
    if (value == null) {
      out.putNull();
    } else {
      writer.write(value);
    }
  }

  private Writer writer(LogicalType field, String path) {
    return switch (field.getTypeRoot()) {
      case NULL, BOOLEAN -> value -> out.raw(Texts.bytes(value.toString()));
      case TINYINT, SMALLINT, INTEGER, BIGINT, INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME ->
          value -> out.number(((Number) value).longValue());
      case FLOAT, DOUBLE -> value -> floating((Number) value);
      case DECIMAL ->
          value -> out.raw(Texts.bytes(((DecimalData) value).toBigDecimal().toPlainString()));
      case CHAR, VARCHAR -> value -> string((StringData) value, path);
      case BINARY, VARBINARY -> value -> out.string(Base64.getEncoder().encode((byte[]) value));
      case DATE -> text(value -> LocalDate.ofEpochDay((int) value).toString());
      case TIME_WITHOUT_TIME_ZONE ->
          text(
              value ->
                  DateTimeFormatter.ISO_LOCAL_TIME.format(
                      LocalTime.ofNanoOfDay((int) value * 1_000_000L)));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp("");
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp("Z");
      case ARRAY -> array(field.getChildren().get(0), path);
      case MAP -> map(field, field.getChildren().get(1), path);
      case MULTISET -> map(field, new IntType(), path);
      case ROW -> row((RowType) field, path);
      default -> throw TableFormats.notInJson(field);
    };
  }

  /** JSON has no NaN and no infinity, so they are strings, as in Flink. */
  private void floating(Number value) {
    byte[] text = Texts.bytes(value.toString());
    if (Double.isFinite(value.doubleValue())) {
      out.raw(text);
    } else {
      out.string(text);
    }
  }

  private void string(StringData value, String path) {
    try {
      out.string(value.toBytes());
    } catch (BadValueException e) {
      throw new BadValueException(
          "`" + path + "` is not UTF-8, which JSON needs. Declare it as BYTES");
    }
  }

  private Writer text(Function<Object, String> format) {
    return value -> out.string(Texts.bytes(format.apply(value)));
  }

  private Writer timestamp(String zone) {
    DateTimeFormatter format =
        new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(style.isoTimes() ? 'T' : ' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendLiteral(zone)
            .toFormatter(Locale.ROOT);
    return text(value -> format.format(((TimestampData) value).toLocalDateTime()));
  }

  private Writer array(LogicalType element, String path) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.copy(true));
    Writer item = writer(element, path + "[]");
    return value -> {
      ArrayData items = (ArrayData) value;
      out.put('[');
      for (int i = 0; i < items.size(); i++) {
        separate(i);
        write(item, getter.getElementOrNull(items, i));
      }
      out.put(']');
    };
  }

  private Writer map(LogicalType map, LogicalType payload, String path) {
    TableFormats.requireStringKeys(map);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(payload.copy(true));
    Writer item = writer(payload, path + "[]");
    return value -> {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData payloads = ((MapData) value).valueArray();
      out.put('{');
      int written = 0;
      for (int i = 0; i < keys.size(); i++) {
        StringData key = keys.isNullAt(i) ? nullKey(path) : keys.getString(i);
        if (key != null) {
          separate(written++);
          string(key, path);
          out.put(':');
          write(item, getter.getElementOrNull(payloads, i));
        }
      }
      out.put('}');
    };
  }

  private @Nullable StringData nullKey(String path) {
    return switch (style.nullKeys()) {
      case LITERAL -> StringData.fromString(style.nullKeyLiteral());
      case DROP -> null;
      case FAIL ->
          throw new BadValueException(
              "`"
                  + path
                  + "` has a NULL key, which JSON cannot hold. See 'json.map-null-key.mode'");
    };
  }

  private Writer row(RowType row, String path) {
    int count = row.getFieldCount();
    byte[][] names = new byte[count][];
    RowData.FieldGetter[] getters = new RowData.FieldGetter[count];
    Writer[] fields = new Writer[count];
    for (int i = 0; i < count; i++) {
      String name = row.getFieldNames().get(i);
      out.clear();
      out.string(Texts.wellFormed(name));
      out.put(':');
      names[i] = out.copy();
      getters[i] = RowData.createFieldGetter(row.getTypeAt(i).copy(true), i);
      fields[i] = writer(row.getTypeAt(i), ColumnText.member(path, name));
    }
    return value -> {
      out.put('{');
      int written = 0;
      for (int i = 0; i < count; i++) {
        Object field = getters[i].getFieldOrNull((RowData) value);
        if (field != null || !style.omitsNulls()) {
          separate(written++);
          out.raw(names[i]);
          write(fields[i], field);
        }
      }
      out.put('}');
    };
  }

  private void separate(int place) {
    if (place > 0) {
      out.put(',');
    }
  }
}
