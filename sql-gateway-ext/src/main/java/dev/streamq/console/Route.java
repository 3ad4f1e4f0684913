package dev.streamq.console;

import java.util.List;
import java.util.Map;

/** A path that the gateway serves beside Flink's own. {@code post} is false for a GET. */
public record Route(boolean post, String path, Handler handler) {

  /** May block. */
  public interface Handler {
    Reply handle(Request request) throws InterruptedException;
  }

  /** {@code parameters} are those after the question mark. */
  public record Request(Map<String, List<String>> parameters, String contentType, String body) {
    String parameter(String name) {
      return parameters.getOrDefault(name, List.of("")).get(0);
    }
  }
}
