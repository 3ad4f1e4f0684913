package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of operator names the rows that come too late for it. */
class LateRowsTest extends TablesTest {
  private static final String WINDOWS =
      "SELECT k, COUNT(*) FROM TABLE(%s, DESCRIPTOR(ts), %s)) GROUP BY k, window_start, window_end";
  private static final String SECOND = "INTERVAL '1' SECOND";

  static Stream<String> shapes() {
    return Stream.of(
        WINDOWS.formatted("TUMBLE(TABLE a", SECOND),
        WINDOWS.formatted("HOP(TABLE a", SECOND + ", INTERVAL '2' SECOND"),
        WINDOWS
            .formatted("CUMULATE(TABLE a", SECOND + ", INTERVAL '2' SECOND")
            .replace("COUNT(*)", "COUNT(DISTINCT v)"),
        WINDOWS.formatted("SESSION(TABLE a PARTITION BY k", SECOND),
        "SELECT k, COUNT(*) FROM a GROUP BY k, TUMBLE(ts, " + SECOND + ")",
        "SELECT k, COUNT(*) OVER (ORDER BY ts) FROM a",
        "SELECT k, ms FROM a ORDER BY ts",
        "SELECT k, ms FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) AS place FROM a) WHERE place = 1",
        "SELECT k, n FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES E.ms AS n PATTERN (E) DEFINE E AS ms > 0)",
        "SELECT l.k, r.ms FROM "
            + TUMBLE
            + " l JOIN "
            + TUMBLE
            + " r ON l.k = r.k AND l.window_start = r.window_start AND l.window_end = r.window_end",
        "SELECT a.k, c.ms FROM a LEFT JOIN c ON a.k = c.k AND c.ts BETWEEN a.ts AND a.ts + "
            + SECOND);
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void aLateRowIsAnEventAndADeadLetter(String select) {
    sql.run(
        create(
            OFTEN + ", DEAD_LETTER_TOPIC = '$dead', PARALLELISM = 2", "INSERT INTO b " + select));
    kafka.send(other, "z,60000,1");
    sendAndAwait(in, "a,5000,1", "z,60000,1");
    eventually(() -> assertThat(kafka.values(out)).anyMatch(row -> row.startsWith("a,")));
    kafka.send(in, "on-time,61000,1", "late,1000,1", "none,,1");
    awaitDeadLetters("late,1000,1", "none,,1");
    eventually(
        () ->
            assertThat(events("LATE"))
                .singleElement()
                .satisfies(
                    event ->
                        assertThat(event)
                            .containsEntry("topic", in)
                            .containsEntry("partition", "0")
                            .containsEntry("first_offset", "3")
                            .containsEntry("last_offset", "3")));
    stop();
    assertThat(kafka.values(out))
        .noneMatch(row -> row.startsWith("late") || row.startsWith("none"));
  }

  @Test
  void aRowBehindTheWatermarkCountsInTheWindowsThatAreStillOpen() {
    sql.run(
        create(
            DEAD_LETTERS,
            "INSERT INTO b " + WINDOWS.formatted("HOP(TABLE a", SECOND + ", INTERVAL '2' SECOND")));
    sendAndAwait(in, "z,2100,1");
    kafka.send(in, "a,1500,1", "late,500,1", "z,3000,1");
    awaitOutput("a,1", "z,1");
    awaitRanges("LATE", "2-2:1");
  }

  @Test
  void aRowBehindTheWatermarkThatStillFindsItsPartnerIsNotLate() {
    sql.run(
        create(
            DEAD_LETTERS,
            "INSERT INTO b SELECT a.k, c.ms FROM a JOIN c ON a.k = c.k AND c.ts BETWEEN a.ts AND a.ts + INTERVAL '1' MINUTE"));
    kafka.send(other, "z,30000,1");
    sendAndAwait(in, "a,1000,1", "z,31000,1");
    kafka.send(other, "a,2000,1", "alone,2000,1");
    awaitOutput("a,2000");
    awaitDeadLetters("alone,2000,1");
  }

  @Test
  void aTemporalJoinNamesTheRowWhoseVersionIsGone() {
    sql.run(
        table(
            "rates",
            "k STRING PRIMARY KEY NOT ENFORCED, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts",
            "$other",
            "'key.format' = 'raw', 'format' = 'csv'"));
    sql.run(
        create(
            DEAD_LETTERS,
            "INSERT INTO b SELECT a.k, r.ms FROM a JOIN rates FOR SYSTEM_TIME AS OF a.ts AS r ON a.k = r.k"));
    kafka.send(
        Stream.of("a,1000", "a,5000", "a,20000")
            .map(rate -> new ProducerRecord<>(other, Kafka.bytes("a"), Kafka.bytes(rate)))
            .toList());
    kafka.send(in, "a,9000,1", "z,10000,1");
    awaitOutput("a,5000");
    kafka.send(in, "a,6000,1", "a,2000,1");
    awaitOutput("a,5000", "a,5000");
    awaitDeadLetters("a,2000,1");
  }
}
