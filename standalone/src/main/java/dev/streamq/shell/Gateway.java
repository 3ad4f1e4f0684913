package dev.streamq.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.streamq.access.Token;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A gateway's HTTP interface. {@code token} is null if it needs none. */
public record Gateway(URI address, @Nullable Token token) {
  static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  public <T> T post(String path, Object body, Class<T> answer, Duration timeout) {
    try {
      return JSON.treeToValue(request("POST", path, JSON.valueToTree(body), timeout), answer);
    } catch (JsonProcessingException e) {
      throw notAGateway();
    }
  }

  JsonNode request(String method, String path, @Nullable JsonNode body, Duration timeout) {
    try {
      HttpURLConnection http =
          (HttpURLConnection)
              URI.create(address.toString().replaceFirst("/+$", "") + path)
                  .toURL()
                  .openConnection();
      http.setRequestMethod(method);
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
      http.setReadTimeout((int) timeout.toMillis());
      if (token != null) {
        http.setRequestProperty("Authorization", token.header());
      }
      if (body != null) {
        send(http, JSON.writeValueAsBytes(body));
      }
      if (http.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw refusal(http);
      }
      try (InputStream in = http.getInputStream()) {
        return JSON.readTree(in);
      }
    } catch (JsonProcessingException e) {
      throw notAGateway();
    } catch (javax.net.ssl.SSLException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "Cannot set up TLS with "
              + address
              + ": "
              + e.getMessage()
              + ". To trust its certificate, set STREAMQ_JAVA_OPTIONS=-Djavax.net.ssl.trustStore=FILE.",
          e);
    } catch (IOException e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "The gateway at "
              + address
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

  private StreamQException refusal(HttpURLConnection http) throws IOException {
    int status = http.getResponseCode();
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      return StreamQException.invalid(
          "The gateway "
              + (token == null ? "needs a token" : "refuses this token")
              + ". Give its token with --token-file, or in STREAMQ_TOKEN.");
    }
    if (String.valueOf(http.getHeaderField("Location")).startsWith("https:")) {
      return StreamQException.invalid("The gateway uses TLS. Write https:// in --gateway.");
    }
    String answer;
    try (InputStream in =
        requireNonNullElse(http.getErrorStream(), InputStream.nullInputStream())) {
      answer = new String(in.readAllBytes(), UTF_8);
    }
    if (status >= HttpURLConnection.HTTP_INTERNAL_ERROR
        && String.valueOf(http.getContentType()).startsWith("text/plain")) {
      return StreamQException.invalid(answer);
    }
    JsonNode errors = JSON.readTree(answer).path("errors");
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
        "The server at " + address + " is not a SQL gateway. Check --gateway.");
  }
}
