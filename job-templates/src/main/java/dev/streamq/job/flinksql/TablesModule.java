package dev.streamq.job.flinksql;

import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.StockSinks;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.format.TableFormats;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;
import org.jspecify.annotations.Nullable;

/**
 * Makes the planner ask us for every table's source and sink. So secrets and data sources are
 * looked up at the last moment, and a query reads tables on Kafka through our connector.
 */
public abstract class TablesModule
    implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String NAME = "streamq";

  /**
   * For Flink's own statements in a session, which use the connector that a table names. Ours
   * stands in for it where it would lack the format.
   */
  public static TablesModule forSession(DataSources sources) {
    return new TablesModule() {
      @Override
      public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
        Map<String, String> options = resolved(context);
        return withOwnFormat(options)
            .map(
                kafka ->
                    source(own(), context, kafka.forReading(TopicOptions.kafkaProperties(options))))
            .orElseGet(() -> source(ownFactory(context), context, options));
      }

      @Override
      public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
        Map<String, String> options = resolved(context);
        return withOwnFormat(options).isEmpty()
            ? sink(ownFactory(context), context, options)
            : StockSinks.of(
                Tables.stored(
                    context.getObjectIdentifier(),
                    context.getCatalogTable().getResolvedSchema(),
                    options),
                (factory, given) -> sink(factory, context, given),
                context.getClassLoader());
      }

      private Optional<KafkaTable> withOwnFormat(Map<String, String> options) {
        return KafkaTable.of(options).filter(KafkaTable::isStock).filter(KafkaTable::hasOwnFormat);
      }

      private TopicTableFactory own() {
        return new TopicTableFactory(ReadHook.NONE, TableFormats.INSTANCE);
      }

      private @Nullable TopicTableFactory ownFactory(DynamicTableFactory.Context context) {
        return TopicTableFactory.IDENTIFIER.equals(
                context.getCatalogTable().getOptions().get(FactoryUtil.CONNECTOR.key()))
            ? own()
            : null;
      }

      private Map<String, String> resolved(DynamicTableFactory.Context context) {
        Map<String, String> options = context.getCatalogTable().getOptions();
        return sources
            .secrets()
            .reveal(
                KafkaTable.of(options)
                    .map(kafka -> kafka.withAddressFrom(sources::clientProperties))
                    .orElse(options));
      }
    };
  }

  static DynamicTableSource source(
      @Nullable DynamicTableSourceFactory factory,
      DynamicTableFactory.Context context,
      Map<String, String> options) {
    return FactoryUtil.createDynamicTableSource(
        factory,
        context.getObjectIdentifier(),
        context.getCatalogTable().copy(options),
        Map.of(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  static DynamicTableSink sink(
      @Nullable DynamicTableSinkFactory factory,
      DynamicTableFactory.Context context,
      Map<String, String> options) {
    return FactoryUtil.createDynamicTableSink(
        factory,
        context.getObjectIdentifier(),
        context.getCatalogTable().copy(options),
        Map.of(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
    return Optional.of(this);
  }

  @Override
  public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
    return Optional.of(this);
  }

  @Override
  public String factoryIdentifier() {
    return NAME;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
