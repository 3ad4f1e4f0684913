package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** YDB's view of streaming queries, and the ORDER BY that it shares with PREVIEW. */
class QueriesViewTest extends EngineTest {
  private static final String FROM = " FROM `.sys/streaming_queries` ";

  @Test
  void hasYdbsColumnsAndTakesWhereAndOrderBy() {
    assertThat(sql.run("SELECT *" + FROM)).isEmpty();
    sql.run(
        create(OFTEN, COPY)
            + "; CREATE STREAMING QUERY a WITH (RUN = FALSE) AS "
            + COPY
            + "; CREATE STREAMING QUERY b WITH (RUN = FALSE) AS "
            + COPY);
    String first = jobId();
    crash();

    Map<String, String> row = sql.run("SELECT *" + FROM + "WHERE Status = \"RUNNING\"").get(0);
    assertThat(row.keySet())
        .containsExactly(
            "Path",
            "Status",
            "Issues",
            "Plan",
            "Ast",
            "Text",
            "Run",
            "ResourcePool",
            "RetryCount",
            "LastFailAt",
            "SuspendedUntil",
            "LastExecutionId",
            "PreviousExecutionIds");
    assertThat(row)
        .containsEntry("Path", sql.expand("/streamq/$q"))
        .containsEntry("Text", sql.expand(COPY))
        .containsEntry("Run", "true")
        .containsEntry("RetryCount", "1")
        .containsEntry("LastExecutionId", jobId())
        .containsEntry("PreviousExecutionIds", "[\"" + first + "\"]");
    assertThat(row.get("Issues"))
        .startsWith("{\"issues\":[{\"message\":")
        .contains("ended from outside");
    assertThat(Instant.parse(row.get("LastFailAt")))
        .isBetween(Instant.now().minus(Duration.ofMinutes(5)), Instant.now());

    assertThat(sql.run("select Path, Issues" + FROM + "where not Run order by Path desc"))
        .extracting("Path", "Issues")
        .containsExactly(tuple("/streamq/b", "{}"), tuple("/streamq/a", "{}"));
    assertThat(
            sql.run(
                "SELECT Substring(Path, 9) AS n" + FROM + "ORDER BY RetryCount DESC, n LIMIT 2"))
        .containsExactly(Map.of("n", sql.expand("$q")), Map.of("n", "a"));
  }

  @Test
  void aPreviewSortsAllOfItsRowsBeforeItsLimit() {
    kafka.send(in, 0, Kafka.numbers(1, 12_000));
    assertThat(sql.run("PREVIEW SELECT Data FROM $in ORDER BY CAST(Data AS Int32) DESC LIMIT 2"))
        .extracting("Data")
        .containsExactly("12000", "11999");
    assertThat(
            sql.run(
                "PREVIEW SELECT 2 AS n UNION ALL SELECT NULL AS n UNION ALL SELECT 1 AS n ORDER BY n"))
        .extracting("n")
        .containsExactly(null, "1", "2");
  }

  @Test
  void mistakesAreNamed() {
    assertThat(sql.error("SELECT Path" + FROM + "\nORDER BY Nope"))
        .contains("line 2, column 10", "Unknown column `Nope`");
    assertThat(sql.error("SELECT Path" + FROM + "ORDER BY 1")).contains("no positions");
    assertThat(sql.error("SELECT Path" + FROM + "ORDER Path"))
        .contains("column 49", "[ORDER BY ...]");
    assertThat(
            sql.error(
                "SELECT a.Path"
                    + FROM
                    + "AS a JOIN `.sys/streaming_queries` AS b ON a.Path = b.Path"))
        .contains("not after JOIN");
    assertThat(sql.run("SELECT 'FROM `.sys/streaming_queries`' AS s"))
        .as("Flink's own SELECT")
        .extracting("op")
        .containsExactly("+I");
  }
}
