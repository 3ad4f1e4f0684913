package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Queries;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test a table {@code a} of messages {@code key,millis,value} on {@code $in}, and tables
 * {@code u} and {@code b} on {@code $out}.
 */
abstract class TotalsTest extends EngineTest {
  static final String COUNT = "INSERT INTO u SELECT k, COUNT(*) FROM a GROUP BY k";
  static final String SUM = "INSERT INTO u SELECT k, SUM(CAST(v AS INT)) FROM a GROUP BY k";

  @BeforeEach
  void defineTables() {
    sql.run(
        "CREATE TABLE a (k STRING, ms BIGINT, v STRING, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'csv');"
            + "CREATE TABLE b (k STRING, n BIGINT) WITH ('connector' = 'topic', 'topic' = '$out', 'format' = 'csv');"
            + "CREATE TABLE u (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = '$out', 'key.format' = 'raw', 'value.format' = 'csv')");
  }

  static String windows(int seconds) {
    return "INSERT INTO b SELECT k, SUM(CAST(v AS INT)) FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '"
        + seconds
        + "' SECOND)) GROUP BY k, window_start, window_end";
  }

  static String alter(String body) {
    return "ALTER STREAMING QUERY $q AS " + body;
  }

  static String alter(String options, String body) {
    return Queries.set(options) + " AS " + body;
  }

  void send(String... messages) {
    kafka.send(in, messages);
    sql.awaitCheckpointed("$q");
  }

  void assertVerdict(String statement, String verdict, String... words) {
    Map<String, String> explained = sql.run("EXPLAIN " + statement).get(0);
    assertThat(explained.get("verdict")).as(explained.get("reason")).isEqualTo(verdict);
    assertThat(explained.get("reason")).contains(words);
  }

  /** Null stands for a message that deletes its key. */
  void awaitInOrder(String... values) {
    eventually(() -> assertThat(kafka.values(out)).containsExactly(values));
  }
}
