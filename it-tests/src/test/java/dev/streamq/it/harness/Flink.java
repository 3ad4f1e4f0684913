package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A Flink cluster, seen from outside through its REST interface. */
public record Flink(URI address) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<String> ENDED = Set.of("FINISHED", "CANCELED", "FAILED");

  /** The ids of the live jobs with that name. */
  public List<String> liveJobs(String name) {
    return liveJobs()
        .filter(job -> job.path("name").asText().equals(name))
        .map(job -> job.path("jid").asText())
        .toList();
  }

  public Stream<JsonNode> liveJobs() {
    return get("/jobs/overview")
        .path("jobs")
        .valueStream()
        .filter(job -> !ENDED.contains(job.path("state").asText()));
  }

  /** Cancels a job behind StreamQ's back, and waits until it has ended. */
  public void cancel(String jobId) {
    requestCancel(jobId);
    eventually(
        () -> assertThat(get("/jobs/" + jobId + "/status").path("status").asText()).isIn(ENDED));
  }

  public void requestCancel(String jobId) {
    send("PATCH", "/jobs/" + jobId + "?mode=cancel", "");
  }

  public void requestCheckpoint(String jobId) {
    send("POST", "/jobs/" + jobId + "/checkpoints", "{}");
  }

  /** Takes a checkpoint, and waits until it is complete. */
  public void checkpoint(String jobId) {
    String checkpoints = "/jobs/" + jobId + "/checkpoints";
    String request = send("POST", checkpoints, "{}").path("request-id").asText();
    eventually(
        () ->
            assertThat(get(checkpoints + "/" + request).path("operation").has("checkpointId"))
                .isTrue());
  }

  /** The sum of a metric over all operators and subtasks of a job. */
  public long metric(String jobId, String name) {
    long sum = 0;
    for (JsonNode vertex : get("/jobs/" + jobId).path("vertices")) {
      String metrics =
          "/jobs/" + jobId + "/vertices/" + vertex.path("id").asText() + "/subtasks/metrics";
      for (String id : get(metrics).findValuesAsText("id")) {
        if (id.endsWith("." + name)) {
          sum += get(metrics + "?get=" + id).path(0).path("sum").asLong();
        }
      }
    }
    return sum;
  }

  public int taskManagers() {
    return get("/overview").path("taskmanagers").asInt();
  }

  public JsonNode get(String path) {
    return send("GET", path, "");
  }

  /** A cluster that does not answer fails the assertion at hand, so that a test can wait for it. */
  private JsonNode send(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(address.resolve(path))
            .timeout(Duration.ofSeconds(10))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    try {
      HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
      assertThat(response.statusCode()).as(response.body()).isLessThan(300);
      return JSON.readTree(response.body());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("No answer from " + address, e);
    }
  }
}
