package dev.streamq.runtime.table;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.sink.MessageSink;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.error.StreamQException;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.runtime.table.memory.MemoryDatabase;
import dev.streamq.yql.plan.OutputSchema;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.row.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.runtime.connector.sink.SinkRuntimeProviderContext;
import org.apache.flink.table.runtime.connector.source.LookupRuntimeProviderContext;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/** The one place that drives a connector's table source and sink without Flink's planner. */
public final class Tables {
  private Tables() {}

  public static RowType rowType(StoredTable table) {
    return RowType.of(
        table.types().stream()
            .map(type -> LogicalTypeParser.parse(type, Tables.class.getClassLoader()))
            .toArray(LogicalType[]::new),
        table.columns().toArray(String[]::new));
  }

  /** The physical columns of a table that Flink has resolved. */
  public static StoredTable stored(
      ObjectIdentifier name, ResolvedSchema schema, Map<String, String> options) {
    RowType row = (RowType) schema.toPhysicalRowDataType().getLogicalType();
    return new StoredTable(
        name.toList(),
        row.getFieldNames(),
        row.getChildren().stream().map(LogicalType::asSerializableString).toList(),
        schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()),
        new TreeMap<>(options),
        false);
  }

  /** The type of the rows that an operator of Flink SQL emits. Empty for any other operator. */
  public static Optional<RowType> rowTypeOf(TypeInformation<?> type) {
    return type instanceof InternalTypeInfo<?> internal
            && internal.toLogicalType() instanceof RowType row
        ? Optional.of(row)
        : Optional.empty();
  }

  public static boolean isInPostgres(Map<String, String> options) {
    return StockSinks.isJdbc(options)
        && options.getOrDefault("url", "").startsWith("jdbc:postgresql:");
  }

  public static String nameInDatabase(Map<String, String> options) {
    return requireNonNull(options.get("table-name"));
  }

  /** False if the connector came through ADD JAR, and StreamQ's classes from {@code lib}. */
  public static boolean seesJdbcConnector() {
    return Tables.class.getResource(
            "/org/apache/flink/connector/jdbc/core/database/JdbcFactoryLoader.class")
        != null;
  }

  static DynamicTableSource source(
      @Nullable DynamicTableSourceFactory factory,
      StoredTable table,
      Map<String, String> options,
      ClassLoader classLoader) {
    return FactoryUtil.createDynamicTableSource(
        factory,
        identifier(table),
        resolved(table, options),
        Map.of(),
        new Configuration(),
        classLoader,
        true);
  }

  static DynamicTableSource.Context scanContext() {
    return ScanRuntimeProviderContext.INSTANCE;
  }

  /**
   * Returns a lookup function that is not yet opened. With no columns it must find every row, which
   * only the JDBC connector is known to do.
   */
  static LookupFunction lookup(StoredTable table, List<Integer> columns, ClassLoader classLoader) {
    int[][] keys = columns.stream().map(column -> new int[] {column}).toArray(int[][]::new);
    if ((!columns.isEmpty()
            || StockSinks.isJdbc(table.options())
            || MemoryDatabase.holds(table.options()))
        && source(null, table, table.options(), classLoader) instanceof LookupTableSource source
        && source.getLookupRuntimeProvider(new LookupRuntimeProviderContext(keys, false))
            instanceof LookupFunctionProvider provider) {
      return provider.createLookupFunction();
    }
    throw StreamQException.invalid(
        "YQL cannot read the table "
            + table.name()
            + ": it reads tables on Kafka and through 'connector' = 'jdbc'. Write the body in Flink SQL.");
  }

  /** Throws unless the table can be read by these columns. It connects to nothing. */
  public static void checkLookup(
      StoredTable table, List<Integer> columns, ClassLoader classLoader) {
    requireNonNull(lookup(table, columns, classLoader));
  }

  /** Throws unless the connector takes the options. It connects to nothing. */
  public static DynamicTableSink sink(
      StoredTable table, Map<String, String> options, ClassLoader classLoader) {
    return StockSinks.of(
        table.withOptions(options),
        (factory, given) ->
            FactoryUtil.createDynamicTableSink(
                factory,
                identifier(table),
                resolved(table, given),
                Map.of(),
                new Configuration(),
                classLoader,
                true),
        classLoader);
  }

  /**
   * The schemas under which a table on Kafka would write, each with its registry. It connects to
   * nothing.
   */
  public static Map<OutputSchema, RegistryAccess> outputSchemas(StoredTable table) {
    Map<OutputSchema, RegistryAccess> schemas = new LinkedHashMap<>();
    KafkaTable kafka = KafkaTable.of(table.options()).filter(KafkaTable::hasOwnFormat).orElse(null);
    if (kafka != null) {
      Map<String, String> options =
          new KafkaTable(
                  kafka.forWriting(
                      Map.of(ClientProperties.BOOTSTRAP_SERVERS, "unused.invalid:1"), null))
              .forOwnSink();
      DynamicTableSink sink =
          FactoryUtil.createDynamicTableSink(
              new TopicTableFactory(
                  ReadHook.NONE,
                  new TableFormats((registry, schema) -> schemas.put(schema, registry))),
              identifier(table),
              resolved(table, options),
              Map.of(),
              new Configuration(),
              Tables.class.getClassLoader(),
              true);
      // A table with several topics insists on that column.
      ((SupportsWritingMetadata) sink).applyWritableMetadata(List.of("topic"), DataTypes.ROW());
      sink.getSinkRuntimeProvider(new SinkRuntimeProviderContext(false));
    }
    return schemas;
  }

  /**
   * With {@code withHeaders}, which is only for a table on Kafka, a last field has a message's
   * headers.
   */
  public static InternalTypeInfo<RowData> typeInformation(StoredTable table, boolean withHeaders) {
    List<RowType.RowField> fields = new ArrayList<>(rowType(table).getFields());
    if (withHeaders) {
      fields.add(
          new RowType.RowField(
              Row.PARTIAL_HEADER,
              DataTypes.MAP(DataTypes.STRING(), DataTypes.BYTES()).getLogicalType()));
    }
    return InternalTypeInfo.of(new RowType(fields));
  }

  /** The sink of a table on Kafka. */
  public static MessageSink<RowData> messageSink(
      StoredTable table, Map<String, String> options, ClassLoader classLoader) {
    DynamicTableSink sink = sink(table, new KafkaTable(options).forOwnSink(), classLoader);
    return (MessageSink<RowData>)
        ((SinkV2Provider) sink.getSinkRuntimeProvider(new SinkRuntimeProviderContext(false)))
            .createSink();
  }

  /** The sink's state goes under {@code uid}. */
  public static DataStreamSink<?> write(
      DataStream<RowData> converted,
      StoredTable table,
      Map<String, String> options,
      String uid,
      ClassLoader classLoader) {
    DynamicTableSink sink = sink(table, options, classLoader);
    InternalTypeInfo<RowData> type = (InternalTypeInfo<RowData>) converted.getType();
    if (type.toRowSize() > table.columns().size()) {
      ((SupportsWritingMetadata) sink)
          .applyWritableMetadata(List.of("headers"), type.getDataType());
    }
    SinkRuntimeProviderContext context = new SinkRuntimeProviderContext(false);
    DynamicTableSink.SinkRuntimeProvider provider = sink.getSinkRuntimeProvider(context);
    if (provider instanceof SinkV2Provider plain) {
      return converted.sinkTo(plain.createSink()).uid(uid).name(table.name());
    }
    if (provider instanceof SinkFunctionProvider function) {
      return converted.addSink(function.createSinkFunction()).uid(uid).name(table.name());
    }
    if (provider instanceof DataStreamSinkProvider own) {
      return own.consumeDataStream(name -> Optional.of(uid + ":" + name), converted).uid(uid);
    }
    throw StreamQException.invalid(
        "YQL cannot write through the connector of "
            + table.name()
            + ". Write the body in Flink SQL.");
  }

  private static ObjectIdentifier identifier(StoredTable table) {
    return ObjectIdentifier.of(table.path().get(0), table.path().get(1), table.name());
  }

  private static ResolvedCatalogTable resolved(StoredTable table, Map<String, String> options) {
    ResolvedSchema schema =
        new ResolvedSchema(
            rowType(table).getFields().stream()
                .<Column>map(
                    field -> Column.physical(field.getName(), DataTypes.of(field.getType())))
                .toList(),
            List.of(),
            table.primaryKey().isEmpty()
                ? null
                : UniqueConstraint.primaryKey("primary", table.primaryKey()));
    return new ResolvedCatalogTable(
        CatalogTable.newBuilder()
            .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
            .options(options)
            .build(),
        schema);
  }
}
