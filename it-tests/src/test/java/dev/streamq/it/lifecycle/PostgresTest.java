package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Postgres;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** UPSERT and JOIN on a real PostgreSQL. */
@Tag("postgres")
class PostgresTest extends EngineTest {
  private static final String EVENTS = "$in WITH (FORMAT = csv, SCHEMA (id Uint64, v String)) AS e";

  private final Postgres postgres = Postgres.shared();

  @BeforeEach
  void defineTables() {
    postgres.sql(
        sql.expand(
            "CREATE TABLE $users (id int PRIMARY KEY, name text, active boolean); INSERT INTO $users VALUES (1, 'one', true), (2, 'two', false);"
                + "CREATE TABLE $totals (id int PRIMARY KEY, n numeric(20), seen timestamp, v text, remark text)"));
    sql.run(
        "CREATE TABLE users (id INT PRIMARY KEY NOT ENFORCED, name STRING, active BOOLEAN) "
            + postgres.options("$users")
            + "; CREATE TABLE totals (id INT PRIMARY KEY NOT ENFORCED, n DECIMAL(20, 0), seen TIMESTAMP(6), v STRING, remark STRING) "
            + postgres.options("$totals"));
  }

  @Test
  void aPasswordIsASecretForBothKindsOfBodyAndIsNeverStored() throws IOException {
    String marker = "pg-marker-7f3a";
    postgres.setPassword(marker);
    Files.writeString(engine.secret("pg"), marker + "\n");
    String options =
        " WITH ('connector' = 'jdbc', 'url' = '"
            + postgres.url().replaceFirst("\\?.*", "")
            + "', 'username' = '"
            + Postgres.GUARDED_USER
            + "', 'table-name' = ";
    String columns = " (id INT PRIMARY KEY NOT ENFORCED, name STRING)";
    assertThat(
            sql.error(
                "CREATE TABLE people"
                    + columns
                    + options
                    + "'$users', 'password' = '"
                    + marker
                    + "')"))
        .contains("'password_secret_name'")
        .doesNotContain(marker);

    sql.run(
        "CREATE TABLE people"
            + columns
            + options
            + "'$users', 'PASSWORD_SECRET_NAME' = 'pg');"
            + "CREATE TABLE sums (id INT PRIMARY KEY NOT ENFORCED, v STRING)"
            + options
            + "'$totals', 'password-secret-name' = 'pg');"
            + "CREATE TABLE lines (line STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw');"
            + "CREATE STREAMING QUERY $second WITH ("
            + OFTEN
            + ") AS INSERT INTO sums SELECT 9, line FROM lines ON CONFLICT DO DEDUPLICATE");
    run(
        OFTEN,
        "UPSERT INTO sums SELECT e.id AS id, p.name AS v FROM "
            + EVENTS
            + " LEFT JOIN /*+ streamlookup() */ ANY people AS p ON e.id = p.id");
    kafka.send(in, "1,a");
    awaitTotals("1,null,null,one,null", "9,null,null,1,a,null");

    assertThat(sql.run("PREVIEW SELECT name FROM people WHERE id = 2"))
        .extracting("name")
        .containsExactly("two");
    assertThat(sql.run("SELECT name FROM people WHERE id = 2"))
        .extracting("name")
        .containsExactly("two");
    assertThat(sql.run("SHOW CREATE TABLE people").toString()).doesNotContain(marker);
    stop();
    assertThat(Workspace.filesWith(marker, engine.checkpoints().getParent()))
        .containsExactly(engine.secret("pg"));
  }

  @Test
  void aSelectAsAValueIsReadAtEachStart() {
    run(
        OFTEN,
        "$Name = SELECT name FROM users WHERE id = 2; INSERT INTO $out SELECT v || ':' || $Name FROM "
            + EVENTS
            + " WHERE id IN (SELECT id FROM users WHERE active)");
    kafka.send(in, "1,a", "2,b");
    awaitOutput("a:two");
    postgres.sql(sql.expand("UPDATE $users SET name = 'new', active = NOT active"));
    stop();
    start();
    kafka.send(in, "1,c", "2,d");
    awaitOutput("a:two", "d:new");

    assertThat(sql.error("PREVIEW SELECT (SELECT name FROM users)"))
        .contains("from users", "2 rows");
    postgres.sql(sql.expand("ALTER TABLE $users DROP COLUMN active"));
    assertThat(
            sql.error(
                "CREATE STREAMING QUERY $second AS DO BEGIN INSERT INTO $out SELECT * FROM $in WHERE (SELECT active FROM users LIMIT 1) END DO"))
        .contains("Cannot read the table users");
  }

