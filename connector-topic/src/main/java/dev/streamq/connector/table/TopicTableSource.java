package dev.streamq.connector.table;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** A topic table as the planner reads it. */
final class TopicTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsWatermarkPushDown,
        MessageTable {
  private final String name;
  private final ReadSettings settings;
  private final RowDecoding decoding;
  private final @Nullable Integer parallelism;
  private final ReadHook hook;

  private List<Integer> physicalColumns;
  private List<String> metadataKeys = List.of();
  private DataType producedType;
  private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

  TopicTableSource(
      String name,
      ReadSettings settings,
      RowDecoding decoding,
      @Nullable Integer parallelism,
      ReadHook hook) {
    this.name = name;
    this.settings = settings;
    this.decoding = decoding;
    this.parallelism = parallelism;
    this.hook = hook;
    this.producedType = decoding.layout().physicalType();
    this.physicalColumns =
        IntStream.range(0, DataType.getFieldCount(producedType)).boxed().toList();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return decoding.changelogMode();
  }

  @Override
  public ScanTableSource.ScanRuntimeProvider getScanRuntimeProvider(
      ScanTableSource.ScanContext context) {
    MessageDecoder<RowData> decoder = decoder(context);
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        return hook.bind(
            new ReadHook.Read(
                env,
                name,
                settings,
                decoder,
                watermarks,
                parallelism,
                provider.generateUid("topic").orElse(null)));
      }

      @Override
      public boolean isBounded() {
        return settings.stop() != null;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return Optional.ofNullable(parallelism);
      }
    };
  }

  @Override
  public ReadSettings settings() {
    return settings;
  }

  @Override
  public MessageDecoder<RowData> decoder(DynamicTableSource.Context context) {
    return decoding.decoder(context, physicalColumns, metadataKeys, producedType);
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType type) {
    // The indexes refer to the columns left by any earlier projection.
    physicalColumns = Arrays.stream(fields).map(path -> physicalColumns.get(path[0])).toList();
    producedType = type;
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return decoding.metadata();
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType type) {
    metadataKeys = List.copyOf(keys);
    producedType = type;
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public DynamicTableSource copy() {
    TopicTableSource copy = new TopicTableSource(name, settings, decoding, parallelism, hook);
    copy.physicalColumns = physicalColumns;
    copy.metadataKeys = metadataKeys;
    copy.producedType = producedType;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Topic source";
  }
}
