package dev.streamq.it.state;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Backups;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Workspace;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class StateFromTest extends EngineTest {
  private static final Hopping TENS = new Hopping("ten", 10, 10);
  private static final String EXACTLY = OFTEN + ", " + EXACTLY_ONCE;

  private static String copy(String options, String body) {
    return "CREATE STREAMING QUERY $copy WITH (" + EXACTLY + ", " + options + ") AS " + body;
  }

  private static String into(String target, Hopping windows) {
    return "DO BEGIN " + windows.insert(target) + " END DO";
  }

  private void awaitValues(String topic, String... values) {
    eventually(() -> assertThat(kafka.values(topic)).containsExactlyInAnyOrder(values));
  }

  @Test
  void aCopyGoesOnFromTheOriginalsWindowsAndEitherOutlivesTheOther() {
    String canary = topic("$canary", 1);
    sql.run(create(EXACTLY, TENS.body()));
    kafka.send(in, "a,1000", "a,2000");
    sql.awaitCheckpointed("$q");
    // Only the state still knows these messages.
    kafka.expireBelow(in, 0, 2);
    String job = jobId();
    String statement = copy("STATE_FROM = $q", into("$canary", TENS));

    assertThat(sql.run("EXPLAIN " + statement).get(0)).containsEntry("verdict", "KEEP_STATE");
    sql.run(statement);
    sql.run("DROP STREAMING QUERY $copy");
    sql.run(statement);
    kafka.send(in, "a,3000", "a,11000");

    awaitOutput("ten,a,10000,3");
    awaitValues(canary, "ten,a,10000,3");
    assertThat(sql.show("$q")).containsEntry("job_id", job).containsEntry("restarts", "0");
    sql.run("DROP STREAMING QUERY $q; ALTER STREAMING QUERY $copy SET (PARALLELISM = 2)");
    kafka.send(in, "a,21000");
    awaitValues(canary, "ten,a,10000,3", "ten,a,20000,1");
  }

  @Test
  void anotherBodyGetsTheVerdictOfAnAlter() {
    String canary = topic("$canary", 1);
    sql.run(create(EXACTLY, TENS.body()));
    kafka.send(in, "a,1000", "a,11000");
    awaitOutput("ten,a,10000,1");
    String longer = copy("STATE_FROM = $q", into("$canary", new Hopping("twenty", 20, 20)));
    String stateless = COPY.replace("$out", "$canary");

    assertThat(sql.error(copy("STATE_FROM = $q", stateless))).contains("would lose state", "FORCE");
    assertThat(sql.run("EXPLAIN " + longer).get(0)).containsEntry("verdict", "REPLAY");
    sql.run(longer);
    kafka.send(in, "a,21000");

    awaitValues(canary, "twenty,a,20000,2");
    awaitOutput("ten,a,10000,1", "ten,a,20000,1");
  }

  @Test
  void aFlinkSqlQueryStartsFromABackupOfOneThatIsGone() {
    String canary = topic("$canary", 1);
    Path backup = Workspace.newDirectory(sql.expand("$backup#1"));
    sql.run(TABLES + create(EXACTLY, COUNT));
    kafka.send(in, "a,1000", "a,1100");
    sql.awaitCheckpointed("$q");
    new Backups(engine.gateway()).backUp(backup);
    sql.run("DROP STREAMING QUERY $q");
    kafka.expireBelow(in, 0, 2);
    String body = COUNT.replace("INTO counts", "INTO counts /*+ OPTIONS('topic' = '$canary') */");

    assertThat(sql.error(copy("STATE_FROM = '" + backup + "#other'", body)))
        .contains("has no query `other`");
    sql.run(copy("STATE_FROM = 'file:" + backup + "'", body));
    kafka.send(in, "a,1200", "a,2000");

    awaitValues(canary, "a,1000,3");
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $copy").get(0).get("message"))
        .contains("starts from the state of", "in the backup");
  }

  @Test
  void aCopyOfAnUpdatingResultWritesAllKeysWithOutputFrom() {
    String canary = topic("$canary", 1);
    String table =
        "CREATE TABLE %s (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = '$%<s', 'key.format' = 'raw', 'value.format' = 'csv');";
    String body = "INSERT INTO `%s` SELECT k, COUNT(*) FROM events GROUP BY k";
    sql.run(
        TABLES
            + table.formatted("canary")
            + table.formatted("in_use").replace("$in_use", "$out")
            + create(EXACTLY, body.formatted("in_use")));
    kafka.send(in, "a,1000", "b,1000", "a,2000");
    sql.awaitCheckpointed("$q");

    assertThat(
            sql.run("EXPLAIN " + copy("STATE_FROM = $q", body.formatted("canary")))
                .get(0)
                .get("reason"))
        .contains("only when that next changes");
    sql.run(
        copy(
            "STATE_FROM = $q, OUTPUT_FROM = Timestamp('" + Instant.now() + "')",
            body.formatted("canary")));

    awaitValues(canary, "a,2", "b,1");
  }

  @Test
  void whatCannotGiveOrTakeAStateIsRefused() {
    sql.run(create("RUN = FALSE", COPY));

    assertThat(sql.error(copy("STATE_FROM = $q", COPY))).contains("has no checkpoint");
    assertThat(sql.error(copy("STATE_FROM = $nobody", COPY))).contains("does not exist");
    assertThat(sql.error(copy("STATE_FROM = $q, READ_FROM = EARLIEST", COPY)))
        .contains("Remove one");
    assertThat(sql.error(set("STATE_FROM = $q"))).contains("is for a new query");
  }
}
