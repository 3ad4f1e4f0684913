package dev.streamq.it.change;

import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import org.junit.jupiter.api.Test;

/** A statement that is run twice does what it does once, and only FORCE discards state. */
class RepeatsTest extends EngineTest {
  private static final String JOIN_TABLES =
      """
      CREATE TABLE orders (k STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'csv');
      CREATE TABLE payments WITH ('topic' = '$paid') LIKE orders;
      CREATE TABLE matched (k STRING, paid BIGINT) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'csv');
      """;

  private static final String JOIN =
      """
      INSERT INTO matched SELECT o.k, p.ms FROM orders AS o LEFT JOIN payments AS p
      ON o.k = p.k AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '%d' SECOND""";

  private static String replace(String options, String body) {
    return "CREATE OR REPLACE STREAMING QUERY $q WITH (" + options + ") AS " + body;
  }

  @Test
  void replacingAJoinWhoseInputIsGoneNeedsForceAndThenSaysWhatWasLost() {
    String paid = topic("$paid", 1);
    sql.run(JOIN_TABLES + create(OFTEN, JOIN.formatted(5)));
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");
    kafka.expireBelow(in, 0, 1);

    assertThat(sql.error(replace(OFTEN, JOIN.formatted(10))))
        .containsSubsequence(
            "would lose state", "join", "To lose nothing", "rebuild", "FORCE = TRUE");
    assertThat(sql.error(create(OFTEN, JOIN.formatted(10))))
        .contains("EXPLAIN ALTER")
        .doesNotContain("OR REPLACE", "FORCE");
    kafka.send(paid, "a,2000");
    awaitOutput("a,2000");

    sql.run(replace(OFTEN + ", FORCE = TRUE", JOIN.formatted(10)));
    assertThat(events("CHANGED").get(0).get("message")).contains("FORCE discarded state", "join");
    String job = jobId();
    sql.run(replace(OFTEN + ", FORCE = TRUE", JOIN.formatted(10)));
    assertThat(jobId()).isEqualTo(job);

    String first = sql.run("SHOW CREATE STREAMING QUERY $q REVISION 1").get(0).get("statement");
    // The state began anew with FORCE, and the topics hold all that has come since.
    assertThat(sql.run(first.replaceFirst("CREATE", "EXPLAIN CREATE OR REPLACE")).get(0))
        .containsEntry("verdict", "REPLAY");
  }

  @Test
  void aStartPositionCountsOnlyWhenTheQueryIsCreated() {
    kafka.send(in, "a", "b");
    String options = OFTEN + ", READ_FROM = EARLIEST, " + EXACTLY_ONCE;
    sql.run(replace(options, COPY));
    awaitOutput("a", "b");
    String job = jobId();

    sql.run(replace(options, COPY));
    assertThat(jobId()).isEqualTo(job);
    sql.run(replace(options, COPY.replace("*", "Data || '!'")));
    kafka.send(in, "c");
    awaitOutput("a", "b", "c!");
    assertThat(events("CHANGED").get(0).get("message")).contains("To rewind, use ALTER");
  }

  @Test
  void aStoppedQueryStaysSoAndEachOptionThatIsResetIsNamed() {
    sql.run(create(OFTEN + ", " + EXACTLY_ONCE, COPY));
    stop();
    String statement = "CREATE OR REPLACE STREAMING QUERY $q AS " + COPY;
    String[] words = {
      "CHECKPOINT_INTERVAL = \"PT0.2S\"", "DELIVERY_GUARANTEE = \"exactly_once\"", "stays so"
    };

    assertThat(sql.run("EXPLAIN " + statement).get(0).get("reason")).contains(words);
    sql.run(statement);
    assertThat(sql.show("$q")).containsEntry("status", "STOPPED");
    assertThat(events("CHANGED"))
        .last()
        .extracting(event -> event.get("message"))
        .asString()
        .contains(words);
  }

  @Test
  void aCompletedQueryIsNotRunAgain() {
    kafka.send(in, "a");
    sql.run(
        """
        CREATE TABLE lines (line STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw',
          'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
        CREATE TABLE copies (line STRING) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'raw')""");
    String statement = replace(OFTEN, "INSERT INTO copies SELECT * FROM lines");
    sql.run(statement);
    sql.awaitStatus("$q", "COMPLETED");

    sql.run(statement);
    assertThat(sql.error(statement + " WHERE line <> ''"))
        .contains("has completed", "FORCE = TRUE");
    assertThat(sql.show("$q")).containsEntry("status", "COMPLETED");
    awaitOutput("a");
  }
}
