package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.format.UnmatchedRows;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * One of Flink's text formats, which is asked only for the text of each field. Its own conversions
 * would cut 2.9 to 2, read "yes" as false, and make NULL of a number with too many digits.
 */
final class CheckedFormat implements ProjectableDecodingFormat<DeserializationSchema<RowData>> {
  /** Flink's JSON reader keeps all digits of a number only if the row has a DECIMAL. */
  private static final DataTypes.Field KEEPS_DIGITS =
      DataTypes.FIELD("streamq$digits", DataTypes.DECIMAL(1, 0));

  private final DecodingFormat<DeserializationSchema<RowData>> stock;
  private final MessageParts parts;
  private final boolean nullIfUnfit;
  private List<String> metadataKeys = List.of();

  CheckedFormat(
      DecodingFormat<DeserializationSchema<RowData>> stock,
      MessageParts parts,
      boolean nullIfUnfit) {
    this.stock = stock;
    this.parts = parts;
    this.nullIfUnfit = nullIfUnfit;
  }

  @Override
  public DeserializationSchema<RowData> createRuntimeDecoder(
      DynamicTableSource.Context context, DataType physical, int[][] projection) {
    List<DataTypes.Field> asked =
        new ArrayList<>(
            DataType.getFields(DataTypes.of(TextRows.asText(physical.getLogicalType()))));
    List<int[]> columns = new ArrayList<>(List.of(projection));
    DataType wanted = Projection.of(projection).project(physical);
    if (parts instanceof MessageParts.Json
        && LogicalTypeChecks.hasNested(
            wanted.getLogicalType(), part -> part.is(LogicalTypeRoot.DECIMAL))) {
      columns.add(new int[] {asked.size()});
      asked.add(KEEPS_DIGITS);
    }
    List<DataTypes.Field> produced = new ArrayList<>(DataType.getFields(wanted));
    List<RowData.FieldGetter> metadata = new ArrayList<>();
    for (String key : metadataKeys) {
      DataType type = requireNonNull(listReadableMetadata().get(key));
      produced.add(DataTypes.FIELD("streamq$" + key, type));
      metadata.add(
          RowData.createFieldGetter(
              type.nullable().getLogicalType(), columns.size() + metadata.size()));
    }
    DataType all = DataTypes.ROW(asked).notNull();
    int[][] paths = columns.toArray(int[][]::new);
    return new Decoder(
        stock instanceof ProjectableDecodingFormat<DeserializationSchema<RowData>> projecting
            ? projecting.createRuntimeDecoder(context, all, paths)
            : stock.createRuntimeDecoder(context, Projection.of(paths).project(all)),
        (RowType) wanted.getLogicalType(),
        (RowType) physical.getLogicalType(),
        metadata,
        parts,
        nullIfUnfit,
        context.createTypeInformation(DataTypes.ROW(produced)));
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return stock.listReadableMetadata();
  }

  @Override
  public void applyReadableMetadata(List<String> keys) {
    metadataKeys = List.copyOf(keys);
    stock.applyReadableMetadata(keys);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return stock.getChangelogMode();
  }

  private static final class Decoder implements DeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;

    private final DeserializationSchema<RowData> text;
    private final RowType type;
    private final RowType declared;
    private final List<RowData.FieldGetter> metadata;
    private final MessageParts parts;
    private final boolean nullIfUnfit;
    private final TypeInformation<RowData> producedType;
    private transient @Nullable Function<RowData, GenericRowData> conversion;
    private transient @Nullable Function<byte[], List<byte[]>> cutter;
    private transient @Nullable UnmatchedRows unmatched;

    Decoder(
        DeserializationSchema<RowData> text,
        RowType type,
        RowType declared,
        List<RowData.FieldGetter> metadata,
        MessageParts parts,
        boolean nullIfUnfit,
        TypeInformation<RowData> producedType) {
      this.text = text;
      this.type = type;
      this.declared = declared;
      this.metadata = metadata;
      this.parts = parts;
      this.nullIfUnfit = nullIfUnfit;
      this.producedType = producedType;
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
      text.open(context);
      conversion = new TextRows(nullIfUnfit).rows(type, "");
      cutter = parts.cutter(declared);
      unmatched =
          parts instanceof MessageParts.Json ? new UnmatchedRows(context.getMetricGroup()) : null;
    }

    /** For a key, which is a single row. */
    @Override
    public @Nullable RowData deserialize(byte[] message) throws IOException {
      List<RowData> rows = new ArrayList<>(1);
      deserialize(message, new ListCollector<>(rows));
      if (rows.size() > 1) {
        throw new BadValueException("Its key holds several rows");
      }
      return rows.isEmpty() ? null : rows.get(0);
    }

    @Override
    public void deserialize(byte[] message, Collector<RowData> out) throws IOException {
      List<RowData> rows = new ArrayList<>(2);
      List<byte[]> pieces = requireNonNull(cutter).apply(message);
      if (pieces.isEmpty() && parts instanceof MessageParts.Csv csv && !csv.hasComments()) {
        throw new BadValueException("It holds no line of CSV");
      }
      for (byte[] piece : pieces) {
        if (parts instanceof MessageParts.Csv) {
          rows.add(line(piece));
        } else {
          text.deserialize(piece, new ListCollector<>(rows));
          noteKeysOf(piece);
        }
      }
      rows.forEach(row -> out.collect(converted(row)));
    }

    /** The event has been made plain, so its keys are spelled as the columns are. */
    private void noteKeysOf(byte[] event) {
      if (unmatched != null && unmatched.isCounting()) {
        String json = Texts.string(event);
        unmatched.add(
            declared.getFieldNames().stream()
                .anyMatch(name -> json.contains(Quoting.string(name) + ":")));
      }
    }

    private RowData line(byte[] line) throws IOException {
      RowData row = text.deserialize(line);
      if (row == null) {
        throw new BadValueException("It is no line of CSV with the table's columns");
      }
      return row;
    }

    private RowData converted(RowData row) {
      GenericRowData columns = requireNonNull(conversion).apply(row);
      return metadata.isEmpty()
          ? columns
          : new JoinedRowData(
              row.getRowKind(),
              columns,
              GenericRowData.of(
                  metadata.stream().map(getter -> getter.getFieldOrNull(row)).toArray()));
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
}
