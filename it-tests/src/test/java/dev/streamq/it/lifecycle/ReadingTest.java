package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which readers of Kafka have been known to skip or invent messages. */
class ReadingTest extends EngineTest {
  @Test
  void aSilentPartitionKeepsItsOffsetOverAStop() {
    kafka.grow(in, 2);
    sql.run(create(RARELY, COPY));
    kafka.send(in, "loud");
    awaitOutput("loud");
    stop();
    kafka.send(in, 1, List.of("quiet"));
    start();

    awaitOutput("loud", "quiet");
  }

  @Test
  void aNewPartitionIsReadFromItsFirstMessageWhetherTheQueryRunsOrNot() {
    sql.run(create(RARELY, COPY));
    kafka.grow(in, 2);
    kafka.send(in, 1, List.of("while running"));
    awaitOutput("while running");
    stop();
    kafka.grow(in, 3);
    kafka.send(in, 2, List.of("while stopped"));
    start();

    awaitOutput("while running", "while stopped");
  }

  @Test
  void aTopicCreatedAgainIsReadFromItsStartAndReported() {
    sql.run(create(OFTEN, COPY));
    kafka.send(in, 0, Kafka.numbers(1, 10));
    awaitOutput(Kafka.numbers(1, 10));
    stop();
    kafka.delete(in);
    kafka.create(in, 1);
    try (Kafka fresh = new Kafka(kafka.address())) {
      fresh.send(in, 0, Kafka.numbers(11, 30));
    }
    start();

    awaitOutput(Kafka.numbers(1, 30));
    eventually(() -> assertThat(sql.show("$q").get("note")).contains("created again"));
  }

