package dev.streamq.connector.source;

import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.config.ClientShutdown;
import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.format.MessageDecoder;
import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.source.enumerator.SilentEnumerator;
import dev.streamq.connector.source.enumerator.TopicEnumerator;
import dev.streamq.connector.source.reader.MemorySourceReader;
import dev.streamq.connector.source.reader.TimedReader;
import dev.streamq.connector.source.reader.TopicReader;
import dev.streamq.connector.source.split.EnumeratorState;
import dev.streamq.connector.source.split.EnumeratorStateSerializer;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.connector.source.split.PartitionSplitSerializer;
import dev.streamq.connector.source.time.EventTime;
import dev.streamq.connector.source.time.SourceClock;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Reads Kafka topics, keeping its offsets in Flink's checkpoints and nowhere else.
 *
 * <pre>{@code
 * TopicSource<TopicMessage> source =
 *     TopicSource.builder(MessageDecoder.raw())
 *         .bootstrapServers("localhost:9092")
 *         .topics("events")
 *         .build();
 * }</pre>
 */
@PublicEvolving
public final class TopicSource<T>
    implements Source<T, PartitionSplit, EnumeratorState>, ResultTypeQueryable<T> {
  private static final long serialVersionUID = 1L;

  private final ReadSettings settings;
  private final MessageDecoder<T> decoder;

  private final @Nullable EventTime<T> eventTime;

  public TopicSource(ReadSettings settings, MessageDecoder<T> decoder) {
    this(settings, decoder, null);
  }

  private TopicSource(
      ReadSettings settings, MessageDecoder<T> decoder, @Nullable EventTime<T> eventTime) {
    this.eventTime = eventTime;
    this.settings = settings;
    this.decoder = decoder;
  }

  public static <T> TopicSourceBuilder<T> builder(MessageDecoder<T> decoder) {
    return new TopicSourceBuilder<>(decoder);
  }

  /**
   * Asks the broker now and returns a source whose start is fixed as offsets. Otherwise the start
   * is looked up when the job starts, and again if the whole job fails before its first checkpoint.
   */
  public TopicSource<T> pinStart() {
    try (TopicAdmin admin = new TopicAdmin(settings.properties())) {
      return new TopicSource<>(admin.pinStart(settings), decoder, eventTime);
    }
  }

  /** A source that emits its own watermarks. Give it to Flink with no watermark strategy. */
  public TopicSource<T> withEventTime(EventTime<T> time) {

    return new TopicSource<>(settings, decoder, time);
  }

  @Override
  public Boundedness getBoundedness() {
    return settings.ends() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<T, PartitionSplit> createReader(SourceReaderContext context)
      throws Exception {
    ClientShutdown.holdOpen(context.getUserCodeClassLoader());
    decoder.open(new DecoderContext(context));
    MemoryCluster memory = MemoryCluster.at(settings.properties()).orElse(null);
    if (memory != null) {
      return new MemorySourceReader<>(memory, settings.topics(), decoder, eventTime, context);
    }
    return eventTime == null
        ? TopicReader.create(settings, decoder, context)
        : new TimedReader<>(settings, decoder, context, eventTime);
  }

  @Override
  public SplitEnumerator<PartitionSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return MemoryCluster.at(settings.properties()).isPresent()
        ? new SilentEnumerator()
        : new TopicEnumerator(context, settings, newClock(), null);
  }

  @Override
  public SplitEnumerator<PartitionSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, EnumeratorState state) {
    return new TopicEnumerator(context, settings, newClock(), state);
  }

  /**
   * A bounded read needs none, since each of its partitions ends and so holds nothing back for
   * long.
   */
  private @Nullable SourceClock newClock() {
    return eventTime == null || settings.ends()
        ? null
        : new SourceClock(eventTime, decoder::readsPartition);
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return new PartitionSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new EnumeratorStateSerializer();
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return decoder.getProducedType();
  }

  private record DecoderContext(SourceReaderContext reader)
      implements DeserializationSchema.InitializationContext {
    @Override
    public MetricGroup getMetricGroup() {
      return reader.metricGroup().addGroup("decoder");
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      return reader.getUserCodeClassLoader();
    }
  }
}
