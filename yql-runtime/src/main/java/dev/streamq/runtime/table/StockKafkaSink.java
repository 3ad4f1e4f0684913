package dev.streamq.runtime.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/**
 * The table sink of Flink's Kafka connector as the planner sees it, which writes with ours. A body
 * therefore has the plan and the uids that it would have in Flink.
 */
record StockKafkaSink(DynamicTableSink stock, DynamicTableSink writer)
    implements DynamicTableSink, SupportsWritingMetadata {
  /** The name from which Flink's Kafka connector makes the uid of a sink that buffers. */
  private static final String BUFFERED = "upsert-kafka";

  @Override
  public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
      DynamicTableSink.Context context) {
    DynamicTableSink.SinkRuntimeProvider provider = writer.getSinkRuntimeProvider(context);
    if (!(stock.getSinkRuntimeProvider(context) instanceof DataStreamSinkProvider)) {
      return provider;
    }
    SinkV2Provider own = (SinkV2Provider) provider;
    return new DataStreamSinkProvider() {
      @Override
      public DataStreamSink<?> consumeDataStream(ProviderContext uids, DataStream<RowData> rows) {
        DataStreamSink<RowData> sink = rows.sinkTo(own.createSink()).name(uids.getName());
        uids.generateUid(BUFFERED).ifPresent(sink::uid);
        own.getParallelism().ifPresent(sink::setParallelism);
        return sink;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return own.getParallelism();
      }
    };
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return stock.getChangelogMode(requested);
  }

  @Override
  public Map<String, DataType> listWritableMetadata() {
    return ((SupportsWritingMetadata) stock).listWritableMetadata();
  }

  @Override
  public void applyWritableMetadata(List<String> keys, DataType consumedType) {
    ((SupportsWritingMetadata) writer).applyWritableMetadata(keys, consumedType);
  }

  @Override
  public DynamicTableSink copy() {
    return new StockKafkaSink(stock.copy(), writer.copy());
  }

  @Override
  public String asSummaryString() {
    return stock.asSummaryString();
  }
}
