package dev.streamq.it.conformance;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.Kafka;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code 'connector' = 'topic'} in plain Flink SQL, with no streaming query around it. */
class TopicTableTest {
  @RegisterExtension
  static final MiniClusterExtension FLINK =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(Loopback.configuration())
              .setNumberSlotsPerTaskManager(2)
              .build());

  private final Kafka kafka = Kafka.shared();
  private final String topic = "table-" + UUID.randomUUID();
  private final TableEnvironment tables =
      TableEnvironment.create(EnvironmentSettings.inStreamingMode());

  @BeforeEach
  void createTopic() {
    kafka.create(topic, 1);
  }

  @Test
  void keysAndMetadataGoThereAndBack() throws Exception {
    define(
        "id INT, name STRING, headers MAP<STRING, BYTES> METADATA, written TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', o BIGINT METADATA FROM 'offset' VIRTUAL, p INT METADATA FROM 'partition' VIRTUAL",
        "'value.format' = 'json', 'key.format' = 'csv', 'key.fields' = 'id', 'value.fields-include' = 'EXCEPT_KEY', 'scan.startup.mode' = 'earliest-offset'");
    tables
        .executeSql("INSERT INTO t VALUES (7, 'seven', MAP['h', X'01'], TO_TIMESTAMP_LTZ(5000, 3))")
        .await();

    assertThat(kafka.messages(topic))
        .extracting(
            message -> Kafka.text(message.key()),
            message -> Kafka.text(message.value()),
            ConsumerRecord::timestamp)
        .containsExactly(tuple("7", "{\"name\":\"seven\"}", 5000L));
    assertThat(select("SELECT p, name, o, id, written, headers['h'] FROM t"))
        .containsExactly(Row.of(0, "seven", 0L, 7, Instant.ofEpochMilli(5000), new byte[] {1}));
    assertThat(select("SELECT id FROM t")).containsExactly(Row.of(7));
    assertThat(select("SELECT o FROM t")).containsExactly(Row.of(0L));
  }

  @Test
  void projectionsAndWatermarksArePushedDown() {
    define(
        "a STRING, b STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts",
        "'format' = 'json', 'scan.startup.mode' = 'earliest-offset'");
    kafka.send(topic, "{\"a\":\"x\",\"b\":\"y\",\"ts\":\"2026-01-01 00:00:00\"}");

    assertThat(tables.explainSql("SELECT b, ts FROM t"))
        .containsPattern("TableSourceScan\\(.*project=\\[b, ts\\].*watermark=\\[ts\\]");
    assertThat(select("SELECT b FROM t")).containsExactly(Row.of("y"));
  }

  @Test
  void theRawFormatKeepsEveryValue() {
    define(
        "v BYTES",
        "'format' = 'raw', 'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:1'");
    kafka.send(
        Stream.of(new byte[] {9}, new byte[] {(byte) 0xff}, null, new byte[0])
            .map(value -> new ProducerRecord<byte[], byte[]>(topic, value))
            .toList());

    assertThat(select("SELECT v FROM t"))
        .extracting(row -> row.getField(0))
        .containsExactly(new byte[] {(byte) 0xff}, null, new byte[0]);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "json | {\"v\":\"a\"}",
        "csv | a",
        "debezium-json | {\"op\":\"c\",\"after\":{\"v\":\"a\"}}"
      })
  void otherFormatsGetPastTombstones(String format, String value) {
    define("v STRING", "'format' = '" + format + "', 'scan.startup.mode' = 'earliest-offset'");
    kafka.send(topic, 0, Arrays.asList(value, null, value));

    assertThat(select("SELECT v FROM t")).containsExactly(Row.of("a"), Row.of("a"));
  }

  @Test
  void anEmptyValueIsNoTombstone() {
    define("v STRING", "'format' = 'json', 'scan.startup.mode' = 'earliest-offset'");
    kafka.send(topic, 0, Arrays.asList("{\"v\":\"a\"}", null, "", "{\"v\":\"b\"}"));

    assertThat(select("SELECT v FROM t")).containsExactly(Row.of("a"), Row.of("b"));
  }

  @Test
  void aBoundedReadEndsOnATransactionMarker() {
    define("v STRING", "'format' = 'raw', 'scan.startup.mode' = 'earliest-offset'");
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("transactional.id", topic))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic, Kafka.bytes("committed")));
      producer.commitTransaction();
    }
    eventually(() -> assertThat(kafka.values(topic)).hasSize(1));

    assertThat(select("SELECT v FROM t")).containsExactly(Row.of("committed"));
  }

  @Test
  void aGroupIsRefused() {
    define("v STRING", "'format' = 'raw', 'properties.group.id' = 'g'");

    assertThatThrownBy(() -> select("SELECT v FROM t"))
        .rootCause()
        .hasMessageContaining("'group.id' is refused");
  }

  private void define(String columns, String options) {
    tables.executeSql(
        "CREATE TABLE t (%s) WITH ('connector' = 'topic', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'scan.bounded.mode' = 'latest-offset', %s)"
            .formatted(columns, topic, kafka.address(), options));
  }

  private List<Row> select(String query) {
    return CollectionUtil.iteratorToList(tables.executeSql(query).collect());
  }
}
