package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes to Flink SQL bodies: what is kept, what is read again, and what is refused. */
@Tag("slow")
class TableChangesTest extends TotalsTest {
  private static final String FIRSTS =
      "INSERT INTO b SELECT k, CAST(v AS INT) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) AS r FROM a) WHERE r = 1";

  @Test
  void stateOutlivesItsMessagesIfOnlyWhatFollowsItChanges() {
    String copy = topic("$copy", 1);
    sql.run(create(OFTEN + ", " + EXACTLY_ONCE, FIRSTS));
    send("x,1,1");
    kafka.expireBelow(in, 0, 1);
    String upper = FIRSTS.replace("SELECT k,", "SELECT UPPER(k),");
    String both =
        "EXECUTE STATEMENT SET BEGIN INSERT INTO b /*+ OPTIONS('topic' = '$copy') */ SELECT k, ms FROM a; "
            + upper
            + "; END";
    assertVerdict(alter(both), "KEEP_STATE", "state are kept");
    sql.run(alter(both));
    send("x,2,2", "y,3,3");
    sql.run(alter(upper));
    send("y,4,4", "z,5,5");

    awaitInOrder("x,1", "Y,3", "Z,5");
    assertThat(kafka.values(copy)).containsExactly("x,2", "y,3");
  }

  @Test
  void aTotalThatIsOlderThanRetentionCanBeKeptOnRequest() {
    sql.run(create(OFTEN, SUM));
    send("x,1,10");
    kafka.expireBelow(in, 0, 1);
    String filtered = SUM.replace("FROM a", "FROM a WHERE v <> '99'");
    assertVerdict(alter(filtered), "NEEDS_FORCE", "offsets 0 to 0", "its group aggregate");
    assertThat(sql.error(alter("KEEP_STATE = TRUE", COUNT)))
        .contains("cannot keep the state", "COUNT(*)");
    sql.run(alter("KEEP_STATE = TRUE", filtered));
    assertVerdict(alter(filtered), "UNCHANGED", "not restarted");
    send("x,2,99", "x,3,5");

    awaitInOrder("x,10", "x,15");
  }

  @Test
  void soCanAWindowInYql() {
    String body =
        "DO BEGIN INSERT INTO $out SELECT CAST(SUM(v) AS String) FROM `$in` WITH (FORMAT = csv, SCHEMA (k String, ms Int64, v Int32)) %s GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT10S', 'PT10S', 'PT0S') END DO";
    sql.run(create(OFTEN, body.formatted("")));
    send("x,1,10");
    kafka.expireBelow(in, 0, 1);
    assertThat(sql.error(alter("KEEP_STATE = TRUE", body.formatted("").replace("SUM", "MAX"))))
        .contains("no window with the same");
    sql.run(alter("KEEP_STATE = TRUE", body.formatted("WHERE v != 99")));
    assertVerdict(alter(body.formatted("WHERE v != 99")), "UNCHANGED", "not restarted");
    sql.run(set("PARALLELISM = 2"));
    send("x,2,99", "x,3,5", "x,10000,0");

    awaitInOrder("15");
  }

  @Test
  void windowsAreReadAgainOnlyFromTheirStartAndNoneIsWrittenTwiceOnTheWayBack() {
    sql.run(create(OFTEN, windows(1)));
    send("x,1000,1", "x,11000,2", "x,12000,4", "x,13000,8");
    kafka.expireBelow(in, 0, 1);
    assertVerdict(alter(windows(20)), "NEEDS_FORCE", "offsets 0 to 0", "its window aggregate");
    assertVerdict(
        alter(windows(10)),
        "REPLAY",
        "1970-01-01T00:00:13Z",
        "About 3 messages",
        "offset 1 of " + in,
        "roughly 1 s");
    sql.run(alter(windows(10)));
    sql.run(alter(windows(1)));
    send("x,14000,16", "x,20000,0");

    awaitInOrder("x,1", "x,2", "x,4", "x,8", "x,16");
  }

  @Test
  void aLongerDelayWritesNoWindowAgain() {
    sql.run(create(OFTEN, windows(1)));
    send("x,1000,1", "x,2000,2", "x,3000,4");
    sql.run(
        "ALTER TABLE a MODIFY WATERMARK FOR ts AS ts - INTERVAL '30' SECOND;"
            + alter(windows(1).replace("SUM", "-MAX")));
    send("x,2500,8", "x,40000,0");

    awaitInOrder("x,1", "x,2", "x,-4");
    awaitRanges("LATE", "3-3:1");
  }

