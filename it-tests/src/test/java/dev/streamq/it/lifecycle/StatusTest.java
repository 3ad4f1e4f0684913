package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.HOP_COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.Test;

/**
 * A quiet query explains itself. Tests run several queries at once, since each note takes seconds
 * to come.
 */
class StatusTest extends EngineTest {

  private static final long STUCK_MILLIS = 5000;

  /** Lets no row pass until it is opened. */
  public static final class Gate extends ScalarFunction {
    static final CountDownLatch OPEN = new CountDownLatch(1);

    public String eval(String text) throws InterruptedException {
      OPEN.await();
      return text;
    }
  }

  @Test
  void thePartitionThatHoldsTheWatermarkBackIsNamed() {
    kafka.grow(in, 2);
    topic("$hops", 1);
    String delayed = HOP_COUNT.replace("'PT0S'", "'PT2S'");
    sql.run(
        TABLES
            + create(OFTEN + ", PARALLELISM = 2", delayed)
            + "; CREATE STREAMING QUERY $flink WITH ('table.exec.source.idle-timeout' = '1 d', "
            + OFTEN
            + ") AS "
            + COUNT
            + "; CREATE STREAMING QUERY $flink_idling WITH ('table.exec.source.idle-timeout' = '1 s', "
            + OFTEN
            + ") AS "
            + COUNT
            + named("$idling", delayed.replace("P1D", "PT0.2S")));
    kafka.send(in, 0, List.of("a,600000"));
    kafka.send(in, 1, List.of("a,5000"));

    for (String query : List.of("$q", "$flink")) {
      awaitNote(
          query, "held back by " + in + " partition 1", "10 minutes behind " + in + " partition 0");
    }
    assertThat(describe("$q"))
        .extracting("watermark", "idle")
        .containsExactly(
            tuple("1970-01-01T00:09:58Z", "false"), tuple("1970-01-01T00:00:03Z", "false"));
    assertThat(describe("$flink"))
        .extracting("watermark", "idle")
        .containsExactly(
            tuple("1970-01-01T00:10:00Z", "false"), tuple("1970-01-01T00:00:05Z", "false"));
    for (String query : List.of("$idling", "$flink_idling")) {
      eventually(
          () -> assertThat(describe(query)).extracting("idle").containsExactly("true", "true"));
      awaitNote(query, "A window is open, and the input is quiet");
    }

    kafka.send(in, 1, List.of("a,600001"));
    eventually(
        () ->
            assertThat(sql.run("SHOW STREAMING QUERIES"))
                .allSatisfy(
                    row -> {
                      assertThat(row).containsEntry("lag", "0");
                      assertThat(row.get("note")).startsWith("A window is open");
                    }));
    stop();
    assertThat(describe("$q"))
        .extracting("checkpoint_offset", "end_offset", "lag", "watermark", "idle")
        .containsExactly(
            tuple("1", "1", "0", "1970-01-01T00:09:58Z", null),
            tuple("2", "2", "0", "1970-01-01T00:09:58.001Z", null));
  }

  @Test
  void failingCheckpointsAndASlowSinkAreNamed() {
    String client = sql.expand("$client");
    sql.run(
        "CREATE FUNCTION gate AS '"
            + Gate.class.getName()
            + "';"
            + "CREATE EXTERNAL DATA SOURCE $limited WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "', 'properties.client.id' = '$client');"
            + create(
                OFTEN
                    + ", 'execution.checkpointing.timeout' = '2 s', 'execution.checkpointing.tolerable-failed-checkpoints' = '1000'",
                "DO BEGIN INSERT INTO $out SELECT gate(CAST(Data AS Utf8)) FROM $in END DO")
            + named(
                "$throttled",
                "DO BEGIN INSERT INTO $limited."
                    + topic("$slow", 1)
                    + " SELECT * FROM $in END DO"));
    try {
      limitWrites(client, 20_000.0);
      kafka.send(in, 0, Collections.nCopies(1200, "x".repeat(1000)));

      awaitNote("$throttled", "The sink is pushing back", sql.expand("$slow"));
      limitWrites(client, null);
      awaitNote("$q", "Checkpoints are failing", "expired", "is busy all the time");
      assertThat(engine.flink().metric(jobId(), "checkpointAge")).isGreaterThan(STUCK_MILLIS);
    } finally {
      limitWrites(client, null);
      Gate.OPEN.countDown();
    }
    sql.awaitCheckpointed("$q");
    assertThat(sql.show("$q")).containsEntry("note", null);
    eventually(
        () -> assertThat(engine.flink().metric(jobId(), "checkpointAge")).isLessThan(STUCK_MILLIS));
  }

