package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.HOP_COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Engine;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a release stored must open in every later one. Each directory under {@code fixtures} is the
 * registry and the checkpoints of one version of the formats, and never changes.
 */
class StoredFormatsTest {
  private static final Path FIXTURES = Workspace.ROOT.resolve("it-tests/src/test/fixtures");
  private static final String PREFIX = "stored_";
  private static final List<String> TOPICS =
      List.of("stored_in", "stored_out", "stored_copy", "stored_hops");

  /** Has every kind of accumulator. */
  private static final String HOPPER =
      HOP_COUNT.replace(
          "CAST(COUNT(*) AS String)",
          "Yson::From((COUNT(*), SUM(ms), AVG(ms), MAX_BY(k, ms), COUNT(DISTINCT ms), AGG_LIST(ms), VAR_POP(ms % 1000 / 100 * 3)))");

  private final Kafka kafka = Kafka.shared();

  @BeforeEach
  void createTopics() {
    TOPICS.forEach(topic -> kafka.create(topic, 1));
  }

  @AfterEach
  void deleteTopics() {
    TOPICS.forEach(kafka::delete);
  }

  static Stream<String> versions() {
    return Stream.of(FIXTURES.toFile().list()).sorted();
  }

  @ParameterizedTest
  @MethodSource("versions")
  void aStoredInstallationResumes(String version) throws IOException {
    Path directory = Workspace.newDirectory("stored-" + version);
    Workspace.copy(FIXTURES.resolve(version), directory);
    try (Engine engine = new Engine(directory, kafka.address());
        Sql sql = new Sql(engine.gateway(), PREFIX);
        Kafka writer = new Kafka(kafka.address())) {
      assertThat(sql.run("DESCRIBE STREAMING QUERY $q"))
          .extracting("checkpoint_offset")
          .containsExactly("2");
      assertThat(sql.run("SHOW CREATE STREAMING QUERY $q REVISION 1").get(0).get("statement"))
          .endsWith(COUNT);
      assertThat(sql.run("SHOW EXTERNAL DATA SOURCES")).extracting("name").contains("stored_s");
      sql.run(
          "ALTER EXTERNAL DATA SOURCE $s SET (LOCATION = '"
              + kafka.address()
              + "'); ALTER STREAMING QUERY $copier SET (RUN = TRUE)");
      sql.awaitStatus("$q", "RUNNING");
      // No FORCE is needed: the same text still gives the same uids.
      sql.run("ALTER STREAMING QUERY $hopper SET (PARALLELISM = 2) AS " + HOPPER);
      writer.send("stored_in", "a,1200", "a,2000");

      // Two of the three were counted before the fixture was stored.
      eventually(() -> assertThat(kafka.values("stored_out")).containsExactly("a,1000,3"));
      eventually(() -> assertThat(kafka.values("stored_copy")).containsExactly("a,1200", "a,2000"));
      eventually(
          () ->
              assertThat(kafka.values("stored_hops"))
                  .containsExactly("a,2000,[3,3300,1100,\"a\",3,[1000,1100,1200],6]"));
      // The topic of that time is gone, which shows that its id was stored too.
      eventually(() -> assertThat(sql.show("$q").get("note")).contains("created again"));
      sql.run(TABLES + "ALTER STREAMING QUERY $q AS " + COUNT);
      if (version.compareTo("v3") >= 0) {
        assertThat(sql.run("SHOW CREATE VIEW loud").toString()).contains("shout");
        assertThat(sql.run("EXPLAIN SELECT * FROM loud").toString()).contains("shout(k)", "ts");
        assertThat(sql.error("SHOW TOPICS FROM $secured")).contains("the secret 'kafka'");
      }
      if (!version.equals("v1")) {
        assertThat(sql.run("SHOW STREAMING QUERY EVENTS $sifter"))
            .filteredOn("kind", "BAD_RECORD")
            .first()
            .satisfies(
                event -> {
                  assertThat(event.get("first_offset")).isEqualTo("0");
                  assertThat(event.get("message")).contains("Unwrap");
                });
        assertThat(sql.run("SHOW STREAMING QUERY EVENTS $sifter"))
            .extracting("kind")
            .startsWith("CREATED", "STARTED");
      }
    }
  }

  /**
   * Run with {@code -Pfixtures} when a format gets a new version, and copy the result beside the
   * other fixtures.
   */
  @Test
  @Tag("fixtures")
  void writeAFixture(@TempDir Path directory) throws IOException {
    try (Engine engine = new Engine(directory, kafka.address());
        Sql sql = new Sql(engine.gateway(), PREFIX)) {
      sql.run(
          "SET 'table.local-time-zone' = 'UTC'; CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
              + kafka.address()
              + "');"
              + TABLES
              + create(OFTEN + ", " + EXACTLY_ONCE, COUNT)
              + "; CREATE STREAMING QUERY $copier WITH ("
              + OFTEN
              + ") AS DO BEGIN INSERT INTO $s.$copy SELECT * FROM $s.$in END DO; CREATE STREAMING QUERY $hopper WITH ("
              + OFTEN
              + ") AS "
              + HOPPER
              + "; CREATE STREAMING QUERY $sifter WITH ("
              + OFTEN
              + ", ON_ERROR = SKIP) AS DO BEGIN INSERT INTO $copy SELECT Data FROM $in WHERE Unwrap(CAST(Data AS Bool)) END DO");
      sql.run(
          "CREATE FUNCTION shout AS '"
              + Functions.Shout.class.getName()
              + "'; CREATE VIEW loud AS SELECT shout(k) AS k, ts FROM events;"
              + "CREATE EXTERNAL DATA SOURCE $secured WITH (SOURCE_TYPE = 'Kafka', LOCATION = '127.0.0.1:1', USE_TLS = TRUE, AUTH_METHOD = 'PLAIN', LOGIN = 'me', PASSWORD_SECRET_NAME = 'kafka')");
      kafka.send("stored_in", "a,1000", "a,1100");
      List.of("$q", "$copier", "$hopper", "$sifter").forEach(sql::awaitCheckpointed);
      sql.run("ALTER STREAMING QUERY $copier SET (RUN = FALSE)");
    }
    Files.delete(directory.resolve("lock"));
    Files.delete(directory.resolve("registry.db.lock"));

    // Written elsewhere first, because snapshots mention the path at which they were taken.
    Workspace.copy(directory, Workspace.newDirectory("new-fixture"));

    // Only the snapshots of a clean stop can be moved to another path.
    assertThat(Workspace.below(directory))
        .filteredOn(file -> file.endsWith("_metadata"))
        .hasSize(4)
        .allMatch(file -> file.toString().contains("savepoint-"));
  }
}
