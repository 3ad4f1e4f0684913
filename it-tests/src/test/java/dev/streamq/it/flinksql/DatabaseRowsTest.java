package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Postgres;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flink SQL writes to a real PostgreSQL. */
@Tag("postgres")
class DatabaseRowsTest extends TablesTest {
  private final Postgres postgres = Postgres.shared();

  private void defineTarget(String inDatabase, String declared) {
    postgres.sql(sql.expand("CREATE TABLE $target (" + inDatabase + ")"));
    sql.run("CREATE TABLE target (" + declared + ") " + postgres.options("$target"));
  }

  private void awaitRows(String... rows) {
    eventually(
        () ->
            assertThat(postgres.sql(sql.expand("SELECT * FROM $target")))
                .containsExactlyInAnyOrder(rows));
  }

  @Test
  void aRefusedRowIsSetAsideAndTheRestOfItsBatchIsInsertedOnce() {
    defineTarget("k varchar(3), n bigint CHECK (n > 0)", "k STRING, n BIGINT");
    kafka.send(in, "a,1,1", "too long,1,1", "b,1,1", "c,0,1", "d,1,1");
    sql.run(
        create(DEAD_LETTERS + ", READ_FROM = EARLIEST", "INSERT INTO target SELECT k, ms FROM a"));
    awaitDeadLetters("too long,1,1", "c,0,1");
    awaitRows("a,1", "b,1", "d,1");
    awaitRanges("BAD_RECORD", "1-1:1", "3-3:1");
  }

  @Test
  void aReplayBringsTheTableUpToDateAndLeavesOthersRowsAlone() {
    defineTarget("k text PRIMARY KEY, n bigint", "k STRING PRIMARY KEY NOT ENFORCED, n BIGINT");
    postgres.sql(sql.expand("INSERT INTO $target VALUES ('theirs', 7)"));
    sql.run(create(OFTEN, "INSERT INTO target SELECT k, COUNT(*) FROM a GROUP BY k"));
    sendAndAwait(in, "a,10,1", "test,1,1", "a,20,1");
    sql.run(
        "ALTER STREAMING QUERY $q AS INSERT INTO target SELECT k, SUM(ms) FROM a WHERE k <> 'test' GROUP BY k");

    awaitRows("a,30", "theirs,7");
  }

  @Test
  void aRefusedTotalIsNamedByItsKeyAndOthersAreUpdatedAndDeleted() {
    defineTarget(
        "k varchar(3) PRIMARY KEY, n bigint", "k STRING PRIMARY KEY NOT ENFORCED, n BIGINT");
    sql.run(
        create(
            OFTEN, "INSERT INTO target SELECT k, COUNT(*) FROM a GROUP BY k HAVING COUNT(*) < 3"));
    kafka.send(in, "a,1,1", "b,1,1", "too long,1,1", "a,1,1");
    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("the row with the key (\"too long\")", "value too long");
    sql.run("ALTER STREAMING QUERY $q SKIP BAD RECORD");
    awaitRows("a,2", "b,1");
    kafka.send(in, "a,1,1");
    awaitRows("b,1");
  }

  @Test
  void aTableThatIsGoneFailsTheQueryAndSkipsNothing() {
    defineTarget("k text, n bigint", "k STRING, n BIGINT");
    sql.run(create(DEAD_LETTERS, "INSERT INTO target SELECT k, ms FROM a"));
    postgres.sql(sql.expand("ALTER TABLE $target RENAME TO $away"));
    kafka.send(in, "a,1,1");
    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error")).contains("does not exist");
    postgres.sql(sql.expand("ALTER TABLE $away RENAME TO $target"));
    start();
    awaitRows("a,1");
    assertThat(kafka.values(dead)).isEmpty();
  }

  @Test
  void theNoteBlamesASlowDatabaseAndNotTheQuery() {
    defineTarget(
        "k text, n bigint CONSTRAINT slow CHECK (pg_sleep(0.01)::text IS NOT NULL)",
        "k STRING, n BIGINT");
    kafka.send(in, 0, Collections.nCopies(4000, "a,1,1"));
    sql.run(create(OFTEN + ", READ_FROM = EARLIEST", "INSERT INTO target SELECT k, ms FROM a"));
    eventually(
        () ->
            assertThat(sql.show("$q").get("note"))
                .contains("The sink is pushing back", "target")
                .doesNotContain("PARALLELISM"));
    engine.flink().cancel(jobId());
    postgres.sql(sql.expand("ALTER TABLE $target DROP CONSTRAINT slow"));
  }
}
