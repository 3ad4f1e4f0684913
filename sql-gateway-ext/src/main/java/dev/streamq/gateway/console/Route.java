package dev.streamq.gateway.console;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.List;
import java.util.Map;

/** A path that the gateway serves beside Flink's own. {@code post} is false for a GET. */
public record Route(boolean post, String path, Handler handler) {

  /** A POST that takes a JSON object and answers with one. */
  public static <T> Route json(String path, Class<T> type, JsonHandler<T> handler) {
    return new Route(
        true,
        path,
        request -> {
          if (!request.contentType().startsWith("application/json")) {
            return Reply.error(415, "Send application/json.");
          }
          T given;
          try {
            given = Reply.JSON.readValue(request.body(), type);
          } catch (JsonProcessingException e) {
            given = null;
          }
          return given == null
              ? Reply.error(400, "Send a JSON object with the fields that " + path + " takes.")
              : Reply.json(handler.handle(given));
        });
  }

  /** May block. */
  public interface JsonHandler<T> {
    Object handle(T request) throws InterruptedException;
  }

  /** May block. */
  public interface Handler {
    Reply handle(Request request) throws InterruptedException;
  }

  /**
   * {@code parameters} are those after the question mark. {@code mayChange} is false for a viewer.
   */
  public record Request(
      Map<String, List<String>> parameters, String contentType, String body, boolean mayChange) {
    String parameter(String name) {
      return parameters.getOrDefault(name, List.of("")).get(0);
    }
  }
}