  @Test
  void aRowThatWasOnTimeOnlyBecauseAnotherPartitionWasSlowStillCounts() {
    kafka.grow(in, 2);
    String running = "INSERT INTO b SELECT k, SUM(CAST(v AS INT)) OVER (ORDER BY ts) FROM a";
    sql.run(create(OFTEN + ", 'table.exec.source.idle-timeout' = '1 d'", running));
    send("x,50000,1");
    send("x,1000,2");
    kafka.send(in, 1, List.of("x,60000,4"));
    send("x,70000,8");
    awaitInOrder("x,2", "x,3", "x,7");
    sql.run(alter(running.replace("INT))", "INT) * 10)")));
    kafka.send(in, 1, List.of("x,80000,0"));

    awaitInOrder("x,2", "x,3", "x,7", "x,150");
    assertThat(events("LATE")).isEmpty();
  }

  @Test
  void eachBadMessageIsReportedOnceAndOnlyAfterTheCutOver() {
    String dead = topic("$dead", 1);
    sql.run(create(OFTEN + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'", COUNT));
    send("x,1,10", "x,never,1", "x,2,many");
    assertThat(sql.error(alter("ON_ERROR = FAIL", SUM))).contains("given up", "offset 2");
    assertThat(kafka.values(dead)).containsExactly("x,never,1");
    sql.run(alter(SUM));
    sql.run(alter(SUM.replace("SUM", "1 + MAX")));

    awaitInOrder("x,1", "x,2", "x,10", "x,11");
    eventually(() -> assertThat(kafka.values(dead)).containsExactly("x,never,1", "x,2,many"));
    assertThat(events("BAD_RECORD"))
        .extracting(event -> event.get("first_offset"))
        .containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void aCompactedTopicIsCompleteAsATableAndNotAsAStream() {
    String prices = topic("$prices", 1);
    List.of(prices, in).forEach(topic -> kafka.configure(topic, "cleanup.policy", "compact"));
    String total = "INSERT INTO u SELECT 'all', SUM(n) FROM u /*+ OPTIONS('topic' = '$prices') */";
    sql.run(
        create(OFTEN, total)
            + "; CREATE STREAMING QUERY $stream WITH ("
            + OFTEN
            + ") AS "
            + COUNT.replace(
                "INTO u", "INTO u /*+ OPTIONS('topic' = '" + topic("$counts", 1) + "') */"));
    kafka.send(
        Stream.of(prices + " x,1", prices + " y,2", in + " x,1,1")
            .map(line -> line.split(" "))
            .map(
                line ->
                    new ProducerRecord<>(
                        line[0], Kafka.bytes(line[1].substring(0, 1)), Kafka.bytes(line[1])))
            .toList());
    List.of("$q", "$stream").forEach(sql::awaitCheckpointed);
    assertVerdict(
        alter(SUM).replace("$q", "$stream"), "NEEDS_FORCE", "is compacted", "its group aggregate");
    sql.run(alter(total.replace("SUM", "MIN")));

    awaitInOrder("all,1", null, "all,3", "all,1");
  }

  @Test
  void aJoinWithANewTopicFindsItsEarlierMessages() {
    kafka.send(topic("$names", 1), "x,0,7");
    sql.run(create(OFTEN, "INSERT INTO b SELECT k, 0 FROM a"));
    send("x,1,1", "y,2,2");
    sql.run(
        alter(
            "INSERT INTO b SELECT a.k, a.ms + CAST(n.v AS INT) FROM a JOIN a /*+ OPTIONS('topic' = '$names') */ AS n ON a.k = n.k"));
    send("x,30,3");
    kafka.send(sql.expand("$names"), "y,0,9");

    awaitInOrder("x,0", "y,0", "x,37", "y,11");
  }

  @Test
  void aTopicThatCameToMatchWhileTheQueryWasStoppedIsNotTakenForHistory() {
    kafka.send(topic("$part1", 1), "x,1,1");
    sql.run(
        "CREATE TABLE parts (k STRING, ms BIGINT, v STRING) WITH ('connector' = 'topic', 'topic-pattern' = '$part[0-9]', 'format' = 'csv');"
            + create(OFTEN + ", READ_FROM = EARLIEST", FIRSTS.replace("FROM a", "FROM parts")));
    sql.awaitCheckpointed("$q");
    stop();
    kafka.send(topic("$part2", 1), "y,2,1", "z,3,2");
    sql.run(alter("RUN = TRUE", FIRSTS.replace("FROM a", "FROM parts").replace("BY k", "BY v")));

    awaitInOrder("x,1", "z,2");
  }

  @Test
  void outputFromFillsInHistoryAndRepairsIt() {
    kafka.send(in, "x,1000,1", "x,11000,2", "x,12000,4", "x,21000,8");
    sql.run(create(OFTEN + ", OUTPUT_FROM = Timestamp('1970-01-01T00:00:20Z')", windows(10)));
    awaitInOrder("x,6");
    sql.run(alter("OUTPUT_FROM = Timestamp('1970-01-01T00:00:12Z')", windows(1)));

    awaitInOrder("x,6", "x,2", "x,4");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowsBeforeAnOutputFromThatLiesAheadAreNotLate(boolean yql) {
    IntFunction<String> body =
        seconds ->
            yql
                ? "DO BEGIN INSERT INTO $out SELECT k || ',' || CAST(SUM(v) AS String) FROM `$in` WITH (FORMAT = csv, SCHEMA (k String, ms Int64, v Int32)) GROUP BY k, HOP(DateTime::FromMilliseconds(ms), 'PT%1$dS', 'PT%1$dS', 'PT0S') END DO"
                    .formatted(seconds)
                : windows(seconds);
    sql.run(create(OFTEN + ", OUTPUT_FROM = Timestamp('1970-01-01T00:01:00Z')", body.apply(10)));
    send("x,1000,1", "x,21000,2");
    sql.run(alter(body.apply(20)));
    send("x,31000,4", "x,41000,8", "x,51000,16", "x,61000,32");

    awaitInOrder("x,24");
    assertThat(events("LATE")).isEmpty();
  }

  @Test
  void miniBatchesDoNotMoveTheCut() {
    sql.run(
        create(
            OFTEN
                + ", 'table.exec.mini-batch.enabled' = 'true', 'table.exec.mini-batch.size' = '100', 'table.exec.mini-batch.allow-latency' = '7 s'",
            "EXECUTE STATEMENT SET BEGIN "
                + windows(10)
                + "; "
                + SUM.replace(
                    "INTO u", "INTO u /*+ OPTIONS('topic' = '" + topic("$sums", 1) + "') */")
                + "; END"));
    send("x,1000,1", "x,11000,2", "x,12000,4", "x,19000,8");
    awaitInOrder("x,1");
    sql.run(
        alter(
            "EXECUTE STATEMENT SET BEGIN "
                + windows(1)
                + "; "
                + COUNT.replace("INTO u", "INTO u /*+ OPTIONS('topic' = '$sums') */")
                + "; END"));
    send("y,60000,0");

    awaitInOrder("x,1", "x,2", "x,4", "x,8");
    eventually(() -> assertThat(kafka.values(sql.expand("$sums"))).endsWith("x,4", "y,1"));
  }

  @Test
  void aChangelogWithoutAKeyGetsTheDifference() {
    sql.run(
        "CREATE TABLE log (k STRING, n BIGINT) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'canal-json');"
            + create(OFTEN, COUNT.replace("INTO u", "INTO log")));
    send("x,1,1", "y,2,5");
    sql.run(alter(SUM.replace("INTO u", "INTO log")));

    awaitOutput(
        Stream.of("x 1 INSERT", "y 1 INSERT", "y 1 DELETE", "y 5 INSERT")
            .map(
                row ->
                    "{\"data\":[{\"k\":\"%s\",\"n\":%s}],\"type\":\"%s\"}"
                        .formatted((Object[]) row.split(" ")))
            .toList());
  }

  @Test
  void aWarmUpWritesNoFiles() {
    Path files = Workspace.newDirectory(in);
    sql.run(
        "CREATE TABLE f (k STRING, n BIGINT) WITH ('connector' = 'filesystem', 'path' = '"
            + files.toUri()
            + "', 'format' = 'csv', 'sink.rolling-policy.file-size' = '1 b');"
            + create(OFTEN, FIRSTS));
    send("x,1,1", "y,2,2");
    String toFiles = FIRSTS.replace("INTO b", "INTO f").replace("BY k", "BY v");
    sql.run(alter(toFiles));
    assertThat(Workspace.below(files)).isEmpty();
    send("z,3,2", "z,4,3");

    assertVerdict(
        alter(FIRSTS.replace("INTO b", "INTO f")), "NEEDS_FORCE", "'filesystem' connector of f");
    assertVerdict(
        alter(toFiles.replace("SELECT k,", "SELECT UPPER(k),")), "KEEP_STATE", "state are kept");
    eventually(
        () ->
            assertThat(Workspace.below(files))
                .singleElement()
                .satisfies(file -> assertThat(file).hasContent("z,3")));
  }
}
