package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Deployment;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Statements while a part of the system is gone. */
@Tag("slow")
class OutageTest {
  private static Deployment system;
  private Sql sql;

  @BeforeAll
  static void deploy() {
    system = new Deployment("outage", 2, Deployment.QUICK_FAILURE_DETECTION);
  }

  @AfterAll
  static void tearDown() {
    system.close();
  }

  @AfterEach
  void closeSession() {
    sql.close();
  }

  @Test
  void aSilentClusterIsNotAnEmptyOne() {
    begin("silent_", "");
    sql.run(
        "CREATE STREAMING QUERY $stopped AS "
            + COPY
            + "; ALTER STREAMING QUERY $stopped SET (RUN = FALSE); CREATE STREAMING QUERY $dropped AS "
            + COPY);
    String job = sql.show("$q").get("job_id");
    system.cluster.jobManager().close();

    assertThat(sql.awaitStatus("$q", "UNKNOWN")).containsEntry("job_id", job);
    assertThat(sql.error("CREATE STREAMING QUERY $new AS " + COPY)).contains("does not answer");
    assertThat(sql.run("DROP STREAMING QUERY $dropped")).extracting("offset").containsExactly("0");
    sql.run("INSERT INTO TOPIC $in VALUES ('meanwhile')");
    system.cluster.startJobManager();

    eventually(
        () ->
            assertThat(sql.run("SHOW STREAMING QUERIES"))
                .extracting("status")
                .containsExactly("RUNNING", "STOPPED"));
    assertThat(sql.show("$q"))
        .doesNotContainEntry("job_id", job)
        .extractingByKey("last_error")
        .asString()
        .contains("lost the job");
    eventually(
        () ->
            assertThat(sql.run("PREVIEW SELECT * FROM $out"))
                .extracting("Data")
                .contains("meanwhile"));
    eventually(
        () ->
            assertThat(system.cluster.flink().taskManagers())
                .as("TaskManagers that outlived the JobManager")
                .isEqualTo(2));
    sql.run("DROP STREAMING QUERY $q; DROP STREAMING QUERY $stopped");
  }

  @Test
  void dropAfterTheTaskManagersDiedLeavesNoTransactionOpen() {
    begin("dead_", ", " + EXACTLY_ONCE);
    try (Kafka kafka = new Kafka(system.broker.address())) {
      kafka.send("dead_in", "never checkpointed");
      eventually(() -> assertThat(kafka.openTransactions()).hasSize(1));
      List.of(0, 1).forEach(index -> system.cluster.taskManager(index).close());

      sql.run("DROP STREAMING QUERY $q");
      kafka.send("dead_out", "from another producer");
      eventually(
          () -> assertThat(kafka.values("dead_out")).containsExactly("from another producer"));
    } finally {
      List.of(0, 1).forEach(system.cluster::startTaskManager);
    }
  }

  @Test
  void aQueryStopsWithoutItsBrokerAndFollowsItsDataSourceToANewAddress() {
    BrokerProcess moving = new BrokerProcess(Workspace.newDirectory("moving")).awaitReady();
    try (moving) {
      sql = new Sql(system.gateway.gateway(), "moving_");
      String copy = "DO BEGIN INSERT INTO $s.%s SELECT * FROM $s.$in END DO";
      sql.run(
          "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
              + moving.address()
              + "'); CREATE TOPIC $s.$in; CREATE TOPIC $s.$out; CREATE TOPIC $s.$second;"
              + create(RARELY + ", " + EXACTLY_ONCE, copy.formatted("$out"))
              + "; CREATE STREAMING QUERY $follower WITH ("
              + OFTEN
              + ") AS "
              + copy.formatted("$second"));
      sql.run("INSERT INTO TOPIC $s.$in VALUES ('1')");
      sql.awaitCheckpointed("$follower");
      moving.close();

      sql.run(set("RUN = FALSE"));
      assertThat(sql.show("$q"))
          .containsEntry("status", "STOPPED")
          .extractingByKey("note")
          .asString()
          .contains("have yet to be committed or aborted");
      moving.startElsewhere();
      sql.run(
          "ALTER EXTERNAL DATA SOURCE $s SET (LOCATION = '"
              + moving.awaitReady().address()
              + "'); INSERT INTO TOPIC $s.$in VALUES ('2');"
              + set("RUN = TRUE"));

      eventually(
          () ->
              assertThat(sql.run("PREVIEW SELECT * FROM $s.$out"))
                  .extracting("Data")
                  .containsExactly("1", "2"));
      eventually(
          () ->
              assertThat(sql.run("PREVIEW SELECT * FROM $s.$second"))
                  .extracting("Data")
                  .containsExactly("1", "2"));
      sql.run("DROP STREAMING QUERY $q; DROP STREAMING QUERY $follower");
    }
  }

