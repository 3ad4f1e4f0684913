package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Queries.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The default catalog, which every session shares. */
class CatalogTest extends EngineTest {
  private static final String RICH =
      """
      (id BIGINT NOT NULL COMMENT 'it''s', `a b` ROW<x ARRAY<INT>, `y,z` MAP<STRING, DECIMAL(9, 2)>>, at_time TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL,
       twice AS id * 2, WATERMARK FOR at_time AS at_time - INTERVAL '1' SECOND, PRIMARY KEY (id) NOT ENFORCED)
      COMMENT 'all kinds' PARTITIONED BY (id) WITH ('connector' = 'x', 'schema-registry.url' = 'kept', 'comment' = 'an option')""";

  private List<String> elsewhere(String statement) {
    try (Sql other = new Sql(engine.gateway(), sql.expand("$x").replaceFirst("x$", ""))) {
      return other.run(statement).stream().map(row -> row.values().iterator().next()).toList();
    }
  }

  @Test
  void aTableComesBackAsItWasWritten() {
    sql.run("CREATE TEMPORARY TABLE model " + RICH + "; CREATE TABLE stored " + RICH);
    String expected = sql.run("SHOW CREATE TABLE model").get(0).get("result");
    assertThat(elsewhere("SHOW CREATE TABLE stored"))
        .containsExactly(expected.replace("TEMPORARY ", "").replace("`model`", "`stored`"));
    assertThat(elsewhere("SHOW TABLES")).containsExactly("stored");
  }

  @Test
  void anotherSessionsQueryUsesTablesViewsAndFunctions() {
    sql.run(
        TABLES
            + "CREATE FUNCTION Shout AS '"
            + Functions.Shout.class.getName()
            + "';"
            + "CREATE VIEW loud (k, ts) AS SELECT SHOUT(k), ts FROM events");
    elsewhere(
        "CREATE TEMPORARY VIEW own AS SELECT * FROM loud WHERE k <> '';"
            + "CREATE STREAMING QUERY $q AS INSERT INTO counts SELECT k, 0, COUNT(*) FROM TABLE(TUMBLE(TABLE own, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY k, window_start, window_end");
    assertThat(elsewhere("SHOW VIEWS")).containsExactly("loud");
    assertThat(elsewhere("PREVIEW SELECT shout('a')")).containsExactly("a!");

    sql.run("DROP VIEW loud; DROP FUNCTION shout; DROP TABLE events");
    crash();
    kafka.send(in, "a,1000", "a,2000");
    awaitOutput("\"a!\",0,1");
  }

  @Test
  void objectsAreAlteredRenamedAndDropped() {
    sql.run(
        "CREATE DATABASE d; CREATE TABLE d.t (a INT) WITH ('k' = '1'); CREATE TABLE d.u (a INT)");
    assertThat(sql.error("CREATE TABLE d.t (b INT)")).contains("already exists");
    assertThat(sql.error("ALTER TABLE d.t RENAME TO d.u")).contains("already exists");
    assertThat(sql.error("ALTER TABLE d.t SET ('password' = 'p')"))
        .contains("password_secret_name");
    assertThat(sql.error("DROP DATABASE d")).contains("not empty");

    sql.run(
        "ALTER TABLE d.t ADD b STRING; ALTER TABLE d.t SET ('k' = '2'); ALTER TABLE d.t RENAME TO d.v");
    assertThat(elsewhere("SHOW TABLES FROM d")).containsExactly("u", "v");
    assertThat(elsewhere("SHOW CREATE TABLE d.v").get(0)).contains("`b` VARCHAR", "'k' = '2'");

    sql.run("DROP DATABASE d CASCADE");
    assertThat(elsewhere("SHOW DATABASES")).containsExactly("default_database");
    assertThat(elsewhere("CREATE DATABASE d; SHOW TABLES FROM d")).isEmpty();
  }
}
