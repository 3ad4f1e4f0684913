package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.standalone.embedded.Ports;
import dev.streamq.yql.value.json.JsonText;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real schema registry, in a process of its own. It starts when a test first asks for it. */
public final class Apicurio {
  private static final String API = "/apis/ccompat/v6";
  private static final URI ADDRESS = URI.create("http://" + Ports.HOST + ":" + Ports.free());
  private static final Path JAR =
      Workspace.ROOT.resolve(
          "it-tests/target/schema-registry/apicurio-registry-app-2.3.1.Final-runner.jar");

  /** The shared engine's default registry, whether or not it runs. */
  public static final String URL = ADDRESS + API;

  private static Apicurio shared;

  private final Web web = new Web(ADDRESS);

  private Apicurio() {
    Child server =
        new Child(
            Workspace.newDirectory("schema-registry"),
            "registry",
            Map.of(),
            Stream.of(
                    List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
                    Child.JVM_OPTIONS,
                    List.of(
                        "-Xmx512m",
                        "-Dquarkus.http.host=" + Ports.HOST,
                        "-Dquarkus.http.port=" + ADDRESS.getPort(),
                        "-jar",
                        JAR.toString()))
                .flatMap(List::stream)
                .toList());
    server.awaitOutput("Listening on");
    eventually(() -> assertThat(get("/subjects").statusCode()).isEqualTo(200));
  }

  /** It ends with this JVM. */
  public static synchronized Apicurio shared() {
    if (shared == null) {
      shared = new Apicurio();
    }
    return shared;
  }

  /** Returns the schema's id. Each of the {@code references} is a name and then its subject. */
  public int register(String subject, String type, String schema, String... references) {
    List<Map<String, Object>> others =
        IntStream.range(0, references.length / 2)
            .mapToObj(
                i ->
                    Map.<String, Object>of(
                        "name", references[2 * i], "subject", references[2 * i + 1], "version", 1))
            .toList();
    return web.json(
            "POST",
            API + "/subjects/" + subject + "/versions",
            Map.of("schemaType", type, "schema", schema, "references", others))
        .required("id")
        .asInt();
  }

  /** Apicurio checks nothing by default, whereas Confluent's registry checks this. */
  public void requireBackward(String subject) {
    web.json("PUT", API + "/config/" + subject, Map.of("compatibility", "BACKWARD"));
  }

  public HttpResponse<String> get(String path) {
    return web.send("GET", API + path, "application/json", "");
  }

  public String schema(int id) {
    return JsonText.parse(Kafka.bytes(get("/schemas/ids/" + id).body()))
        .required("schema")
        .asText();
  }
}
