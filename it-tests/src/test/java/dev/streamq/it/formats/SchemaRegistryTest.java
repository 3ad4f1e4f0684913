package dev.streamq.it.formats;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Examples;
import dev.streamq.it.harness.Kafka;
import dev.streamq.runtime.format.registry.Framing;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The formats of a schema registry, on a real one. */
@Tag("registry")
class SchemaRegistryTest extends EngineTest {
  private static final String SEATS =
      "{'name':'stop','type':'string'},{'name':'seats','type':'int'}";
  private static final Schema FIRST = AvroMessages.record(SEATS);

  private final Apicurio registry = Apicurio.shared();

  private void send(Schema schema, String json) {
    send(null, AvroMessages.framed(in + "-value", schema, json));
  }

  private void send(byte[] key, byte[] value) {
    kafka.send(List.of(new ProducerRecord<>(in, key, value)));
  }

  private void awaitAvro(String... rows) {
    eventually(
        () ->
            assertThat(kafka.messages(out))
                .extracting(message -> AvroMessages.text(message.value()))
                .containsExactly(rows));
  }

  private String table(String name, String topic, String options) {
    return "CREATE TABLE "
        + name
        + " (stop STRING, seats INT) WITH ('connector' = 'kafka', 'topic' = '"
        + topic
        + "', 'scan.startup.mode' = 'earliest-offset', "
        + options.replace("URL", "'" + Apicurio.URL + "'")
        + ");";
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProducerEvolvesWithoutAnAlterAndWhatCannotBeReadIsSetAside(boolean flinkSql) {
    String dead = topic("$dead", 1);
    send(FIRST, "{'stop':'quay','seats':1}");
    sql.run(
        table("trips", in, "'format' = 'avro-confluent', 'avro-confluent.url' = URL")
            + table(
                "copies",
                out,
                "'value.format' = 'avro-confluent', 'value.avro-confluent.schema-registry.url' = URL")
            + create(
                OFTEN
                    + ", READ_FROM = EARLIEST, ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'",
                flinkSql
                    ? "INSERT INTO copies SELECT * FROM trips"
                    : "DO BEGIN INSERT INTO $out WITH (FORMAT = avro) SELECT * FROM $in WITH (FORMAT = avro) END DO"));
    assertThat(registry.get("/subjects/" + out + "-value/versions").body()).isEqualTo("[1]");
    send(
        AvroMessages.record(
            "{'name':'note','type':'string'},{'name':'halt','type':'string','aliases':['stop']},{'name':'seats','type':'long'}"),
        "{'note':'new','halt':'mill','seats':2}");
    send(AvroMessages.record(SEATS.replace("int", "string")), "{'stop':'ford','seats':'few'}");
    send(null, Framing.framed(987_654, new byte[] {0}));
    send(FIRST, "{'stop':'moor','seats':3}");
    awaitAvro(
        "{'stop': 'quay', 'seats': 1}",
        "{'stop': 'mill', 'seats': 2}",
        "{'stop': 'moor', 'seats': 3}");
    eventually(
        () ->
            assertThat(kafka.messages(dead))
                .extracting(letter -> Kafka.header(letter, "streamq.error"))
                .satisfiesExactly(
                    reason -> assertThat(reason).contains("`seats`"),
                    reason -> assertThat(reason).contains("987654")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "protobuf", "json_schema"})
  void keysAndValuesComeBackAndTheSameTextChangesNothing(String format) {
    String with = "WITH (FORMAT = " + format + ", KEY_FORMAT = " + format + ")";
    String query =
        create(
            OFTEN,
            "DO BEGIN INSERT INTO $out "
                + with
                + " SELECT AsStruct(Data AS id) AS __key, Data AS stop, [1, 2] AS legs, Timestamp('2026-01-01T00:00:00Z') AS due FROM $in END DO");
    sql.run("EXPLAIN " + query);
    assertThat(registry.get("/subjects").body()).doesNotContain(out);
    sql.run(query);
    assertThat(sql.run(query.replace("CREATE", "EXPLAIN CREATE OR REPLACE")).get(0))
        .containsEntry("verdict", "UNCHANGED");
    kafka.send(in, "quay");
    Map<String, String> row =
        Map.of("stop", "quay", "legs", "[1,2]", "due", "2026-01-01T00:00:00Z");
    eventually(
        () ->
            assertThat(sql.run("PREVIEW SELECT * FROM $out " + with + " WHERE __key.id = 'quay'"))
                .containsExactly(row));
    Map<String, String> described = sql.run("DESCRIBE TOPIC $out").get(0);
    assertThat(described).containsEntry("format", format);
    assertThat(sql.run(described.get("statement"))).containsExactly(row);
  }

  @Test
  void anIncompatibleOutputIsRefusedAndRegistersNothing() {
    registry.register(out + "-value", "AVRO", FIRST.toString());
    registry.requireBackward(out + "-value");
    String query =
        create(
            OFTEN,
            "DO BEGIN INSERT INTO $out WITH (FORMAT = avro) SELECT Data AS stop, %s AS seats FROM $in END DO");
    assertThat(
            List.of(
                sql.error("EXPLAIN " + query.formatted("Data")),
                sql.error(query.formatted("Data"))))
        .allSatisfy(
            error ->
                assertThat(error)
                    .contains(
                        "incompatible", out + "-value", "`seats` was Int64 and would be Utf8"));
    sql.run(
        table("trips", in, "'format' = 'json'")
            + table("copies", out, "'format' = 'avro-confluent', 'avro-confluent.url' = URL")
                .replace("seats INT", "seats STRING"));
    assertThat(
            sql.error(
                "EXPLAIN " + create(OFTEN, "INSERT INTO copies SELECT stop, stop FROM trips")))
        .contains("incompatible");
    assertThat(sql.error(query.formatted("1").replace("$in", "missing"))).contains("missing");
    assertThat(registry.get("/subjects/" + out + "-value/versions").body()).isEqualTo("[1]");
    sql.run(query.formatted("1"));
    kafka.send(in, "quay");
    awaitAvro("{'stop': 'quay', 'seats': 1}");
  }

  @Test
  void aNewVersionOfASubjectIsNoChangeToAQueryThatDeclaresItsColumns() {
    String query =
        create(
            OFTEN,
            "DO BEGIN INSERT INTO $out SELECT stop FROM $in WITH (FORMAT = avro, SCHEMA (stop String)) END DO");
    sql.run(query);
    send(FIRST, "{'stop':'quay','seats':1}");
    awaitOutput("quay");
    assertThat(sql.run(query.replace("CREATE", "EXPLAIN CREATE OR REPLACE")).get(0))
        .containsEntry("verdict", "UNCHANGED");
  }

  @Test
  void onlyAnAlterTakesUpAProducersNewField() {
    registry.register(in + "-value", "AVRO", FIRST.toString());
    String body = "DO BEGIN INSERT INTO $out SELECT * FROM $in WITH (FORMAT = avro) END DO";
    sql.run(create(OFTEN, body));
    Schema wider = AvroMessages.record(SEATS + ",{'name':'line','type':'int','default':0}");
    send(wider, "{'stop':'quay','seats':1,'line':7}");
    awaitOutput("{\"stop\":\"quay\",\"seats\":1}");
    assertThat(sql.run(create(OFTEN, body).replace("CREATE", "EXPLAIN CREATE OR REPLACE")).get(0))
        .containsEntry("verdict", "UNCHANGED");
    sql.run("ALTER STREAMING QUERY $q AS " + body);
    send(wider, "{'stop':'mill','seats':2,'line':8}");
    awaitOutput("{\"stop\":\"quay\",\"seats\":1}", "{\"stop\":\"mill\",\"seats\":2,\"line\":8}");
  }

  @Test
  void aColumnKeepsItsFieldAfterTheSubjectHasRenamedIt() {
    registry.register(
        in + "-value", "PROTOBUF", "syntax = \"proto3\"; message M { string name = 2; }");
    int renamed =
        registry.register(
            in + "-value", "PROTOBUF", "syntax = \"proto3\"; message M { string title = 2; }");
    send(null, Framing.framed(renamed, HexFormat.of().parseHex("00120178")));
    assertThat(sql.run("PREVIEW SELECT * FROM $in WITH (FORMAT = protobuf, SCHEMA (name String))"))
        .containsExactly(Map.of("name", "x"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"avro | Data AS line", "protobuf | Data AS line, CAST(NULL AS Int32) AS seats"})
  void anOutputChangesItsColumnsAndStaysCompatible(String format, String columns) {
    String body =
        "DO BEGIN INSERT INTO $out WITH (FORMAT = "
            + format
            + ") SELECT Data AS stop, %s FROM $in END DO";
    sql.run(create("RUN = FALSE", body.formatted("1 AS seats")));
    registry.requireBackward(out + "-value");
    sql.run("ALTER STREAMING QUERY $q AS " + body.formatted(columns));
    assertThat(registry.get("/subjects/" + out + "-value/versions").body()).isEqualTo("[1,2]");
  }

  @Test
  void aTableGetsTheBytesOfADecimalIfItAsksForThem() {
    send(
        AvroMessages.record(
            "{'name':'fare','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}}"),
        "{'fare':'A'}");
    sql.run(
        table("trips", in, "'format' = 'avro-confluent', 'avro-confluent.url' = URL")
            .replace("seats INT", "fare BYTES"));
    assertThat(sql.run("PREVIEW SELECT fare FROM trips")).containsExactly(Map.of("fare", "A"));
  }

  @Test
  void referencesAreFollowed() {
    registry.register(
        in + "-place",
        "PROTOBUF",
        "syntax = \"proto3\"; package geo; message Place { string name = 1; }");
    int proto =
        registry.register(
            in + "-value",
            "PROTOBUF",
            "syntax = \"proto3\"; import \"place.proto\"; message Trip { geo.Place to = 1; }",
            "place.proto",
            in + "-place");
    registry.register(
        in + "-id",
        "AVRO",
        "{\"type\":\"record\",\"name\":\"Id\",\"fields\":[{\"name\":\"n\",\"type\":\"int\"}]}");
    int avro =
        registry.register(
            in + "-key",
            "AVRO",
            "{\"type\":\"record\",\"name\":\"Key\",\"fields\":[{\"name\":\"id\",\"type\":\"Id\"}]}",
            "Id",
            in + "-id");
    send(
        Framing.framed(avro, new byte[] {14}),
        Framing.framed(proto, HexFormat.of().parseHex("000a030a0178")));
    assertThat(
            sql.run(
                "PREVIEW SELECT `to`.name AS name, __key.id.n AS n FROM $in WITH (FORMAT = protobuf, KEY_FORMAT = avro)"))
        .containsExactly(Map.of("name", "x", "n", "7"));
    assertThat(sql.error("PREVIEW SELECT * FROM $in WITH (FORMAT = avro)")).contains("is protobuf");
  }

  @Test
  void anOutageStopsOnlyAQueryThatLacksASchemaAndLosesNothing() throws Exception {
    try (RegistryFront front = new RegistryFront()) {
      Files.writeString(engine.secret("registry-password"), "wrong");
      Files.writeString(engine.secret("registry-ca"), front.certificate.pem());
      registry.register(in + "-value", "AVRO", FIRST.toString());
      sql.run(
          "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
              + kafka.address()
              + "', SCHEMA_REGISTRY = '"
              + front.url()
              + "', SCHEMA_REGISTRY_LOGIN = 'app', SCHEMA_REGISTRY_PASSWORD_SECRET_NAME = 'registry-password', SCHEMA_REGISTRY_CA_CERTIFICATE_SECRET_NAME = 'registry-ca')");
      String query =
          create(
              OFTEN + ", ON_ERROR = SKIP, RUN = FALSE, READ_FROM = EARLIEST",
              "DO BEGIN INSERT INTO $s.$out WITH (FORMAT = avro) SELECT stop FROM $s.$in WITH (FORMAT = avro) END DO");
      assertThat(sql.error(query)).contains("HTTP 401").doesNotContain("wrong");
      Files.writeString(engine.secret("registry-password"), RegistryFront.PASSWORD);
      sql.run(query);

      front.down = true;
      send(FIRST, "{'stop':'quay','seats':1}");
      start();
      awaitAvro("{'stop': 'quay'}");
      sql.awaitCheckpointed("$q");
      assertThat(sql.run("SHOW CREATE STREAMING QUERY $q")).hasSize(1);
      send(
          AvroMessages.record(
              "{'name':'stop','type':'string'},"
                  + SEATS.split("},")[1]
                  + ",{'name':'x','type':'int'}"),
          "{'stop':'mill','seats':2,'x':0}");
      awaitError("schema registry", "503");
      front.down = false;
      awaitAvro("{'stop': 'quay'}", "{'stop': 'mill'}");
      assertThat(sql.error("ALTER EXTERNAL DATA SOURCE $s SET (SCHEMA_REGISTRY = '')"))
          .contains("needs a schema registry");
      sql.run("DROP STREAMING QUERY $q; DROP EXTERNAL DATA SOURCE $s");
    }
  }

  @Test
  void changesAreWrittenAndReadAsDebeziumsAvro() {
    topic("$changes", 1);
    kafka.send(in, "quay,1", "quay,2");
    sql.run(
        table("trips", in, "'format' = 'csv'")
            + table(
                "changes",
                "$changes",
                "'format' = 'debezium-avro-confluent', 'debezium-avro-confluent.url' = URL")
            + create(
                OFTEN, "INSERT INTO changes SELECT stop, SUM(seats) FROM trips GROUP BY stop"));
    eventually(
        () ->
            assertThat(
                    sql.run(
                        "PREVIEW SELECT __op || stop || CAST(seats AS String) AS c FROM $changes WITH (FORMAT = debezium_avro)"))
                .extracting("c")
                .containsExactly("cquay1", "dquay1", "cquay3"));
  }

  @Test
  void theExampleShowsWhatItSays() throws IOException {
    Examples.check(sql, "avro.sql");
  }
}
