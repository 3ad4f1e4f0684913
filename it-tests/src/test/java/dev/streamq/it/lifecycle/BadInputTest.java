package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

/** Each mistake gets one message, and leaves no job, directory or registry row. */
class BadInputTest extends EngineTest {
  @Test
  void mistakesAreNamedAndLeaveNothing() {
    sql.run(TABLES);
    assertRefused(
        "CREATE STREAMING QUERY $q\n  DO BEGIN END DO",
        "line 2, column 3",
        "expected 'AS' or 'WITH'",
        "Write: CREATE STREAMING QUERY");
    assertRefused(create("COLOUR = 'red'", COPY), "Unknown option COLOUR", "CHECKPOINT_INTERVAL");
    assertRefused(create("CHECKPOINT_INTERVAL = '10s'", COPY), "ISO 8601");
    assertRefused(create("'execution.checkpointing.dir' = 'file:///x'", COPY), "is refused");
    assertRefused(
        create("'execution.checkpointing.timeout' = 'soon'", COPY),
        "execution.checkpointing.timeout");
    assertRefused(
        create(OFTEN, "DO BEGIN INSERT INTO $out SELECT Dta FROM $in END DO"),
        "Unknown column `Dta`");
    assertRefused(
        create(OFTEN, "DO BEGIN INSERT INTO never_created SELECT * FROM $in END DO"),
        "'never_created' does not exist");
    assertRefused(
        create(OFTEN, "DO BEGIN INSERT INTO $out SELECT * FROM nowhere.$in END DO"),
        "data source `nowhere` does not exist");
    assertRefused(
        create(OFTEN, "DO BEGIN UPSERT INTO $out SELECT * FROM $in END DO"), "catalog table");
    assertRefused(
        create(OFTEN, "\nINSERT INTO counts SELECT nope, 1, 1 FROM events"),
        "line 2, column 27",
        "'nope' not found");
    assertRefused(
        create(
            OFTEN,
            "INSERT INTO counts SELECT k, ms, 1 FROM events /*+ OPTIONS('topic' = 'gone') */"),
        "'gone' does not exist");
    assertRefused(
        create(
            OFTEN,
            "INSERT INTO counts SELECT k, ms, 1 FROM events /*+ OPTIONS('scan.startup.mode' = 'group-offsets') */"),
        "group-offsets",
        "properties.group.id");
    assertRefused(
        create(
            OFTEN,
            "INSERT INTO counts SELECT k, ms, 1 FROM events /*+ OPTIONS('colour' = 'red') */"),
        "colour");
    assertRefused("DROP STREAMING QUERY $q", "does not exist");
    assertRefused(set("RUN = FALSE"), "does not exist");
    assertRefused("SHOW CREATE STREAMING QUERY $q", "does not exist");
    assertRefused("INSERT INTO TOPIC never_created VALUES ('x')", "'never_created' does not exist");
    assertRefused("CREATE TOPIC `no spaces`", "not a valid topic name");
    assertRefused("CREATE TOPIC $in", "already exists");

    assertNoQueries();
    assertThat(kafka.topics()).doesNotContain("never_created", "gone");
  }

  @Test
  void onlyAnUnfinishedBlockMakesFlinksClientReadOn() {
    assertThat(sql.error("CREATE STREAMING QUERY $q AS DO BEGIN INSERT INTO a SELECT * FROM b;"))
        .contains("Encountered \"<EOF>\"", "END DO");
    assertThat(sql.error("CREATE STREAMING QUERY $q AS INSERT INTO a SELECT * FROM;"))
        .doesNotContain("Encountered \"<EOF>\"");
  }

  @Test
  void aBrokerThatDoesNotAnswerIsNamed() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = Ports.HOST + ":" + silent.getLocalPort();
      sql.run(
          "CREATE EXTERNAL DATA SOURCE $silent WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
              + address
              + "')");

      assertRefused(
          create(OFTEN, "DO BEGIN INSERT INTO $out SELECT * FROM $silent.t END DO"),
          address,
          "did not answer within 10 s");
      assertNoQueries();
    }
  }

  @Test
  void aNameInUseLeavesItsQueryAlone() {
    sql.run(create(RARELY, COPY));
    String job = jobId();

    assertRefused(create(OFTEN, COPY), "already exists");
    sql.run(
        "CREATE STREAMING QUERY IF NOT EXISTS $q AS "
            + COPY
            + "; DROP STREAMING QUERY IF EXISTS other; ALTER STREAMING QUERY IF EXISTS other SET (RUN = FALSE)");
    assertThat(engine.flink().liveJobs(sql.expand("$q"))).containsExactly(job);
  }

  @Test
  void aQueryWhoseJobCannotStartIsNotCreated() {
    sql.run(TABLES + "CREATE FUNCTION broken AS '" + Functions.FailsToOpen.class.getName() + "'");

    assertRefused(
        create(OFTEN, "INSERT INTO counts SELECT broken(k), ms, 1 FROM events"),
        "was not created",
        Functions.FailsToOpen.MESSAGE);
    assertNoQueries();
  }

  private void assertRefused(String statement, String... words) {
    assertThat(sql.error(statement)).contains(words).doesNotContain("\tat ", "Exception:");
  }
}
