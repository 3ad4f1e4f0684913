package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.config.ClientProperties;
import dev.streamq.connector.transaction.IdPool;
import dev.streamq.connector.transaction.SealedTransaction;
import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.connector.transaction.TransactionInternals;
import dev.streamq.connector.transaction.TransactionLog;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.transaction.TransactionIds;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions, in the life of a query. */
class ExactlyOnceTest extends EngineTest {
  @Test
  void outputAppearsOnceAlthoughItWasWrittenTwice() {
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    kafka.send(in, "m");
    awaitWritten("m");
    assertThat(kafka.values(out)).isEmpty();
    crash();
    awaitWritten("m", "m");
    stop();

    assertThat(kafka.openTransactions()).isEmpty();
    awaitOutput("m");
    assertThat(sql.show("$q")).containsEntry("note", null);
  }

  @Test
  void oneInsertCanAskForItAlone() {
    String plain = topic("$plain", 1);
    sql.run(
        create(
            RARELY,
            "DO BEGIN INSERT INTO $out WITH (DELIVERY_GUARANTEE = \"exactly_once\") SELECT * FROM $in; INSERT INTO $plain SELECT * FROM $in END DO"));
    kafka.send(in, "m");
    awaitWritten("m");

    eventually(() -> assertThat(kafka.values(plain)).containsExactly("m"));
    assertThat(kafka.values(out)).isEmpty();
    sql.run("DROP STREAMING QUERY $q");
    awaitOutput("m");
  }

  @Test
  void twoQueriesOnOneTableWithAPrefixDoNotFenceEachOther() {
    sql.run(
        TABLES
            + "CREATE TABLE shared (v STRING) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw', 'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = 'same');"
            + create(RARELY, "INSERT INTO shared SELECT k || '1' FROM events")
            + "; CREATE STREAMING QUERY other WITH ("
            + RARELY
            + ") AS INSERT INTO shared SELECT k || '2' FROM events");
    kafka.send(in, "a,0");
    awaitWritten("a1", "a2");

    assertThat(kafka.openTransactions()).hasSize(2).allMatch(id -> id.startsWith("streamq-"));
    sql.run(set("RUN = FALSE") + "; ALTER STREAMING QUERY other SET (RUN = FALSE)");
    awaitOutput("a1", "a2");
    assertThat(sql.run("SHOW STREAMING QUERIES")).extracting("restarts").containsOnly("0");
  }

  @Test
  void theGuaranteeCanChangeBackAndForthWithoutARepeatOrAFalseAlarm() {
    sql.run(create(OFTEN + ", " + EXACTLY_ONCE, COPY));
    List<String> changes =
        List.of(
            "PARALLELISM = 2",
            "DELIVERY_GUARANTEE = 'at_least_once', PARALLELISM = 1",
            EXACTLY_ONCE,
            "RUN = FALSE");
    for (String change : changes) {
      kafka.send(in, change);
      eventually(() -> assertThat(kafka.uncommittedValues(out)).contains(change));
      sql.run(set(change));
    }

    awaitOutput(changes);
    assertThat(sql.show("$q")).containsEntry("note", null);
  }