  @Test
  void retentionIsForetoldAndThenReported() {
    kafka.configure(in, "retention.ms", Long.toString(Duration.ofHours(10).toMillis()));
    String small = topic("$small", 1);
    kafka.configure(small, "retention.bytes", "1000");
    sql.run(
        create(OFTEN, COPY)
            + named("$sized", COPY.replace("$in", "$small"))
            + "; ALTER STREAMING QUERY $sized SET (RUN = FALSE)");
    stop();
    assertThat(sql.show("$q")).containsEntry("note", null);
    kafka.send(
        List.of(
            writtenAgo(Duration.ofHours(7)),
            writtenAgo(Duration.ofHours(1)),
            writtenAgo(Duration.ZERO)));
    kafka.send(small, "x".repeat(2000));

    awaitNote(
        "$q",
        "retention may overtake it in about 3 hours",
        in + " partition 0 keeps messages for 10 hours");
    awaitNote("$sized", "retention may overtake it at any moment", "keeps 1000 bytes");

    kafka.expireBelow(in, 0, 2);
    assertThat(sql.show("$q").get("note"))
        .contains("has overtaken the query", in + " partition 0 offsets 0 to 1");
    kafka.delete(small);
    awaitNote("$sized", small + " does not exist");
  }

  @Test
  void aSilentBrokerHidesOnlyItsOwnLag() throws IOException {
    sql.run(
        "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "');"
            + create(OFTEN, COPY)
            + named("$cut", COPY.replace("$in", "$s.$in"))
            + "; ALTER STREAMING QUERY $cut SET (RUN = FALSE)");
    stop();
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = Ports.HOST + ":" + silent.getLocalPort();
      sql.run("ALTER EXTERNAL DATA SOURCE $s SET (LOCATION = '" + address + "')");
      for (String lag : List.of("1", "2")) {
        kafka.send(in, "x");
        assertThat(sql.run("SHOW STREAMING QUERIES"))
            .extracting("lag", "note")
            .containsExactly(
                tuple(null, "Kafka at " + address + " does not answer, so the lag is unknown."),
                tuple(lag, null));
      }
      assertThat(describe("$cut"))
          .extracting("checkpoint_offset", "end_offset")
          .containsExactly(tuple("0", null));
    }
  }

  private static String named(String name, String body) {
    return "; CREATE STREAMING QUERY " + name + " WITH (" + OFTEN + ") AS " + body;
  }

  private List<Map<String, String>> describe(String query) {
    return sql.run("DESCRIBE STREAMING QUERY " + query);
  }

  private void awaitNote(String query, String... words) {
    eventually(() -> assertThat(sql.show(query).get("note")).contains(words));
  }

  private ProducerRecord<byte[], byte[]> writtenAgo(Duration age) {
    return new ProducerRecord<>(
        in, 0, Instant.now().minus(age).toEpochMilli(), null, Kafka.bytes("x"));
  }

  /** Null lifts the limit. */
  private void limitWrites(String client, Double bytesPerSecond) {
    kafka.ask(
        admin ->
            admin
                .alterClientQuotas(
                    List.of(
                        new ClientQuotaAlteration(
                            new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, client)),
                            List.of(
                                new ClientQuotaAlteration.Op(
                                    "producer_byte_rate", bytesPerSecond)))))
                .all());
  }
}
