package dev.streamq.it.harness;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** SeaweedFS with the bucket {@code state}. Its program {@code weed} must be on the PATH. */
public final class S3Server implements AutoCloseable {
  /** The directory with Flink's plugin for S3. */
  public static final Path PLUGINS = Workspace.ROOT.resolve("it-tests/target/plugins");

  private static final String BUCKET = "/buckets/state/";

  private final Path directory;
  private final Map<String, Integer> ports =
      Stream.of(
              "s3.port",
              "filer.port",
              "master.port",
              "master.port.grpc",
              "volume.port",
              "volume.port.grpc",
              "filer.port.grpc",
              "s3.port.grpc")
          .collect(toMap(flag -> flag, flag -> Ports.free()));
  private final Web filer =
      new Web(URI.create("http://" + Ports.HOST + ":" + ports.get("filer.port")));
  private final Child weed;

  /** Returns once it is ready. */
  public S3Server(Path directory) throws IOException {
    this.directory = directory;
    Files.writeString(
        directory.resolve("s3.json"),
        """
        {"identities": [{"name": "streamq", "credentials": [{"accessKey": "streamq", "secretKey": "streamq-secret"}], "actions": ["Admin", "Read", "Write", "List"]}]}
        """);
    Files.createDirectories(directory.resolve("weed"));
    String flags =
        "weed server -dir=weed -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=40 -s3 -s3.config=s3.json"
            + " -s3.ip.bind=127.0.0.1 -s3.port.iceberg=0";
    List<String> command = new ArrayList<>(List.of(flags.split(" ")));
    ports.forEach((flag, port) -> command.add("-" + flag + "=" + port));
    weed =
        new Child(directory, "weed", Map.of(), command).awaitOutput("Start Seaweed S3 API Server");
    assertThat(filer.send("POST", BUCKET, "", "").statusCode()).isEqualTo(201);
  }

  public int port() {
    return ports.get("s3.port");
  }

  /** Flink's settings for reaching it at that port. */
  public static String flinkSettings(int port) {
    return """
        s3.endpoint: http://127.0.0.1:%d
        s3.path.style.access: true
        s3.access-key: streamq
        s3.secret-key: streamq-secret
        """
        .formatted(port);
  }

  /** Makes the bucket refuse writes, as the server itself does when a bucket is over its quota. */
  public void setFull(boolean full) {
    String master =
        Ports.HOST + ":" + ports.get("master.port") + "." + ports.get("master.port.grpc");
    String output =
        new Child(directory, "weed-shell", Map.of(), List.of("weed", "shell", "-master=" + master))
            .input(
                "fs.configure -locationPrefix="
                    + BUCKET
                    + (full ? " -readOnly" : " -delete")
                    + " -apply\n")
            .awaitExit(0);
    assertThat(output.contains(BUCKET)).as(output).isEqualTo(full);
  }

  /** Does nothing while the bucket refuses writes. */
  public void delete(String file) {
    filer.send("DELETE", file, "", "");
  }

  public List<String> files() {
    weed.requireAlive();
    return files(BUCKET);
  }

  /** As the server's own interface lists them, which Flink has no part in. */
  private List<String> files(String folder) {
    HttpRequest request =
        HttpRequest.newBuilder(filer.address().resolve(folder + "?limit=1000"))
            .header("Accept", "application/json")
            .build();
    String listing =
        Workspace.unchecked(
            () ->
                HttpClient.newHttpClient()
                    .send(request, HttpResponse.BodyHandlers.ofString())
                    .body());
    List<String> files = new ArrayList<>();
    for (JsonNode entry :
        Workspace.unchecked(() -> new ObjectMapper().readTree(listing)).path("Entries")) {
      String path = entry.path("FullPath").asText();
      boolean isDirectory = entry.path("Mode").asLong() >> 31 == 1;
      files.addAll(isDirectory ? files(path + "/") : List.of(path));
    }
    return files;
  }

  @Override
  public void close() {
    weed.close();
  }
}
