package dev.streamq.connector.table;

import dev.streamq.connector.format.MessageDecoder;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Builds a table's rows from a message's key, value and metadata. */
final class RowDecoder implements MessageDecoder<RowData> {
  private static final long serialVersionUID = 1L;

  /** What a message without a value means. */
  enum Tombstones {
    SKIP,
    NULL_ROW,
    DELETE
  }

  /** Where one output column comes from; a part that does not hold it has null here. */
  record ColumnSource(
      RowData.@Nullable FieldGetter fromKey,
      RowData.@Nullable FieldGetter fromValue,
      @Nullable MessageMetadata metadata)
      implements Serializable {}

  /** A column that is declared NOT NULL. The planner relies on that, and no format checks it. */
  record Required(int position, String name) implements Serializable {}

  private final @Nullable DeserializationSchema<RowData> keySchema;
  private final DeserializationSchema<RowData> valueSchema;
  private final ColumnSource[] columns;
  private final boolean valueIsWholeRow;
  private final Tombstones tombstones;
  private final Required[] required;
  private final boolean skipsUndecodable;
  private final TypeInformation<RowData> producedType;

  RowDecoder(
      @Nullable DeserializationSchema<RowData> keySchema,
      DeserializationSchema<RowData> valueSchema,
      List<ColumnSource> columns,
      boolean valueIsWholeRow,
      Tombstones tombstones,
      List<Required> required,
      boolean skipsUndecodable,
      TypeInformation<RowData> producedType) {
    this.required = required.toArray(Required[]::new);
    this.skipsUndecodable = skipsUndecodable;
    this.keySchema = keySchema;
    this.valueSchema = valueSchema;
    this.columns = columns.toArray(ColumnSource[]::new);
    this.valueIsWholeRow = valueIsWholeRow;
    this.tombstones = tombstones;
    this.producedType = producedType;
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    if (keySchema != null) {
      keySchema.open(context);
    }
    valueSchema.open(context);
  }

  @Override
  public boolean readsTombstones() {
    return tombstones != Tombstones.SKIP;
  }

  @Override
  public boolean skipsUndecodable() {
    return skipsUndecodable;
  }

  @Override
  public void decode(ConsumerRecord<byte[], byte[]> message, Collector<RowData> out)
      throws IOException {
    List<RowData> values = new ArrayList<>(1);
    if (valueIsWholeRow) {
      valueSchema.deserialize(message.value(), new ListCollector<>(values));
      for (RowData value : values) {
        out.collect(complete(value));
      }
      return;
    }
    RowData key =
        keySchema == null || message.key() == null ? null : keySchema.deserialize(message.key());
    if (tombstones == Tombstones.DELETE) {
      if (key == null) {
        throw new IOException("it has no key, and the table has a PRIMARY KEY");
      }
      if (message.value() == null) {
        out.collect(row(RowKind.DELETE, message, key, null));
        return;
      }
    }
    valueSchema.deserialize(message.value(), new ListCollector<>(values));
    for (RowData value : values) {
      out.collect(
          complete(
              row(
                  tombstones == Tombstones.DELETE ? RowKind.UPDATE_AFTER : value.getRowKind(),
                  message,
                  key,
                  value)));
    }
  }

  /** A row that takes another back may hold no more than its key. */
  private RowData complete(RowData row) throws IOException {
    for (Required column : required) {
      if (row.isNullAt(column.position())
          && (row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER)) {
        throw new IOException(
            "`"
                + column.name()
                + "` is null or missing, but is NOT NULL or part of the PRIMARY KEY");
      }
    }
    return row;
  }

  private RowData row(
      RowKind kind,
      ConsumerRecord<byte[], byte[]> message,
      @Nullable RowData key,
      @Nullable RowData value) {
    GenericRowData row = new GenericRowData(kind, columns.length);
    for (int i = 0; i < columns.length; i++) {
      ColumnSource column = columns[i];
      // An upsert's key wins over its value, so that updates and deletes agree on the row.
      boolean keyFirst = tombstones == Tombstones.DELETE || column.fromValue() == null;
      if (column.metadata() != null) {
        row.setField(i, column.metadata().read(message));
      } else if (keyFirst && column.fromKey() != null && key != null) {
        row.setField(i, column.fromKey().getFieldOrNull(key));
      } else if (column.fromValue() != null && value != null) {
        row.setField(i, column.fromValue().getFieldOrNull(value));
      }
    }
    return row;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return producedType;
  }
}
