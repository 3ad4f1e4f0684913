package dev.streamq.it.flinksql;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test a dead-letter topic, and tables of messages {@code key,millis,value} on {@code
 * $in} and {@code $other}.
 */
abstract class TablesTest extends EngineTest {
  static final String DEAD_LETTERS =
      OFTEN + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = '$dead'";
  static final String TUMBLE = "TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' SECOND))";
  static final String COUNT =
      "INSERT INTO b SELECT k, COUNT(*) FROM " + TUMBLE + " GROUP BY k, window_start, window_end";

  String dead;
  String other;

  @BeforeEach
  void defineTables() {
    dead = topic("$dead", 1);
    other = topic("$other", 1);
    sql.run(
        events("a", "$in", "")
            + ";"
            + events("c", "$other", "")
            + ";"
            + table("b", "k STRING, n BIGINT", "$out", "'format' = 'csv'"));
  }

  static String events(String name, String topic, String delay) {
    return table(
        name,
        "k STRING, ms BIGINT, v STRING, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
            + delay,
        topic,
        "'format' = 'csv'");
  }

  static String table(String name, String columns, String topic, String options) {
    return "CREATE TABLE "
        + name
        + " ("
        + columns
        + ") WITH ('connector' = 'topic', 'topic' = '"
        + topic
        + "', "
        + options
        + ")";
  }

  /** Once a checkpoint has covered them, their watermark has reached every operator. */
  void sendAndAwait(String topic, String... messages) {
    kafka.send(topic, messages);
    sql.awaitCheckpointed("$q");
  }

  void awaitDeadLetters(String... values) {
    eventually(() -> assertThat(kafka.values(dead)).containsExactlyInAnyOrder(values));
  }
}
