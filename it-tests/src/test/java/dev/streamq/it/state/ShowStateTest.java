package dev.streamq.it.state;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.yql.plan.StoredJson;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** SHOW STREAMING QUERY CHECKPOINTS and STATE. */
class ShowStateTest extends EngineTest {
  private static final String ROWS = Hopping.ROWS;
  private static final String TIME = "DateTime::FromMilliseconds(ms)";

  private List<String> state(String clauses) {
    return sql.run("SHOW STREAMING QUERY STATE $q " + clauses).stream()
        .map(
            row ->
                row.values().stream()
                    .map(String::valueOf)
                    .collect(joining(" "))
                    .replace("1970-01-01T00:00:", ""))
        .toList();
  }

  @Test
  void openWindowsAreShownByKeyWithTheirValuesSoFar() {
    sql.run(
        create(
            OFTEN + ", PARALLELISM = 2",
            "DO BEGIN INSERT INTO $out SELECT k AS page, COUNT(*) AS n, MAX(ms) + 1 AS after, AGGREGATE_LIST(ms) AS times FROM "
                + ROWS
                + " GROUP BY k, HOP("
                + TIME
                + ", 'PT1S', 'PT2S', 'PT0S') END DO"));
    kafka.send(in, "a,1000", "a,2100", "b,2200");
    sql.awaitCheckpointed("$q");
    String job = jobId();

    assertThat(sql.run("SHOW STREAMING QUERY STATE $q").get(0).keySet())
        .containsExactly("page", "window_start", "window_end", "n", "times", "max");
    eventually(
        () ->
            assertThat(state(""))
                .containsExactlyInAnyOrder(
                    "a 01Z 03Z 2 [1000,2100] 2100",
                    "a 02Z 04Z 1 [2100] 2100",
                    "b 01Z 03Z 1 [2200] 2200",
                    "b 02Z 04Z 1 [2200] 2200"));
    assertThat(state("WHERE page = 'a' AND n > 1")).containsExactly("a 01Z 03Z 2 [1000,2100] 2100");
    assertThat(state("LIMIT 3")).hasSize(3);
    assertThat(sql.error("SHOW STREAMING QUERY STATE $q WHERE nope = 1")).contains("nope", "page");
    assertThat(sql.show("$q")).containsEntry("job_id", job).containsEntry("restarts", "0");

    stop();
    assertThat(state("WHERE page = 'b'")).hasSize(2);
    assertThat(sql.run("SHOW STREAMING QUERY CHECKPOINTS $q"))
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.get("location")).contains("savepoint-");
              assertThat(row).containsEntry("duration_ms", null);
            });
  }

  @Test
  void severalWindowsShareOneResultAndALargeKeyIsWhole() {
    sql.run(
        create(
            OFTEN + ", 'streamq.window.cache-size' = '2 kb'",
            "DO BEGIN INSERT INTO $out SELECT k, COUNT(DISTINCT ms) AS n FROM "
                + ROWS
                + " GROUP BY k, HOP("
                + TIME
                + ", 'PT10S', 'PT10S', 'PT0S');"
                + "INSERT INTO $out SELECT COUNT(*) AS n, SUM(ms) AS total FROM "
                + ROWS
                + " GROUP BY HOP("
                + TIME
                + ", 'PT20S', 'PT20S', 'PT0S') END DO"));
    kafka.send(in, 0, IntStream.range(0, 2000).mapToObj(i -> "a," + i % 1000).toList());
    sql.awaitCheckpointed("$q");

    assertThat(state("")).containsExactly("1 a 00Z 10Z 1000 null", "2 null 00Z 20Z 2000 999000");
  }

  @Test
  void aFlinkSqlQueryShowsTheSizeOfEachOperator() {
    sql.run(TABLES + create(OFTEN + ", " + EXACTLY_ONCE, COUNT));
    kafka.send(in, "a,1000");
    sql.awaitCheckpointed("$q");

    assertThat(
            sql.run(
                "SHOW STREAMING QUERY STATE $q WHERE operator LIKE '%WindowAggregate%' AND size > 1000"))
        .isNotEmpty();
    eventually(
        () ->
            assertThat(sql.run("SHOW STREAMING QUERY CHECKPOINTS $q"))
                .anySatisfy(
                    row -> {
                      assertThat(row.get("location"))
                          .endsWith(directory().getFileName() + "/1/chk-" + row.get("id"));
                      assertThat(row.get("duration_ms")).isNotNull();
                      assertThat(row.get("size_by_operator")).contains("WindowAggregate");
                      assertThat(
                              StoredJson.read(
                                      row.get("size_by_operator"), JsonNode.class, "the sizes")
                                  .valueStream()
                                  .mapToLong(JsonNode::asLong)
                                  .sum())
                          .isEqualTo(Long.parseLong(row.get("size")));
                    }));
  }

  @Test
  void aQueryThatHasNeverRunHasNothingToShow() {
    sql.run(create("RUN = FALSE", COPY));

    assertThat(sql.run("SHOW STREAMING QUERY CHECKPOINTS $q")).isEmpty();
    assertThat(sql.error("SHOW STREAMING QUERY STATE $q")).contains("has no checkpoint");
    assertThat(sql.error("SHOW STREAMING QUERY STATE $other")).contains("does not exist");
  }
}
