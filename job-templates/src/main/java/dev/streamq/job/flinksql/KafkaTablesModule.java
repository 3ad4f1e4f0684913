package dev.streamq.job.flinksql;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.StockSinks;
import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.format.TableFormats;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;

/** The tables of a query's body. Those on Kafka are read through our connector. */
final class KafkaTablesModule extends TablesModule {
  /** A table is not told which node it is made for, so this option says it. */
  private static final String NODE = "streamq.node";

  private final Function<KafkaCluster, Map<String, String>> clientProperties;
  private final BiFunction<Integer, DynamicTableSink, DynamicTableSink> sinks;
  private final UnaryOperator<Map<String, String>> reveal;
  private final IntFunction<ReadHook> reads;
  private final IntFunction<Optional<String>> transactionalIdPrefixes;

  private KafkaTablesModule(
      Function<KafkaCluster, Map<String, String>> clientProperties,
      UnaryOperator<Map<String, String>> reveal,
      IntFunction<ReadHook> reads,
      IntFunction<Optional<String>> transactionalIdPrefixes,
      BiFunction<Integer, DynamicTableSink, DynamicTableSink> sinks) {
    this.sinks = sinks;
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
        write -> Optional.empty(),
        (node, sink) -> sink);
  }

  static KafkaTablesModule forRunning(FlinkSqlPlan plan, TopicBindings bindings) {
    Map<Integer, FlinkSqlNode> nodes = FlinkSqlNode.byId(plan);
    return new KafkaTablesModule(
        bindings::clientProperties,
        bindings.secrets()::reveal,
        bindings::hook,
        bindings::transactionalIdPrefix,
        (node, sink) -> bindings.bindSink(requireNonNull(nodes.get(node)), sink));
  }

  static void markSinks(FlinkSqlPlan copy) {
    FlinkSqlNode.allOf(copy).stream()
        .filter(FlinkSqlNode::isSink)
        .forEach(
            sink ->
                sink.table()
                    .withObject("/resolvedTable/options")
                    .put(NODE, Integer.toString(sink.id())));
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
    Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
    String node = options.remove(NODE);
    DynamicTableSink sink = declaredSink(context, reveal.apply(options));
    return node == null ? sink : sinks.apply(Integer.valueOf(node), sink);
  }

  private DynamicTableSink declaredSink(
      DynamicTableFactory.Context context, Map<String, String> declared) {
    Map<String, String> options = declared;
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
