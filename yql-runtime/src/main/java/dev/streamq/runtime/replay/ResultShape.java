package dev.streamq.runtime.replay;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The rows of an updating result.
 *
 * @param key the positions of the table's primary key; empty if it has none, so that a row is known
 *     by all of its values
 * @param retracts whether the table is told the old values of a row that changes
 */
public record ResultShape(RowType type, List<Integer> key, boolean retracts)
    implements Serializable {
  public ResultShape {
    type =
        RowType.of(
            type.getChildren().stream().map(field -> field.copy(true)).toArray(LogicalType[]::new));
    key = List.copyOf(key);
  }

  private List<Integer> all() {
    return IntStream.range(0, type.getFieldCount()).boxed().toList();
  }

  private List<Integer> identity() {
    return key.isEmpty() ? all() : key;
  }

  private RowType keyType() {
    return RowType.of(identity().stream().map(type::getTypeAt).toArray(LogicalType[]::new));
  }

  private List<RowData.FieldGetter> fields(List<Integer> positions) {
    return positions.stream().map(i -> RowData.createFieldGetter(type.getTypeAt(i), i)).toList();
  }

  public KeyedStream<RowData, RowData> keyed(DataStream<RowData> rows) {
    return rows.keyBy(new Keys(this), InternalTypeInfo.of(keyType()));
  }

  /**
   * The rows of an earlier result in the same table, in this shape. Where the columns differ, only
   * the key is kept.
   */
  public DataStream<RowData> converted(DataStream<RowData> rows, ResultShape earlier) {
    List<Integer> from = earlier.type.equals(type) ? all() : earlier.identity();
    List<Integer> to = earlier.type.equals(type) ? all() : identity();
    return rows.map(
            new Moved(earlier.fields(from), to, type.getFieldCount()), InternalTypeInfo.of(type))
        .name("Old rows")
        .setParallelism(rows.getParallelism());
  }

  /** Binary rows, since only their hash codes are the same in every process. */
  private static final class Keys implements KeySelector<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final List<RowData.FieldGetter> fields;
    private final RowDataSerializer serializer;

    Keys(ResultShape shape) {
      fields = shape.fields(shape.identity());
      serializer = new RowDataSerializer(shape.keyType());
    }

    @Override
    public RowData getKey(RowData row) {
      GenericRowData key = new GenericRowData(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        key.setField(i, fields.get(i).getFieldOrNull(row));
      }
      return serializer.toBinaryRow(key).copy();
    }
  }

  private record Moved(List<RowData.FieldGetter> from, List<Integer> to, int width)
      implements MapFunction<RowData, RowData> {
    @Override
    public RowData map(RowData row) {
      GenericRowData moved = new GenericRowData(row.getRowKind(), width);
      for (int i = 0; i < to.size(); i++) {
        moved.setField(to.get(i), from.get(i).getFieldOrNull(row));
      }
      return moved;
    }
  }
}
