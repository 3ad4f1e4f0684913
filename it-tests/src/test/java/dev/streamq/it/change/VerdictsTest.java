package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What EXPLAIN says of each kind of change. */
class VerdictsTest extends EngineTest {
  private static final String BODY =
      "DO BEGIN INSERT INTO $out SELECT k, COUNT(*) AS n FROM $in WITH (FORMAT = csv, SCHEMA (k String, ms Int64))"
          + " WHERE ms > 0 GROUP BY k, HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT2S', 'PT0S'); END DO";

  /** What is replaced, by what, the verdict, and words of its reason. */
  private static final String CHANGES =
      """
      SELECT k         | select /* why */ k                     | UNCHANGED   | not restarted
      ; END            | HAVING COUNT(*) > 1; END               | KEEP_STATE  | open windows are kept
      COUNT(*) AS n    | COUNT(*) * 2 AS twice, HOP_END() AS e  | KEEP_STATE  | kept
      INTO $out        | INTO $other                            | KEEP_STATE  | kept
      'PT0S'           | 'PT9S'                                 | KEEP_STATE  | kept
      BEGIN            | BEGIN INSERT INTO $other SELECT * FROM $in;    | KEEP_STATE | kept
      BEGIN            | BEGIN INSERT INTO $out SELECT * FROM $other;   | KEEP_STATE | kept
      'PT2S'           | 'PT5S'                                 | REPLAY      | About 5 messages
      'PT1S'           | 'PT2S'                                 | REPLAY      | after about 1970-01-01T00:01:40Z
      'PT2S'           | 'PT1H'                                 | REPLAY      | About 100 messages
      BY k,            | BY k, ms,                              | REPLAY      | About 2 messages
      COUNT(*)         | SUM(ms)                                | REPLAY      | About 2 messages
      ms > 0           | ms > 1                                 | REPLAY      | About 2 messages
      ms Int64         | ms Int64, more String                  | REPLAY      | About 2 messages
      Milliseconds(ms) | Milliseconds(ms + 1)                   | REPLAY      | About 100 messages
      ; END            | ; INSERT INTO $other SELECT 'x' FROM $in GROUP BY HOP(__ydb_write_time, 'PT1S', 'PT1S', 'PT0S'); END | REPLAY | read again
      FROM $in         | FROM $other                            | NEEDS_FORCE | no window reads
      DateTime::FromMilliseconds(ms) | CurrentUtcTimestamp(TableRow()) | NEEDS_FORCE | time of arrival
      BEGIN            | BEGIN PRAGMA ydb.DisableCheckpoints;   | NEEDS_FORCE | without checkpoints
      """;

  private void assertVerdict(String statement, String verdict, String words) {
    Map<String, String> row = sql.run("EXPLAIN " + statement).get(0);
    assertThat(row).as(statement).containsEntry("verdict", verdict);
    assertThat(row.get("reason")).as(statement).contains(words);
  }

  private static String alter(String body) {
    return "ALTER STREAMING QUERY $q AS " + body;
  }

