package dev.streamq.job.state.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.job.compile.TablePlans;
import dev.streamq.yql.plan.QueryPlan;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which changes to a Flink SQL body leave its state as it is. */
class StateFitTest {
  private static final Map<String, String> BODIES =
      Map.of(
          "window",
              "INSERT INTO b SELECT k, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' SECOND)) WHERE v > 1.10 GROUP BY k, window_start, window_end",
          "first",
              "INSERT INTO b SELECT name, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY arrival) AS r FROM a) WHERE r = 1",
          "total", "INSERT INTO u SELECT k, SUM(v) AS n FROM a GROUP BY k",
          "join", "INSERT INTO b SELECT a.name, a.v + c.v FROM a JOIN c ON a.k = c.k");

  private final TablePlans plans = new TablePlans();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      true  | first  | SELECT name | SELECT UPPER(name)
      true  | first  | r = 1       | r = 1 AND v > 5
      true  | window | AS n        | * 2 AS twice
      true  | window | window_end  | window_end HAVING COUNT(*) > 1
      true  | window | INTO b      | INTO b /*+ OPTIONS('topic' = 'other') */
      true  | total  | GROUP BY k  | GROUP BY k HAVING SUM(v) > 5
      true  | total  | AS n        | AS total
      true  | join   | a.v + c.v   | a.v - c.v
      false | window | '1' SECOND  | '2' SECOND
      false | window | COUNT(*)    | COUNT(name)
      false | window | 1.10        | 1.11
      false | first  | BY k        | BY name
      false | first  | BY arrival  | BY ts
      false | total  | SUM(v)      | SUM(v + 1)
      false | total  | FROM a      | FROM c
      false | total  | FROM a      | FROM a WHERE v > 0
      false | join   | a.k = c.k   | a.k = c.name
      false | join   | a.name      | a.k || a.name || c.name
      """)
  void stateIsKeptIfAllThatFeedsItIsTheSame(boolean fits, String body, String from, String to) {
    QueryPlan before = plans.after(null, BODIES.get(body));
    String changed = BODIES.get(body).replace(from, to);
    QueryPlan after = plans.after(before, changed);

    assertThat(StateFit.fits(before, after)).isEqualTo(fits);
    assertThat(plans.after(after, changed).toJson())
        .as("the same text once more")
        .isEqualTo(after.toJson());
  }

  @ParameterizedTest
  @ValueSource(strings = {"window", "first", "total", "join"})
  void anInsertWithoutStateComesAndGoesThoughItReadsOtherColumns(String body) {
    QueryPlan alone = plans.after(null, BODIES.get(body));
    QueryPlan both =
        plans.after(
            alone,
            "EXECUTE STATEMENT SET BEGIN INSERT INTO b /*+ OPTIONS('topic' = 'copy') */ SELECT name || k, v FROM a; "
                + BODIES.get(body)
                + "; END");

    assertThat(StateFit.fits(alone, both)).isTrue();
    assertThat(StateFit.fits(both, plans.after(both, BODIES.get(body)))).isTrue();
    assertThat(StateFit.removed(alone, both)).isEmpty();
  }

  @Test
  void anotherTimeZoneGivesOtherWindows() {
    QueryPlan before = plans.in("UTC").after(null, BODIES.get("window"));

    assertThat(StateFit.fits(before, plans.in("Asia/Kolkata").after(before, BODIES.get("window"))))
        .isFalse();
  }

  @Test
  void stateOfTheSameShapeCanBeKeptOnRequest() {
    QueryPlan before = plans.after(null, BODIES.get("total"));
    Function<String, Map<String, String>> keep =
        body -> ShapeFit.require(before, NodeIds.byShape(before, plans.after(before, body)));

    assertThat(keep.apply(BODIES.get("total").replace("FROM a", "FROM a WHERE name <> 'x'")))
        .isEmpty();
    assertThatThrownBy(() -> keep.apply(BODIES.get("total").replace("SUM", "MAX")))
        .hasMessageContainingAll("KEEP_STATE", "its group aggregate", "MAX(v)");
  }
}
