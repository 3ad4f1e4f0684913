package dev.streamq.standalone.shell;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.streamq.error.StreamQException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One session on a SQL gateway. */
public final class GatewaySession implements AutoCloseable {
  private static final ObjectMapper JSON = Gateway.JSON;
  private static final Duration CONNECT_TIMEOUT = Gateway.CONNECT_TIMEOUT;
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(1);
  private static final long MAX_POLL_MILLIS = 50;
  private static final Map<String, String> CHANGES =
      Map.of("INSERT", "+I", "UPDATE_BEFORE", "-U", "UPDATE_AFTER", "+U", "DELETE", "-D");

  private final Gateway gateway;
  private final String session;

  public GatewaySession(URI gateway) {
    this(new Gateway(gateway, null));
  }

  public GatewaySession(Gateway gateway) {
    this.gateway = gateway;
    this.session =
        "/v2/sessions/"
            + gateway
                .request("POST", "/v2/sessions", JSON.createObjectNode(), CONNECT_TIMEOUT)
                .path("sessionHandle")
                .asText();
  }

  /**
   * Runs a statement and hands over its rows as they come. One without a result hands over nothing.
   * An interrupt cancels it.
   */
  public void execute(String statement, Consumer<Page> pages) throws InterruptedException {
    String operation =
        session
            + "/operations/"
            + gateway
                .request(
                    "POST",
                    session + "/statements",
                    JSON.createObjectNode().put("statement", statement),
                    REQUEST_TIMEOUT)
                .path("operationHandle")
                .asText();
    try {
      String next = operation + "/result/0?rowFormat=JSON";
      for (long pause = 2; next != null; pause = Math.min(2 * pause, MAX_POLL_MILLIS)) {
        JsonNode answer = gateway.request("GET", next, null, REQUEST_TIMEOUT);
        if (answer.path("resultKind").asText().equals("SUCCESS_WITH_CONTENT")) {
          pages.accept(page(answer));
        }
        next = answer.path("nextResultUri").textValue();
        Thread.sleep(next != null && answer.path("results").path("data").isEmpty() ? pause : 0);
      }
    } finally {
      quietly("DELETE", operation + "/close");
    }
  }

  /** Runs a statement that ends, and returns its rows by column name. */
  public List<Map<String, @Nullable String>> query(String statement) throws InterruptedException {
    List<Map<String, @Nullable String>> rows = new ArrayList<>();
    execute(
        statement,
        page ->
            page.rows()
                .forEach(
                    values -> {
                      Map<String, @Nullable String> row = new LinkedHashMap<>();
                      IntStream.range(0, values.size())
                          .forEach(i -> row.put(page.columns().get(i), Page.text(values.get(i))));
                      rows.add(row);
                    }));
    return rows;
  }

  /** Keeps the gateway from closing the session as idle. */
  public void heartbeat() {
    quietly("POST", session + "/heartbeat");
  }

  private static Page page(JsonNode answer) {
    boolean changelog = answer.path("isQueryResult").asBoolean();
    List<String> columns = new ArrayList<>(changelog ? List.of("op") : List.of());
    answer
        .path("results")
        .path("columns")
        .forEach(column -> columns.add(column.path("name").asText()));
    List<List<JsonNode>> rows = new ArrayList<>();
    for (JsonNode row : answer.path("results").path("data")) {
      List<JsonNode> values =
          new ArrayList<>(
              changelog
                  ? List.of(TextNode.valueOf(CHANGES.get(row.path("kind").asText())))
                  : List.of());
      for (int i = 0; i < row.path("fields").size(); i++) {
        values.add(
            Page.cell(
                row.path("fields").get(i),
                answer.path("results").path("columns").path(i).path("logicalType")));
      }
      rows.add(values);
    }
    return new Page(columns, rows);
  }

  /** For requests whose failure the next statement will report, if it matters. */
  private void quietly(String method, String path) {
    try {
      gateway.request(
          method, path, method.equals("POST") ? JSON.createObjectNode() : null, CONNECT_TIMEOUT);
    } catch (StreamQException e) {
      System.getLogger(GatewaySession.class.getName())
          .log(System.Logger.Level.DEBUG, e.getMessage());
    }
  }

  @Override
  public void close() {
    quietly("DELETE", session);
  }
}
