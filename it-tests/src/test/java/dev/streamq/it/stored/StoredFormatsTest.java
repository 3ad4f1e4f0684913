package dev.streamq.it.stored;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.stored.StoredQueries.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a release stored must open in every later one. Each directory under {@code fixtures} is what
 * {@link FixtureWriterTest} left with one release, and never changes.
 */
@ParameterizedClass
@MethodSource("releases")
class StoredFormatsTest {
  private static Installation installation;

  @Parameter String release;

  private final Kafka kafka = installation.kafka;
  private final Sql sql = installation.sql;

  static Stream<String> releases() {
    return Stream.of(Installation.FIXTURES.toFile().list()).sorted();
  }

  @BeforeParameterizedClassInvocation
  static void start(String release) throws Exception {
    installation = Installation.of(release);
  }

  @AfterParameterizedClassInvocation
  static void stop() throws IOException {
    installation.close();
  }

  @Test
  void aFlinkSqlWindowGoesOnFromItsSavepoint() {
    assertThat(sql.run("DESCRIBE STREAMING QUERY tumble"))
        .extracting("checkpoint_offset")
        .containsExactly("2");
    assertThat(sql.run("SHOW CREATE STREAMING QUERY tumble REVISION 1").get(0).get("statement"))
        .endsWith(COUNT);

    sql.run(
        "SET 'table.local-time-zone' = 'UTC'; ALTER STREAMING QUERY tumble SET (RUN = TRUE, "
            + OFTEN
            + ") AS "
            + COUNT);
    kafka.send("tumble_in", "a,1200", "a,2000");

    awaitOutput("tumble", "a,1000,3");

    sql.run("ALTER STREAMING QUERY tumble AS " + COUNT.replace("'1' SECOND", "'5' SECOND"));
    kafka.send("tumble_in", "a,5000");
    awaitOutput("tumble", "a,1000,3", "a,1000,4");
  }

  @Test
  void dataSourcesAndTheCatalogOpen() {
    sql.run(
        "ALTER EXTERNAL DATA SOURCE s SET (LOCATION = '"
            + kafka.address()
            + "'); ALTER STREAMING QUERY copier SET (RUN = TRUE)");
    kafka.send("copier_in", "after");

    awaitOutput("copier", "before", "after");
    assertThat(sql.run("SHOW CREATE VIEW loud").toString()).contains("shout");
    assertThat(sql.run("EXPLAIN SELECT * FROM loud").toString()).contains("shout(k)", "ts");
    assertThat(sql.error("SHOW TOPICS FROM secured")).contains("the secret 'kafka'");
  }

  @Test
  void everyKindOfKeyAndAggregateGoesOnFromAnIncrementalCheckpoint() {
    sql.awaitStatus("aggregates", "RUNNING");
    String change =
        "ALTER STREAMING QUERY aggregates SET (PARALLELISM = 2) AS "
            + StoredQueries.EVERY_AGGREGATE;
    assertThat(sql.run("EXPLAIN " + change).get(0)).containsEntry("verdict", "KEEP_STATE");
    sql.run(change);

    kafka.send("aggregates_in", row(300, 4, 3, "z"), row(2000, 0, 0, ""));

    awaitOutput(
        "aggregates",
        """
        {"k":"a","flag":true,"i8":-3,"u64":5000000000,"f":0.5,"text":"é",\
        "id":"0e984725-c51c-4bf4-9960-e1c80e27aba0","day":"2020-02-29","second":"2020-02-29T01:02:03Z",\
        "moment":"2020-02-29T01:02:03.456789Z","span":"-PT3M","pair":["a",-3],"items":[1,2],\
        "fields":{"a":"a","b":0.5},"absent":null,"n":3,"xs":3,"large":2,"different":2,\
        "total":9,"total_d":6,"total_u":15000000000,"total_span":"-PT9M","total_if":8,"total_different":5,\
        "mean":3,"mean_d":2,"mean_if":4,"least":1,"most":3,"first":"x",\
        "latest":"2020-02-29T01:02:03.456789Z","one":"a","at_least":"x","at_most":"z",\
        "all_s":["x","y","z"],"two":2,"all_x":[1,4],"variance":1,"deviation":1,\
        "variance_pop":2,"deviation_pop":1.414214,"all_large":false,"any_large":true}""");
  }

