package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Postgres;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables whose declaration differs from the database, or whose names need quotes there. */
@Tag("postgres")
class PostgresNamesTest extends EngineTest {
  private static final String EVENTS = "$in WITH (FORMAT = csv, SCHEMA (id Int32, v Utf8)) AS e";
  private static final String UPSERT =
      "DO BEGIN UPSERT INTO t SELECT id, v FROM " + EVENTS + " END DO";
  private static final String JOIN =
      "DO BEGIN INSERT INTO $out SELECT t.v FROM " + EVENTS + " JOIN t USING (id) END DO";
  private static final String SQL_INSERT =
      "INSERT INTO t SELECT 1, line FROM lines ON CONFLICT DO DEDUPLICATE";
  private static final String SQL_JOIN =
      "INSERT INTO lines SELECT t.v FROM lines AS l JOIN t FOR SYSTEM_TIME AS OF l.at_time ON t.id = CHAR_LENGTH(l.line)";

  private final Postgres postgres = Postgres.shared();

  @BeforeEach
  void defineLines() {
    sql.run(
        "CREATE TABLE lines (line STRING, at_time AS PROCTIME()) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw')");
  }

  private void declare(String columns, String tableName) {
    sql.run(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (" + columns + ") " + postgres.options(tableName));
  }

  private String refusal(String body) {
    return sql.error("EXPLAIN " + create(OFTEN, body));
  }

  @Test
  void whatTheDatabaseLacksIsRefusedBeforeAnythingStarts() {
    List<String> bodies = List.of(UPSERT, JOIN, SQL_INSERT, SQL_JOIN);
    declare("id INT PRIMARY KEY NOT ENFORCED, v STRING", "$t");
    for (String body : bodies) {
      assertThat(refusal(body)).contains("the table t: ", sql.expand("\"$t\" does not exist"));
    }
    assertThat(sql.error(create(OFTEN, UPSERT)))
        .containsPattern("^At line 1, column [0-9]+: Cannot write the table t");

    postgres.sql(sql.expand("CREATE TABLE $t (id bigint); INSERT INTO $t VALUES (1)"));
    for (String body : bodies) {
      assertThat(refusal(body)).contains("The column \"v\" does not exist");
    }

    postgres.sql(sql.expand("ALTER TABLE $t ADD v text"));
    assertThat(refusal(UPSERT)).contains("no unique or exclusion constraint");
    assertThat(refusal(JOIN)).contains("declared with another type", "Long", "Integer");

    // Flink SQL reads only the columns that it needs.
    declare("id INT, absent INT, v STRING", "$t");
    assertThat(sql.run("EXPLAIN " + create(OFTEN, SQL_JOIN)))
        .extracting("verdict")
        .containsExactly("NEW");
    assertNoQueries();
  }

  @Test
  void yqlQuotesTheNamesThatNeedIt() {
    String tableName = "Mixed" + in;
    postgres.sql(
        """
        CREATE TABLE "%1$s" ("userId" int PRIMARY KEY, "order" text, "user" text, "a: b?" text, "Own" text, folded text);
        CREATE VIEW "%1$s-view" AS SELECT * FROM "%1$s"
        """
            .formatted(tableName));
    String columns =
        "userId INT PRIMARY KEY NOT ENFORCED, `order` STRING, `user` STRING, `a: b?` STRING, `\"Own\"` STRING, Folded STRING";
    declare(columns, tableName);
    sql.run(
        create(
            OFTEN,
            "DO BEGIN UPSERT INTO t (userId, `order`, `user`, `a: b?`, `\"Own\"`, Folded) SELECT id, v, 'u', 'a', 'o', 'f' FROM "
                + EVENTS
                + " END DO"));
    kafka.send(in, "1,old", "1,new");
    eventually(
        () ->
            assertThat(postgres.sql("SELECT * FROM \"" + tableName + "\""))
                .containsExactly("1,new,u,a,o,f"));

    declare(columns, tableName + "-view");
    assertThat(
            sql.run(
                "PREVIEW SELECT t.`order` || t.`user` || t.`a: b?` || t.`\"Own\"` || t.Folded AS all_of_it FROM "
                    + EVENTS
                    + " JOIN t ON e.id = t.userId AND e.v = t.`order`"))
        .extracting("all_of_it")
        .containsExactly("newuaof");
  }

  @Test
  void flinkSqlQuotesNamesToWriteAndRefusesThemForALookup() {
    String tableName = "Mixed" + in;
    postgres.sql(
        "CREATE TABLE \"" + tableName + "\" (id int PRIMARY KEY, \"userId\" text, \"user\" text)");
    declare("id INT PRIMARY KEY NOT ENFORCED, userId STRING", tableName);
    assertThat(refusal(SQL_JOIN.replace("t.v", "t.userId")))
        .contains("Write 'table-name' = '\"" + tableName + "\"'");
    for (String column : List.of("userId", "user")) {
      declare("id INT PRIMARY KEY NOT ENFORCED, `" + column + "` STRING", '"' + tableName + '"');
      assertThat(refusal(SQL_JOIN.replace("t.v", "t.`" + column + "`")))
          .contains("\"" + column + "\" needs quotes", "in YQL");
    }
    sql.run(create(OFTEN, SQL_INSERT));
    kafka.send(in, "ann");
    eventually(
        () ->
            assertThat(postgres.sql("SELECT \"user\" FROM \"" + tableName + '"'))
                .containsExactly("ann"));
  }
}
