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
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.connector.transaction.IdPool;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Workspace;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.transaction.TransactionIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is stored gets lost or damaged. The query must say so, and never start empty. */
class DamageTest extends EngineTest {
  /** So that state lies in files of its own, as it does in any large query. */
  private static final String IN_FILES =
      RARELY + ", 'execution.checkpointing.data-inline-threshold' = '1b'";

  private enum Damage {
    NO_DIRECTORY,
    NO_METADATA,
    NO_STATE_FILES,
    SHORT_METADATA,
    GARBLED_STATE_FILES
  }

  @ParameterizedTest
  @EnumSource(names = "NO_.*", mode = EnumSource.Mode.MATCH_ALL)
  void aCheckpointThatIsAwayMakesTheQueryWaitForIt(Damage damage, @TempDir Path backup)
      throws IOException {
    Path directory = loseJobAfter(damage, backup);

    awaitError("goes on by itself", "READ_FROM", "DROP");
    assertThat(sql.show("$q")).containsEntry("status", "SUSPENDED");
    assertThat(events("FAILED")).isEmpty();
    putBack(backup, directory);
    kafka.send(in, "a,2100", "a,3000");
    awaitOutput("a,1000,1", "a,2000,2");
  }

  /** Returns the query's directory. */
  private Path loseJobAfter(Damage damage, Path backup) throws IOException {
    kafka.send(in, "a,1000", "a,2000");
    sql.run(TABLES + create(IN_FILES + ", READ_FROM = EARLIEST", COUNT));
    awaitOutput("a,1000,1");
    stop();
    start();
    Path directory = directory();
    eventually(
        () ->
            assertThat(Workspace.below(directory))
                .noneMatch(file -> file.toString().contains("savepoint-")));
    Workspace.copy(directory, backup);

    apply(damage, directory);
    engine.flink().cancel(jobId());

    return directory;
  }

  /** At once, as a store comes back. */
  private static void putBack(Path backup, Path directory) throws IOException {
    Path whole = directory.resolveSibling("whole");
    Workspace.copy(backup, whole);
    FileUtils.deleteDirectory(directory.toFile());
    Files.move(whole, directory);
  }

  @ParameterizedTest
  @EnumSource(names = "NO_.*", mode = EnumSource.Mode.MATCH_NONE)
  void aDamagedCheckpointFailsTheQueryUntilItIsPutBack(Damage damage, @TempDir Path backup)
      throws IOException {
    Path directory = loseJobAfter(damage, backup);

    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("checkpoint", "will not start empty", "READ_FROM", "DROP");
    assertThat(engine.flink().liveJobs()).isEmpty();
    assertThat(sql.error(set("RUN = TRUE"))).contains("was undone");
    assertThat(sql.show("$q")).containsEntry("status", "FAILED");

    putBack(backup, directory);
    start();
    kafka.send(in, "a,2100", "a,3000");
    awaitOutput("a,1000,1", "a,2000,2");
  }

  @Test
  void aDamagedCheckpointLeavesNoTransactionOpen() throws IOException {
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    String id = IdPool.of(new TransactionIds(JobIds.queryId(jobId()), 1).prefix(0), 1, 0).id(0);
    kafka.leaveTransactionOpen(id, out);
    apply(Damage.SHORT_METADATA, directory());

    engine.flink().cancel(jobId());

    sql.awaitStatus("$q", "FAILED");
    assertThat(kafka.openTransactions()).isEmpty();
    assertThat(kafka.values(out)).isEmpty();
  }

  @Test
  void aQueryWhoseCheckpointIsGoneCanBeToldWhereToStart() throws IOException {
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    apply(Damage.NO_DIRECTORY, directory());
    engine.flink().cancel(jobId());
    awaitError("goes on by itself");
    kafka.send(in, "meanwhile");

    assertThat(
            sql.error(
                "CREATE OR REPLACE STREAMING QUERY $q AS DO BEGIN INSERT INTO $in SELECT * FROM $in END DO"))
        .contains("cannot be found");
    sql.run(set("READ_FROM = EARLIEST, " + OFTEN));
    awaitOutput("meanwhile");
    assertThat(sql.show("$q")).containsEntry("status", "RUNNING").containsEntry("last_error", null);
  }