  @Test
  void timeoutsAreCheckedAtCreate() {
    sql.run(
        "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "', 'properties.transaction.timeout.ms' = '3600000')");

    assertThat(
            sql.error(
                create(EXACTLY_ONCE, "DO BEGIN INSERT INTO $s.$out SELECT * FROM $in END DO")))
        .contains("3600000 ms", "transaction.max.timeout.ms of 900000");
    assertThat(sql.error(create(EXACTLY_ONCE + ", CHECKPOINT_INTERVAL = 'PT10M'", COPY)))
        .contains("twice the CHECKPOINT_INTERVAL");
    assertNoQueries();
  }

  @Test
  void aSubtaskUsesAFewIdsInTurn() {
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    for (String message : Kafka.numbers(1, 12)) {
      kafka.send(in, message);
      eventually(() -> assertThat(kafka.uncommittedValues(out)).contains(message));
      // The second finds the subtask idle.
      engine.flink().checkpoint(jobId());
      engine.flink().checkpoint(jobId());
    }
    crash();

    awaitOutput(Kafka.numbers(1, 12));
    assertThat(ids()).hasSize(3);
  }

  @Test
  void whatACheckpointCoversIsCommittedWithoutItsJob() {
    dieBeforeCommitting(() -> {});

    awaitOutput("covered", "later");
    assertThat(kafka.uncommittedValues(out)).containsOnlyOnce("covered");
    assertThat(events("WENT_BACK")).isEmpty();
  }

  @Test
  void whatWasAbortedWithoutAJobIsWrittenAgain() {
    dieBeforeCommitting(() -> abort(kafka.openTransactions()));

    awaitOutput("covered", "later");
    assertThat(events("WENT_BACK"))
        .singleElement()
        .extracting("message")
        .asString()
        .contains("nothing is repeated");
  }

  @ParameterizedTest
  @ValueSource(strings = {COPY, "INSERT INTO u SELECT * FROM t"})
  void whatWasAbortedUnderARunningJobIsWrittenAgain(String body) {
    sql.run(
        "CREATE TABLE t (v STRING) WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'raw'); CREATE TABLE u (v STRING) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw');"
            + create(RARELY + ", " + EXACTLY_ONCE, body));
    kafka.send(in, "m");
    awaitWritten("m");

    abort(kafka.openTransactions());
    engine.flink().requestCheckpoint(jobId());
    awaitWritten("m", "m");
    stop();

    awaitOutput("m");
    assertThat(events("WENT_BACK"))
        .singleElement()
        .extracting("message")
        .asString()
        .contains("nothing is lost", "nothing is repeated");
    assertThat(sql.show("$q")).containsEntry("note", null);
  }

  @Test
  void repeatsAreReportedWhereOtherTransactionsWereCommitted() {
    String first = topic("$first", 1);
    sql.run(
        create(
            RARELY + ", " + EXACTLY_ONCE,
            "DO BEGIN INSERT INTO $first SELECT * FROM $in; INSERT INTO $out SELECT * FROM $in END DO"));
    kafka.send(in, "m");
    eventually(() -> assertThat(kafka.openTransactions()).hasSize(2));
    awaitWritten("m");
    String prefix = new TransactionIds(JobIds.queryId(jobId()), 1).prefix(1);
    // As if it had been committed in time, and the other had not.
    try (TransactionAdmin admin =
        new TransactionAdmin(Map.of("bootstrap.servers", kafka.address()))) {
      eventually(() -> assertThat(kafka.uncommittedValues(first)).hasSize(1));
      for (String id : kafka.openTransactions()) {
        if (id.startsWith(prefix)) {
          admin.fence(List.of(id));
        } else {
          admin.commit(SealedTransaction.withUniqueId(id, 0));
        }
      }
    }

    engine.flink().requestCheckpoint(jobId());
    awaitWritten("m", "m");
    stop();

    awaitOutput("m");
    assertThat(kafka.values(first)).containsExactly("m", "m");
    assertThat(events("WENT_BACK"))
        .singleElement()
        .extracting("message")
        .asString()
        .contains("may be repeated");
  }

  @Test
  void aTransactionThatAnotherProducerCommitsStaysCommitted() {
    String id = sql.expand("$resumed");
    kafka.leaveTransactionOpen(id, out);
    TransactionDescription open =
        kafka.ask(client -> client.describeTransactions(List.of(id)).description(id));
    Map<String, String> cluster = Map.of("bootstrap.servers", kafka.address());

    try (KafkaProducer<byte[], byte[]> other =
        TransactionInternals.resume(
            ClientProperties.producer(cluster),
            id,
            open.producerId(),
            (short) open.producerEpoch())) {
      // So that it has heard of the broker's protocols, as it may have by chance.
      other.partitionsFor(out);
      other.commitTransaction();
    }

    try (TransactionAdmin admin = new TransactionAdmin(cluster)) {
      assertThat(
              admin.outcomeOf(
                  new SealedTransaction(id, open.producerId(), (short) open.producerEpoch(), 0)))
          .isEqualTo(TransactionAdmin.Outcome.COMMITTED);
    }
  }

  @Test
  void aCheckpointThatNoJobWentOnFromIsNeverGoneBackTo() {
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    kafka.send(in, "m");
    awaitWritten("m");
    engine.flink().checkpoint(jobId());
    Fallbacks snapshots =
        new Fallbacks(
            new QueryCheckpoints(
                new org.apache.flink.core.fs.Path(engine.checkpoints().toUri()),
                JobIds.queryId(jobId())),
            1);
    long newest = snapshots.checkpoints().newest(1).orElseThrow().id();
    SealedTransaction aborted = new SealedTransaction("id", 1, (short) 0, newest);
    LongFunction<Long> chosenAfterRestoring =
        restored ->
            snapshots
                .before(
                    aborted,
                    List.of(
                        new TransactionLog(
                            new IdPool("id", 1), List.of(aborted), -1, restored, newest + 1)))
                .orElseThrow()
                .id();

    assertThat(chosenAfterRestoring.apply(newest)).isEqualTo(newest);
    assertThat(chosenAfterRestoring.apply(newest - 1))
        .as("where the JobManager died before it recorded the newest")
        .isEqualTo(newest - 1);
  }

  /**
   * A healthy job commits within milliseconds of its checkpoint, so this holds up its task in
   * between.
   */
  private void dieBeforeCommitting(Runnable meanwhile) {
    String other = topic("$other", 1);
    topic("$elsewhere", 1);
    sql.run(
        "CREATE FUNCTION held AS '"
            + Functions.HeldByValue.class.getName()
            + "';"
            + create(
                RARELY,
                "DO BEGIN INSERT INTO $out WITH (DELIVERY_GUARANTEE = 'exactly_once') SELECT held(CAST(Data AS Utf8)) FROM $in; INSERT INTO $elsewhere SELECT held(CAST(Data AS Utf8)) FROM $other END DO"));
    String job = jobId();
    kafka.send(in, "covered");
    awaitWritten("covered");

    try (Functions.Hold later = new Functions.Hold("later")) {
      try (Functions.Hold slow = new Functions.Hold("slow")) {
        kafka.send(other, "slow");
        slow.awaitReached();
        engine.flink().requestCheckpoint(job);
        eventually(() -> assertThat(ids()).as("ids once the first is sealed").hasSize(2));
        kafka.send(in, "later");
        later.awaitReached();
      }
      eventually(
          () ->
              assertThat(sql.show("$q"))
                  .as("only the held message is not in a checkpoint")
                  .containsEntry("lag", "1"));
      assertThat(kafka.values(out)).isEmpty();
      meanwhile.run();
      crash();
    }
    eventually(() -> assertThat(kafka.uncommittedValues(out)).contains("later"));
    stop();
  }

  /** The broker does the same when a transaction times out. */
  private void abort(List<String> ids) {
    kafka.ask(client -> client.fenceProducers(ids).all());
  }

  private List<String> ids() {
    String query = JobIds.queryId(jobId());
    return kafka.transactionalIds().stream().filter(id -> id.contains(query)).toList();
  }

  private void awaitWritten(String... values) {
    eventually(() -> assertThat(kafka.uncommittedValues(out)).containsExactlyInAnyOrder(values));
  }
}
