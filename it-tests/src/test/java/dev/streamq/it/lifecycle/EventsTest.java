package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** SHOW STREAMING QUERY EVENTS: a query's life, and the messages that it never got. */
class EventsTest extends EngineTest {
  @Test
  void theHistoryTellsALifeInOrderAndEndsWithIt() {
    sql.run(create(RARELY, COPY));
    stop();
    start();
    crash();
    assertThat(sql.error(set("PARALLELISM = 200"))).contains("was undone");

    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
        .extracting("kind")
        .startsWith(
            "CREATED", "STARTED", "CHANGED", "STOPPED", "CHANGED", "STARTED", "FAILURE", "STARTED",
            "CHANGED", "STOPPED")
        .endsWith("UNDONE", "STARTED");
    sql.run("DROP STREAMING QUERY $q;" + create("RUN = FALSE", COPY));
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
        .extracting("kind")
        .containsExactly("CREATED");
  }

  @Test
  void anExpiredRangeIsExactAndOutlivesRestartsAndNewBodies() {
    sql.run(create(OFTEN, COPY));
    kafka.send(in, 0, Kafka.numbers(0, 9));
    sql.awaitCheckpointed("$q");
    stop();
    kafka.send(in, 0, Kafka.numbers(10, 99));
    kafka.expireBelow(in, 0, 50);
    start();

    awaitOutput(
        Stream.concat(Kafka.numbers(0, 9).stream(), Kafka.numbers(50, 99).stream()).toList());
    awaitRanges("DATA_LOSS", "10-49:40");
    crash();
    topic("$other", 1);
    sql.run("ALTER STREAMING QUERY $q AS " + COPY.replace("$out", "$other"));
    stop();
    assertThat(events("DATA_LOSS"))
        .extracting("topic", "partition", "first_offset", "last_offset", "count")
        .containsExactly(tuple(in, "0", "10", "49", "40"));
  }

  @Test
  void aQueryThatMustNotLoseDataFailsUntilItIsToldToGoOn() {
    sql.run(create(OFTEN + ", ON_DATA_LOSS = FAIL", COPY));
    stop();
    kafka.send(in, "lost", "kept");
    kafka.expireBelow(in, 0, 1);
    start();

    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("offsets 0 to 0 expired", "ON_DATA_LOSS = CONTINUE");
    assertThat(kafka.values(out)).isEmpty();
    sql.run(set("ON_DATA_LOSS = CONTINUE"));
    awaitOutput("kept");
    awaitRanges("DATA_LOSS", "0-0:1");
  }

  @Test
  void aTopicThatIsCreatedAgainUnderARunningQueryIsALoss() {
    sql.run(create(OFTEN, COPY));
    kafka.send(in, "old");
    sql.awaitCheckpointed("$q");
    kafka.delete(in);
    kafka.create(in, 1);
    try (Kafka writer = new Kafka(kafka.address())) {
      writer.send(in, "new");
    }

    awaitOutput("old", "new");
    awaitRanges("DATA_LOSS", "1-null:null");
  }

  @Test
  void transactionMarkersAndAbortedMessagesRaiseNoAlarm() {
    sql.run(create(OFTEN + ", ON_DATA_LOSS = FAIL", COPY));
    try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of("transactional.id", in))) {
      producer.initTransactions();
      for (String value : List.of("committed", "aborted")) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(in, Kafka.bytes(value)));
        producer.flush();
        (value.equals("aborted")
                ? (Runnable) producer::abortTransaction
                : (Runnable) producer::commitTransaction)
            .run();
      }
    }
    eventually(
        () ->
            assertThat(sql.run("DESCRIBE STREAMING QUERY $q"))
                .extracting("checkpoint_offset")
                .containsExactly("4"));
    stop();
    kafka.expireBelow(in, 0, 4);
    start();
    kafka.send(in, "next");

    awaitOutput("committed", "next");
    sql.awaitCheckpointed("$q");
    assertThat(events("DATA_LOSS")).isEmpty();
  }
}