  @Test
  void abortedMessagesAndMarkersLeaveNoRowNoGapAndNoLag() {
    sql.run(create(OFTEN, COPY));
    try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("transactional.id", in))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(in, Kafka.bytes("committed")));
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(in, Kafka.bytes("aborted")));
      producer.flush();
      producer.abortTransaction();
    }

    eventually(
        () ->
            assertThat(sql.run("DESCRIBE STREAMING QUERY $q"))
                .extracting("checkpoint_offset", "lag")
                .containsExactly(tuple("4", "0")));
    assertThat(kafka.values(out)).containsExactly("committed");
    assertThat(sql.show("$q")).containsEntry("note", null);
    assertThat(sql.run("PREVIEW SELECT * FROM $in")).containsExactly(Map.of("Data", "committed"));
  }

  @Test
  void aRawCopyKeepsBytesKeysHeadersAndTombstones() {
    sql.run(create(RARELY, COPY));
    List<Header> headers =
        List.of(new RecordHeader("h", new byte[] {1}), new RecordHeader("h", (byte[]) null));
    List<ProducerRecord<byte[], byte[]>> sent =
        Stream.of(new byte[] {(byte) 0xff, 0, (byte) 0xc3}, null, new byte[0], Kafka.bytes("é\n"))
            .map(value -> new ProducerRecord<>(in, 0, new byte[] {(byte) 0xfe}, value, headers))
            .toList();
    kafka.send(sent);

    eventually(
        () ->
            assertThat(kafka.messages(out))
                .extracting(
                    ConsumerRecord::key,
                    ConsumerRecord::value,
                    message -> List.of(message.headers().toArray()))
                .containsExactlyElementsOf(
                    sent.stream()
                        .map(message -> tuple(message.key(), message.value(), headers))
                        .toList()));
  }

  @Test
  void aTombstoneIsACountedSkipForAnAppendTable() {
    sql.run(TABLES + create(OFTEN, "INSERT INTO counts SELECT k, ms, 1 FROM events"));
    kafka.send(in, 0, Arrays.asList("a,1", null, "b,2"));

    awaitOutput("a,1,1", "b,2,1");
    eventually(
        () ->
            assertThat(sql.show("$q"))
                .containsEntry("restarts", "0")
                .extractingByKey("note")
                .asString()
                .contains("Skipped 1 tombstones", "offsets 1 to 1"));
  }

  @Test
  void aTombstoneIsADeleteForAnUpsertTable() {
    String table =
        "CREATE TABLE %s (k STRING PRIMARY KEY NOT ENFORCED, v STRING) WITH ('connector' = '%s', 'topic' = '%s', 'key.format' = 'raw', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY');";
    kafka.send(
        Stream.of("one", null, "two")
            .map(value -> new ProducerRecord<>(in, Kafka.bytes("k"), Kafka.bytes(value)))
            .toList());
    sql.run(
        table.formatted("a", "upsert-kafka", in)
            + table.formatted("b", "topic", out)
            + create(OFTEN, "INSERT INTO b SELECT k, UPPER(v) FROM a"));

    eventually(() -> assertThat(kafka.values(out)).containsExactly("ONE", null, "TWO"));
  }

  @Test
  void noCheckpointPassesAMessageThatTheBrokerRefused() {

    sql.run(
        "CREATE TABLE a (v STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw');"
            + "CREATE TABLE b (v STRING) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'raw');"
            + create(OFTEN, "INSERT INTO b SELECT v FROM a"));
    kafka.send(in, "small");
    sql.awaitCheckpointed("$q");
    // The job has read the topic's limit by now, so only the broker knows of this one.
    kafka.configure(out, "max.message.bytes", "1000");
    String large = "x".repeat(2000);
    kafka.send(in, large);
    assertThat(Integer.parseInt(sql.awaitStatus("$q", "FAILED").get("restarts")))
        .isGreaterThanOrEqualTo(2);
    assertThat(sql.show("$q"))
        .containsEntry("lag", "1")
        .extractingByKey("last_error")
        .asString()
        .contains("too large", "offset 1");
    kafka.configure(out, "max.message.bytes", "10000");
    start();
    awaitOutput("small", large);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'topic'",
        "'kafka'",
        "'upsert-kafka', 'sink.buffer-flush.max-rows' = '1', 'sink.buffer-flush.interval' = '1 s'"
      })
  void aFloodOfRefusedMessagesFailsTheJobAndSparesTheTaskManager(String connector) {
    String key =
        connector.contains("upsert")
            ? "PRIMARY KEY NOT ENFORCED) WITH ('key.format' = 'raw', "
            : ") WITH (";
    sql.run(
        TABLES
            + "CREATE TABLE b (v STRING "
            + key
            + "'connector' = "
            + connector
            + ", 'topic' = '$out', 'value.format' = 'raw', 'properties.batch.size' = '0');"
            + create(
                OFTEN,
                "INSERT INTO b SELECT "
                    + (connector.contains("upsert") ? "DISTINCT " : "")
                    + "k FROM events"));
    kafka.send(in, "small,1");
    awaitOutput("small");
    kafka.configure(out, "max.message.bytes", "1000");
    kafka.send(in, 0, IntStream.range(0, 500).mapToObj(i -> i + "x".repeat(2000) + ",1").toList());

    eventually(
        () ->
            assertThat(Integer.parseInt(sql.show("$q").get("restarts"))).isGreaterThanOrEqualTo(2));
    assertThat(events("FAILURE"))
        .extracting(event -> event.get("message"))
        .anyMatch(message -> message.contains("larger than"));
    assertThat(engine.flink().taskManagers()).isOne();
  }

  @Test
  void anUndecodableMessageIsNamedAndNotPassed() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000", "a,not a number");

    eventually(
        () ->
            assertThat(sql.show("$q").get("last_error"))
                .contains(in, "offset 1")
                .doesNotContain("\tat "));
    stop();
    assertThat(sql.show("$q")).containsEntry("status", "STOPPED").doesNotContainEntry("lag", "0");
  }

  @Test
  void subtasksWithoutPartitionsDoNotHoldBackWindows() {
    sql.run(TABLES + create(RARELY + ", PARALLELISM = 3", COUNT));
    kafka.send(in, "a,1000", "a,2000");

    awaitOutput("a,1000,1");
  }

  @Test
  void eachPartitionHasItsOwnWatermark() {
    kafka.grow(in, 2);
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000", "a,9000");
    sql.awaitCheckpointed("$q");
    kafka.send(in, 1, List.of("a,1500", "a,9000"));

    awaitOutput("a,1000,2");
  }
}
