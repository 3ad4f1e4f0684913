package dev.streamq.it.state;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.Backups;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Workspace;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.job.state.checkpoint.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;

class BackupTest extends EngineTest {
  private static final Hopping TENS = new Hopping("ten", 10, 10);

  /** Every file of a checkpoint then lies outside its metadata. */
  private static final String OPTIONS =
      OFTEN + ", " + EXACTLY_ONCE + ", 'execution.checkpointing.data-inline-threshold' = '0'";

  private final Backups backups = new Backups(engine.gateway());
  private final Path backup = Workspace.newDirectory(sql.expand("$backup"));

  @Test
  void aRestoredQueryRunsBesideItsOriginalAndSharesNothingWithIt() throws IOException {
    String moved = topic("$moved", 1);
    kafka.create(sql.expand("$dead"), 1);
    sql.run(create(OPTIONS + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'", TENS.body()));
    kafka.send(in, "a,1000", "a,soon", "a,2000");
    sql.awaitCheckpointed("$q");
    String job = jobId();

    backups.backUp(backup);
    assertThat(sql.show("$q")).containsEntry("job_id", job).containsEntry("restarts", "0");
    assertThat(Workspace.filesWith("streamq-" + JobIds.queryId(job), backup))
        .as("files with a transactional id")
        .isEmpty();
    assertThatThrownBy(() -> backups.backUp(backup))
        .hasMessageContaining("is not an empty directory");
    assertThatThrownBy(() -> backups.restore(backup, false))
        .hasMessageContainingAll("taken: the query", "Nothing was changed");

    Path elsewhere = Files.move(backup, backup.resolveSibling(backup.getFileName() + " moved"));
    sql.run("ALTER STREAMING QUERY $q RENAME TO $original");
    assertThat(backups.restore(elsewhere, true)).contains("is STOPPED", "writes again");
    FileUtils.deleteDirectory(elsewhere.toFile());
    sql.run(
        "ALTER STREAMING QUERY $q SET (RUN = TRUE) AS DO BEGIN "
            + TENS.insert("$moved")
            + " END DO");
    kafka.send(in, "a,3000", "a,11000");

    awaitOutput("ten,a,10000,3");
    eventually(() -> assertThat(kafka.values(moved)).containsExactly("ten,a,10000,3"));
    assertThat(JobIds.queryId(jobId())).isNotEqualTo(JobIds.queryId(job));
    assertThat(sql.show("$original")).containsEntry("restarts", "0");
    awaitRanges("BAD_RECORD", "1-1:1");
    assertThat(events("CREATED"))
        .extracting("message")
        .hasSize(2)
        .last()
        .asString()
        .contains("restored from");
    assertThat(sql.run("ALTER STREAMING QUERY $q REDRIVE DEAD LETTERS").get(0))
        .containsEntry("failed_again", "1");
  }

  @Test
  void aCopyGoesOnWithALaterCheckpointWhenItsOwnIsDeleted() throws InterruptedException {
    sql.run(
        create(RARELY + ", 'execution.checkpointing.data-inline-threshold' = '0'", TENS.body()));
    String job = jobId();
    QueryCheckpoints checkpoints =
        new QueryCheckpoints(
            Directories.qualified(engine.checkpoints().toString()), JobIds.queryId(job));
    QueryCheckpoints copies =
        new QueryCheckpoints(Directories.qualified(backup.toString()), "copy");
    Snapshot first = checkpoints.required(1).snapshot();
    AtomicBoolean begun = new AtomicBoolean();
    SnapshotCopy copy =
        new SnapshotCopy(
            copies.copyDirectory(1),
            uid -> true,
            (done, total) -> {
              if (!begun.getAndSet(true)) {
                engine.flink().checkpoint(job);
                eventually(() -> assertThat(Directories.status(first.directory())).isEmpty());
              }
            });

    assertThat(copy.tryToCopy(checkpoints, 1, first)).isEmpty();
    Snapshot later = checkpoints.required(1).snapshot();
    Map<String, StoredFile> files = copy.tryToCopy(checkpoints, 1, later).orElseThrow();

    sql.run("DROP STREAMING QUERY $q");
    assertThat(copies.verify(copies.required(1).snapshot()).snapshot().id())
        .isEqualTo(later.id())
        .isGreaterThan(first.id());
    assertThat(Directories.list(copies.copyDirectory(1))).hasSameSizeAs(files.keySet());
  }

  @Test
  void aDamagedOrPartialBackupIsRefusedBeforeAnythingChanges() throws IOException {
    sql.run(TABLES + create(OPTIONS, TENS.body()));
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");
    backups.backUp(backup);
    sql.run("DROP STREAMING QUERY $q; DROP TABLE events");

    List<Path> files = Workspace.below(backup).stream().filter(Files::isRegularFile).toList();
    assertThat(files).hasSizeGreaterThan(5);
    for (Path file : files) {
      byte[] sound = Files.readAllBytes(file);
      byte[] flipped = sound.clone();
      flipped[0] ^= 1;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, sound.length - 2))) {
        Files.write(file, damaged);
        assertThatThrownBy(() -> backups.restore(backup, false), "%s", file)
            .hasMessageContaining("is damaged");
      }
      Files.delete(file);
      assertThatThrownBy(() -> backups.restore(backup, false), "%s", file)
          .hasMessageMatching(".*(is missing|no complete backup).*");
      Files.write(file, sound);
    }

