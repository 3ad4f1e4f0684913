package dev.streamq.job.flinksql;

import dev.streamq.connector.source.TopicSource;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.connector.table.TopicTableFactory;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.runtime.table.format.TableFormats;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;

/**
 * The tables of a preview. Those on Kafka are read through our connector, which commits no offsets.
 */
final class PreviewTablesModule extends TablesModule {
  private static final String BOUNDED_MODE = "scan.bounded.mode";

  private final DataSources sources;
  private final boolean follows;
  private final Set<String> topics = new HashSet<>();

  PreviewTablesModule(DataSources sources, boolean follows) {
    this.sources = sources;
    this.follows = follows;
  }

  /** Those of the sources that it has made. */
  Set<String> topics() {
    return topics;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    Map<String, String> options = sources.secrets().reveal(context.getCatalogTable().getOptions());
    KafkaTable kafka = KafkaTable.of(options).orElse(null);
    if (kafka == null) {
      return source(null, context, options);
    }
    topics.addAll(kafka.topics());
    Map<String, String> reading = kafka.forReading(sources.clientProperties(kafka.readCluster()));
    reading
        .keySet()
        .removeIf(key -> key.startsWith("scan.startup.") || key.startsWith("scan.bounded."));
    // A table of the latest value for each key is wrong without its history.
    reading.put(
        TopicOptions.STARTUP_MODE.key(),
        follows && !kafka.isUpsertKafka() ? "latest-offset" : "earliest-offset");
    reading.put(BOUNDED_MODE, follows ? "unbounded" : "latest-offset");
    return source(
        new TopicTableFactory(PreviewTablesModule::open, TableFormats.INSTANCE), context, reading);
  }

  /** Flink moves watermarks by a timer, so the machine's speed would decide which rows are late. */
  private static DataStream<RowData> open(ReadHook.Read read) {
    return read.open(
        new TopicSource<>(read.settings(), read.decoder()),
        new WatermarkAfterEachRow(read.watermarks()),
        read.plannersUid());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    throw new IllegalStateException("A preview writes nothing.");
  }
}