  @Test
  void aReplayUnderWayCompletesItsWindow() {
    eventually(() -> assertThat(sql.show("replay")).containsEntry("pending_revision", null));
    kafka.send("replay_in", "a,4000", "a,10000");

    awaitOutput("replay", counted(2000, 1), counted(3000, 1), counted(10_000, 4));

    sql.run("ALTER STREAMING QUERY replay AS " + StoredQueries.count("replay", 20));
    kafka.send("replay_in", "a,20000");
    awaitOutput(
        "replay", counted(2000, 1), counted(3000, 1), counted(10_000, 4), counted(20_000, 5));
  }

  @Test
  void theLedgerKeepsItsRangesAndCountsNothingTwice() {
    sql.run("ALTER STREAMING QUERY ledger SET (" + OFTEN + ")");
    kafka.send("ledger_in", "a,1600", "a,3000");

    awaitOutput("ledger", counted(2000, 1), counted(3000, 1));
    eventually(
        () ->
            assertThat(sql.run("SHOW STREAMING QUERY EVENTS ledger"))
                .filteredOn(event -> event.get("kind").matches("BAD_RECORD|LATE"))
                .extracting("kind", "topic", "first_offset", "count")
                .containsExactlyInAnyOrder(
                    tuple("BAD_RECORD", "ledger_in", "1", "1"),
                    tuple("LATE", "ledger_in", "3", "2")));
    assertThat(kafka.values("ledger_dead")).containsExactly("a,junk", "a,1500", "a,1600");
  }

  @Test
  void aQueryThatFailedOnABadRecordCanSkipIt() {
    sql.awaitStatus("failed", "FAILED");
    sql.run("ALTER STREAMING QUERY failed SKIP BAD RECORD");

    awaitOutput("failed", "1");
  }

  @Test
  void aFlinkSqlJoinKeepsBothSides() {
    sql.awaitStatus("join", "RUNNING");
    sql.run("ALTER STREAMING QUERY `join` SET (" + OFTEN + ") AS " + StoredQueries.JOIN);
    kafka.send("join_in", "b,left");
    kafka.send("join_right", "a,right");

    awaitOutput("join", "a,left,right", "b,left,right");

    sql.run(
        "ALTER STREAMING QUERY `join` AS "
            + StoredQueries.JOIN.replace("l.k = r.k", "UPPER(l.k) = UPPER(r.k)"));
    kafka.send("join_in", "B,again");
    awaitOutput("join", "a,left,right", "b,left,right", "B,again,right");
  }

  @Test
  void anOpenTransactionThatTheCheckpointCoversIsCommittedOnce() {
    awaitOutput("transaction", "covered");
    sql.run("ALTER STREAMING QUERY transaction SET (" + OFTEN + ")");
    kafka.send("transaction_in", "next");

    awaitOutput("transaction", "covered", "next");
    assertThat(kafka.uncommittedValues("transaction_out")).containsExactly("covered", "next");
  }

  @Test
  void flinkRunResumesFromItsStateDirectory() throws Exception {
    installation.flinkRun();
    kafka.send("run_in", "a,2200", "a,3000");

    awaitOutput("run", counted(2000, 1), counted(3000, 3));
  }

  @Test
  void aPlanThatRoundsIsCompiledAgainUnlessThatLosesState() {
    kafka.send("amounts_in", "1,90071992547409.93");
    awaitOutput("amounts", "{\"ms\":1,\"amount\":90071992547409.93}");

    kafka.send("totals_in", "200,0.02", "1000,0");
    awaitOutput("totals", "{\"n\":2,\"total\":90071992547409.95}");
    assertThat(sql.show("totals").toString()).doesNotContain("rounds");

    assertThat(sql.awaitStatus("expired", "RUNNING").get("note"))
        .contains("rounds its tables' DECIMAL");
    kafka.send("expired_in", "200,0", "1000,0");
    eventually(
        () ->
            assertThat(kafka.values("expired_out"))
                .singleElement()
                .asString()
                .startsWith("{\"n\":2,"));
  }

  private static String counted(int until, int rows) {
    return "{\"k\":\"a\",\"until\":" + until + ",\"n\":" + rows + "}";
  }

  private void awaitOutput(String query, String... values) {
    eventually(() -> assertThat(kafka.values(query + "_out")).containsExactlyInAnyOrder(values));
  }
}
