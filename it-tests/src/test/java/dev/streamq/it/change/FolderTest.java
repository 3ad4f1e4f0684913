package dev.streamq.it.change;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Queries;
import dev.streamq.job.graph.JobIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code streamq plan} and {@code streamq apply}. */
@Tag("slow")
class FolderTest extends EngineTest {
  private static final String COUNT =
      "CREATE OR REPLACE STREAMING QUERY $q WITH (READ_FROM = EARLIEST, FORCE = TRUE) AS\nINSERT INTO counts\nSELECT k, %d, COUNT(*) FROM TABLE(TUMBLE(TABLE named, DESCRIPTOR(ts), INTERVAL '1' SECOND))\nGROUP BY k, window_start, window_end";

  @TempDir Path directory;

  private void write(String name, String text) throws IOException {
    Path file = directory.resolve("sql").resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, sql.expand(text));
  }

  private Child start(String command, String... flags) {
    String[] arguments =
        Stream.concat(
                Stream.of(command, "sql", "--gateway", engine.gateway().toString()),
                Stream.of(flags))
            .toArray(String[]::new);
    return Child.streamq(directory, arguments);
  }

  private String run(int exitCode, String command, String... flags) {
    return start(command, flags)
        .awaitExit(exitCode)
        .replace(sql.expand("$x").replaceFirst("x$", ""), "");
  }

  @Test
  void aPipelineIsCreatedReadersFirstAndThenLeftAlone() throws IOException {
    kafka.send(in, "early");
    write(
        "a.sql",
        "CREATE STREAMING QUERY $first WITH (READ_FROM = EARLIEST) AS DO BEGIN\n  INSERT INTO $s.$mid SELECT * FROM $in;\nEND DO;");
    write(
        "z/kafka.SQL",
        "CREATE TOPIC $s.$mid; CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "')");
    write(".drafts/ignored.sql", "nonsense");
    Files.writeString(
        directory.resolve("sql/b.sql"),
        sql.expand(
            "create streaming query $q as do begin\r\n  insert into $out select * from $s.$mid\r\nend do"),
        UTF_16);

    assertThat(run(0, "plan"))
        .contains(
            "create query first (sql/a.sql:1): NEW",
            "+READ_FROM = EARLIEST",
            "4 to create, 0 to change");
    assertThat(kafka.topics()).doesNotContain(sql.expand("$mid"));
    assertThat(run(0, "apply"))
        .containsSubsequence(
            "[1/4] create data source s",
            "[2/4] create topic s.mid",
            "[3/4] create query q",
            "[4/4] create query first",
            "Applied.");
    awaitOutput("early");

    String job = jobId();
    write(
        "b.sql",
        "create streaming query $q as do begin\n  insert into $out select * from $s.$mid\nend do;\n");
    assertThat(run(0, "apply", "--force", "--prune"))
        .contains("keep query q (sql/b.sql:1): UNCHANGED", "Nothing to do.");
    assertThat(jobId()).isEqualTo(job);

    write(
        "a.sql",
        "CREATE STREAMING QUERY $first WITH (READ_FROM = EARLIEST) AS DO BEGIN\n  INSERT INTO $s.$mid SELECT Data || '!' FROM $in;\nEND DO;");
    assertThat(run(0, "apply"))
        .contains(
            "KEEP_STATE",
            "-  INSERT INTO s.mid SELECT * FROM in;",
            "+  INSERT INTO s.mid SELECT Data || '!' FROM in;",
            "[1/1] change query first");
    kafka.send(in, "late");
    awaitOutput("early", "late!");

    Files.delete(directory.resolve("sql/a.sql"));
    assertThat(run(0, "apply")).contains("keep query first", "--prune", "Nothing to do.");
    assertThat(run(0, "apply", "--prune")).contains("[1/1] drop query first");
    assertThat(sql.run("SHOW STREAMING QUERIES")).extracting("job_id").containsExactly(job);
  }

  @Test
  void stateIsDiscardedOnlyWithForce() throws IOException {
    write("1-query.sql", COUNT.formatted(1));
    write(
        "2-views.sql",
        "CREATE VIEW named AS SELECT * FROM known; CREATE VIEW known AS SELECT k, ts FROM events WHERE k <> '?'");
    write("3-tables.sql", Queries.TABLES);
    assertThat(run(0, "apply"))
        .containsSubsequence(
            "] create table events",
            "] create view known",
            "] create view named",
            "] create query q");
    assertThat(run(0, "apply")).contains("Nothing to do.");
    kafka.send(in, "a,1000", "a,2000");
    awaitOutput("a,1,1");

    sql.awaitCheckpointed("$q");
    kafka.expireBelow(in, 0, 2);

    write("0-copy.sql", "CREATE STREAMING QUERY $other WITH (RUN = FALSE) AS " + Queries.COPY);
    write(
        "2-views.sql",
        "CREATE VIEW named AS SELECT * FROM known; CREATE VIEW known AS SELECT k, ts FROM events WHERE k <> '!'");
    assertThat(run(1, "apply"))
        .contains(
            "change view known",
            "refuse query q (sql/1-query.sql:1): NEEDS_FORCE",
            "something that it uses has changed",
            "add --force");
    assertThat(sql.run("SHOW STREAMING QUERIES")).hasSize(1);
    assertThat(sql.run("SHOW CREATE VIEW known").toString()).contains("'?'");

    String id = JobIds.queryId(jobId());
    assertThat(run(0, "apply", "--force")).contains("change query q", "Applied.");
    assertThat(jobId()).as("the same query, not a new one").startsWith(id);
    kafka.send(in, "a,2500", "a,3000");
    // The open window has lost its one row, and nothing is read again.
    awaitOutput("a,1,1", "a,1,1");
  }

  @Test
  void aQueryIsRenamedWithItsStateAndHistory() throws IOException {
    String query =
        "CREATE STREAMING QUERY %s WITH (" + Queries.EXACTLY_ONCE + ", %s) AS " + Queries.COUNT;
    write("tables.sql", Queries.TABLES);
    write("q.sql", query.formatted("$first", Queries.OFTEN));
    run(0, "apply");
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$first");
    sql.run(
        "ALTER STREAMING QUERY $first RENAME TO $second; CREATE STREAMING QUERY $other WITH (RUN = FALSE) AS "
            + Queries.COPY);
    assertThat(engine.flink().liveJobs(sql.expand("$second"))).hasSize(1);
    assertThat(sql.error("ALTER STREAMING QUERY $second RENAME TO $other"))
        .contains("already exists");
    String renamed =
        query.formatted("$q", "CHECKPOINT_INTERVAL = 'PT0.3S', RENAMED_FROM = $second");
    assertThat(sql.error(renamed)).contains(sql.expand("$second RENAME TO $q"));

    write("q.sql", renamed);
    assertThat(run(0, "apply", "--prune"))
        .containsSubsequence("[1/2] rename query q", "[2/2] change query q")
        .doesNotContain("drop query");

    kafka.send(in, "a,1500", "a,2000");
    awaitOutput("a,1000,2");
    assertThat(sql.run("SHOW STREAMING QUERIES"))
        .extracting("name")
        .containsOnly(sql.expand("$q"), sql.expand("$other"));
    assertThat(events("CHANGED"))
        .extracting("message")
        .asString()
        .contains(sql.expand("renamed from `$first`"), sql.expand("renamed from `$second`"));
    assertThat(run(0, "apply", "--prune")).contains("Nothing to do.");
  }

  @Test
  void aCopyNamesItsOriginalAsTheFolderDoes() throws IOException {
    String query = "CREATE STREAMING QUERY %s WITH (" + Queries.OFTEN + "%s) AS " + Queries.COPY;
    write("a.sql", query.formatted("$first", ""));
    write("b.sql", query.formatted("$copy", ", STATE_FROM = $first"));
    assertThat(run(0, "plan")).contains("create query copy (sql/b.sql:1): NEW");

    sql.run(query.formatted("$first", ""));
    write("a.sql", query.formatted("$q", ", RENAMED_FROM = $first"));
    assertThat(run(1, "plan")).contains("Write STATE_FROM = q");

    write("b.sql", query.formatted("$copy", ", STATE_FROM = $q"));
    assertThat(run(0, "apply")).contains("create query copy (sql/b.sql:1): KEEP_STATE");
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $copy").get(0).get("message"))
        .contains(sql.expand("state of `$q`"));
  }

  @Test
  void aLongReplayIsShownAndAwaited() throws Exception {
    write(
        "1-tables.sql",
        Queries.TABLES + "CREATE FUNCTION held AS '" + Functions.Held.class.getName() + "'");
    write("2-query.sql", Queries.create(Queries.OFTEN, Queries.COUNT));
    run(0, "apply");
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");
    write(
        "2-query.sql",
        Queries.create(
            Queries.OFTEN, Queries.COUNT.replace("GROUP BY", "WHERE held(k) <> '' GROUP BY")));

    Functions.Held.hold();
    try (Child apply = start("apply")) {
      apply.awaitOutput("] 1 messages left");
      Functions.Held.release();
      assertThat(apply.awaitExit(0)).containsSubsequence("REPLAY", "done in", "Applied.");
    } finally {
      Functions.Held.release();
    }
    assertThat(sql.show("$q")).containsEntry("pending_revision", null);
  }

  @Test
  void anOperatorsStopLastsAndAFilesOwnDoesNot() throws IOException {
    write("q.sql", Queries.create("RUN = FALSE, PARALLELISM = 2", Queries.COPY));
    run(0, "apply");
    assertThat(sql.show("$q")).containsEntry("status", "CREATED");
    write("q.sql", Queries.create("RUN = TRUE", Queries.COPY));
    assertThat(run(0, "apply")).contains("-PARALLELISM = 2");
    assertThat(sql.show("$q")).containsEntry("status", "RUNNING");

    sql.run(Queries.set("RUN = FALSE, STOPPED_BY = 'the night shift'"));
    assertThat(run(0, "apply"))
        .contains("stopped by the night shift, and stays so", "Nothing to do.");
    write("q.sql", Queries.create("RUN = TRUE, ON_ERROR = SKIP", Queries.COPY));
    assertThat(run(0, "apply")).contains("+ON_ERROR = SKIP", "stays so", "Applied.");
    assertThat(sql.show("$q")).containsEntry("status", "STOPPED");
  }

  @Test
  void everyMistakeIsNamedAndNothingIsChanged() throws IOException {
    write("0-good.sql", "CREATE TOPIC $new;" + Queries.create(Queries.OFTEN, Queries.COPY));
    write("curly.sql", "\nCREATE TABLE t (a INT)\nWITH (‘k’ = 'v')");
    write("drop.sql", "DROP STREAMING QUERY $q");
    write(
        "open.sql",
        "CREATE STREAMING QUERY a AS\nDO BEGIN INSERT INTO x SELECT * FROM y;\n\nCREATE STREAMING QUERY b AS "
            + Queries.COPY);
    write("space.sql", "CREATE\u00A0STREAMING QUERY c AS " + Queries.COPY);
    write("twice.sql", Queries.create(Queries.OFTEN, Queries.COPY));
    assertThat(run(1, "apply").lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("sql/curly.sql:3: ", "curly quote"),
            line -> assertThat(line).contains("sql/drop.sql:1: ", "holds only"),
            line -> assertThat(line).contains("sql/open.sql:2: ", "no END DO", "line 4"),
            line -> assertThat(line).contains("sql/space.sql:1: ", "non-breaking space"),
            line ->
                assertThat(line).contains("sql/twice.sql:1: ", "also defined at sql/0-good.sql:1"),
            line -> assertThat(line).isEqualTo("Nothing was changed."));

    write("curly.sql", "CREATE VIEW v AS\nSELECT * FROM nowhere");
    write("drop.sql", "CREATE TEMPORARY TABLE t (a NO_TYPE(1))");
    write(
        "open.sql",
        "CREATE STREAMING QUERY a AS DO BEGIN\nINSERT INTO $new SELECT nothing FROM $in END DO");
    write(
        "space.sql",
        "CREATE STREAMING QUERY c AS DO BEGIN INSERT INTO $new SELECT * FROM $missing END DO");
    write("twice.sql", "");
    assertThat(run(1, "apply"))
        .contains(
            "sql/curly.sql:2: ",
            "'nowhere' not found",
            "sql/drop.sql:1: ",
            "sql/open.sql:2: ",
            "sql/space.sql:1: At line 1, column ",
            "Topic 'missing' does not exist");
    assertThat(kafka.topics()).doesNotContain(sql.expand("$new"));
    assertNoQueries();
  }

  @Test
  void pruneLeavesOthersQueriesAloneAndARenameLosesNoState() throws IOException {
    kafka.create(sql.expand("$hops"), 1);
    sql.run("CREATE STREAMING QUERY $by_hand WITH (RUN = FALSE) AS " + Queries.COPY);
    write("q.sql", Queries.create(Queries.OFTEN, Queries.HOP_COUNT));
    run(0, "apply");
    String job = jobId();
    assertThat(run(0, "plan", "--prune")).doesNotContain("by_hand");

    write("q.sql", "CREATE STREAMING QUERY $renamed AS " + Queries.HOP_COUNT);
    assertThat(run(0, "plan", "--prune", "--name", "another")).doesNotContain("query q");
    assertThat(run(1, "apply", "--prune"))
        .containsSubsequence(
            "refuse query q", "NEEDS_FORCE", "its windows", "To lose nothing", "--force");
    assertThat(sql.run("SHOW STREAMING QUERIES")).hasSize(2).extracting("job_id").contains(job);

    assertThat(run(0, "apply", "--prune", "--force")).contains("drop query q");
    assertThat(sql.run("SHOW STREAMING QUERIES"))
        .extracting("name")
        .containsExactly(sql.expand("$by_hand"), sql.expand("$renamed"));
  }

  @Test
  void oneFolderServesSeveralEnvironments() throws IOException {
    write(
        "q.sql",
        "CREATE TOPIC $To WITH (min_active_partitions = $Partitions); CREATE STREAMING QUERY $Name WITH (CHECKPOINT_INTERVAL = $Every) AS DO BEGIN DECLARE $To AS String; DECLARE $Tail AS String; INSERT INTO $To SELECT Data || $Tail FROM $in END DO");
    write("q.test.sql", "TEST 'is passed over' ON $Name AS DO BEGIN ASSERT FAILED END DO");
    Files.writeString(
        directory.resolve("env"),
        sql.expand("To=$out\nName=$q\nPartitions=1\nEvery=PT0.2S\nTail=unused"));
    String[] flags = {"--param-file", "env", "--param", "Tail=\"; --"};
    assertThat(run(1, "plan", "--detailed-exitcode")).contains("q.sql:1", "--param To=");
    assertThat(
            new ObjectMapper()
                .readTree(
                    run(2, "plan", "--param-file=env", "--format=json", "--detailed-exitcode"))
                .findValuesAsText("verdict"))
        .contains("NEW");
    run(0, "apply", flags);
    kafka.send(in, "a");
    awaitOutput("a\"; --");
    run(0, "plan", "--param-file=env", flags[2], flags[3], "--detailed-exitcode");
  }

  @Test
  void anEditedTopicIsChangedWhereKafkaAllows() throws IOException {
    String topic =
        "CREATE TOPIC $edited WITH (min_active_partitions = %d, retention_period = Interval('P%dD'))";
    write("t.sql", topic.formatted(1, 2));
    run(0, "apply");
    write("t.sql", topic.formatted(3, 4));
    assertThat(run(0, "apply")).contains("change topic edited", "Applied.");
    assertThat(sql.run("SHOW TOPICS"))
        .contains(Map.of("name", sql.expand("$edited"), "partitions", "3"));
    write("t.sql", topic.formatted(2, 4));
    assertThat(run(0, "apply")).contains("keep topic edited", "partitions", "Nothing to do.");
    write("t.sql", topic.formatted(3, 1));
    assertThat(run(1, "apply")).contains("refuse topic edited", "--force");
    assertThat(sql.error("ALTER TOPIC $edited SET (retention_period = Interval('P3D'))"))
        .contains("FORCE = TRUE");
    run(0, "apply", "--force");
    assertThat(run(0, "apply")).contains("Nothing to do.");
  }
}