  @Test
  void multiGetLooksUpEachItemOfAList() {
    String join =
        " FROM $in WITH (FORMAT = json_each_row, SCHEMA (ids List<Int64?>, names List<String>)) AS e LEFT JOIN /*+ streamlookup(MultiGet true TTL 5) */ ANY users AS u ON e.ids = u.id";
    run(OFTEN, "INSERT INTO $out SELECT u.id, u.name" + join);
    kafka.send(
        in, "{\"ids\": [2, 7, null, 1, 2], \"names\": [\"two\", \"x\"]}", "{\"ids\": []}", "{}");
    awaitOutput(
        "{\"id\":[2,null,null,1,2],\"name\":[\"two\",null,null,\"one\",\"two\"]}",
        "{\"id\":[],\"name\":[]}",
        "{\"id\":null,\"name\":null}");

    assertThat(sql.run("PREVIEW SELECT active" + join + " AND e.names = u.name LIMIT 1"))
        .containsExactly(Map.of("active", "[false,null]"));
    assertThat(sql.error("PREVIEW SELECT *" + join.replace("LEFT ", "")))
        .contains("Write LEFT JOIN");
  }

  private void run(String options, String steps) {
    sql.run(create(options, "DO BEGIN " + steps + " END DO"));
  }

  private void awaitTotals(String... rows) {
    eventually(
        () ->
            assertThat(postgres.sql(sql.expand("SELECT * FROM $totals ORDER BY id")))
                .containsExactly(rows));
  }

  @Test
  void anUpsertMatchesByNameKeepsOtherColumnsAndOutlastsAnOutage() {
    postgres.sql(sql.expand("INSERT INTO $totals (id, remark) VALUES (1, 'kept')"));
    run(
        OFTEN + ", PARALLELISM = 2, ON_ERROR = SKIP",
        "UPSERT INTO totals SELECT v, Timestamp('2031-02-03T04:05:06.5Z') AS seen, 0ul - id AS n, id FROM "
            + EVENTS);
    sql.run(
        "CREATE TABLE lines (line STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw');"
            + "CREATE STREAMING QUERY $second WITH ("
            + OFTEN
            + ") AS INSERT INTO users SELECT 9, line, TRUE FROM lines ON CONFLICT DO DEDUPLICATE");
    kafka.send(in, "1,old", "1,'); --", "2,b");
    String first = "1,18446744073709551615,2031-02-03 04:05:06.5,'); --,kept";
    awaitTotals(first, "2,18446744073709551614,2031-02-03 04:05:06.5,b,null");
    postgres.stop();
    try {
      kafka.send(in, "2,c");
      eventually(
          () ->
              assertThat(sql.run("SHOW STREAMING QUERIES"))
                  .extracting("last_error")
                  .doesNotContainNull());
    } finally {
      postgres.start();
    }
    awaitTotals(first, "2,18446744073709551614,2031-02-03 04:05:06.5,c,null");
    eventually(
        () ->
            assertThat(postgres.sql(sql.expand("SELECT name FROM $users WHERE id = 9")))
                .containsExactly("2,c"));
    assertThat(engine.flink().taskManagers()).isOne();
  }

  @Test
  void aValueThatItsColumnCannotHoldIsABadRow() {
    run(OFTEN, "UPSERT INTO totals SELECT id FROM " + EVENTS);
    kafka.send(in, "3000000000,x");
    eventually(
        () ->
            assertThat(sql.show("$q").get("last_error"))
                .contains("offset 0", "`id`: \"3000000000\" is no Int32"));
  }

