package dev.streamq.job.state.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.job.compile.TablePlans;
import dev.streamq.runtime.window.Cut;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How far back a replay of a Flink SQL body must read, to give the results from 10:30 on. */
class HorizonsTest {
  private static final Instant FROM = Instant.parse("2026-01-01T10:30:00Z");
  private static final String COUNT =
      "INSERT INTO b SELECT k, COUNT(*) FROM TABLE(%s) GROUP BY k, window_start, window_end";

  private final TablePlans plans = new TablePlans().in("UTC");

  private String neededFrom(String body) {
    QueryPlan plan = plans.after(null, body);
    long time =
        new Replay(plan, FROM.toEpochMilli(), null)
            .needOf(plan.reads().get(0))
            .orElseThrow()
            .enough();
    return time == Cut.NEVER
        ? "start"
        : LocalTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      10:00 | UTC          | TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' HOUR)
      09:30 | Asia/Kolkata | TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' HOUR)
      10:15 | UTC          | TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '15' MINUTE)
      09:30 | UTC          | HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '1' HOUR)
      00:00 | UTC          | CUMULATE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '1' DAY)
      start | UTC          | SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
      """)
  void ofWindows(String time, String zone, String windows) {
    plans.in(zone);

    assertThat(neededFrom(COUNT.formatted(windows))).isEqualTo(time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      10:20        | INSERT INTO b SELECT k, SUM(v) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '10' MINUTE PRECEDING AND CURRENT ROW) FROM a
      start        | INSERT INTO b SELECT k, SUM(v) OVER (ORDER BY ts ROWS BETWEEN 10 PRECEDING AND CURRENT ROW) FROM a
      10:24:59.999 | INSERT INTO b SELECT a.k, c.v FROM a JOIN c ON a.k = c.k AND c.ts BETWEEN a.ts AND a.ts + INTERVAL '5' MINUTE
      10:28        | INSERT INTO b SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES Q.v AS n PATTERN (P Q) WITHIN INTERVAL '2' MINUTE DEFINE Q AS Q.v > P.v)
      10:00        | INSERT INTO b SELECT k, COUNT(*) FROM a GROUP BY k, TUMBLE(ts, INTERVAL '1' HOUR)
      start        | INSERT INTO u SELECT k, SUM(v) FROM a GROUP BY k
      start        | INSERT INTO u SELECT k, SUM(n) FROM (SELECT k, COUNT(*) AS n FROM a GROUP BY k, TUMBLE(ts, INTERVAL '1' HOUR)) GROUP BY k
      """)
  void ofOtherState(String time, String body) {
    assertThat(neededFrom(body)).isEqualTo(time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      its window aggregate has state | INSERT INTO b SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(arrival), INTERVAL '1' HOUR)) GROUP BY k, window_start, window_end
      its interval join has state    | INSERT INTO b SELECT a.k, c.v FROM a JOIN c ON a.k = c.k AND c.arrival BETWEEN a.arrival AND a.arrival + INTERVAL '5' MINUTE
      depends on the clock           | INSERT INTO u SELECT k, SUM(v) FROM a WHERE ts > NOW() - INTERVAL '1' HOUR GROUP BY k
      depends on the clock           | INSERT INTO b SELECT CAST(a.arrival AS STRING), c.v FROM a JOIN c ON a.k = c.k
      'datagen' connector of made    | INSERT INTO u SELECT k, SUM(v) FROM made GROUP BY k
      """)
  void whatCannotBeRebuiltIsNamed(String words, String body) {
    assertThat(Obstacles.in(plans.after(null, body))).get().asString().contains(words);
  }

  @Test
  void theClockAfterTheStateIsNoObstacle() {
    assertThat(
            Obstacles.in(
                plans.after(
                    null, "INSERT INTO u SELECT k, SUM(v) + UNIX_TIMESTAMP() FROM a GROUP BY k")))
        .isEmpty();
  }
}
