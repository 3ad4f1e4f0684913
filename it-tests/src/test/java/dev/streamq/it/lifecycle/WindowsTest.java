package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Event time and window state in running jobs. */
class WindowsTest extends EngineTest {
  private static final String NEVER_IDLE = "PT1H";
  private static final String SOON_IDLE = "PT0.1S";

  private static String read(String topic, String idleTimeout) {
    return "SELECT k, DateTime::FromMilliseconds(ms) AS t FROM "
        + topic
        + " WITH (FORMAT = csv, SCHEMA (k String, ms Int64), WATERMARK_IDLE_TIMEOUT = '"
        + idleTimeout
        + "')";
  }

  /**
   * Turns messages {@code key,millis} into {@code key,window end,count}, for windows of a second.
   */
  private static String count(String rows) {
    return "DO BEGIN INSERT INTO $out SELECT k || ',' || CAST(DateTime::ToMilliseconds(HOP_END()) AS String) || ',' || CAST(COUNT(*) AS String)"
        + " FROM ("
        + rows
        + ") GROUP BY k, HOP(t, 'PT1S', 'PT1S', 'PT0S') END DO";
  }

  private void count(String options, String idleTimeout) {
    sql.run(create(options, count(read("$in", idleTimeout))));
  }

  @Test
  void aRestoreKeepsOpenWindowsAndNeverReopensClosedOnes() {
    count(OFTEN + ", " + EXACTLY_ONCE, NEVER_IDLE);
    kafka.send(in, "a,1000", "a,2100", "b,2200");
    awaitOutput("a,2000,1");
    sql.awaitCheckpointed("$q");
    crash();
    sql.run(set("PARALLELISM = 3"));
    kafka.send(in, "a,1500", "c,1600", "a,2300", "z,3000");
    awaitOutput("a,2000,1", "a,3000,2", "b,3000,1");
  }

