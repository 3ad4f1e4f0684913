package dev.streamq.flinksql;

import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.KafkaCluster;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.TopicBindings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;

/**
 * Makes the planner ask us for every table's source and sink, so that tables on Kafka are read
 * through our connector.
 */
final class KafkaTablesModule
    implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final String NAME = "streamq";

  private final Function<KafkaCluster, Map<String, String>> clientProperties;
  private final IntFunction<ReadHook> reads;
  private final IntFunction<Optional<String>> transactionalIdPrefixes;

  private KafkaTablesModule(
      Function<KafkaCluster, Map<String, String>> clientProperties,
      IntFunction<ReadHook> reads,
      IntFunction<Optional<String>> transactionalIdPrefixes) {
    this.clientProperties = clientProperties;
    this.reads = reads;
    this.transactionalIdPrefixes = transactionalIdPrefixes;
  }

  static KafkaTablesModule forCompiling(DataSources sources) {
    return new KafkaTablesModule(
        sources::clientProperties, read -> ReadHook.NONE, write -> Optional.empty());
  }

  static KafkaTablesModule forRunning(QueryPlan plan, TopicBindings bindings) {
    return new KafkaTablesModule(
        bindings::clientProperties, bindings::hook, bindings::transactionalIdPrefix);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    ResolvedCatalogTable table = context.getCatalogTable();
    DynamicTableSourceFactory factory = null;
    KafkaTable kafka = KafkaTable.of(table.getOptions()).orElse(null);
    if (kafka != null) {
      table = table.copy(kafka.forReading(clientProperties.apply(kafka.readCluster())));
      factory = new TopicTableFactory(kafka.index().map(reads::apply).orElse(ReadHook.NONE));
    }
    return FactoryUtil.createDynamicTableSource(
        factory,
        context.getObjectIdentifier(),
        table,
        Map.of(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    ResolvedCatalogTable table = context.getCatalogTable();
    KafkaTable kafka = KafkaTable.of(table.getOptions()).orElse(null);
    if (kafka != null) {
      table =
          table.copy(
              kafka.forWriting(
                  clientProperties.apply(kafka.write().cluster()),
                  kafka.index().flatMap(transactionalIdPrefixes::apply).orElse(null)));
    }
    DynamicTableSink sink =
        FactoryUtil.createDynamicTableSink(
            null,
            context.getObjectIdentifier(),
            table,
            Map.of(),
            context.getConfiguration(),
            context.getClassLoader(),
            context.isTemporary());
    return StockSinks.guard(sink, table.getOptions());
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
