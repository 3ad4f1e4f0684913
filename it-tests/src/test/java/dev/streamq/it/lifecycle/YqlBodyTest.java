package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What YQL does with messages, the catalog and failures in running jobs. */
class YqlBodyTest extends EngineTest {
  private static final String JSON =
      " WITH (FORMAT = json_each_row, SCHEMA (n Int32 NOT NULL, s String)";

  private void run(String steps) {
    sql.run(create(OFTEN, "DO BEGIN " + steps + " END DO"));
  }

  private List<String> described(String topic) {
    return kafka.messages(topic).stream()
        .map(
            message ->
                Kafka.text(message.key())
                    + " "
                    + Kafka.text(message.value())
                    + Stream.of(message.headers().toArray())
                        .map(header -> " " + header.key() + "=" + Kafka.text(header.value()))
                        .collect(joining()))
        .toList();
  }

  @Test
  void aRowKeepsItsMessagesKeyAndHeadersUnlessItSelectsOthers() {
    String other = topic("$other", 1);
    run(
        "INSERT INTO $out SELECT Data || '!' AS v FROM $in UNION ALL SELECT 'never' AS v FROM $other WHERE FALSE;"
            + "INSERT INTO $other SELECT __headers['h'] AS __key, {'was': __key} AS __headers, Data FROM $in");
    List<ProducerRecord<byte[], byte[]>> messages =
        Stream.of("v", null)
            .map(value -> new ProducerRecord<>(in, Kafka.bytes("k"), Kafka.bytes(value)))
            .toList();
    messages.forEach(
        message -> message.headers().add("h", Kafka.bytes("1")).add("h", Kafka.bytes("2")));
    kafka.send(messages);
    eventually(() -> assertThat(described(out)).containsExactly("k v! h=1 h=2", "k null h=1 h=2"));
    eventually(() -> assertThat(described(other)).containsExactly("2 v was=k", "2 null was=k"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "s                 | {\"n\": \"x\"} | `n` is the string \"x\", which is no Int32",
        "s                 | {\"n\": 1}     | Its value is NULL",
        "Unwrap(s) AS text | {\"n\": 1}     | Cannot compute the column `text`"
      })
  void aBadRowHoldsTheQueryUpAndIsNamed(String column, String message, String reason) {
    run("INSERT INTO $out SELECT " + column + " FROM $in" + JSON + ")");
    kafka.send(in, "{\"n\": 1, \"s\": \"fine\"}", message);
    eventually(
        () ->
            assertThat(sql.show("$q").get("last_error"))
                .contains("offset 1 of topic '" + in + "', partition 0", reason)
                .doesNotContain("dev.streamq"));
    sql.run("ALTER STREAMING QUERY $q AS DO BEGIN INSERT INTO $out SELECT * FROM $in END DO");
    eventually(() -> assertThat(kafka.values(out)).contains(message));
  }

  @Test
  void skippedMessagesAreInTheNote() {
    run("INSERT INTO $out SELECT s FROM $in" + JSON + ", `skip.json.errors` = 'true')");
    kafka.send(
        in,
        0,
        Arrays.asList("{\"n\": 1, \"s\": \"half\"} {", null, "{\"n\": 2, \"s\": \"whole\"}"));
    awaitOutput("whole");
    eventually(
        () ->
            assertThat(sql.show("$q").get("note"))
                .contains("1 bad record (" + in + " partition 0 offsets 0 to 0)", "1 tombstones"));
  }

  @Test
  void catalogTablesOnKafkaAndCatalogFunctionsOutliveTheirSession() {
    try (Sql session = new Sql(engine.gateway(), sql.expand("$x").replaceFirst("x$", ""))) {
      session.run(
          "CREATE TEMPORARY FUNCTION shout AS '"
              + Functions.Shout.class.getName()
              + "'; CREATE TABLE a (k STRING, ts TIMESTAMP(3), tags ARRAY<ROW<n INT>>) WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'json');"
              + "CREATE TABLE b (n DECIMAL(20, 0), k STRING, unset INT) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'csv');"
              + create(
                  OFTEN + ", " + EXACTLY_ONCE,
                  "DO BEGIN INSERT INTO b SELECT shout(k) AS k, SUM(tags[0].n) AS n FROM a GROUP BY k, HOP(ts, 'PT1M', 'PT1M', 'PT0S') END DO"));
      kafka.send(in, "{\"k\": \"a\", \"ts\": \"2026-01-01 12:00:00\", \"tags\": [{\"n\": 4}]}");
      assertThat(session.run("PREVIEW SELECT Shout(k) AS k, ts, tags FROM a"))
          .containsExactly(Map.of("k", "a!", "ts", "2026-01-01T12:00:00Z", "tags", "[{\"n\":4}]"));
      assertThat(session.error("PREVIEW SELECT shout(1)")).contains("Cannot call shout", "(Int32)");
    }
    crash();
    kafka.send(in, "{\"k\": \"a\", \"ts\": \"2026-01-01 12:01:00\"}");
    awaitOutput("4,\"a!\",");
  }

  @Test
  void aPreviewGivesTypedColumnsAndStopsAtItsLimit() {
    kafka.send(in, "{\"n\": 1} {\"n\": 2} {\"n\": 3}", "broken");
    assertThat(
            sql.run(
                "PREVIEW SELECT n, 0ul - n AS u, n / 4.0 AS d, n > 1 AS b FROM $in"
                    + JSON
                    + ") LIMIT 2"))
        .containsExactly(
            Map.of("n", "1", "u", "18446744073709551615", "d", "0.25", "b", "false"),
            Map.of("n", "2", "u", "18446744073709551614", "d", "0.5", "b", "true"));
    assertThat(sql.error("PREVIEW SELECT n FROM $in" + JSON + ")"))
        .startsWith("Cannot decode the message at offset 1");
    assertThat(sql.error("PREVIEW SELECT i FROM $in FLATTEN BY (ListFromRange(0, 6000) AS i)"))
        .contains("Add LIMIT 10000");
  }

  @Test
  void theDeepestBodyThatIsAllowedRuns() {
    run(
        "$R = SELECT LEN(Data)"
            + " + 1".repeat(397)
            + " AS n FROM $in;"
            + "$R = SELECT n + 1 AS n FROM $R;".repeat(246)
            + "INSERT INTO $out SELECT CAST(n AS String) FROM $R");
    kafka.send(in, "x");
    awaitOutput("644");
  }
}
