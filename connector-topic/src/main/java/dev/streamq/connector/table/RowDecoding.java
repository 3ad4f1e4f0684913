package dev.streamq.connector.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A table's formats, from which a decoder for any choice of its columns can be made.
 *
 * @param skipsUndecodable whether the table asks to pass over the messages for which its format
 *     fails
 */
record RowDecoding(
    MessageLayout layout,
    @Nullable DecodingFormat<DeserializationSchema<RowData>> keyFormat,
    DecodingFormat<DeserializationSchema<RowData>> valueFormat,
    RowDecoder.Tombstones tombstones,
    boolean skipsUndecodable,
    boolean timestampIsNotNull) {
  private static final String FORMAT_METADATA = "value.";

  ChangelogMode changelogMode() {
    return layout.upsert() ? ChangelogMode.upsert() : valueFormat.getChangelogMode();
  }

  Map<String, DataType> metadata() {
    Map<String, DataType> types = new LinkedHashMap<>();
    valueFormat
        .listReadableMetadata()
        .forEach((key, type) -> types.put(FORMAT_METADATA + key, type));
    types.putAll(MessageMetadata.readable());
    types.computeIfPresent("timestamp", (key, type) -> timestampIsNotNull ? type.notNull() : type);
    return types;
  }

  /** The decoder's rows hold the given physical columns, and then the metadata. */
  RowDecoder decoder(
      DynamicTableSource.Context context,
      List<Integer> physical,
      List<String> metadataKeys,
      DataType producedType) {
    List<String> formatKeys =
        metadataKeys.stream().filter(key -> key.startsWith(FORMAT_METADATA)).toList();
    if (!valueFormat.listReadableMetadata().isEmpty()) {
      valueFormat.applyReadableMetadata(
          formatKeys.stream().map(key -> key.substring(FORMAT_METADATA.length())).toList());
    }
    List<Integer> inValue = physical.stream().filter(layout.valueColumns()::contains).toList();
    DeserializationSchema<RowData> valueSchema;
    if (valueFormat instanceof ProjectableDecodingFormat<DeserializationSchema<RowData>> projectable
        && !inValue.isEmpty()) {
      int[][] projection =
          inValue.stream()
              .map(column -> new int[] {layout.valueColumns().indexOf(column)})
              .toArray(int[][]::new);
      valueSchema = projectable.createRuntimeDecoder(context, layout.valueType(), projection);
    } else {
      inValue = layout.valueColumns();
      valueSchema = valueFormat.createRuntimeDecoder(context, layout.valueType());
    }

    List<DataType> types = DataType.getFieldDataTypes(producedType);
    List<RowDecoder.ColumnSource> columns = new ArrayList<>();
    for (int column : physical) {
      DataType type = types.get(columns.size());
      columns.add(
          new RowDecoder.ColumnSource(
              getter(type, layout.keyColumns().indexOf(column)),
              getter(type, inValue.indexOf(column)),
              null));
    }
    for (String key : metadataKeys) {
      // A format appends its metadata to the columns that it decodes.
      columns.add(
          formatKeys.contains(key)
              ? new RowDecoder.ColumnSource(
                  null,
                  getter(types.get(columns.size()), inValue.size() + formatKeys.indexOf(key)),
                  null)
              : new RowDecoder.ColumnSource(null, null, MessageMetadata.withKey(key)));
    }
    return new RowDecoder(
        keyFormat == null ? null : keyFormat.createRuntimeDecoder(context, layout.keyType()),
        valueSchema,
        columns,
        keyFormat == null && metadataKeys.isEmpty() && inValue.equals(physical),
        tombstones,
        required(physical),
        skipsUndecodable,
        context.createTypeInformation(producedType));
  }

  private List<RowDecoder.Required> required(List<Integer> physical) {
    List<DataTypes.Field> fields = DataType.getFields(layout.physicalType());
    return IntStream.range(0, physical.size())
        .filter(i -> !fields.get(physical.get(i)).getDataType().getLogicalType().isNullable())
        .mapToObj(i -> new RowDecoder.Required(i, fields.get(physical.get(i)).getName()))
        .toList();
  }

  private static RowData.@Nullable FieldGetter getter(DataType type, int index) {
    return index < 0 ? null : RowData.createFieldGetter(type.nullable().getLogicalType(), index);
  }
}
