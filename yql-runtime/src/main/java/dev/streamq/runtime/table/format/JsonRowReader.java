package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamq.runtime.format.MessageText;
import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.runtime.format.json.JsonObjects;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.JsonMembers;
import dev.streamq.yql.value.json.JsonReader;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a table with {@code 'format' = 'json'}. */
final class JsonRowReader implements DeserializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  /** No column is cut from the message's own bytes. */
  private static final byte[] NO_SOURCE = new byte[0];

  /** Reads the value at whose first token the parser stands, and leaves it at the last. */
  @FunctionalInterface
  interface Reader {
    @Nullable Object read(JsonParser in) throws IOException;
  }

  private final RowType type;

  /** All columns, of which {@code type} has those that the query uses. */
  private final RowType declared;

  private final boolean isKey;
  private final TypeInformation<RowData> producedType;
  private final boolean needsEveryField;
  private final boolean nullIfUnfit;
  private transient @Nullable Reader root;
  private transient @Nullable JsonMembers columns;
  private transient @Nullable Type shape;
  private transient @Nullable QuickJsonRows quick;
  private transient @Nullable UnmatchedRows unmatched;

  JsonRowReader(
      RowType type,
      RowType declared,
      TypeInformation<RowData> producedType,
      boolean needsEveryField,
      boolean nullIfUnfit,
      boolean isKey) {
    this.declared = declared;
    this.isKey = isKey;
    this.type = type;
    this.producedType = producedType;
    this.needsEveryField = needsEveryField;
    this.nullIfUnfit = nullIfUnfit;
    // So that a type which JSON cannot hold is refused when the query is created.
    this.root = row(type, "");
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) {
    columns = new JsonMembers(type.getFieldNames(), declared.getFieldNames(), "");
    root = row(type, columns, "");
    shape = TableShapes.ofJson(declared, true);
    // The quick reader does not tell a missing field from a null.
    quick = needsEveryField ? null : new QuickJsonRows(type, column -> field(column, ""));
    unmatched = isKey ? null : new UnmatchedRows(context.getMetricGroup());
  }

  /** For a key, which is a single object. */
  @Override
  public @Nullable RowData deserialize(byte[] message) {
    List<RowData> rows = new ArrayList<>(1);
    deserialize(message, new ListCollector<>(rows));
    if (rows.size() > 1) {
      throw new BadValueException("Its key holds several JSON objects");
    }
    return rows.isEmpty() ? null : rows.get(0);
  }

  @Override
  public void deserialize(byte[] message, Collector<RowData> out) {
    RowData usual = quick == null ? null : quick.read(message);
    if (usual == null) {
      parse(message, out);
      return;
    }
    out.collect(usual);
    if (unmatched != null) {
      unmatched.add(true);
    }
  }

  /** Only this decides what is an error. */
  void parse(byte[] message, Collector<RowData> out) {
    JsonObjects.forEachRow(
        MessageText.asJson(message),
        requireNonNull(shape),
        (in, source) -> {
          out.collect((RowData) requireNonNull(root).read(in));
          if (unmatched != null) {
            unmatched.add(requireNonNull(columns).hasMatched());
          }
        });
  }

  private Reader field(LogicalType field, String path) {
    Reader reader = value(field, path);
    boolean blankIsNull = ColumnText.parser(field) != null;
    return in -> {
      JsonToken token = in.currentToken();
      Object value = token == JsonToken.VALUE_NULL ? null : reader.read(in);
      if (value == null && token != JsonToken.VALUE_NULL) {
        if (!nullIfUnfit && !(blankIsNull && in.getText().isBlank())) {
          throw ColumnText.misfit(path, JsonReader.describe(in), in.getText(), field);
        }
        in.skipChildren();
      }
      return value;
    };
  }

  /**
   * The reader gives null for a value that does not fit, and then leaves the parser where it was.
   */
  private Reader value(LogicalType value, String path) {
    ColumnText.Parser text = ColumnText.parser(value);
    if (text != null) {
      return scalar(value, text);
    }
    return switch (value.getTypeRoot()) {
      case NULL -> in -> null;
      case CHAR, VARCHAR ->
          in ->
              StringData.fromBytes(
                  in.currentToken().isStructStart()
                      ? JsonText.compact(in)
                      : Texts.wellFormed(in.getText()));
      case BINARY, VARBINARY -> JsonRowReader::bytes;
      case ARRAY -> array(value.getChildren().get(0), path);
      case MAP -> map(value, value.getChildren().get(1), path);
      case MULTISET -> map(value, new IntType(), path);
      case ROW -> row((RowType) value, path);
      default -> throw TableFormats.notInJson(value);
    };
  }

  /** The commonest numbers do not go through their text. */
  private static Reader scalar(LogicalType type, ColumnText.Parser text) {
    Reader any = in -> in.currentToken().isScalarValue() ? text.parse(in.getText()) : null;
    return switch (type.getTypeRoot()) {
      case INTEGER ->
          in ->
              in.isExpectedNumberIntToken() && in.getNumberType() == JsonParser.NumberType.INT
                  ? (Object) in.getIntValue()
                  : any.read(in);
      case BIGINT ->
          in ->
              in.isExpectedNumberIntToken()
                      && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER
                  ? (Object) in.getLongValue()
                  : any.read(in);
      case DOUBLE ->
          in ->
              in.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && Double.isFinite(in.getDoubleValue())
                  ? (Object) in.getDoubleValue()
                  : any.read(in);
      default -> any;
    };
  }

  private static byte @Nullable [] bytes(JsonParser in) throws IOException {
    try {
      return in.hasToken(JsonToken.VALUE_STRING)
          ? Base64.getDecoder().decode(in.getText().replaceAll("\\s", ""))
          : null;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private Reader array(LogicalType element, String path) {
    Reader item = field(element, path + "[]");
    return in -> {
      if (!in.hasToken(JsonToken.START_ARRAY)) {
        return null;
      }
      List<@Nullable Object> items = new ArrayList<>();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        items.add(item.read(in));
      }
      return TableFormats.array(element, items);
    };
  }

  private Reader map(LogicalType map, LogicalType payload, String path) {
    ColumnText.Parser parser = ColumnText.parser(map.getChildren().get(0));
    if (parser == null) {
      TableFormats.requireStringKeys(map);
    }
    Reader item = field(payload, path + "[]");
    return in -> {
      if (!in.hasToken(JsonToken.START_OBJECT)) {
        return null;
      }
      Map<Object, @Nullable Object> entries = new HashMap<>();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        Object key =
            parser == null ? StringData.fromBytes(Texts.wellFormed(name)) : parser.parse(name);
        if (key == null) {
          throw ColumnText.misfit(path, "a map with the key " + Texts.quote(name), name, map);
        }
        entries.put(key, item.read(in));
      }
      return new GenericMapData(entries);
    };
  }

  private Reader row(RowType row, String path) {
    return row(row, new JsonMembers(row.getFieldNames(), row.getFieldNames(), path), path);
  }

  private Reader row(RowType row, JsonMembers positions, String path) {
    List<String> paths =
        row.getFieldNames().stream().map(name -> JsonMembers.path(path, name)).toList();

    Reader[] fields = new Reader[paths.size()];
    for (int i = 0; i < fields.length; i++) {

      fields[i] = field(row.getTypeAt(i), paths.get(i));
    }
    return in -> in.hasToken(JsonToken.START_OBJECT) ? members(in, positions, fields, paths) : null;
  }

  private RowData members(JsonParser in, JsonMembers positions, Reader[] fields, List<String> paths)
      throws IOException {
    GenericRowData values = new GenericRowData(fields.length);
    boolean[] seen =
        positions.read(
            in,
            NO_SOURCE,
            (position, value, source) -> values.setField(position, fields[position].read(value)));
    for (int i = 0; needsEveryField && i < fields.length; i++) {
      if (!seen[i]) {
        throw new BadValueException(
            "`" + paths.get(i) + "` is missing, and the table has 'json.fail-on-missing-field'");
      }
    }
    return values;
  }

  @Override
  public boolean isEndOfStream(RowData row) {
    return false;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return producedType;
  }
}
