package dev.streamq.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.stream.Stream;

/** An HTTP server, seen by a client that follows no redirect. */
public record Web(URI address) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The status of a request with just these headers, which may be any that a browser sets. */
  public int statusOf(String method, String path, String... headers) {
    return Workspace.unchecked(
        () -> {
          try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            String host =
                Stream.of(headers).anyMatch(header -> header.startsWith("Host:"))
                    ? ""
                    : "Host: " + address.getAuthority() + "\r\n";
            String request =
                method
                    + " "
                    + path
                    + " HTTP/1.1\r\n"
                    + host
                    + Stream.of(headers).map(header -> header + "\r\n").collect(joining())
                    + "Content-Length: 0\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return Integer.parseInt(
                new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8)
                    .split(" ")[1]);
          }
        });
  }

  public HttpResponse<String> get(String path) {
    return send("GET", path, "text/plain", "");
  }

  public HttpResponse<String> send(String method, String path, String type, String body) {
    return send(method, path, type, HttpRequest.BodyPublishers.ofString(body));
  }

  public HttpResponse<String> send(
      String method, String path, String type, HttpRequest.BodyPublisher body) {
    HttpRequest request =
        HttpRequest.newBuilder(address.resolve(path))
            .timeout(Duration.ofMinutes(2))
            .header("Content-Type", type)
            .method(method, body)
            .build();
    return Workspace.unchecked(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
  }

  /**
   * Fails the assertion at hand unless the server answers with success. {@code body} may be null.
   */
  public JsonNode json(String method, String path, Object body) {
    HttpResponse<String> response =
        send(
            method,
            path,
            "application/json",
            body == null ? "" : JSON.valueToTree(body).toString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Workspace.unchecked(() -> JSON.readTree(response.body()));
  }
}