  @Test
  void aLogThatWasCutBackIsReportedAndReadAgain() {
    Path directory = Workspace.newDirectory("truncated");
    try (BrokerProcess broker = new BrokerProcess(directory).awaitReady()) {
      sql = new Sql(system.gateway.gateway(), "cut_");
      sql.run(
          "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
              + broker.address()
              + "'); CREATE TOPIC $s.$in; CREATE TOPIC $out; CREATE TOPIC $s.$copy;"
              + create(OFTEN, "DO BEGIN INSERT INTO $out SELECT * FROM $s.$in END DO")
              + "; CREATE STREAMING QUERY $stopped WITH ("
              + OFTEN
              + ") AS DO BEGIN INSERT INTO $s.$copy SELECT * FROM $s.$in END DO"
              + "; INSERT INTO TOPIC $s.$in VALUES ('kept')");
      sql.awaitCheckpointed("$stopped");
      Map<Path, Long> flushed =
          Stream.of("in", "copy")
              .map(topic -> directory.resolve("kafka/cut_" + topic + "-0/00000000000000000000.log"))
              .collect(toMap(segment -> segment, segment -> segment.toFile().length()));
      sql.run("INSERT INTO TOPIC $s.$in VALUES ('unflushed'), ('too')");
      sql.awaitCheckpointed("$q");
      sql.awaitCheckpointed("$stopped");
      sql.run("ALTER STREAMING QUERY $stopped SET (RUN = FALSE)");

      // What a power cut does to a broker without replicas.
      broker.close();
      flushed.forEach(
          (segment, length) ->
              Workspace.unchecked(
                  () ->
                      Files.write(
                          segment, Arrays.copyOf(Files.readAllBytes(segment), length.intValue()))));
      broker.start();
      broker.awaitReady();

      eventually(
          () ->
              assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
                  .filteredOn("kind", "DATA_LOSS")
                  .singleElement()
                  .satisfies(
                      event ->
                          assertThat(event)
                              .containsEntry("last_offset", "2")
                              .extractingByKey("message")
                              .asString()
                              .contains("cut back")));
      sql.run("INSERT INTO TOPIC $s.$in VALUES ('new')");
      eventually(
          () ->
              assertThat(sql.run("PREVIEW SELECT * FROM $out")).extracting("Data").endsWith("new"));

      // The log is now longer than it was, so offsets alone would show nothing.
      sql.run(
          "INSERT INTO TOPIC $s.$in VALUES ('newer'), ('newest'); ALTER STREAMING QUERY $stopped SET (RUN = TRUE)");
      eventually(
          () ->
              assertThat(sql.run("PREVIEW SELECT * FROM $s.$copy"))
                  .extracting("Data")
                  .containsExactly("kept", "new", "newer", "newest"));
      eventually(
          () ->
              assertThat(sql.run("SHOW STREAMING QUERY EVENTS $stopped"))
                  .extracting("kind", "first_offset", "last_offset")
                  .contains(tuple("DATA_LOSS", "1", "2"), tuple("OUTPUT_GONE", "1", "2")));
      sql.run("DROP STREAMING QUERY $q; DROP STREAMING QUERY $stopped");
    }
  }

  private void begin(String prefix, String moreOptions) {
    sql = new Sql(system.gateway.gateway(), prefix);
    sql.run("CREATE TOPIC $in; CREATE TOPIC $out;" + create(RARELY + moreOptions, COPY));
  }
}
