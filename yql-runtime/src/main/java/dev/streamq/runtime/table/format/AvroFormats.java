package dev.streamq.runtime.table.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.streamq.connector.table.FormatHook;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.yql.plan.MessageFormat;
import dev.streamq.yql.plan.OutputSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.formats.avro.AvroFormatFactory;
import org.apache.flink.formats.avro.AvroFormatOptions;
import org.apache.flink.formats.avro.typeutils.AvroSchemaConverter;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The formats {@code avro}, {@code avro-confluent} and {@code debezium-avro-confluent}, with
 * Flink's options. They are not registered as services, which would clash with a cluster's own
 * copies.
 */
record AvroFormats(BiConsumer<RegistryAccess, OutputSchema> outputs) {
  static final String PLAIN = "avro";
  static final String CHANGES = "debezium-avro-confluent";
  static final Set<String> IDENTIFIERS = Set.of(PLAIN, "avro-confluent", CHANGES);

  private static final List<String> OPTIONS =
      Stream.concat(
              Stream.of(
                  "url",
                  "subject",
                  "schema",
                  "basic-auth.credentials-source",
                  RegistryAccess.USER_INFO,
                  "bearer-auth.credentials-source",
                  RegistryAccess.TOKEN),
              RegistryAccess.STORES.stream())
          .toList();

  DecodingFormat<DeserializationSchema<RowData>> decoding(
      FormatHook.Choice format, DynamicTableFactory.Context table) {
    if (format.identifier().equals(PLAIN)) {
      Configuration options = plainOptions(format);
      // After a bad message, Flink's binary reader misreads the next ones.
      return options.get(AvroFormatOptions.AVRO_ENCODING) == AvroFormatOptions.AvroEncoding.JSON
          ? new AvroFormatFactory().createDecodingFormat(table, options)
          : new Decoding(
              columns -> new AvroRowReader.Source(null, plainSchema(columns, options)), false);
    }
    AvroRowReader.Source registered = new AvroRowReader.Source(registry(options(format)), "");
    return new Decoding(columns -> registered, format.identifier().equals(CHANGES));
  }

  EncodingFormat<SerializationSchema<RowData>> encoding(
      FormatHook.Choice format, DynamicTableFactory.Context table) {
    if (format.identifier().equals(PLAIN)) {
      return new AvroFormatFactory().createEncodingFormat(table, plainOptions(format));
    }
    Map<String, String> options = options(format);
    String topic = table.getCatalogTable().getOptions().getOrDefault("topic", ";");
    if (!options.containsKey("subject") && topic.contains(";")) {
      throw StreamQException.invalid(
          "A table that writes to several topics needs '" + format.identifier() + ".subject'.");
    }
    options.putIfAbsent("subject", topic + (format.isKey() ? "-key" : "-value"));
    return new Encoding(registry(options), options, format.identifier().equals(CHANGES), outputs);
  }

  /** Flink reads and writes milliseconds, whatever unit the schema that it derives has. */
  private static String plainSchema(RowType columns, Configuration options) {
    return AvroSchemaConverter.convertToSchema(
            columns, options.get(AvroFormatOptions.AVRO_TIMESTAMP_LEGACY_MAPPING))
        .toString()
        .replace("timestamp-micros", "timestamp-millis");
  }

  private static Configuration plainOptions(FormatHook.Choice format) {
    Configuration options = Configuration.fromMap(format.options());
    FactoryUtil.validateUnconsumedKeys(
        PLAIN,
        options.keySet(),
        new AvroFormatFactory().optionalOptions().stream().map(ConfigOption::key).collect(toSet()));
    return options;
  }

  /**
   * Under Flink's names of today. Those of Confluent's client, after {@code properties.}, differ
   * only in their punctuation.
   */
  private static Map<String, String> options(FormatHook.Choice format) {
    Map<String, String> options = new HashMap<>();
    format
        .options()
        .forEach(
            (key, value) -> {
              String name =
                  key.replaceFirst("^(?:properties\\.)?(?:schema[-.]registry\\.)?", "")
                      .replace("basic.auth.", "basic-auth.")
                      .replace("bearer.auth.", "bearer-auth.")
                      .replace("user.info", "user-info")
                      .replace("credentials.source", "credentials-source");
              if (!OPTIONS.contains(name) && !key.startsWith("properties.")) {
                throw StreamQException.invalid(
                    "Unknown option '"
                        + key
                        + "' of the format "
                        + format.identifier()
                        + ". Its options are "
                        + String.join(", ", OPTIONS)
                        + ".");
              }
              options.put(name, value);
            });
    if (!options.containsKey("url")) {
      throw StreamQException.invalid(
          "The format "
              + format.identifier()
              + " needs the schema registry's address, as '"
              + format.identifier()
              + ".url'.");
    }
    return options;
  }

  private static RegistryAccess registry(Map<String, String> options) {
    return new RegistryAccess(requireNonNull(options.get("url")), options);
  }

  private record Decoding(Function<RowType, AvroRowReader.Source> source, boolean ofChanges)
      implements ProjectableDecodingFormat<DeserializationSchema<RowData>> {
    @Override
    public DeserializationSchema<RowData> createRuntimeDecoder(
        DynamicTableSource.Context context, DataType physical, int[][] projection) {
      DataType wanted = Projection.of(projection).project(physical);
      RowType columns = (RowType) physical.getLogicalType();
      return new AvroRowReader(
          source.apply(columns),
          columns,
          (RowType) wanted.getLogicalType(),
          ofChanges,
          context.createTypeInformation(wanted));
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ofChanges ? ChangelogMode.all() : ChangelogMode.insertOnly();
    }
  }

  private record Encoding(
      RegistryAccess registry,
      Map<String, String> options,
      boolean ofChanges,
      BiConsumer<RegistryAccess, OutputSchema> outputs)
      implements EncodingFormat<SerializationSchema<RowData>> {
    @Override
    public SerializationSchema<RowData> createRuntimeEncoder(
        DynamicTableSink.Context context, DataType columns) {
      DataType type =
          ofChanges
              ? DataTypes.ROW(
                  DataTypes.FIELD("before", columns.nullable()),
                  DataTypes.FIELD("after", columns.nullable()),
                  DataTypes.FIELD("op", DataTypes.STRING()))
              : columns;
      RowType row = (RowType) type.getLogicalType();
      OutputSchema schema =
          new OutputSchema(
              registry.url(),
              requireNonNull(options.get("subject")),
              MessageFormat.AVRO,
              schemaOf(row).toString(),
              null);
      outputs.accept(registry, schema);
      return new AvroRowWriter(registry, schema, row, ofChanges);
    }

    private Schema schemaOf(RowType row) {
      String given = options.get("schema");
      try {
        if (given != null
            && !AvroSchemaConverter.convertToDataType(given)
                .getLogicalType()
                .copy(true)
                .equals(row.copy(true))) {
          throw StreamQException.invalid(
              "The table's Avro 'schema' is of "
                  + AvroSchemaConverter.convertToDataType(given)
                  + ", and its columns are "
                  + row.asSummaryString()
                  + ". Make them agree.");
        }
        return given == null
            ? AvroSchemaConverter.convertToSchema(row)
            : new Schema.Parser().parse(given);
      } catch (AvroRuntimeException | IllegalArgumentException | UnsupportedOperationException e) {
        throw StreamQException.invalid("Avro cannot hold the table's columns: " + e.getMessage());
      }
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ofChanges ? ChangelogMode.all() : ChangelogMode.insertOnly();
    }
  }
}
