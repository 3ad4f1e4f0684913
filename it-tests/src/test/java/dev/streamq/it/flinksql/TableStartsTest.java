package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Queries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that were written for Flink's own connector start where they would there. */
class TableStartsTest extends EngineTest {
  private static final String COPY = "INSERT INTO b SELECT v FROM a";
  private final String group = sql.expand("$group");

  @AfterEach
  void deleteTheGroup() {
    kafka
        .groups()
        .forEach(
            listed ->
                kafka.ask(admin -> admin.deleteConsumerGroups(List.of(listed.groupId())).all()));
  }

  private void defineTables(String options) {
    sql.run(
        "CREATE TABLE a (v STRING) WITH ('connector' = 'kafka', 'format' = 'raw', "
            + options
            + ");"
            + "CREATE TABLE b (v STRING) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw')");
  }

  private void commit(long offset) {
    kafka.ask(
        admin ->
            admin
                .alterConsumerGroupOffsets(
                    group, Map.of(new TopicPartition(in, 0), new OffsetAndMetadata(offset)))
                .all());
  }

  private long committed() {
    return kafka
        .ask(admin -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .get(new TopicPartition(in, 0))
        .offset();
  }

  @ParameterizedTest
  @ValueSource(strings = {COPY, "DO BEGIN INSERT INTO b SELECT v FROM a END DO"})
  void aGroupsOffsetsAreReadOnceAtCreateAndNeverCommitted(String body) {
    defineTables("'topic' = '$in', 'properties.group.id' = '$group'");
    kafka.send(in, "done", "waiting");
    commit(1);
    sql.run(create(OFTEN + ", RUN = FALSE", body));
    commit(0);
    start();
    kafka.send(in, "new");
    awaitOutput("waiting", "new");
    stop();
    assertThat(committed()).isZero();
  }

  @Test
  void aPartitionWithoutAnOffsetIsRefusedUnlessTheTableSaysWhereToStart() {
    kafka.grow(in, 2);
    defineTables(
        "'topic' = '$in', 'properties.group.id' = '$group', 'scan.startup.mode' = 'group-offsets'");
    kafka.send(in, "done", "waiting");
    kafka.send(in, 1, List.of("unread"));
    commit(1);
    assertThat(sql.error(create(OFTEN, COPY)))
        .contains("group '" + group + "'", "no offset for partition 1 of topic '" + in + "'");
    sql.run(
        "ALTER TABLE a SET ('properties.auto.offset.reset' = 'earliest');" + create(OFTEN, COPY));
    awaitOutput("waiting", "unread");
  }

  @Test
  void aGroupThatDoesNotExistStartsAtTheEndUnlessItIsAskedFor() {
    defineTables("'topic' = '$in', 'properties.group.id' = '$group'");
    kafka.send(in, "old");
    assertThat(sql.error(create("READ_FROM = ConsumerGroup('$group')", COPY)))
        .contains("group '" + group + "' does not exist");
    sql.run(create(OFTEN, COPY));
    kafka.send(in, "new");
    awaitOutput("new");
  }

  @Test
  void aPragmaNamesTheGroupOfANewQueryAndNeverRewindsIt() {
    kafka.send(in, "done", "waiting");
    commit(1);
    String body = Queries.COPY.replace("DO BEGIN", "DO BEGIN PRAGMA kafka.Consumer = '$group';");
    sql.run(create(OFTEN + ", RESOURCE_POOL = 'default'", body));
    awaitOutput("waiting");
    assertThat(sql.show("$q").get("note"))
        .contains("commits no offsets", "RESOURCE_POOL has no effect");

    sql.run("ALTER STREAMING QUERY $q AS " + body.replace("BEGIN", "BEGIN PRAGMA EmitAggApply;"));
    kafka.send(in, "next");
    awaitOutput("waiting", "next");
  }

  @Test
  void anActiveGroupIsRefusedUntilItsConsumersHaveLeft() {
    kafka.send(in, "done", "waiting");
    commit(1);
    String takeOver = create(OFTEN + ", READ_FROM = ConsumerGroup(\"$group\")", Queries.COPY);
    try (KafkaConsumer<byte[], byte[]> member =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                kafka.address(),
                "group.id",
                group,
                "enable.auto.commit",
                "false"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      member.subscribe(List.of(in));
      eventually(() -> assertThat(member.poll(Duration.ofMillis(100))).isNotEmpty());
      assertThat(sql.error(takeOver)).contains("group '" + group + "' is still active");
    }
    sql.run(takeOver);
    awaitOutput("waiting");
  }

  @Test
  void aQueryGoesOnAtTheOffsetsThatDropReturned() {
    kafka.grow(in, 2);
    sql.run(create(OFTEN, Queries.COPY));
    kafka.send(in, "first");
    awaitOutput("first");
    String offsets =
        sql.run("DROP STREAMING QUERY $q").stream()
            .map(row -> row.get("topic") + ":" + row.get("partition") + ":" + row.get("offset"))
            .collect(joining(","));
    kafka.send(in, 1, List.of("second"));
    assertThat(sql.error(create("READ_FROM = Offsets('$in:0:1')", Queries.COPY)))
        .contains("no offset for partition 1");
    assertThat(sql.error(create("READ_FROM = Offsets('$in:0:9,$in:1:0')", Queries.COPY)))
        .contains("beyond the end of partition 0");
    assertThat(sql.error(create("READ_FROM = Offsets('" + offsets + ",$out:0:0')", Queries.COPY)))
        .contains("does not read");
    assertThat(sql.error(create("READ_FROM = Offsets('$in:0')", Queries.COPY)))
        .contains("topic:partition:offset");
    sql.run(create(OFTEN + ", READ_FROM = Offsets('" + offsets + "')", Queries.COPY));
    awaitOutput("first", "second");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO b SELECT CAST(CAST(v AS INT) AS STRING) FROM a",
        "DO BEGIN INSERT INTO b SELECT CAST(Unwrap(CAST(v AS Int32)) AS Utf8) AS v FROM a END DO"
      })
  void aPatternFindsNewTopicsAndNamesTheirBadRecords(String body) {
    String dead = topic("$dead", 1);
    kafka.send(topic("$day1", 1), "0");
    defineTables("'topic-pattern' = '$day[0-9]'");
    assertThat(sql.error(create("DEAD_LETTER_TOPIC = '$day9'", body)))
        .contains("reads its own DEAD_LETTER_TOPIC");
    sql.run(create(OFTEN + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'", body));
    kafka.send(sql.expand("$day1"), "1");
    kafka.send(topic("$day2", 1), "2", "bad");
    awaitOutput("1", "2");
    eventually(
        () ->
            assertThat(events("BAD_RECORD"))
                .singleElement()
                .extracting("topic")
                .isEqualTo(sql.expand("$day2")));
    assertThat(kafka.values(dead)).containsExactly("bad");
    sql.awaitCheckpointed("$q");
    stop();
    kafka.send(topic("$day3", 1), "3");
    sql.run(set("RUN = TRUE") + " AS INSERT INTO b SELECT UPPER(v) FROM a");
    awaitOutput("1", "2", "3");
  }

  @Test
  void aDeletedTopicOfAPatternHoldsNoWindow() {
    topic("$day1", 1);
    topic("$day2", 1);
    sql.run(
        Queries.TABLES.replace(
                "'topic' = '$in'",
                "'topic-pattern' = '$day[0-9]', 'scan.watermark.idle-timeout' = '1 s'")
            + create(OFTEN, Queries.COUNT));
    kafka.delete(sql.expand("$day1"));
    kafka.send(sql.expand("$day2"), "a,1000", "z,2000");
    awaitOutput("a,1000,1");
  }

  @Test
  void aRowChoosesAmongTheTopicsOfItsTable() {
    String second = topic("$second", 2);
    defineTables("'topic' = '$in'");
    sql.run(
        "CREATE TABLE either (v STRING, target STRING METADATA FROM 'topic') WITH ('connector' = 'kafka', 'topic' = '$out;$second', 'format' = 'raw', 'sink.partitioner' = 'fixed')");
    sql.run(create(OFTEN + ", ON_ERROR = SKIP", "INSERT INTO either SELECT v, v FROM a"));
    kafka.send(in, out, "elsewhere", second);
    awaitOutput(out);
    eventually(
        () ->
            assertThat(kafka.messages(second))
                .extracting(ConsumerRecord::partition)
                .containsExactly(0));
    awaitRanges("BAD_RECORD", "1-1:1");
  }
}