    assertNoQueries();
    assertThat(sql.run("SHOW TABLES")).flatExtracting(Map::values).containsExactly("counts");
    backups.restore(backup, false);
    assertThat(sql.run("SHOW TABLES")).hasSize(2);
  }

  @Test
  void onlyTheNamedQueriesAreTakenAndADataSourceMustAgree() throws IOException {
    String source =
        "CREATE OR REPLACE EXTERNAL DATA SOURCE $source WITH (SOURCE_TYPE = 'Kafka', LOCATION = '%s'%s);";
    Files.writeString(engine.secret("backed-up"), "never-in-a-backup");
    sql.run(
        source.formatted(kafka.address(), "")
            + source
                .replace("$source", "$locked")
                .formatted(
                    "127.0.0.1:1",
                    ", USE_TLS = TRUE, AUTH_METHOD = 'PLAIN', LOGIN = 'me', PASSWORD_SECRET_NAME = 'backed-up'")
            + create("RUN = FALSE", COPY.replace("$out", "$source.$out"))
            + "; CREATE STREAMING QUERY $second WITH (RUN = FALSE) AS "
            + COPY
            + "; CREATE STREAMING QUERY $third WITH (RUN = FALSE) AS "
            + COPY);

    assertThatThrownBy(() -> backups.backUp(backup, "nobody"))
        .hasMessageContaining("does not exist");
    backups.backUp(backup, sql.expand("$q"), sql.expand("$second"));
    assertThat(Workspace.filesWith("never-in-a-backup", backup)).isEmpty();
    sql.run(
        "DROP STREAMING QUERY $q; DROP EXTERNAL DATA SOURCE $locked;"
            + source.formatted("127.0.0.1:2", ""));

    assertThatThrownBy(() -> backups.restore(backup, false, sql.expand("$third")))
        .hasMessageContaining("has no query");
    assertThatThrownBy(() -> backups.restore(backup, false, sql.expand("$q")))
        .hasMessageContaining("taken: the data source");
    sql.run("DROP EXTERNAL DATA SOURCE $source");
    assertThat(backups.restore(backup, false, sql.expand("$q")))
        .contains("is CREATED", "Queries: 1, data sources: 1,");
  }

  @Test
  void aQueryWithoutItsCheckpointFailsTheBackupAndLeavesNothing() throws IOException {
    sql.run("CREATE STREAMING QUERY $first AS " + COPY + ";" + create(OFTEN, COPY));
    Path directory = directory();
    stop();
    FileUtils.deleteDirectory(directory.toFile());

    assertThatThrownBy(() -> backups.backUp(backup))
        .hasMessageContainingAll("Cannot back up `" + sql.expand("$q"), "--query");
    assertThat(backup).isEmptyDirectory();
  }

  @Test
  void aBackupOfFormat1IsRestoredWhole() {
    List.of("kept_in", "kept_out", "kept_dead").forEach(topic -> kafka.create(topic, 1));

    backups.restore(Workspace.ROOT.resolve("it-tests/src/test/resources/stored/backups/1"), false);

    assertThat(sql.run("SHOW TABLES")).flatExtracting(Map::values).containsExactly("kept_table");
    assertThat(sql.run("SHOW EXTERNAL DATA SOURCES")).extracting("name").contains("kept_source");
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS kept"))
        .extracting("kind")
        .contains("BAD_RECORD", "REDRIVEN");
    assertThat(sql.run("SHOW STREAMING QUERY STATE kept"))
        .extracting("k", "count")
        .containsExactly(tuple("a", "2"));
    kafka.send("kept_in", "a,3000", "a,11000");
    eventually(() -> assertThat(kafka.values("kept_out")).containsExactly("ten,a,10000,3"));
  }
}
