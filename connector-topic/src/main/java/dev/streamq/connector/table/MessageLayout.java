package dev.streamq.connector.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/**
 * Which of a table's physical columns travel in a message's key, and which in its value.
 *
 * @param upsert whether a message replaces the earlier one with its key, and a tombstone deletes it
 */
record MessageLayout(
    DataType physicalType,
    List<Integer> keyColumns,
    List<Integer> valueColumns,
    String keyPrefix,
    boolean upsert) {

  static MessageLayout of(
      DynamicTableFactory.Context table, ReadableConfig options, ChangelogMode valueMode) {
    DataType type = table.getPhysicalRowDataType();
    List<String> names = DataType.getFieldNames(type);
    List<Integer> primaryKey = Arrays.stream(table.getPrimaryKeyIndexes()).boxed().toList();
    boolean upsert = !primaryKey.isEmpty() && valueMode.containsOnly(RowKind.INSERT);
    List<Integer> keys =
        options.get(TopicOptions.KEY_FIELDS).stream().map(name -> indexOf(names, name)).toList();
    if (upsert) {
      if (!keys.isEmpty() && !keys.equals(primaryKey)) {
        throw new ValidationException("The PRIMARY KEY is the message key. Remove 'key.fields'.");
      }
      keys = primaryKey;
    }
    if (keys.isEmpty() == options.getOptional(TopicOptions.KEY_FORMAT).isPresent()) {
      throw new ValidationException(
          "A message key needs both 'key.format' and its columns, in 'key.fields' or as the PRIMARY KEY. Give both or neither.");
    }
    List<Integer> values = new ArrayList<>(IntStream.range(0, names.size()).boxed().toList());
    if (options.get(TopicOptions.VALUE_FIELDS) == TopicOptions.ValueFields.EXCEPT_KEY) {
      values.removeAll(keys);
    }
    String prefix = options.get(TopicOptions.KEY_FIELDS_PREFIX);
    for (int key : keys) {
      if (!names.get(key).startsWith(prefix)) {
        throw new ValidationException(
            "The key column '"
                + names.get(key)
                + "' must start with '"
                + prefix
                + "', the 'key.fields-prefix'.");
      }
    }
    return new MessageLayout(type, keys, List.copyOf(values), prefix, upsert);
  }

  private static int indexOf(List<String> names, String name) {
    int index = names.indexOf(name);
    if (index < 0) {
      throw new ValidationException(
          "'key.fields' names '"
              + name
              + "', which is not a physical column. Choose from "
              + names
              + ".");
    }
    return index;
  }

  DataType keyType() {
    return rowOf(keyColumns, keyPrefix.length());
  }

  DataType valueType() {
    return rowOf(valueColumns, 0);
  }

  private DataType rowOf(List<Integer> columns, int prefixLength) {
    List<DataTypes.Field> fields = DataType.getFields(physicalType);
    return DataTypes.ROW(
            columns.stream()
                .map(fields::get)
                .map(
                    field ->
                        DataTypes.FIELD(
                            field.getName().substring(prefixLength), field.getDataType()))
                .toList())
        .notNull();
  }
}