  @Test
  void aRowThatTheDatabaseRefusesIsFoundInItsBatch() {
    String dead = topic("$dead", 1);
    postgres.sql(sql.expand("ALTER TABLE $totals ADD CHECK (v <> 'no')"));
    run(OFTEN + ", PARALLELISM = 2", "UPSERT INTO totals SELECT id, v FROM " + EVENTS);
    kafka.send(in, "1,a", "2,no", "3,c", "4,no", "1,b");

    assertThat(sql.awaitStatus("$q", "FAILED").get("last_error"))
        .contains("the database refuses it", "check constraint");
    sql.run(set("ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'"));

    awaitTotals("1,null,null,b,null", "3,null,null,c,null");
    awaitRanges("BAD_RECORD", "1-1:1", "3-3:1");
    assertThat(kafka.values(dead)).containsExactlyInAnyOrder("2,no", "4,no");
  }

  @Test
  void aJoinSeesARowThatIsAddedWhileItRuns() {
    run(
        OFTEN,
        "INSERT INTO $out SELECT e.v || ':' || (u.name ?? '?') FROM "
            + EVENTS
            + " LEFT JOIN users AS u ON e.id = u.id");
    kafka.send(in, "1,a", "3,b", ",c");
    awaitOutput("a:one", "b:?", "c:?");
    postgres.sql(sql.expand("INSERT INTO $users VALUES (3, 'three', true)"));
    kafka.send(in, "3,d");
    awaitOutput("a:one", "b:?", "c:?", "d:three");
  }

  @Test
  void aLookupSeesChangesOnceItsCacheHasExpired() {
    run(
        OFTEN,
        "INSERT INTO $out SELECT e.v || ':' || live.name || ':' || cached.name FROM "
            + EVENTS
            + " JOIN /*+ streamlookup */ ANY users AS live ON e.id = live.id"
            + " LEFT JOIN /*+ streamlookup(TTL 3600) */ ANY users AS cached ON cached.id = e.id");
    kafka.send(in, "1,a", "3000000000,none");
    awaitOutput("a:one:one");
    postgres.sql(sql.expand("UPDATE $users SET name = 'new'"));
    kafka.send(in, "1,b");
    awaitOutput("a:one:one", "b:new:one");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "EVENTS JOIN users USING (id)                                                      | a b",
        "users AS u JOIN EVENTS ON u.id = e.id AND u.active = (e.v = 'a')                  | a b",
        "EVENTS LEFT SEMI JOIN (SELECT id FROM users WHERE active) AS u ON e.id = u.id     | a",
        "EVENTS LEFT ONLY JOIN /*+ streamlookup */ (SELECT id AS k FROM users WHERE active) AS u ON e.id = u.k | b c",
        "EVENTS CROSS JOIN users                                                           | a a b b c c",
        "EVENTS CROSS JOIN ANY users                                                       | a b c"
      })
  void kindsOfJoin(String from, String values) {
    kafka.send(in, "1,a", "2,b", "3,c");
    assertThat(sql.run("PREVIEW SELECT v FROM " + from.replace("EVENTS", EVENTS)))
        .extracting("v")
        .containsExactly((Object[]) values.split(" "));
  }

  @Test
  void aValueThatYqlHasNoRoomForMattersOnlyIfItIsRead() {
    postgres.sql(sql.expand("INSERT INTO $totals (id, seen, v) VALUES (1, '1965-01-01', 'old')"));
    kafka.send(in, "1,a");
    String join = " FROM " + EVENTS + " JOIN (SELECT id, seen, v AS w FROM totals) AS t USING (id)";
    assertThat(sql.run("PREVIEW SELECT w" + join)).extracting("w").containsExactly("old");
    assertThat(sql.error("PREVIEW SELECT seen" + join))
        .contains("1965", "outside the range of Timestamp");
  }

  @Test
  void aTableThatTheDatabaseLacksFailsTheCreate() {
    postgres.sql(sql.expand("DROP TABLE $users"));
    assertThat(
            sql.error(
                create(
                    OFTEN,
                    "DO BEGIN INSERT INTO $out SELECT v FROM "
                        + EVENTS
                        + " JOIN users USING (id) END DO")))
        .contains("Cannot read the table users", "does not exist");
    assertNoQueries();
  }
}
