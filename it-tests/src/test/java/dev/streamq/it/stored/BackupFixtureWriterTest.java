package dev.streamq.it.stored;

import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Backups;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Writes a backup for {@code src/test/resources/stored/backups}. Run it with {@code -Pfixtures}
 * when the format gets a new version.
 */
@Tag("fixtures")
class BackupFixtureWriterTest {
  @Test
  void writeABackup() throws Exception {
    FileUtils.deleteDirectory(Installation.ORIGINAL_DIRECTORY.toFile());
    try (Installation installation =
        new Installation(Installation.ORIGINAL_DIRECTORY, unchanged -> {})) {
      List.of("kept_in", "kept_out", "kept_dead")
          .forEach(topic -> installation.kafka.create(topic, 1));
      Sql sql = installation.sql;
      sql.run(
          "CREATE EXTERNAL DATA SOURCE kept_source WITH (SOURCE_TYPE = 'Kafka', LOCATION = '127.0.0.1:1');"
              + "CREATE TABLE kept_table (v STRING) WITH ('connector' = 'topic', 'topic' = 'kept_in', 'format' = 'raw');"
              + "CREATE STREAMING QUERY kept WITH ("
              + OFTEN
              + ", "
              + EXACTLY_ONCE
              + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = 'kept_dead', 'execution.checkpointing.data-inline-threshold' = '0') AS "
              + new Hopping("ten", 10, 10).body().replace("$", "kept_"));
      installation.kafka.send("kept_in", "a,1000", "a,soon", "a,2000");
      sql.awaitCheckpointed("kept");
      sql.run("ALTER STREAMING QUERY kept REDRIVE DEAD LETTERS");

      assertThat(
              new Backups(installation.engine.gateway())
                  .backUp(Workspace.newDirectory("new-backup")))
          .contains("is complete");
    }
  }
}
