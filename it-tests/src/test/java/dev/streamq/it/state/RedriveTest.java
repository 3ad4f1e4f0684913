package dev.streamq.it.state;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static dev.streamq.it.harness.Queries.set;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Kafka;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RedriveTest extends EngineTest {
  private static final String REDRIVE = "ALTER STREAMING QUERY $q REDRIVE DEAD LETTERS";
  private static final String OPTIONS =
      OFTEN + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'";
  private static final String EXACTLY = OPTIONS + ", " + EXACTLY_ONCE;

  private String dead;

  @BeforeEach
  void createDeadLetterTopic() {
    dead = topic("$dead", 2);
  }

  /** It fails for the messages that begin with one of the letters. */
  private static String refusing(String letters) {
    return "DO BEGIN INSERT INTO $out SELECT Unwrap(IF(FIND('"
        + letters
        + "', SUBSTRING(Data, 0u, 1u)) IS NULL, Data)) FROM $in END DO";
  }

  private void alter(String body) {
    sql.run("ALTER STREAMING QUERY $q AS " + body);
  }

  /** The counts that are not 0. */
  private String redrive() {
    return sql.run(REDRIVE).get(0).entrySet().stream()
        .filter(count -> !count.getValue().equals("0"))
        .map(Object::toString)
        .collect(joining(" "));
  }

  private void awaitLetters(int count) {
    eventually(() -> assertThat(kafka.values(dead)).hasSize(count));
  }

  @Test
  void eachLetterIsFedOnceAndWhatFailsAgainWaitsForTheNextRedrive() {
    sql.run(create(EXACTLY + ", PARALLELISM = 2", refusing("ab")));
    kafka.send(in, "a1", "b1", "c1", "a2");
    kafka.send(dead, "written by someone else");
    awaitLetters(4);
    sql.run("ALTER STREAMING QUERY $q RENAME TO $other; ALTER STREAMING QUERY $other RENAME TO $q");
    alter(refusing("b"));

    assertThat(redrive()).isEqualTo("dead_letters=3 processed=2 failed_again=1");
    assertThat(kafka.values(out)).containsExactlyInAnyOrder("a1", "a2", "c1");
    assertThat(redrive()).isEqualTo("dead_letters=1 failed_again=1");
    alter(refusing("z"));
    assertThat(redrive()).isEqualTo("dead_letters=1 processed=1");
    assertThat(redrive()).isEmpty();
    crash();

    awaitOutput("a1", "a2", "b1", "c1");
    assertThat(kafka.values(in)).hasSize(4);
    awaitRanges("BAD_RECORD", "0-1:2", "3-3:1");
    assertThat(events("REDRIVEN"))
        .hasSize(3)
        .first()
        .extracting("message")
        .asString()
        .contains("Processed: 2, failed again: 1");
  }

  @Test
  void aCrashMidwayNeitherLosesNorDoublesAny() {
    List<String> messages = IntStream.range(0, 3000).mapToObj(i -> "a" + i).toList();
    sql.run(
        "CREATE FUNCTION trip AS '" + Trip.class.getName() + "';" + create(EXACTLY, refusing("a")));
    kafka.send(in, 0, messages);
    awaitLetters(messages.size());
    alter("DO BEGIN INSERT INTO $out SELECT trip(CAST(Data AS Utf8)) FROM $in END DO");
    Trip.SEEN.set(0);

    assertThat(redrive()).isEqualTo("dead_letters=3000 processed=3000");

    assertThat(sql.show("$q")).containsEntry("restarts", "1");
    assertThat(Trip.SEEN)
        .as("rows, including those that the restart repeated")
        .hasValueBetween(3001, 3000 + Trip.FAILS_AT - 1);
    awaitOutput(messages);
  }

  /** It is slow enough for checkpoints to come between, and once fails as in an outage. */
  public static final class Trip extends ScalarFunction {
    static final int FAILS_AT = 2500;
    static final AtomicInteger SEEN = new AtomicInteger();

    private static final long serialVersionUID = 1L;

    public String eval(String text) throws IOException, InterruptedException {
      Thread.sleep(1);
      if (SEEN.incrementAndGet() == FAILS_AT) {
        throw new ConnectException("The service is away.");
      }
      return text;
    }
  }

  @Test
  void repeatedAndIncompleteLettersAreCountedAndLeftOut() {
    kafka.configure(dead, "max.message.bytes", "2048");
    sql.run(create(OPTIONS, refusing("a")));
    kafka.send(in, "a1", "a".repeat(4096));
    awaitLetters(2);
    ConsumerRecord<byte[], byte[]> letter =
        kafka.messages(dead).stream()
            .filter(one -> one.value().length == 2)
            .findFirst()
            .orElseThrow();
    kafka.send(
        List.of(
            new ProducerRecord<>(
                dead, 1 - letter.partition(), letter.key(), letter.value(), letter.headers())));
    alter(refusing("z"));

    assertThat(redrive()).isEqualTo("dead_letters=3 processed=1 repeats=1 unusable=1");
    awaitOutput("a1");
  }

  @Test
  void aRowJoinsItsOpenWindowOrIsLateAndNoneThatAReplayHasTakenIsCountedTwice() {
    String body =
        new Hopping("n", 10, 10)
            .body()
            .replace("k != 'nothing'", "Unwrap(IF(NOT StartsWith(k, '%s'), TRUE))");
    sql.run(create(EXACTLY, body.formatted("a")));
    kafka.send(in, "a,1000", "a,11000", "b,12000");
    awaitLetters(2);
    sql.run("ALTER STREAMING QUERY $q SET (KEEP_STATE = TRUE) AS " + body.formatted("c"));

    assertThat(redrive()).isEqualTo("dead_letters=2 processed=1 late=1");
    kafka.send(in, "c,13000", "cc,14000");
    awaitLetters(5);
    // The replay takes one of these two, and the other is still bad.
    alter(body.formatted("cc"));
    assertThat(redrive()).contains("dead_letters=3", "failed_again=1").doesNotContain("processed");
    sql.run("ALTER STREAMING QUERY $q SET (KEEP_STATE = TRUE) AS " + body.formatted("z"));
    assertThat(redrive()).contains("processed=1").doesNotContain("failed_again");

    kafka.send(in, "b,20000");
    awaitOutput("n,a,20000,1", "n,b,20000,1", "n,c,20000,1", "n,cc,20000,1");
  }

  @Test
  void aFlinkSqlBodyGetsEachMessageWithItsOwnOffsetAndTime() {
    String body =
        "INSERT INTO b SELECT CONCAT_WS(',', CAST(CAST(%s AS INT) AS STRING), CAST(o AS STRING), CAST(t = TO_TIMESTAMP_LTZ(5000, 3) AS STRING)) FROM a";
    sql.run(
        "CREATE TABLE a (v STRING, o BIGINT METADATA FROM 'offset' VIRTUAL, t TIMESTAMP_LTZ(3) METADATA FROM 'timestamp') WITH ('connector' = 'kafka', 'topic' = '$in', 'format' = 'raw');"
            + "CREATE TABLE b (v STRING) WITH ('connector' = 'kafka', 'topic' = '$out', 'format' = 'raw');"
            + create(EXACTLY, body.formatted("v")));
    kafka.send(
        Stream.of("1", "#2", "x")
            .map(
                value -> new ProducerRecord<byte[], byte[]>(in, 0, 5000L, null, Kafka.bytes(value)))
            .toList());
    awaitLetters(2);
    alter(body.formatted("REPLACE(v, '#', '')"));

    assertThat(redrive()).isEqualTo("dead_letters=2 processed=1 failed_again=1");
    awaitOutput("1,0,TRUE", "2,1,TRUE");
  }

  @Test
  void aCopyTakesTheLettersOfItsOriginalUpToWhereItBegan() {
    String canary = topic("$canary", 1);
    sql.run(create(EXACTLY, refusing("a")));
    kafka.send(in, "a1");
    awaitLetters(1);
    sql.run(
        "CREATE STREAMING QUERY $copy WITH (STATE_FROM = $q, "
            + EXACTLY
            + ") AS "
            + COPY.replace("$out", "$canary"));
    kafka.send(in, "a2");
    awaitLetters(2);
    sql.awaitCheckpointed("$copy");

    assertThat(sql.run(REDRIVE.replace("$q", "$copy")).get(0)).containsEntry("dead_letters", "1");
    assertThat(redrive()).isEqualTo("dead_letters=2 failed_again=2");
    assertThat(sql.run(REDRIVE.replace("$q", "$copy")).get(0)).containsEntry("dead_letters", "0");
    assertThat(kafka.values(canary)).containsExactlyInAnyOrder("a1", "a2");
  }

  @Test
  void aQueryThatCannotTakeItsLettersSaysWhy() {
    sql.run(create("RUN = FALSE", COPY));
    assertThat(sql.error(REDRIVE)).contains("ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC");

    sql.run(set(OPTIONS));
    assertThat(sql.error(REDRIVE)).contains("needs a query that runs");
    assertThat(sql.run("ALTER STREAMING QUERY IF EXISTS $other REDRIVE DEAD LETTERS")).isEmpty();
  }
}
