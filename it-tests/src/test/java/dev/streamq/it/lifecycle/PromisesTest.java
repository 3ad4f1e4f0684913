package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The promises of docs/guarantees.md that concern checkpoints. */
class PromisesTest extends EngineTest {
  private static final String UNCHECKPOINTED =
      "DO BEGIN PRAGMA ydb.DisableCheckpoints = \"TRUE\"; INSERT INTO $out SELECT * FROM $in; END DO";

  @Test
  void createsNoConsumerGroupWhateverTheTableSays() {
    sql.run(
        """
        CREATE TABLE a (v STRING) WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'raw', 'properties.group.id' = 'mine', 'properties.bootstrap.servers' = '%1$s');
        CREATE TABLE b (v STRING) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw', 'properties.bootstrap.servers' = '%1$s');
        """
                .formatted(kafka.address())
            + create(OFTEN, "INSERT INTO b SELECT UPPER(v) FROM a"));
    kafka.send(in, "one");
    awaitOutput("ONE");
    sql.awaitCheckpointed("$q");
    stop();

    assertThat(kafka.groups()).isEmpty();
    assertThat(
            sql.error(
                "CREATE STREAMING QUERY other AS INSERT INTO b SELECT v FROM a /*+ OPTIONS('properties.enable.auto.commit' = 'true') */"))
        .contains("enable.auto.commit", "only in checkpoints");
  }

  @Test
  void startsAtTheEndAndReturnsWithEveryOffsetInACheckpoint() {
    kafka.grow(in, 2);
    kafka.send(in, "old", "older");
    sql.run(create(RARELY, COPY));

    assertThat(sql.show("$q"))
        .containsEntry("status", "RUNNING")
        .containsEntry("lag", "0")
        .containsEntry("restarts", "0");
    assertThat(sql.run("DESCRIBE STREAMING QUERY $q"))
        .extracting("partition", "checkpoint_offset")
        .containsExactly(tuple("0", "2"), tuple("1", "0"));
    kafka.send(in, "new");
    awaitOutput("new");
  }

  @Test
  void recoversOffsetsAndWindowStateByItself() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000", "a,1100");
    sql.awaitCheckpointed("$q");

    crash();
    kafka.send(in, "a,1200", "a,2000");

    awaitOutput("a,1000,3");
    assertThat(sql.show("$q"))
        .containsEntry("restarts", "1")
        .extractingByKey("last_error")
        .asString()
        .contains("ended from outside");
  }

  @Test
  void keepsOnlyTheNewestCheckpoint() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000");
    crash();
    Path generation = directory().resolve("1");
    long first = checkpointIds(generation).stream().min(Long::compare).orElseThrow();

    eventually(
        () -> assertThat(checkpointIds(generation)).singleElement().matches(id -> id > first + 3));
  }

  @Test
  void dropDiscardsOffsetsAndWindowState() {
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, "a,1000", "a,1100");
    sql.awaitCheckpointed("$q");

    assertThat(sql.run("DROP STREAMING QUERY $q"))
        .containsExactly(Map.of("topic", in, "partition", "0", "offset", "2"));
    assertNoQueries();
    kafka.send(in, "a,1200");
    sql.run(create(OFTEN, COUNT));
    kafka.send(in, "a,1300", "a,2000");

    awaitOutput("a,1000,1");
  }

  @Test
  void continuesAtTheOldestMessageAfterRetentionAndSaysWhatWasLost() {
    sql.run(create(OFTEN, COPY));
    kafka.send(in, 0, Kafka.numbers(0, 9));
    awaitOutput(Kafka.numbers(0, 9));
    stop();
    kafka.send(in, 0, Kafka.numbers(10, 99));
    kafka.expireBelow(in, 0, 50);
    start();

    awaitOutput(
        Stream.concat(Kafka.numbers(0, 9).stream(), Kafka.numbers(50, 99).stream()).toList());
    eventually(
        () ->
            assertThat(sql.show("$q").get("note"))
                .contains("40 offsets expired", "partition 0 offsets 10 to 49"));
  }

  @Test
  void withoutCheckpointsWritesNothingAndRestartsAtTheEnd() {
    kafka.send(in, "before");
    sql.run(create(OFTEN, UNCHECKPOINTED));
    kafka.send(in, "first");
    awaitOutput("first");
    stop();
    kafka.send(in, "while stopped");
    start();
    crash();
    kafka.send(in, "second");

    awaitOutput("first", "second");
    assertThat(Workspace.below(engine.checkpoints())).isEmpty();
    assertThat(sql.show("$q"))
        .containsEntry("last_checkpoint_at", null)
        .extractingByKey("note")
        .asString()
        .contains("debugging");

    assertThat(sql.error(set(EXACTLY_ONCE))).contains("Exactly once needs checkpoints");
  }

  @Test
  void withoutCheckpointsAFailedJobIsReplacedAndNotRestarted() {
    kafka.configure(out, "max.message.bytes", "1000");
    sql.run(create(OFTEN, UNCHECKPOINTED));
    String first = jobId();
    kafka.send(in, "x".repeat(2000));

    eventually(
        () ->
            assertThat(sql.show("$q"))
                .containsEntry("status", "RUNNING")
                .doesNotContainEntry("job_id", first));
    assertThat(sql.show("$q"))
        .containsEntry("restarts", "1")
        .extractingByKey("last_error")
        .asString()
        .contains("too large");
    kafka.send(in, "next");
    awaitOutput("next");
  }

  @Test
  void runsTheOpeningExampleAsWritten() {
    sql.run(
        """
        CREATE EXTERNAL DATA SOURCE ydb_source WITH (SOURCE_TYPE = "Kafka", LOCATION = "%s");
        CREATE TOPIC ydb_source.input_topic;
        CREATE TOPIC ydb_source.output_topic;
        CREATE STREAMING QUERY query_without_checkpoints AS
        DO BEGIN
        PRAGMA ydb.DisableCheckpoints = "TRUE";
        INSERT INTO ydb_source.output_topic SELECT * FROM ydb_source.input_topic;
        END DO;
        INSERT INTO TOPIC ydb_source.input_topic VALUES ("hello")"""
            .formatted(kafka.address()));

    eventually(
        () ->
            assertThat(sql.run("PREVIEW SELECT * FROM ydb_source.output_topic"))
                .containsExactly(Map.of("Data", "hello")));
  }

  private static List<Long> checkpointIds(Path generation) {
    return Stream.of(generation.toFile().list())
        .filter(name -> name.startsWith("chk-"))
        .map(name -> Long.valueOf(name.substring(4)))
        .toList();
  }
}
