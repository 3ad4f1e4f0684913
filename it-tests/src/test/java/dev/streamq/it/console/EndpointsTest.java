package dev.streamq.it.console;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Web;
import dev.streamq.yql.ast.Quoting;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the gateway serves beside Flink's REST interface, seen without a browser. */
class EndpointsTest extends EngineTest {
  private final Web web = new Web(engine.gateway());

  @Test
  void metricsFollowAQueryWhateverItsName() {
    String name = Quoting.name("a\"b\\c\nd");
    String label = "{query=\"a\\\"b\\\\c\\nd\"";
    sql.run(
        "CREATE STREAMING QUERY "
            + name
            + " WITH ("
            + OFTEN
            + ") AS "
            + COPY
            + "; ALTER STREAMING QUERY "
            + name
            + " SET (RUN = FALSE)");
    kafka.send(in, 0, Kafka.numbers(1, 10));
    kafka.expireBelow(in, 0, 4);

    HttpResponse<String> stopped = web.get("/metrics");
    assertThat(stopped.headers().firstValue("Content-Type"))
        .hasValue("text/plain; version=0.0.4; charset=utf-8");
    assertThat(stopped.body().lines())
        .allMatch(
            line -> line.matches("# (HELP|TYPE) streamq_\\w+ .+|streamq_\\w+(\\{.+\\})? [0-9.]+"))
        .contains(
            "streamq_query_status" + label + ",status=\"STOPPED\"} 1.0",
            "streamq_query_status" + label + ",status=\"RUNNING\"} 0.0",
            "streamq_query_lag_messages" + label + "} 10.0",
            "streamq_partition_lag_messages{partition=\"0\","
                + label.substring(1)
                + ",read=\"0\",topic=\""
                + in
                + "\"} 10.0",
            "streamq_query_restarts_total" + label + "} 0.0")
        .anyMatch(line -> line.startsWith("streamq_query_checkpoint_age_seconds" + label));

    sql.run("ALTER STREAMING QUERY " + name + " SET (RUN = TRUE)");
    engine.flink().cancel(jobAfterCatchingUp());
    eventually(
        () ->
            assertThat(web.get("/metrics").body().lines())
                .contains(
                    "streamq_query_lag_messages" + label + "} 0.0",
                    "streamq_query_restarts_total" + label + "} 1.0")
                .anyMatch(
                    line ->
                        line.startsWith(
                                "streamq_query_skipped_total{kind=\"data_loss\","
                                    + label.substring(1))
                            && line.endsWith("} 4.0")));
  }

  private String jobAfterCatchingUp() {
    sql.awaitCheckpointed("%");
    return sql.show("%").get("job_id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | GET  | /        |
          200 | GET  | /        | Sec-Fetch-Site: cross-site; Sec-Fetch-Dest: document
          403 | GET  | /        | Sec-Fetch-Site: cross-site; Sec-Fetch-Dest: iframe
          200 | GET  | ~        | Host: localhost:1; Origin: http://localhost:1
          200 | GET  | ~        | Sec-Fetch-Site: same-origin
          403 | GET  | ~        | Sec-Fetch-Site: same-site; Sec-Fetch-Dest: document
          403 | GET  | ~        | Referer: https://other.example/page
          403 | POST | ~        | Origin: https://other.example
          403 | POST | ~        | Origin: http://127.0.0.1:1
          403 | POST | ~        | Origin: null
          403 | GET  | ~        | Host: other.example; Sec-Fetch-Site: same-origin
          403 | GET  | ~        | Host: 127.0.0.1.other.example
          """)
  void neitherTheGatewayNorFlinkServesAnotherSitesPage(
      int status, String method, String path, String headers) {
    String[] sent = headers == null ? new String[0] : headers.split("; ");
    assertThat(web.statusOf(method, path.replace("/", "/console").replace("~", "/v1/info"), sent))
        .isEqualTo(status);
    assertThat(new Web(engine.flink().address()).statusOf(method, path.replace("~", "/jobs"), sent))
        .isEqualTo(status);
  }

  @Test
  void theConsoleIsServedUnderAPolicy() {
    assertThat(web.get("/").headers().firstValue("Location")).hasValue("/console");
    assertThat(web.get("/console").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "script-src 'self';");
    assertThat(web.get("/console/uPlot.esm.js").body()).contains("uPlot");
    assertThat(web.get("/console/Console.class").statusCode()).isEqualTo(404);
    assertThat(web.get("/console/api/query?name=none").statusCode()).isEqualTo(404);
    assertThat(web.send("POST", "/console/api/run", "application/json", "{").statusCode())
        .isEqualTo(400);
    assertThat(
            web.send(
                    "POST",
                    "/console/api/run",
                    "text/plain",
                    "{\"script\": \"DROP TOPIC " + in + "\"}")
                .statusCode())
        .isEqualTo(415);
    assertThat(kafka.topics()).contains(in);
  }

  @Test
  void theSqlBoxPlacesFlinksErrorsInTheScript() {
    assertThat(run("SHOW CATALOGS").at("/table/rows/0/0").asText()).isEqualTo("default_catalog");
    assertThat(place(run("SHOW CATALOGS;\n\n SELECT nope FROM (VALUES (1))"))).isEqualTo("3:9");
    assertThat(place(run("SHOW CATALOGS;\nSELECT 1 FROM FROM")))
        .startsWith("2:1")
        .isNotEqualTo("2:1");
    assertThat(place(run("SHOW CATALOGS;\n  DROP TOPIC `no such`"))).startsWith("2:");
  }

  /** The last answer to the script's last statement. */
  private JsonNode run(String script) {
    JsonNode answer = null;
    for (JsonNode part :
        web.json("POST", "/console/api/split", Map.of("script", script)).path("statements")) {
      answer =
          web.json(
              "POST",
              "/console/api/run",
              Map.of(
                  "script",
                  part.get("text"),
                  "line",
                  part.get("line"),
                  "column",
                  part.get("column")));
      while (answer.hasNonNull("more") && answer.at("/table/rows").isEmpty()) {
        answer = web.json("POST", "/console/api/fetch", answer.get("more"));
      }
    }
    return answer;
  }

  private static String place(JsonNode outcome) {
    return outcome.at("/error/line").asInt() + ":" + outcome.at("/error/column").asInt();
  }

  @Test
  void anOversizedBodyIsRefusedWithItsLimit() {
    HttpResponse<String> response =
        web.send("POST", "/v1/sessions", "application/json", " ".repeat(9 << 20));

    assertThat(response.statusCode()).isEqualTo(413);
    assertThat(response.body()).contains("at most 8 MiB");
  }
}
