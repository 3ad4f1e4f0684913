package dev.streamq.it.formats;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Queries;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The statements on topics, and what a query says of messages that it does not understand. */
class TopicsTest extends EngineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {"id":1,"at":"2026-01-01T00:00:00Z"} ^ {"id":2.5,"tags":["a"],"x":null} | json_each_row | (id Double, at Timestamp, tags List<String?>, x Json)
      {"select":{"a b":true},"case":1,"__key":1} ^ {"select":{"a b":"x"}} ^ oops | json_each_row | (`select` Struct<`a b`: Json?>, case Int64)
      {"op":"c","before":null,"after":{"id":1}} ^ {"op":"d","before":{"id":1}} | debezium_json | (id Int64)
      id;zip#1;01234 ^ id;zip#2;99999 | csv_with_names | (id Int64, zip String)
      a line, of text ^ 12 | raw | (Data String)
      ann,oslo#bob,rome ^ cy,bern#di,riga | raw | (Data String)
      """)
  void describeGivesASelectThatRuns(String messages, String format, String schema) {
    kafka.send(in, messages.replace('#', '\n').split(" \\^ "));
    Map<String, String> described = sql.run("DESCRIBE TOPIC $in").get(0);
    assertThat(described).containsEntry("format", format).containsEntry("schema", schema);
    assertThat(sql.run(described.get("statement")))
        .hasSize(2)
        .isEqualTo(sql.run("PREVIEW " + described.get("statement")));
  }

  @Test
  void aTopicTakesKafkasSettings() {
    sql.run(
        "CREATE TOPIC $t WITH (replication_factor = 1, cleanup_policy = 'compact', 'topic.segment.ms' = '60000', 'retention.ms' = '-1')");
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, sql.expand("$t"));
    org.apache.kafka.clients.admin.Config settings =
        kafka.ask(admin -> admin.describeConfigs(List.of(topic)).values().get(topic));
    assertThat(
            Stream.of("cleanup.policy", "segment.ms", "retention.ms")
                .map(key -> settings.get(key).value()))
        .containsExactly("compact", "60000", "-1");
    assertThat(sql.error("CREATE TOPIC $u WITH (replication_factor = 3)"))
        .containsIgnoringCase("replication factor");
    assertThat(sql.error("CREATE TOPIC $u WITH ('topic.no.such' = '1')")).contains("no.such");
  }

  @Test
  void aTopicInUseIsNotDropped() {
    topic("$dead", 1);
    sql.run(
        create("RUN = FALSE, ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'", Queries.COPY));
    for (String topic : List.of("$in", "$out", "IF EXISTS $dead")) {
      assertThat(sql.error("DROP TOPIC " + topic)).contains(sql.expand("$q"));
    }
    sql.run("DROP STREAMING QUERY $q; DROP TOPIC $in");
    assertThat(kafka.topics()).contains(out).doesNotContain(in);
  }

  @Test
  void aColumnSetsTheTimestamp() {
    sql.run(
        create(
            OFTEN + ", ON_ERROR = SKIP",
            "DO BEGIN INSERT INTO $out SELECT Data, CAST(Data AS Timestamp64) AS __timestamp FROM $in END DO"));
    long before = System.currentTimeMillis();
    kafka.send(in, "2026-01-01T00:00:00.0019Z", "1969-01-01T00:00:00Z", "none");
    awaitOutput("2026-01-01T00:00:00.0019Z", "none");
    assertThat(kafka.messages(out).get(0).timestamp()).isEqualTo(1_767_225_600_001L);
    assertThat(kafka.messages(out).get(1).timestamp()).isGreaterThanOrEqualTo(before);
    awaitRanges("BAD_RECORD", "1-1:1");
  }

  @Test
  void anyHeaderCanBePreviewed() {
    kafka.send(
        List.of(
            new ProducerRecord<>(
                in,
                0,
                (byte[]) null,
                Kafka.bytes("x"),
                List.of(new RecordHeader("trace", new byte[] {'a', -1})))));
    assertThat(sql.run("PREVIEW SELECT __headers AS h FROM $in"))
        .containsExactly(Map.of("h", "{\"trace\":\"a\uFFFD\"}"));
  }

  @Test
  void columnsThatNeverMatchAreNotedInBothLanguages() {
    sql.run(
        "CREATE TABLE t (stop STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'json');"
            + "CREATE TABLE u (stop STRING) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'json');"
            + "CREATE STREAMING QUERY $f AS INSERT INTO u SELECT * FROM t;"
            + create(
                OFTEN,
                "DO BEGIN INSERT INTO $out SELECT stop ?? '' FROM $in WITH (FORMAT = json_each_row, SCHEMA (stop String)) END DO"));
    kafka.send(in, "{\"halt\":\"quay\"}");
    List<String> queries = List.of("$q", "$f");
    eventually(
        () ->
            assertThat(queries)
                .allSatisfy(
                    query ->
                        assertThat(sql.show(query).get("note"))
                            .contains("None of the declared columns", in)));
    kafka.send(in, "{\"stop\":null}");
    eventually(
        () ->
            assertThat(queries)
                .allSatisfy(
                    query ->
                        assertThat(String.valueOf(sql.show(query).get("note")))
                            .doesNotContain("None of the declared columns")));
  }

  @Test
  void plainAvroNeedsNoJarAndGoesOnAfterABadMessage() {
    sql.run(
        "CREATE TABLE t (stop STRING, seats INT) WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'avro');"
            + "CREATE TABLE u (stop STRING, seats INT) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'avro');"
            + create(OFTEN + ", ON_ERROR = SKIP", "INSERT INTO u SELECT stop, seats + 1 FROM t"));
    kafka.send(in, "no Avro at all", "\2\2x\2\2");
    awaitOutput("\2\2x\2\4");
    awaitRanges("BAD_RECORD", "0-0:1");
  }

  @Test
  void aDailyWindowThatGetsATimeZoneIsRebuiltAndClosesAtLocalMidnight() {
    String body =
        "DO BEGIN INSERT INTO $out SELECT CAST(HOP_END() AS String) || ' ' || CAST(COUNT(*) AS String) FROM $in WITH (FORMAT = csv, SCHEMA (t Timestamp), TIME_ZONE = '%s') GROUP BY HOP(t, 'P1D', 'P1D', 'PT0S') END DO";
    sql.run(create(OFTEN, body.formatted("UTC")));
    kafka.send(in, "2025-10-25T21:59:59Z", "2025-10-25T22:00:00Z", "2025-10-26T22:59:59Z");
    awaitOutput("2025-10-26T00:00:00Z 2");
    sql.run("ALTER STREAMING QUERY $q AS " + body.formatted("Europe/Berlin"));
    kafka.send(in, "2025-10-26T23:00:00Z");
    awaitOutput("2025-10-26T00:00:00Z 2", "2025-10-26T23:00:00Z 2");
  }
}
