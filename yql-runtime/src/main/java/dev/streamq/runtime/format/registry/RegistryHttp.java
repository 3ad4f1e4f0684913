package dev.streamq.runtime.format.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.streamq.yql.value.json.JsonText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to a schema registry. It leaves no thread behind, which would keep a job's classes
 * loaded.
 */
record RegistryHttp(RegistryAccess access) {
  private static final int TIMEOUT_MILLIS = 5000;
  private static final int MAX_BYTES = 16 << 20;
  private static final String JSON = "application/vnd.schemaregistry.v1+json";

  /**
   * What the registry says about the request itself: it succeeded, names nothing that exists, or
   * has a schema that is refused.
   */
  record Answer(int status, JsonNode body) {
    boolean isMissing() {
      return status == HttpURLConnection.HTTP_NOT_FOUND;
    }

    boolean isRefusal() {
      return status == HttpURLConnection.HTTP_CONFLICT || status == 422;
    }
  }

  /**
   * A GET, or a POST if there is a body. Throws {@link RegistryUnavailableException} unless some
   * address gives an answer.
   */
  Answer send(String path, @Nullable JsonNode body) {
    String reason = "";
    for (String address : access.addresses()) {
      try {
        return send(URI.create(address + path), body);
      } catch (IOException | IllegalArgumentException e) {
        reason =
            (e instanceof UnknownHostException ? "there is no host " : "")
                + requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
      }
    }
    throw new RegistryUnavailableException(access, reason);
  }

  private Answer send(URI address, @Nullable JsonNode body) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    try {
      if (connection instanceof HttpsURLConnection secure) {
        secure.setSSLSocketFactory(access.sockets());
      }
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      // A redirect could lead the password to another host.
      connection.setInstanceFollowRedirects(false);
      connection.setRequestProperty("Accept", JSON + ", application/json");
      access
          .authorization()
          .ifPresent(value -> connection.setRequestProperty("Authorization", value));
      if (body != null) {
        connection.setRequestProperty("Content-Type", JSON);
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(JsonText.canonical(body));
        }
      }
      int status = connection.getResponseCode();
      try (InputStream in =
          status < HttpURLConnection.HTTP_BAD_REQUEST
              ? connection.getInputStream()
              : connection.getErrorStream()) {
        return answer(status, in == null ? new byte[0] : in.readNBytes(MAX_BYTES));
      }
    } finally {
      connection.disconnect();
    }
  }

  private static Answer answer(int status, byte[] text) throws IOException {
    Answer answer =
        new Answer(
            status,
            JsonText.isValid(text) ? JsonText.parse(text) : JsonNodeFactory.instance.missingNode());
    // A proxy or a wrong path also gives 404. Only the registry's own codes say that a schema is
    // unknown.
    boolean isKnown =
        status == HttpURLConnection.HTTP_OK
            ? answer.body().isContainerNode()
            : answer.isRefusal()
                || (answer.isMissing() && answer.body().path("error_code").asInt() / 100 == status);
    if (isKnown) {
      return answer;
    }
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED
        || status == HttpURLConnection.HTTP_FORBIDDEN) {
      throw new IOException(
          "it refuses the request with HTTP "
              + status
              + ". Check the login, its password and its permissions");
    }
    throw new IOException(
        "it answers HTTP "
            + status
            + (status < HttpURLConnection.HTTP_INTERNAL_ERROR
                ? ", and not as Confluent's API does. Check the URL's path"
                : ""));
  }
}
