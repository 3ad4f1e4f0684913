package dev.streamq.runtime.table.format;

import dev.streamq.connector.table.FormatHook;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.plan.OutputSchema;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Puts our readers and writers in the place of Flink's text formats, whose options Flink has
 * checked by then, and provides the Avro formats.
 */
public final class TableFormats implements FormatHook {
  public static final TableFormats INSTANCE = new TableFormats((registry, schema) -> {});
  private static final String IGNORE_ERRORS = "ignore-parse-errors";
  private static final String PLAIN_DECIMALS = "encode.decimal-as-plain-number";
  private static final Set<String> CHANGE_EVENTS =
      Set.of("debezium-json", "canal-json", "maxwell-json", "ogg-json");

  private final AvroFormats avro;

  /** {@code outputs} learns of each schema under which a table would write. */
  public TableFormats(BiConsumer<RegistryAccess, OutputSchema> outputs) {
    avro = new AvroFormats(outputs);
  }

  @Override
  public boolean provides(String identifier) {
    return AvroFormats.IDENTIFIERS.contains(identifier);
  }

  @Override
  public Optional<DecodingFormat<DeserializationSchema<RowData>>> decoding(
      FormatHook.Choice format, DynamicTableFactory.Context table) {
    if (provides(format.identifier())) {
      return Optional.of(avro.decoding(format, table));
    }
    boolean lenient = isOn(format, IGNORE_ERRORS);
    if (format.identifier().equals("json")) {
      return Optional.of(
          new JsonDecoding(isOn(format, "fail-on-missing-field"), lenient, format.isKey()));
    }
    boolean isCsv = format.identifier().equals("csv");
    if (!isCsv && !CHANGE_EVENTS.contains(format.identifier())) {
      return Optional.empty();
    }
    Configuration options = Configuration.fromMap(format.options());
    if (!isCsv) {
      // The source skips such messages itself, so that they are reported.
      options.removeKey(IGNORE_ERRORS);
    }
    var stock =
        FactoryUtil.discoverFactory(
            table.getClassLoader(), DeserializationFormatFactory.class, format.identifier());
    return Optional.of(
        new CheckedFormat(
            stock.createDecodingFormat(table, options),
            isCsv
                ? MessageParts.Csv.of(format)
                : new MessageParts.Json(isOn(format, "schema-include")),
            lenient));
  }

  @Override
  public Optional<EncodingFormat<SerializationSchema<RowData>>> encoding(
      FormatHook.Choice format, DynamicTableFactory.Context table) {
    if (provides(format.identifier())) {
      return Optional.of(avro.encoding(format, table));
    }
    if (CHANGE_EVENTS.contains(format.identifier())) {
      Configuration options = Configuration.fromMap(format.options());
      options.setString(PLAIN_DECIMALS, "true");
      return Optional.of(
          FactoryUtil.discoverFactory(
                  table.getClassLoader(), SerializationFormatFactory.class, format.identifier())
              .createEncodingFormat(table, options));
    }
    if (!format.identifier().equals("json")) {
      return Optional.empty();
    }
    Map<String, String> options = format.options();
    return Optional.of(
        new JsonEncoding(
            new JsonRowWriter.Style(
                "ISO-8601".equals(options.get("timestamp-format.standard")),
                isOn(format, "encode.ignore-null-fields"),
                JsonRowWriter.NullKeys.valueOf(
                    options.getOrDefault("map-null-key.mode", "FAIL").toUpperCase(Locale.ROOT)),
                options.getOrDefault("map-null-key.literal", "null"))));
  }

  static boolean isOn(FormatHook.Choice format, String option) {
    return Boolean.parseBoolean(format.options().getOrDefault(option, "").strip());
  }

  static StreamQException notInJson(LogicalType type) {
    return StreamQException.invalid(
        "JSON cannot hold a column of type " + type.asSummaryString() + ".");
  }

  static void requireStringKeys(LogicalType map) {
    if (!map.getChildren().get(0).is(LogicalTypeFamily.CHARACTER_STRING)) {
      throw notInJson(map);
    }
  }

  /** Flink's conversions cast the array itself to the class of its elements. */
  static ArrayData array(LogicalType element, List<@Nullable Object> items) {
    return new GenericArrayData(
        items.toArray(
            (Object[]) Array.newInstance(LogicalTypeUtils.toInternalConversionClass(element), 0)));
  }

  private record JsonDecoding(boolean needsEveryField, boolean nullIfUnfit, boolean isKey)
      implements ProjectableDecodingFormat<DeserializationSchema<RowData>> {
    @Override
    public DeserializationSchema<RowData> createRuntimeDecoder(
        DynamicTableSource.Context context, DataType physical, int[][] projection) {
      DataType type = Projection.of(projection).project(physical);
      return new JsonRowReader(
          (RowType) type.getLogicalType(),
          (RowType) physical.getLogicalType(),
          context.createTypeInformation(type),
          needsEveryField,
          nullIfUnfit,
          isKey);
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }
  }

  private record JsonEncoding(JsonRowWriter.Style style)
      implements EncodingFormat<SerializationSchema<RowData>> {
    @Override
    public SerializationSchema<RowData> createRuntimeEncoder(
        DynamicTableSink.Context context, DataType type) {
      return new JsonRowWriter((RowType) type.getLogicalType(), style);
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }
  }
}