  @Test
  void aCheckpointThatCannotBeWrittenNamesItsCause() throws IOException {
    sql.run(create(OFTEN, COPY));
    Path generation = directory().resolve("1");
    Path aside = Files.move(generation, generation.resolveSibling("aside"));
    eventually(
        () -> {
          FileUtils.deleteDirectory(generation.toFile());
          Files.createFile(generation);
        });

    awaitError(
        "Checkpoints cannot be written", "FileAlreadyExistsException", generation.toString());
    sql.run("DROP STREAMING QUERY $q");
    assertThat(aside).doesNotExist();
  }

  @Test
  void anIncompleteCheckpointIsPassedOverAndSwept() throws IOException {
    sql.run(create(RARELY, COPY));
    Path generation = directory().resolve("1");
    Path incomplete =
        Files.writeString(
            Files.createDirectory(generation.resolve("chk-99"))
                .resolve(UUID.randomUUID().toString()),
            "half");
    Path orphan =
        Files.writeString(
            generation.resolve("shared").resolve(UUID.randomUUID().toString()), "unused");
    crash();
    kafka.send(in, "m");

    awaitOutput("m");
    assertThat(List.of(incomplete.getParent(), orphan)).noneMatch(Files::exists);
  }

  @Test
  void anUnreadablePlanFailsOnlyItsOwnQueryAndCanBeDropped() {
    sql.run(create(RARELY, COPY) + "; CREATE STREAMING QUERY healthy AS " + COPY);
    assertThat(
            engine.updateRegistry(
                "UPDATE revisions SET plan = '{\"formatVersion\":99}', options = 'x' WHERE query_id = '"
                    + JobIds.queryId(jobId())
                    + "'"))
        .isOne();
    engine.flink().cancel(jobId());
    engine.flink().cancel(sql.show("healthy").get("job_id"));
    kafka.send(in, "m");

    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("stored plan", "version 99");
    awaitOutput("m");
    assertThat(sql.run("DROP STREAMING QUERY $q"))
        .extracting("topic", "offset")
        .containsExactly(tuple(in, "0"));
  }

  @Test
  void aQueryWhoseRecordIsDamagedCanBeDropped() {
    sql.run(create(RARELY, COPY));
    assertThat(engine.updateRegistry("UPDATE queries SET record = 'garbage'")).isOne();

    assertThat(sql.show("$q")).containsEntry("status", "FAILED");
    sql.run("DROP STREAMING QUERY $q");
    eventually(this::assertNoQueries);
  }

  private static void apply(Damage damage, Path directory) throws IOException {
    if (damage == Damage.NO_DIRECTORY) {
      FileUtils.deleteDirectory(directory.toFile());
    }
    for (Path file : Workspace.below(directory).stream().filter(Files::isRegularFile).toList()) {
      boolean metadata = file.endsWith("_metadata");
      if (damage == (metadata ? Damage.NO_METADATA : Damage.NO_STATE_FILES)) {
        Files.delete(file);
      } else if (metadata && damage == Damage.SHORT_METADATA) {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
      } else if (damage == Damage.GARBLED_STATE_FILES
          && new String(Files.readAllBytes(file), ISO_8859_1)
              .contains("rocksdb.block.based.table")) {
        Files.write(file, new byte[(int) Files.size(file)]);
      }
    }
  }

  @Test
  void stateThatNoOperatorClaimsIsNotDropped() {
    sql.run(create(RARELY, new Hopping("n", 1, 1).body()));
    assertThat(
            engine.updateRegistry(
                "UPDATE revisions SET plan = REPLACE(plan, 'window:', 'window:other')"))
        .isOne();
    engine.flink().cancel(jobId());

    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("no operator of the query would take", "window:");
  }
}
