package dev.streamq.connector.table;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The parts of a message that a table can declare as METADATA columns. */
enum MessageMetadata {
  TOPIC("topic", DataTypes.STRING().notNull(), true),
  PARTITION("partition", DataTypes.INT().notNull(), false),
  OFFSET("offset", DataTypes.BIGINT().notNull(), false),
  LEADER_EPOCH("leader-epoch", DataTypes.INT(), false),
  TIMESTAMP("timestamp", DataTypes.TIMESTAMP_LTZ(3), true),
  TIMESTAMP_TYPE("timestamp-type", DataTypes.STRING().notNull(), false),
  HEADERS("headers", DataTypes.MAP(DataTypes.STRING(), DataTypes.BYTES()).notNull(), true),
  /** Unlike the map, keeps the headers' order and repeated names. */
  HEADER_LIST(
      "header-list",
      DataTypes.ARRAY(
              DataTypes.ROW(
                  DataTypes.FIELD("name", DataTypes.STRING()),
                  DataTypes.FIELD("value", DataTypes.BYTES())))
          .notNull(),
      true);

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // DataType is immutable, only not annotated as such.
  private final DataType type;

  private final boolean writable;

  MessageMetadata(String key, DataType type, boolean writable) {
    this.key = key;
    this.type = type;
    this.writable = writable;
  }

  static MessageMetadata withKey(String key) {
    return Arrays.stream(values())
        .filter(metadata -> metadata.key.equals(key))
        .findFirst()
        .orElseThrow();
  }

  static Map<String, DataType> readable() {
    Map<String, DataType> types = new LinkedHashMap<>();
    Arrays.stream(values()).forEach(metadata -> types.put(metadata.key, metadata.type));
    return types;
  }

  static Map<String, DataType> writable() {
    Map<String, DataType> types = new LinkedHashMap<>();
    Arrays.stream(values())
        .filter(metadata -> metadata.writable)
        .forEach(metadata -> types.put(metadata.key, metadata.type.nullable()));
    return types;
  }

  @Nullable Object read(ConsumerRecord<byte[], byte[]> message) {
    return switch (this) {
      case TOPIC -> StringData.fromString(message.topic());
      case PARTITION -> message.partition();
      case OFFSET -> message.offset();
      case LEADER_EPOCH -> message.leaderEpoch().orElse(null);
      case TIMESTAMP ->
          message.timestamp() < 0 ? null : TimestampData.fromEpochMillis(message.timestamp());
      case TIMESTAMP_TYPE -> StringData.fromString(message.timestampType().toString());
      case HEADERS -> headerMap(message);
      case HEADER_LIST ->
          new GenericArrayData(
              Arrays.stream(message.headers().toArray())
                  .map(
                      header ->
                          GenericRowData.of(StringData.fromString(header.key()), header.value()))
                  .toArray());
    };
  }

  private static MapData headerMap(ConsumerRecord<byte[], byte[]> message) {
    Map<StringData, byte[]> headers = new LinkedHashMap<>();
    message
        .headers()
        .forEach(header -> headers.put(StringData.fromString(header.key()), header.value()));
    return new GenericMapData(headers);
  }
}
