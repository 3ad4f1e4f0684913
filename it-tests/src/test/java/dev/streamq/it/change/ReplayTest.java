package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Kafka;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Changes that rebuild windows, and OUTPUT_FROM. */
class ReplayTest extends EngineTest {
  private static final String OPTIONS = OFTEN + ", " + EXACTLY_ONCE;
  private static final Hopping OLD = new Hopping("old", 1, 1);
  private static final Hopping NEW = new Hopping("new", 2, 60);
  private static final long NEVER = Long.MIN_VALUE;

  private final List<String> input = new ArrayList<>();

  /** A message for each second. */
  private void send(int first, int last) {
    List<String> messages =
        IntStream.rangeClosed(first, last).mapToObj(second -> "a," + second * 1000).toList();
    input.addAll(messages);
    kafka.send(in, 0, messages);
  }

  private void alter(String options, String body) {
    sql.run("ALTER STREAMING QUERY $q SET (" + options + ") AS " + body);
  }

  private void awaitOutput(List<String> before, List<String> after) {
    awaitOutput(Stream.concat(before.stream(), after.stream()).toList());
  }

  private static String outputFrom(int second) {
    return "OUTPUT_FROM = Timestamp('" + Instant.ofEpochSecond(second) + "')";
  }

  @Test
  void aLongerWindowIsCompleteThoughOldRowsWereLateAndDeadLettersComeOnce() {
    String dead = topic("$dead", 1);
    kafka.send(in, "a,50000");
    sql.run(create(OPTIONS + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'", OLD.body()));
    // More than a partition's ranges keep apart.
    List<String> junk = IntStream.range(0, 40).mapToObj(i -> "junk,x" + i).toList();
    for (int i = 0; i < junk.size(); i++) {
      send(60 + i, 60 + i);
      kafka.send(in, junk.get(i));
    }
    List<String> before = OLD.results(input, NEVER, 99_000);
    send(70, 70);
    sql.awaitCheckpointed("$q");

    alter(OFTEN, NEW.body());
    kafka.send(in, "a,");
    send(100, 104);

    awaitOutput(before, NEW.results(input, 99_000, 104_000));
    sql.awaitCheckpointed("$q");
    eventually(
        () ->
            assertThat(kafka.values(dead))
                .containsExactlyInAnyOrderElementsOf(
                    Stream.concat(junk.stream(), Stream.of("a,70000", "a,")).toList()));
    assertThat(
            events("BAD_RECORD").stream()
                .mapToInt(event -> Integer.parseInt(event.get("count")))
                .sum())
        .isEqualTo(41);
    awaitRanges("LATE", "81-81:1");
  }

  @Test
  void aReplayThatFailsLeavesTheOldBodyRunning() {
    String copy = topic("$copy", 1);
    String copying =
        "INSERT INTO $copy SELECT k || ',' || CAST(ms AS String) FROM " + Hopping.ROWS + "; END DO";
    sql.run(create(OPTIONS, OLD.body().replace("END DO", copying)));
    send(1, 99);
    sql.awaitCheckpointed("$q");

    String oldJob = jobId();
    String stuck =
        new Hopping("stuck", 10, 60)
            .body()
            .replace("WHERE", "WHERE Unwrap(IF(ms != 80000, TRUE)) AND")
            .replace("END DO", copying);
    assertThat(sql.error("ALTER STREAMING QUERY $q AS " + stuck))
        .contains("given up", "offset 79", "ON_ERROR");
    assertThat(sql.show("$q"))
        .containsEntry("job_id", oldJob)
        .containsEntry("pending_revision", null);
    send(100, 101);
    sql.awaitCheckpointed("$q");
    alter(OFTEN, NEW.body().replace("END DO", copying));
    crash();
    send(102, 104);

    awaitOutput(OLD.results(input, NEVER, 101_000), NEW.results(input, 101_000, 104_000));
    eventually(() -> assertThat(kafka.values(copy)).isEqualTo(input));
  }

  @Test
  void aWindowOverAWindowGetsResultsAgainThatAreNotWrittenAgain() {
    String sums = topic("$sums", 1);
    String body =
        "DO BEGIN $Seconds = SELECT HOP_END() AS e, COUNT(*) AS n FROM "
            + Hopping.ROWS
            + " GROUP BY HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT1S', 'PT0S');"
            + "INSERT INTO $out SELECT CAST(DateTime::ToSeconds(e) AS String) FROM $Seconds;"
            + "INSERT INTO $sums SELECT CAST(DateTime::ToSeconds(HOP_END()) AS String) || ':' || CAST(SUM(n) AS String) FROM $Seconds GROUP BY HOP(e, 'PT10S', 'PT10S', 'PT0S') END DO";
    sql.run(create(OPTIONS + ", PARALLELISM = 2", body));
    send(1, 25);
    sql.awaitCheckpointed("$q");

    alter(OFTEN, body.replace("'PT10S', 'PT0S'", "'PT20S', 'PT0S'"));
    send(26, 30);

    eventually(
        () -> assertThat(kafka.values(sums)).containsExactlyInAnyOrder("10:8", "20:10", "30:20"));
    awaitOutput(Kafka.numbers(2, 30));
  }

  @Test
  void aWindowThatIsSplitOffKeepsItsOwnCutAndANewTopicIsReadBack() {
    String other = topic("$other", 1);
    topic("$slow", 1);
    String slow = new Hopping("slow", 60, 60).insert("$slow");
    sql.run(create(OPTIONS, "DO BEGIN " + slow + OLD.insert("$out") + " END DO"));
    send(55, 65);
    kafka.send(other, "a,64500", "a,99000");
    input.add("a,64500");
    sql.awaitCheckpointed("$q");

    Hopping added = new Hopping("added", 1, 2);
    String union =
        "(SELECT k, ms FROM "
            + Hopping.ROWS
            + " UNION ALL SELECT k, ms FROM "
            + Hopping.ROWS.replace("$in", "$other")
            + ")";
    alter(
        OFTEN,
        "DO BEGIN "
            + slow
            + OLD.insert("$out")
            + added.insert("$out").replace(Hopping.ROWS, union)
            + " END DO");
    send(66, 67);

    awaitOutput(
        OLD.results(
            input.stream().filter(message -> !message.equals("a,64500")).toList(), NEVER, 67_000),
        added.results(input, 65_000, 67_000));
  }

  @Test
  void anotherTimeGoesBackOnlyAsFarAsWriteTimesAllow() {
    long hour = Duration.ofHours(1).toMillis();
    sql.run(create(OPTIONS, OLD.body()));
    input.addAll(List.of("a,1000", "a," + hour, "a," + (hour + 1000)));
    kafka.send(
        input.stream()
            .map(
                message ->
                    new ProducerRecord<byte[], byte[]>(
                        in, 0, Long.valueOf(message.substring(2)), null, Kafka.bytes(message)))
            .toList());
    sql.awaitCheckpointed("$q");
    Hopping shifted = new Hopping("shifted", 1, 5, 0, true, "nothing", 1);

    assertThat(
            sql.run("EXPLAIN ALTER STREAMING QUERY $q AS " + shifted.body()).get(0).get("reason"))
        .contains("About 2 messages");
    alter(OFTEN, shifted.body());
    send(3603, 3603);

    awaitOutput(
        OLD.results(input, NEVER, hour + 1000), shifted.results(input, hour + 1000, hour + 3000));
  }

  @Test
  void anInsertThatIsAddedOrRemovedLeavesTheWindowsAlone() {
    String copy = topic("$copy", 1);
    sql.run(create(OPTIONS, NEW.body()));
    send(1, 5);
    sql.awaitCheckpointed("$q");
    kafka.expireBelow(in, 0, 5);

    alter(OFTEN, NEW.body().replace("BEGIN", "BEGIN INSERT INTO $copy SELECT * FROM $in;"));
    send(6, 7);
    sql.awaitCheckpointed("$q");
    alter(OFTEN, NEW.body());
    send(8, 10);

    awaitOutput(NEW.results(input, NEVER, 10_000));
    assertThat(kafka.values(copy)).containsExactly("a,6000", "a,7000");
  }

  @Test
  void outputFromMakesANewQuerysFirstWindowCompleteAndReprocessesAfterABadChange() {
    send(1, 100);
    sql.run(create(OPTIONS + ", " + outputFrom(90), NEW.body()));
    List<String> first = NEW.results(input, 89_999, 100_000);
    awaitOutput(first);
    kafka.send(in, "late,1000");
    alter(OFTEN, OLD.body());
    send(101, 104);
    sql.awaitCheckpointed("$q");

    alter(outputFrom(102), NEW.body());
    List<String> expected =
        Stream.concat(first.stream(), OLD.results(input, 100_000, 104_000).stream()).toList();
    awaitOutput(expected, NEW.results(input, 101_999, 104_000));
    stop();
    start();
    send(105, 106);

    awaitOutput(expected, NEW.results(input, 101_999, 106_000));
    awaitRanges("LATE", "100-100:1");
  }

  @Test
  void outputFromSeeksByWriteTimeAndIsAPositionForAQueryWithoutWindows() {
    kafka.send(
        IntStream.rangeClosed(1, 30)
            .mapToObj(
                second ->
                    new ProducerRecord<byte[], byte[]>(
                        in, 0, second * 1000L, null, Kafka.bytes(second < 10 ? "junk" : "{}")))
            .toList());
    sql.run(
        create(
            OPTIONS + ", " + outputFrom(20),
            "DO BEGIN INSERT INTO $out SELECT CAST(COUNT(*) AS String) FROM $in WITH (FORMAT = json_each_row, SCHEMA (k String))"
                + " GROUP BY HOP(__ydb_write_time, 'PT10S', 'PT10S', 'PT0S') END DO"));
    awaitOutput("10", "10");

    sql.run("DROP STREAMING QUERY $q;" + create(OFTEN + ", " + outputFrom(30), COPY));
    awaitOutput("10", "10", "{}");
  }
}