  @Test
  void aPartitionsTimeSurvivesARestart() {
    kafka.grow(in, 2);
    count(OFTEN, NEVER_IDLE);
    kafka.send(in, "a,1000", "a,9000");
    sql.awaitCheckpointed("$q");
    crash();
    kafka.send(in, 1, List.of("a,1500", "a,2000"));
    awaitOutput("a,2000,2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anIdlePartitionHoldsNoWindowBack(int parallelism) {
    kafka.grow(in, 2);
    count(RARELY + ", PARALLELISM = " + parallelism, SOON_IDLE);
    kafka.send(in, "a,1000", "a,2000");
    awaitOutput("a,2000,1");
    kafka.send(in, 1, List.of("a,1999", "a,2500", "a,3000"));
    awaitOutput("a,2000,1", "a,3000,2");
  }

  @Test
  void aPartitionWithAnOpenTransactionIsNotIdle() {
    kafka.grow(in, 2);
    // A second query, which does not see that partition, shows when the first would have closed.
    String other = topic("$other", 2);
    String witness = topic("$witness", 1);
    count(OFTEN, SOON_IDLE);
    sql.run(
        "CREATE STREAMING QUERY $second AS "
            + count(read("$other", "PT1S")).replace("$out", "$witness"));
    try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("transactional.id", in))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(in, 1, null, Kafka.bytes("a,1500")));
      producer.flush();
      List.of(in, other).forEach(topic -> kafka.send(topic, "a,1000", "a,2000"));
      eventually(() -> assertThat(kafka.values(witness)).containsExactly("a,2000,1"));
      producer.commitTransaction();
    }
    awaitOutput("a,2000,2");
  }

  /** The sparse partition would be read to its end at once, and its windows pile up. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void anUnevenBacklogGivesTheWindowsOfAnUninterruptedRun(int parallelism) {
    kafka.grow(in, 2);
    count(
        OFTEN
            + ", 'streamq.window.max-lead' = '500', 'streamq.window.cache-size' = '64kb', PARALLELISM = "
            + parallelism,
        SOON_IDLE);
    stop();
    List<String> dense =
        IntStream.range(0, 150_000).mapToObj(i -> "k" + i % 3 + "," + i * 2).toList();
    List<String> sparse =
        IntStream.range(0, 15_000).mapToObj(i -> "k" + i % 7 + "," + i * 20).toList();
    kafka.send(in, 0, dense);
    kafka.send(in, 1, sparse);
    kafka.send(in, 1, List.of("last,999000"));
    start();
    List<String> expected =
        Stream.concat(dense.stream(), sparse.stream())
            .map(message -> message.split(","))
            .collect(
                groupingBy(
                    fields -> fields[0] + "," + (Long.parseLong(fields[1]) / 1000 + 1) * 1000,
                    counting()))
            .entrySet()
            .stream()
            .map(window -> window.getKey() + "," + window.getValue())
            .sorted()
            .toList();
    eventually(() -> assertThat(kafka.values(out).stream().sorted().toList()).isEqualTo(expected));
  }

  @Test
  void aUnionWaitsForItsSlowerTopicUntilThatIsIdle() {
    String other = topic("$other", 1);
    sql.run(
        create(OFTEN, count(read("$in", SOON_IDLE) + " UNION ALL " + read("$other", NEVER_IDLE))));
    kafka.send(in, "a,1000", "a,3000");
    sql.awaitCheckpointed("$q");
    kafka.send(other, "a,1500", "a,2000");
    awaitOutput("a,2000,2");
    kafka.send(other, "a,5000");
    awaitOutput("a,2000,2", "a,3000,1", "a,4000,1");
  }

  @Test
  void idleAdvanceClosesTheLastWindow() {
    count(OFTEN, SOON_IDLE);
    kafka.send(in, "a," + System.currentTimeMillis());
    sql.awaitCheckpointed("$q");
    assertThat(kafka.values(out)).isEmpty();
    sql.run(set("IDLE_ADVANCE = 'PT0.5S'"));
    eventually(
        () -> assertThat(kafka.values(out)).singleElement().asString().matches("a,[0-9]+,1"));
    sql.run(set("IDLE_ADVANCE = OFF"));
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0).get("statement"))
        .doesNotContain("IDLE_ADVANCE");
  }

  @Test
  void rowsWithoutABelievableTimeMoveNoWatermarkAndAreCounted() {
    count(OFTEN, NEVER_IDLE);
    long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
    kafka.send(in, "a," + tomorrow, "a,", "a,1000", "a,2000", "a,1999");
    awaitOutput("a,2000,1");
    eventually(() -> assertThat(engine.flink().metric(jobId(), "rowsWithoutTime")).isEqualTo(2));
    eventually(
        () -> assertThat(engine.flink().metric(jobId(), "numLateRecordsDropped")).isEqualTo(1));
  }

  @Test
  void aWindowOverAWindowAndOneOnTheClock() {
    String ticks = topic("$ticks", 1);
    sql.run(
        create(
            OFTEN + ", PARALLELISM = 2, IDLE_ADVANCE = 'PT2S'",
            "DO BEGIN $Seconds = SELECT k, HOP_END() AS e, COUNT(*) AS n FROM ("
                + read("$in", NEVER_IDLE)
                + ") GROUP BY k, HOP(t, 'PT1S', 'PT1S', 'PT0S');"
                + "INSERT INTO $out SELECT DateTime::ToSeconds(HOP_END()) AS till, MAX(n) AS most FROM $Seconds GROUP BY HoppingWindow(e, 'PT5S', 'PT5S');"
                + "INSERT INTO $ticks SELECT CAST(COUNT(*) AS String) FROM $in GROUP BY HOP(CurrentUtcTimestamp(TableRow()), 'PT1S', 'PT1S', 'PT0S') END DO"));
    kafka.send(in, "a,1000", "a,1100", "b,1200", "b,3000", "a,4000", "a,5000");
    awaitOutput("{\"till\":5,\"most\":2}", "{\"till\":10,\"most\":1}");
    eventually(
        () ->
            assertThat(kafka.values(ticks).stream().mapToInt(Integer::parseInt).sum())
                .isEqualTo(6));
  }

  @Test
  void anAlterOfWhatFollowsTheWindowsKeepsThem() {
    String body = count(read("$in", NEVER_IDLE));
    sql.run(create(OFTEN, body));
    kafka.send(in, "a,1000", "a,1100", "b,1200");
    sql.awaitCheckpointed("$q");
    // No replay could rebuild them.
    kafka.expireBelow(in, 0, 3);
    sql.run(
        "ALTER STREAMING QUERY $q AS "
            + body.replace(" END DO", " HAVING COUNT(*) > 1 END DO").replace("','", "';'"));
    kafka.send(in, "a,1300", "a,2000");
    awaitOutput("a;2000;3");
  }
}
