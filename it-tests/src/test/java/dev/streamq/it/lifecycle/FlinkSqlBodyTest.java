package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Flink SQL body may use all that its session has, and outlives it. */
class FlinkSqlBodyTest extends EngineTest {
  private static final String RAW =
      "CREATE %s (v STRING) WITH ('connector' = 'topic', 'topic' = '%s', 'format' = 'raw');";

  @Test
  void temporaryTablesViewsAndFunctionsOutliveTheSession() {
    String second = topic("$second", 1);
    String shout = Functions.Shout.class.getName();
    try (Sql session = new Sql(engine.gateway(), sql.expand("$x").replace("x", ""))) {
      session.run(
          "CREATE DATABASE elsewhere; USE elsewhere;"
              + RAW.formatted("TEMPORARY TABLE a", in)
              + RAW.formatted("TABLE b", out)
              + RAW.formatted("TEMPORARY TABLE c", second)
              + "CREATE TEMPORARY FUNCTION temporary_shout AS '"
              + shout
              + "'; CREATE TEMPORARY SYSTEM FUNCTION system_shout AS '"
              + shout
              + "';"
              + "CREATE TEMPORARY VIEW loud AS SELECT temporary_shout(v) AS v FROM a WHERE v NOT LIKE '\\%' ESCAPE '\\';"
              + create(
                  RARELY,
                  "EXECUTE STATEMENT SET BEGIN INSERT INTO b SELECT v FROM loud; INSERT INTO c SELECT CASE WHEN v = ';' THEN v ELSE system_shout(v) END FROM a; END"));
    }
    crash();
    kafka.send(in, "%", "hi");

    awaitOutput("hi!");
    eventually(() -> assertThat(kafka.values(second)).containsExactly("%!", "hi!"));
  }

  @Test
  void aFunctionFromAJarGoesWithEveryJob(@TempDir Path directory) throws IOException {
    Path source =
        Files.writeString(
            directory.resolve("Twice.java"),
            "public class Twice extends "
                + ScalarFunction.class.getName()
                + " { public String eval(String s) { return s + s; } }");
    Path jar = directory.resolve("twice.jar");
    assertThat(
            tool(
                "javac",
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString()))
        .isZero();
    assertThat(tool("jar", "cf", jar.toString(), "-C", directory.toString(), "Twice.class"))
        .isZero();
    sql.run(
        RAW.formatted("TABLE a", in)
            + RAW.formatted("TABLE b", out)
            + "CREATE FUNCTION twice AS 'Twice' USING JAR '"
            + jar
            + "';"
            + create(RARELY, "INSERT INTO b SELECT twice(v) FROM a"));
    crash();
    kafka.send(in, "ab");

    awaitOutput("abab");
  }

  @Test
  void aTablesStartupModeAppliesOnceAndItsDataSourceIsLookedUp() {
    kafka.send(in, "old");
    sql.run(
        "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + kafka.address()
            + "');"
            + RAW.formatted("TABLE b", out)
            + "CREATE TABLE a (v STRING, o BIGINT METADATA FROM 'offset' VIRTUAL) WITH ('connector' = 'kafka', 'data-source' = '$s', 'topic' = '$in', 'format' = 'raw', 'scan.startup.mode' = 'earliest-offset');"
            + create(RARELY, "INSERT INTO b SELECT v FROM a"));
    awaitOutput("old");
    sql.run(
        "ALTER STREAMING QUERY $q AS INSERT INTO b SELECT v || '@' || CAST(o AS STRING) FROM a");
    kafka.send(in, "new");

    awaitOutput("old", "new@1");
  }

  @Test
  void theSessionsTimeZoneIsStored() {
    sql.run(
        TABLES
            + "SET 'table.local-time-zone' = 'Asia/Tokyo';"
            + create(RARELY, "INSERT INTO counts SELECT DATE_FORMAT(ts, 'HH'), ms, 1 FROM events")
            + "; RESET");
    crash();
    kafka.send(in, "a,0");

    awaitOutput("09,0,1");
  }

  @Test
  void aBoundedQueryCompletesAndIsNotRunAgain() {
    sql.run(
        RAW.formatted("TABLE b", out)
            + "CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '3');"
            + create(
                OFTEN,
                "INSERT INTO b SELECT CAST(n AS STRING) FROM a /*+ OPTIONS('number-of-rows' = '3') */"));

    assertThat(sql.awaitStatus("$q", "COMPLETED").get("note")).contains("'datagen' connector");
    assertThat(sql.error(set("RUN = TRUE"))).contains("completed");
    assertThat(kafka.values(out)).containsExactly("1", "2", "3");
  }

  private static int tool(String name, String... arguments) {
    return java.util.spi.ToolProvider.findFirst(name)
        .orElseThrow()
        .run(System.out, System.err, arguments);
  }
}
