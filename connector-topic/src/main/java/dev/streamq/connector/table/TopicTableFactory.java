package dev.streamq.connector.table;

import dev.streamq.connector.config.ClientProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DelegatingConfiguration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.format.Format;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes sources and sinks for tables with {@code 'connector' = 'topic'}. */
public final class TopicTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String IDENTIFIER = "topic";

  private final ReadHook hook;
  private final FormatHook formats;

  public TopicTableFactory() {
    this(ReadHook.NONE, FormatHook.NONE);
  }

  public TopicTableFactory(ReadHook hook, FormatHook formats) {
    this.formats = formats;
    this.hook = hook;
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        TopicOptions.TOPIC,
        TopicOptions.TOPIC_PATTERN,
        TopicOptions.PARTITIONER,
        TopicOptions.BUFFERED_KEYS,
        TopicOptions.BUFFER_INTERVAL,
        TopicOptions.DROP_NULL_HEADERS,
        FactoryUtil.FORMAT,
        TopicOptions.VALUE_FORMAT,
        TopicOptions.KEY_FORMAT,
        TopicOptions.KEY_FIELDS,
        TopicOptions.KEY_FIELDS_PREFIX,
        TopicOptions.VALUE_FIELDS,
        TopicOptions.STARTUP_MODE,
        TopicOptions.STARTUP_OFFSETS,
        TopicOptions.STARTUP_TIME,
        TopicOptions.BOUNDED_MODE,
        TopicOptions.BOUNDED_OFFSETS,
        TopicOptions.BOUNDED_TIME,
        TopicOptions.DISCOVERY_INTERVAL,
        TopicOptions.GUARANTEE,
        TopicOptions.TRANSACTIONAL_ID_PREFIX,
        FactoryUtil.SOURCE_PARALLELISM,
        FactoryUtil.SINK_PARALLELISM);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context table) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, table);
    ReadableConfig options = helper.getOptions();
    ConfigOption<String> formatOption = valueFormatOption(options);
    DecodingFormat<DeserializationSchema<RowData>> valueFormat =
        decoding(helper, table, formatOption);
    DecodingFormat<DeserializationSchema<RowData>> keyFormat =
        options.getOptional(TopicOptions.KEY_FORMAT).isEmpty()
            ? null
            : decoding(helper, table, TopicOptions.KEY_FORMAT);
    validate(helper, formatOption);
    requirePlainKeyFormat(keyFormat);

    MessageLayout layout = MessageLayout.of(table, options, valueFormat.getChangelogMode());
    RowDecoder.Tombstones tombstones = RowDecoder.Tombstones.SKIP;
    if (layout.upsert()) {
      tombstones = RowDecoder.Tombstones.DELETE;
    } else if (options.get(formatOption).equals("raw")) {
      tombstones = RowDecoder.Tombstones.NULL_ROW;
    }
    FormatHook.Choice value = choice(table, formatOption);

    return new TopicTableSource(
        table.getObjectIdentifier().getObjectName(),
        TopicOptions.readSettings(options, properties(table)),
        new RowDecoding(
            layout,
            keyFormat,
            valueFormat,
            tombstones,
            formats.decoding(value, table).isPresent()
                && Boolean.parseBoolean(
                    value.options().getOrDefault("ignore-parse-errors", "").strip()),
            table.getConfiguration().get(TopicOptions.TIMESTAMP_IS_NOT_NULL)),
        options.get(FactoryUtil.SOURCE_PARALLELISM),
        hook);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context table) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, table);
    ReadableConfig options = helper.getOptions();
    EncodingFormat<SerializationSchema<RowData>> valueFormat =
        encoding(helper, table, valueFormatOption(options));
    EncodingFormat<SerializationSchema<RowData>> keyFormat =
        options.getOptional(TopicOptions.KEY_FORMAT).isEmpty()
            ? null
            : encoding(helper, table, TopicOptions.KEY_FORMAT);
    validate(helper, valueFormatOption(options));
    requirePlainKeyFormat(keyFormat);

    Map<String, String> properties = properties(table);
    ClientProperties.checkForWriting(properties);
    MessageLayout layout = MessageLayout.of(table, options, valueFormat.getChangelogMode());
    return new TopicTableSink(
        new TopicTableSink.Target(
            TopicOptions.topics(options),
            properties,
            layout,
            keyFormat,
            valueFormat,
            TopicOptions.writing(options, layout.upsert(), table.getClassLoader()),
            options.get(TopicOptions.DROP_NULL_HEADERS),
            TopicOptions.transactionalIdPrefix(options),
            options.get(FactoryUtil.SINK_PARALLELISM)));
  }

  private DecodingFormat<DeserializationSchema<RowData>> decoding(
      FactoryUtil.TableFactoryHelper helper,
      DynamicTableFactory.Context table,
      ConfigOption<String> option) {
    FormatHook.Choice format = choice(table, option);
    if (formats.provides(format.identifier())) {
      return formats.decoding(format, table).orElseThrow();
    }
    var stock = helper.discoverDecodingFormat(DeserializationFormatFactory.class, option);
    return formats.decoding(format, table).orElse(stock);
  }

  private EncodingFormat<SerializationSchema<RowData>> encoding(
      FactoryUtil.TableFactoryHelper helper,
      DynamicTableFactory.Context table,
      ConfigOption<String> option) {
    FormatHook.Choice format = choice(table, option);
    if (formats.provides(format.identifier())) {
      return formats.encoding(format, table).orElseThrow();
    }
    var stock = helper.discoverEncodingFormat(SerializationFormatFactory.class, option);
    return format.isKey() ? stock : formats.encoding(format, table).orElse(stock);
  }

  private void validate(FactoryUtil.TableFactoryHelper helper, ConfigOption<String> valueFormat) {
    List<String> checkedElsewhere = new ArrayList<>(List.of(TopicOptions.PROPERTIES_PREFIX));
    for (ConfigOption<String> option : List.of(valueFormat, TopicOptions.KEY_FORMAT)) {
      helper
          .getOptions()
          .getOptional(option)
          .filter(formats::provides)
          .ifPresent(format -> checkedElsewhere.add(FactoryUtil.getFormatPrefix(option, format)));
    }
    helper.validateExcept(checkedElsewhere.toArray(String[]::new));
  }

  private static FormatHook.Choice choice(
      DynamicTableFactory.Context table, ConfigOption<String> option) {
    Configuration all = Configuration.fromMap(table.getCatalogTable().getOptions());
    String identifier = all.get(option);
    return new FormatHook.Choice(
        identifier,
        new DelegatingConfiguration(all, FactoryUtil.getFormatPrefix(option, identifier)).toMap(),
        option.equals(TopicOptions.KEY_FORMAT));
  }

  private static ConfigOption<String> valueFormatOption(ReadableConfig options) {
    boolean shortForm = options.getOptional(FactoryUtil.FORMAT).isPresent();
    if (shortForm == options.getOptional(TopicOptions.VALUE_FORMAT).isPresent()) {
      throw new ValidationException(
          "A topic table needs either 'format' or 'value.format', such as 'format' = 'json'.");
    }
    return shortForm ? FactoryUtil.FORMAT : TopicOptions.VALUE_FORMAT;
  }

  private static void requirePlainKeyFormat(@Nullable Format keyFormat) {
    if (keyFormat != null && !keyFormat.getChangelogMode().containsOnly(RowKind.INSERT)) {
      throw new ValidationException(
          "'key.format' cannot be a changelog format. Use one such as 'json' or 'raw'.");
    }
  }

  private static Map<String, String> properties(DynamicTableFactory.Context table) {
    Map<String, String> properties =
        TopicOptions.kafkaProperties(table.getCatalogTable().getOptions());
    table
        .getConfiguration()
        .getOptional(TopicOptions.DEFAULT_CLUSTER)
        .ifPresent(address -> properties.putIfAbsent(ClientProperties.BOOTSTRAP_SERVERS, address));
    return properties;
  }
}
