package dev.streamq.shell;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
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
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(1);
  private static final long MAX_POLL_MILLIS = 50;
  private static final Map<String, String> CHANGES =
      Map.of("INSERT", "+I", "UPDATE_BEFORE", "-U", "UPDATE_AFTER", "+U", "DELETE", "-D");

  private final URI gateway;
  private final String session;

  public GatewaySession(URI gateway) {
    this.gateway = gateway;
    this.session =
        "/v2/sessions/"
            + request("POST", "/v2/sessions", JSON.createObjectNode(), CONNECT_TIMEOUT)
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
            + request(
                    "POST",
                    session + "/statements",
                    JSON.createObjectNode().put("statement", statement),
                    REQUEST_TIMEOUT)
                .path("operationHandle")
                .asText();
    try {
      String next = operation + "/result/0?rowFormat=JSON";
      for (long pause = 2; next != null; pause = Math.min(2 * pause, MAX_POLL_MILLIS)) {
        JsonNode answer = request("GET", next, null, REQUEST_TIMEOUT);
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
      row.path("fields").forEach(values::add);
      rows.add(values);
    }
    return new Page(columns, rows);
  }

  /** For requests whose failure the next statement will report, if it matters. */
  private void quietly(String method, String path) {
    try {
      request(
          method, path, method.equals("POST") ? JSON.createObjectNode() : null, CONNECT_TIMEOUT);
    } catch (StreamQException e) {
      System.getLogger(GatewaySession.class.getName())
          .log(System.Logger.Level.DEBUG, e.getMessage());
    }
  }

  private JsonNode request(String method, String path, @Nullable JsonNode body, Duration timeout) {
    try {
      HttpURLConnection http =
          (HttpURLConnection)
              URI.create(gateway.toString().replaceFirst("/+$", "") + path)
                  .toURL()
                  .openConnection();
      http.setRequestMethod(method);
      http.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
      http.setReadTimeout((int) timeout.toMillis());
      if (body != null) {
        send(http, JSON.writeValueAsBytes(body));
      }
      boolean ok = http.getResponseCode() == HttpURLConnection.HTTP_OK;
      try (InputStream in =
          ok
              ? http.getInputStream()
              : requireNonNullElse(http.getErrorStream(), InputStream.nullInputStream())) {
        JsonNode answer = JSON.readTree(in);
        if (!ok) {
          throw refusal(http.getResponseCode(), answer.path("errors"));
        }
        return answer;
      }
    } catch (JsonProcessingException e) {
      throw notAGateway();
    } catch (IOException e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The gateway at "
              + gateway
              + " does not answer. Start it with 'streamq up', or name another with --gateway.",
          e);
    }
  }

  private static void send(HttpURLConnection http, byte[] body) throws IOException {
    http.setDoOutput(true);
    // A streamed request is never sent a second time behind our back.
    http.setFixedLengthStreamingMode(body.length);
    http.setRequestProperty("Content-Type", "application/json");
    try (OutputStream out = http.getOutputStream()) {
      out.write(body);
    }
  }

  private StreamQException refusal(int status, JsonNode errors) {
    if (errors.isEmpty() || status == HttpURLConnection.HTTP_NOT_FOUND) {
      return notAGateway();
    }
    String message =
        Failures.describeTrace(
            errors
                .get(errors.size() - 1)
                .asText()
                .replaceFirst("^<Exception on server side:\\s*", ""));
    return StreamQException.invalid(
        message.matches("Session '.*' does not exist.*")
            ? "The gateway no longer knows this session; it may have restarted. Start the shell again."
            : message);
  }

  private StreamQException notAGateway() {
    return StreamQException.invalid(
        "The server at " + gateway + " is not a SQL gateway. Check --gateway.");
  }

  @Override
  public void close() {
    quietly("DELETE", session);
  }
}
