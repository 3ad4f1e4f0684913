package dev.streamq.it.formats;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Postgres;
import dev.streamq.standalone.embedded.Ports;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The events of a real Debezium on a real PostgreSQL, in each of the forms that Kafka Connect gives
 * them.
 */
@Tag("postgres")
@Tag("registry")
class DebeziumTest extends EngineTest {
  private static final List<SourceRecord> EVENTS = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void capture() throws Exception {
    Postgres database = Postgres.shared();
    database.sql(
        """
        CREATE TABLE riders (id int PRIMARY KEY, name text NOT NULL, fare numeric(8, 2), share numeric, born date, due timestamp, seen timestamptz, wakes time);
        ALTER TABLE riders REPLICA IDENTITY FULL;
        INSERT INTO riders VALUES (1, 'first', -12.34, 0.125, '1931-05-06', '9999-12-31 23:59:59.123456', '2026-01-01 01:00+01', '06:30:01')""");
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "name",
            "riders",
            "connector.class",
            "io.debezium.connector.postgresql.PostgresConnector",
            "offset.storage",
            "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "topic.prefix",
            "bus",
            "plugin.name",
            "pgoutput",
            "table.include.list",
            "public.riders",
            "publication.autocreate.mode",
            "filtered",
            "slot.drop.on.stop",
            "true"));
    settings.putAll(
        Map.of(
            "database.hostname",
            Ports.HOST,
            "database.port",
            Integer.toString(database.port()),
            "database.user",
            "streamq",
            "database.dbname",
            "postgres"));
    try (var debezium =
        DebeziumEngine.create(Connect.class)
            .using(settings)
            .notifying(event -> EVENTS.add(event.value()))
            .build()) {
      new Thread(debezium, "debezium").start();
      eventually(() -> assertThat(EVENTS).hasSize(1));
      database.sql(
          "UPDATE riders SET name = 'renamed', fare = 5; INSERT INTO riders (id, name) VALUES (2, 'second'); DELETE FROM riders WHERE id = 2");
      eventually(() -> assertThat(EVENTS).as("four changes and a tombstone").hasSize(5));
    }
  }

  private void send(String form) {
    AvroData avro = new AvroData(10);
    try (JsonConverter values = new JsonConverter();
        JsonConverter keys = new JsonConverter()) {
      values.configure(Map.of("schemas.enable", form.equals("wrapped")), false);
      keys.configure(Map.of("schemas.enable", form.equals("wrapped")), true);
      kafka.send(
          EVENTS.stream()
              .map(
                  event ->
                      form.equals("avro")
                          ? new ProducerRecord<>(
                              in,
                              avro(avro, "-key", event.keySchema(), event.key()),
                              avro(avro, "-value", event.valueSchema(), event.value()))
                          : new ProducerRecord<>(
                              in,
                              keys.fromConnectData(in, event.keySchema(), event.key()),
                              values.fromConnectData(in, event.valueSchema(), event.value())))
              .toList());
    }
  }

  private byte[] avro(
      AvroData avro, String suffix, org.apache.kafka.connect.data.Schema schema, Object value) {
    return value == null
        ? null
        : AvroMessages.framed(
            in + suffix, avro.fromConnectSchema(schema), avro.fromConnectData(schema, value));
  }

  @ParameterizedTest
  @ValueSource(strings = {"wrapped", "avro"})
  void yqlReadsEveryTypeWithTheColumnsThatDescribeFinds(String form) {
    send(form);
    Map<String, String> described = sql.run("DESCRIBE TOPIC $in").get(0);
    String with =
        form.equals("avro")
            ? "FORMAT = debezium_avro, KEY_FORMAT = avro"
            : "FORMAT = debezium_json, KEY_FORMAT = json_each_row, KEY_SCHEMA = (id Int32), SCHEMA = "
                + described.get("schema");
    assertThat(described)
        .containsEntry("format", form.equals("avro") ? "debezium_avro" : "debezium_json");
    assertThat(sql.run(described.get("statement"))).hasSize(4);
    sql.run(
        create(
            OFTEN + ", READ_FROM = EARLIEST",
            "DO BEGIN INSERT INTO $out SELECT __op, __key.id AS k, __before.name AS was, * FROM $in WITH ("
                + with
                + ") END DO"));
    String rest =
        "'share':0.125,'born':'1931-05-06','due':'9999-12-31T23:59:59.123456Z','seen':'2026-01-01T00:00:00Z','wakes':'PT6H30M1S'}";
    String second =
        "'id':2,'name':'second','fare':null,'share':null,'born':null,'due':null,'seen':null,'wakes':null}";
    awaitOutput(
        Stream.of(
                "{'__op':'r','k':1,'was':null,'id':1,'name':'first','fare':-12.34," + rest,
                "{'__op':'u','k':1,'was':'first','id':1,'name':'renamed','fare':5," + rest,
                "{'__op':'c','k':2,'was':null," + second,
                "{'__op':'d','k':2,'was':'second'," + second)
            .map(row -> row.replace('\'', '"'))
            .toList());
    awaitRanges("TOMBSTONE", "4-4:1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"wrapped", "avro"})
  void flinkSqlReadsEveryType(String form) {
    send(form);
    String format =
        form.equals("avro")
            ? "'debezium-avro-confluent', 'debezium-avro-confluent.url' = '" + Apicurio.URL + "'"
            : "'debezium-json'";
    sql.run(
        "CREATE TABLE riders (id INT, name STRING, fare DECIMAL(8, 2), share DOUBLE, born DATE, due TIMESTAMP(6), seen TIMESTAMP_LTZ(3), wakes TIME) WITH ('connector' = 'kafka', 'topic' = '$in', 'scan.startup.mode' = 'earliest-offset', 'format' = "
            + format
            + ");"
            + "CREATE TABLE latest (id INT PRIMARY KEY NOT ENFORCED, line STRING) WITH ('connector' = 'upsert-kafka', 'topic' = '$out', 'key.format' = 'raw', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY');"
            + create(
                OFTEN + ", 'table.local-time-zone' = 'UTC'",
                "INSERT INTO latest SELECT id, MAX(CONCAT_WS('|', name, CAST(fare AS STRING), CAST(share AS STRING), CAST(born AS STRING), CAST(due AS STRING), CAST(seen AS STRING), CAST(wakes AS STRING))) FROM riders GROUP BY id"));
    eventually(
        () ->
            assertThat(kafka.messages(out))
                .extracting(
                    message -> message.value() == null ? "deleted" : Kafka.text(message.value()))
                .endsWith(
                    "renamed|5.00|0.125|1931-05-06|9999-12-31 23:59:59.123456|2026-01-01 00:00:00.000|06:30:01",
                    "second",
                    "deleted"));
  }

  @Test
  void withoutTheWrapperWhatCannotBeKnownIsRefused() {
    send("bare");
    String select =
        "PREVIEW SELECT * FROM $in WITH (FORMAT = debezium_json, `data.timestamp.format_name` = 'UNIX_TIME_MICROSECONDS', SCHEMA (%s)) LIMIT 1";
    assertThat(sql.run(select.formatted("born Date32, due Timestamp64")))
        .containsExactly(Map.of("born", "1931-05-06", "due", "9999-12-31T23:59:59.123456Z"));
    assertThat(sql.error(select.formatted("fare Decimal(8, 2)")))
        .contains("`after.fare`", "decimal.handling.mode");
  }
}
