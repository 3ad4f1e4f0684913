package dev.streamq.connector.table;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.sink.TopicSink;
import dev.streamq.connector.sink.Writing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** A topic table as the planner writes it. */
final class TopicTableSink implements DynamicTableSink, SupportsWritingMetadata {

  /** All that the table's options decide. */
  record Target(
      List<String> topics,
      Map<String, String> properties,
      MessageLayout layout,
      @Nullable EncodingFormat<SerializationSchema<RowData>> keyFormat,
      EncodingFormat<SerializationSchema<RowData>> valueFormat,
      Writing<RowData> writing,
      boolean dropsNullHeaders,
      @Nullable String transactionalIdPrefix,
      @Nullable Integer parallelism) {
    /** Whether each row must say to which topic it goes. */
    boolean hasChoice() {
      return topics.size() != 1 || TopicPatterns.isPattern(topics.get(0));
    }
  }

  private final Target target;
  private List<MessageMetadata> metadata = List.of();

  TopicTableSink(Target target) {
    this.target = target;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return target.layout().upsert()
        ? ChangelogMode.upsert()
        : target.valueFormat().getChangelogMode();
  }

  @Override
  public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
      DynamicTableSink.Context context) {
    if (target.hasChoice() && !metadata.contains(MessageMetadata.TOPIC)) {
      throw new ValidationException(
          "A table that is written needs either one topic, or a METADATA column for 'topic'. It has "
              + target.topics()
              + ".");
    }
    MessageLayout layout = target.layout();
    EncodingFormat<SerializationSchema<RowData>> keyFormat = target.keyFormat();
    RowEncoder encoder =
        new RowEncoder(
            keyFormat == null
                ? null
                : part(
                    keyFormat.createRuntimeEncoder(context, layout.keyType()), layout.keyColumns()),
            part(
                target.valueFormat().createRuntimeEncoder(context, layout.valueType()),
                layout.valueColumns()),
            layout.upsert(),
            DataType.getFieldCount(layout.physicalType()),
            metadata,
            target.topics(),
            target.dropsNullHeaders());
    TopicSink<RowData> sink =
        TopicSink.builder(encoder).properties(target.properties()).topic(target.topics().get(0));
    Optional.ofNullable(target.transactionalIdPrefix()).ifPresent(sink::exactlyOnce);
    return SinkV2Provider.of(sink.build(target.writing()), target.parallelism());
  }

  private RowEncoder.Part part(SerializationSchema<RowData> schema, List<Integer> columns) {
    List<DataType> types = DataType.getFieldDataTypes(target.layout().physicalType());
    return new RowEncoder.Part(
        schema,
        columns.stream()
            .map(
                column ->
                    RowData.createFieldGetter(
                        types.get(column).nullable().getLogicalType(), column))
            .toList());
  }

  @Override
  public Map<String, DataType> listWritableMetadata() {
    Map<String, DataType> types = MessageMetadata.writable();
    if (!target.hasChoice()) {
      types.remove("topic");
    }
    return types;
  }

  @Override
  public void applyWritableMetadata(List<String> keys, DataType consumedType) {
    metadata = keys.stream().map(MessageMetadata::withKey).toList();
  }

  @Override
  public DynamicTableSink copy() {
    TopicTableSink copy = new TopicTableSink(target);
    copy.metadata = metadata;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Topic sink";
  }
}
