package dev.streamq.connector.table;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.connector.format.MessageEncoder;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Builds a message from a table's row. */
final class RowEncoder implements MessageEncoder<RowData> {
  private static final long serialVersionUID = 1L;

  /** The key or the value: some of a row's columns, in a format. */
  record Part(SerializationSchema<RowData> schema, List<RowData.FieldGetter> columns)
      implements Serializable {
    byte @Nullable [] encode(RowData row, RowKind kind) {
      GenericRowData part = new GenericRowData(kind, columns.size());
      for (int i = 0; i < columns.size(); i++) {
        part.setField(i, columns.get(i).getFieldOrNull(row));
      }
      return schema.serialize(part);
    }
  }

  private final @Nullable Part key;
  private final Part value;
  private final boolean upsert;
  private final List<String> topics;
  private final Set<String> allowedTopics = new HashSet<>();
  private final boolean dropsNullHeaders;
  private final int topicAt;
  private final int timestampAt;
  private final int headerMapAt;
  private final int headerListAt;

  /** The metadata columns follow the {@code physicalCount} physical ones. */
  RowEncoder(
      @Nullable Part key,
      Part value,
      boolean upsert,
      int physicalCount,
      List<MessageMetadata> metadata,
      List<String> topics,
      boolean dropsNullHeaders) {
    this.topics = topics;
    this.dropsNullHeaders = dropsNullHeaders;
    this.key = key;
    this.value = value;
    this.upsert = upsert;
    ToIntFunction<MessageMetadata> position =
        wanted -> metadata.contains(wanted) ? physicalCount + metadata.indexOf(wanted) : -1;
    this.topicAt = position.applyAsInt(MessageMetadata.TOPIC);
    this.timestampAt = position.applyAsInt(MessageMetadata.TIMESTAMP);
    this.headerMapAt = position.applyAsInt(MessageMetadata.HEADERS);
    this.headerListAt = position.applyAsInt(MessageMetadata.HEADER_LIST);
  }

  @Override
  public void open(SerializationSchema.InitializationContext context) throws Exception {
    if (key != null) {
      key.schema().open(context);
    }
    value.schema().open(context);
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(String topic, RowData row) {
    RowKind kind = row.getRowKind();
    boolean deletes = upsert && (kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE);
    ProducerRecord<byte[], byte[]> message =
        new ProducerRecord<>(
            topicAt < 0 ? topic : topicOf(row),
            null,
            has(row, timestampAt) ? row.getTimestamp(timestampAt, 3).getMillisecond() : null,
            key == null ? null : key.encode(row, RowKind.INSERT),
            deletes ? null : value.encode(row, upsert ? RowKind.INSERT : kind));
    if (has(row, headerMapAt)) {
      addHeaders(row.getMap(headerMapAt), message);
    }
    if (has(row, headerListAt)) {
      addHeaders(row.getArray(headerListAt), message);
    }
    return message;
  }

  private String topicOf(RowData row) {
    String topic = row.isNullAt(topicAt) ? null : row.getString(topicAt).toString();
    if (topic == null || !(allowedTopics.contains(topic) || TopicPatterns.cover(topics, topic))) {
      throw new IllegalArgumentException(
          "its topic is "
              + (topic == null ? "NULL" : "'" + topic + "'")
              + ", and the table has "
              + String.join(", ", topics));
    }
    allowedTopics.add(topic);
    return topic;
  }

  private void addHeaders(MapData headers, ProducerRecord<byte[], byte[]> message) {
    ArrayData names = headers.keyArray();
    ArrayData values = headers.valueArray();
    for (int i = 0; i < headers.size(); i++) {
      if (!dropsNullHeaders || !(names.isNullAt(i) || values.isNullAt(i))) {
        message
            .headers()
            .add(
                headerName(names.isNullAt(i) ? null : names.getString(i)),
                values.isNullAt(i) ? null : values.getBinary(i));
      }
    }
  }

  private static void addHeaders(ArrayData headers, ProducerRecord<byte[], byte[]> message) {
    for (int i = 0; i < headers.size(); i++) {
      RowData header = headers.isNullAt(i) ? new GenericRowData(2) : headers.getRow(i, 2);
      message
          .headers()
          .add(
              headerName(header.isNullAt(0) ? null : header.getString(0)),
              header.isNullAt(1) ? null : header.getBinary(1));
    }
  }

  private static String headerName(@Nullable StringData name) {
    if (name == null) {
      throw new IllegalArgumentException("the name of a header is NULL");
    }
    return name.toString();
  }

  private static boolean has(RowData row, int position) {
    return position >= 0 && !row.isNullAt(position);
  }
}
