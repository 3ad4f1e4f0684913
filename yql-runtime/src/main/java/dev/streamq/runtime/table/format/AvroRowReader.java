package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.ChangeEvents;
import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.runtime.format.ValueReader;
import dev.streamq.runtime.format.Wanted;
import dev.streamq.runtime.format.avro.AvroLanguage;
import dev.streamq.runtime.format.registry.FramedReader;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a table in Avro. */
final class AvroRowReader implements DeserializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  /**
   * Where the messages' schemas come from. Without a registry, all have {@code schema}, and none
   * names it.
   */
  record Source(@Nullable RegistryAccess registry, String schema) implements Serializable {
    ValueReader reader(Wanted wanted) {
      if (registry != null) {
        return new FramedReader(MessageFormat.AVRO, registry, null, wanted);
      }
      return new AvroLanguage().unframed(schema, wanted);
    }
  }

  private final Source source;
  private final RowType declared;
  private final RowType wanted;
  private final boolean ofChanges;
  private final TypeInformation<RowData> producedType;
  private transient @Nullable ValueReader reader;
  private transient @Nullable MetricGroup metrics;
  private transient @Nullable UnmatchedRows unmatched;
  private transient Function<Object, GenericRowData> conversion;

  /** {@code wanted} has those of the {@code declared} columns that the query uses. */
  AvroRowReader(
      Source source,
      RowType declared,
      RowType wanted,
      boolean ofChanges,
      TypeInformation<RowData> producedType) {
    this.source = source;
    this.declared = declared;
    this.wanted = wanted;
    this.ofChanges = ofChanges;
    this.producedType = producedType;
    // So that a type which Avro cannot hold is refused when the query is created.
    this.conversion = conversion();
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) {
    Type row = TableShapes.of(declared).withOptional(false);
    // As in Flink, a plain number counts days for a DATE, and milliseconds for a TIMESTAMP.
    TimeSpelling times =
        new TimeSpelling(Map.of(TimeSpelling.TIMESTAMP_NAME, "UNIX_TIME_MILLISECONDS")).withDays();
    IntPredicate used =
        column -> ofChanges || wanted.getFieldNames().contains(row.names().get(column));
    reader =
        source.reader(
            new Wanted(ofChanges ? ChangeEvents.envelopeOf(row) : row, used, times, true));
    metrics = context.getMetricGroup();
    conversion = conversion();
  }

  private Function<Object, GenericRowData> conversion() {
    int[] places = wanted.getFieldNames().stream().mapToInt(declared::getFieldIndex).toArray();
    List<Function<@Nullable Object, @Nullable Object>> columns =
        wanted.getChildren().stream().map(TableShapes::toFlink).toList();
    return values -> {
      GenericRowData row = new GenericRowData(places.length);
      for (int i = 0; i < places.length; i++) {
        row.setField(i, columns.get(i).apply(((Object[]) values)[places[i]]));
      }
      return row;
    };
  }

  /** For a key. */
  @Override
  public RowData deserialize(byte[] message) {
    return conversion.apply(read(message));
  }

  @Override
  public void deserialize(byte[] message, Collector<RowData> out) {
    Object[] values = read(message);
    char operation = ofChanges ? ChangeEvents.operationOf(values) : 'c';
    if (operation == 'u' && values[0] == null) {
      throw new BadValueException(
          "It is an update without `before`, which Flink SQL needs. In PostgreSQL, set the table's REPLICA IDENTITY to FULL");
    }
    if (operation == 'u' || operation == 'd') {
      out.collect(row(values[0], operation == 'u' ? RowKind.UPDATE_BEFORE : RowKind.DELETE));
    }
    if (operation != 'd') {
      out.collect(
          row(
              ofChanges ? values[1] : values,
              operation == 'u' ? RowKind.UPDATE_AFTER : RowKind.INSERT));
    }
  }

  private Object[] read(byte[] message) {
    return (Object[]) requireNonNull(requireNonNull(reader).read(message));
  }

  private RowData row(Object values, RowKind kind) {
    // Made only here, since the reader of a key must not count.
    unmatched = unmatched == null ? new UnmatchedRows(requireNonNull(metrics)) : unmatched;
    if (unmatched.isCounting()) {
      unmatched.add(Stream.of((Object[]) values).anyMatch(Objects::nonNull));
    }
    GenericRowData row = conversion.apply(values);
    row.setRowKind(kind);
    return row;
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