  @Test
  void aWindowedYqlBody() {
    kafka.send(topic("$other", 1), "a,100000");
    topic("$third", 1);
    assertVerdict(create(RARELY, BODY), "NEW", "at the end");
    assertThat(sql.run("EXPLAIN " + create(RARELY, BODY)).get(0).get("plan"))
        .contains("Read " + in + " as csv", "Windows of PT2S every PT1S", "Write " + out);
    assertNoQueries();
    kafka.send(in, "before,1");
    sql.run(create(RARELY, BODY));
    String job = jobId();
    kafka.send(
        in, 0, IntStream.rangeClosed(1, 100).mapToObj(second -> "a," + second * 1000).toList());
    eventually(() -> assertThat(kafka.values(out)).hasSize(99));

    CHANGES
        .lines()
        .map(line -> line.split("\\s*\\|\\s*"))
        .forEach(
            row ->
                assertVerdict(
                    alter(BODY.replace(row[0], " " + row[1]).replace("From Mill", "FromMill")),
                    row[2],
                    row[3]));
    assertVerdict(alter(COPY), "NEEDS_FORCE", "its windows of PT2S");
    assertVerdict(
        alter(BODY.replace("$out", "$third").replace("$in", "$other")),
        "NEEDS_FORCE",
        "the query would no longer compute its windows of PT2S");
    assertVerdict(set("PARALLELISM = 2"), "KEEP_STATE", "kept");
    assertVerdict(set("READ_FROM = EARLIEST"), "NEEDS_FORCE", "READ_FROM empties");
    assertVerdict(
        set("OUTPUT_FROM = Timestamp('1970-01-01T00:01:39Z')"), "REPLAY", "About 4 messages");
    kafka.expireBelow(in, 0, 50);
    assertVerdict(alter(BODY.replace("PT2S", "PT5S")), "REPLAY", "About 5 messages");
    assertVerdict(
        alter(BODY.replace("PT2S", "PT1H")),
        "NEEDS_FORCE",
        "retention has removed offsets 1 to 49 of " + in + " partition 0");

    assertVerdict(
        "ALTER STREAMING QUERY $q SET (OUTPUT_FROM = Timestamp('1970-01-01T00:01:39Z')) AS "
            + BODY.replace("(ms)", "(ms + 1)"),
        "NEEDS_FORCE",
        "retention");

    assertThat(sql.show("$q")).containsEntry("job_id", job);
    assertThat(sql.run("SHOW CREATE STREAMING QUERY $q").get(0)).containsEntry("revision", "1");
    assertThat(sql.error(alter(BODY.replace("PT2S", "PT1H"))))
        .contains("retention", "FORCE = TRUE");
    sql.run(
        "CREATE OR REPLACE STREAMING QUERY $q WITH (FORCE = TRUE, "
            + OFTEN
            + ") AS "
            + BODY.replace("PT2S", "PT1H"));
    awaitRanges("DATA_LOSS", "1-49:49");
  }

  @Test
  void windowsAreAtStakeUntilTheirReplayStartsAndAfterTheirTopicIsGone() {
    sql.run(create(OFTEN, BODY));
    kafka.send(in, "a,50000");
    sql.awaitCheckpointed("$q");
    sql.run("ALTER STREAMING QUERY $q SET (RUN = FALSE) AS " + BODY.replace("PT2S", "PT3S"));
    assertVerdict(alter(COPY), "NEEDS_FORCE", "its windows");
    assertVerdict(set("READ_FROM = LATEST"), "NEEDS_FORCE", "READ_FROM empties");

    start();
    sql.awaitCheckpointed("$q");
    kafka.delete(in);
    kafka.create(in, 1);
    assertVerdict(alter(BODY), "NEEDS_FORCE", "created again");
    awaitRanges("DATA_LOSS", "1-null:null");
    assertVerdict(alter(BODY), "NEEDS_FORCE", "created again");
  }

  @Test
  void bodiesWithoutYqlWindows() {
    sql.run(TABLES + create(RARELY, COPY));
    assertVerdict(alter(COPY.replace("*", "Data || '!'")), "KEEP_STATE", "offsets");
    assertVerdict(alter(COUNT), "REPLAY", "The old job keeps writing");
    assertVerdict(alter(BODY), "REPLAY", "back to where the query began");
    assertVerdict(
        "CREATE STREAMING QUERY IF NOT EXISTS $q AS " + BODY, "UNCHANGED", "does nothing");

    sql.run(alter(COUNT));
    assertVerdict(alter(COUNT.replace("FROM", "/* why */ from")), "UNCHANGED", "not restarted");
    assertVerdict(alter(COUNT.replace("'1' SECOND", "'2' SECOND")), "REPLAY", "is built again");
    assertVerdict(alter(COUNT.replace("COUNT(*)", "2 * COUNT(*)")), "KEEP_STATE", "state are kept");
    assertVerdict(alter(COPY), "NEEDS_FORCE", "window aggregate");
    assertVerdict(
        "CREATE OR REPLACE STREAMING QUERY $q AS " + COPY, "NEEDS_FORCE", "To lose nothing");
    assertVerdict(
        "CREATE OR REPLACE STREAMING QUERY $q WITH (FORCE = TRUE) AS " + COPY,
        "NEEDS_FORCE",
        "This statement forces it");
    assertVerdict(
        set("OUTPUT_FROM = Timestamp('2026-01-01T00:00:00Z')"), "REPLAY", "The results from 2026");
    assertThat(sql.run("EXPLAIN SELECT 1")).as("Flink's own").hasSize(1);
  }
}
