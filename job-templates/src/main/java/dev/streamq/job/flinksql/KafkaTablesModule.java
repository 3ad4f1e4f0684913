package dev.streamq.job.flinksql;

import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.StockSinks;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;

/** The tables of a query's body. Those on Kafka are read through our connector. */
final class KafkaTablesModule extends TablesModule {
  private final Function<KafkaCluster, Map<String, String>> clientProperties;
  private final UnaryOperator<Map<String, String>> reveal;
  private final IntFunction<ReadHook> reads;
  private final IntFunction<Optional<String>> transactionalIdPrefixes;

  private KafkaTablesModule(
      Function<KafkaCluster, Map<String, String>> clientProperties,
      UnaryOperator<Map<String, String>> reveal,
      IntFunction<ReadHook> reads,
      IntFunction<Optional<String>> transactionalIdPrefixes) {
    this.clientProperties = clientProperties;
    this.reveal = reveal;
    this.reads = reads;
    this.transactionalIdPrefixes = transactionalIdPrefixes;
  }

  static KafkaTablesModule forCompiling(DataSources sources) {
    return new KafkaTablesModule(
        sources::clientProperties,
        options -> {
          Secrets.requireNoneIn(options);
          return sources.secrets().reveal(options);
        },
        read -> ReadHook.NONE,
        write -> Optional.empty());
  }

  static KafkaTablesModule forRunning(TopicBindings bindings) {
    return new KafkaTablesModule(
        bindings::clientProperties,
        bindings.secrets()::reveal,
        bindings::hook,
        bindings::transactionalIdPrefix);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    Map<String, String> options = reveal.apply(context.getCatalogTable().getOptions());
    KafkaTable kafka = KafkaTable.of(options).orElse(null);
    return kafka == null
        ? source(null, context, options)
        : source(
            new TopicTableFactory(
                kafka.index().map(reads::apply).orElse(ReadHook.NONE), TableFormats.INSTANCE),
            context,
            kafka.forReading(clientProperties.apply(kafka.readCluster())));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    Map<String, String> options = reveal.apply(context.getCatalogTable().getOptions());
    KafkaTable kafka = KafkaTable.of(options).orElse(null);
    if (kafka != null) {
      options =
          kafka.forWriting(
              clientProperties.apply(kafka.write().cluster()),
              kafka.index().flatMap(transactionalIdPrefixes::apply).orElse(null));
    }
    return StockSinks.of(
        Tables.stored(
            context.getObjectIdentifier(), context.getCatalogTable().getResolvedSchema(), options),
        (factory, given) -> sink(factory, context, given),
        context.getClassLoader());
  }
}
