package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code bin/streamq}, as a user runs it. */
class CommandLineTest {
  @Test
  void theDemoRunsToItsEndFromTheTarball() {
    Path directory = Workspace.newDirectory("demo");
    Path tarball =
        Workspace.below(Workspace.ROOT.resolve("standalone/target")).stream()
            .filter(file -> file.toString().endsWith(".tar.gz"))
            .findAny()
            .orElseThrow();
    Path home = Workspace.newDirectory("demo/my tools");
    new Child(
            home,
            "tar",
            Map.of(),
            List.of("tar", "-xzf", tarball.toString(), "--strip-components=1"))
        .awaitExit(0);
    try (Child demo =
        new Child(
            directory,
            "demo",
            Map.of("JAVA_HOME", System.getProperty("java.home")),
            List.of(home.resolve("bin/streamq").toString(), "demo"))) {
      assertThat(demo.awaitExit(0))
          .containsSubsequence(
              "\"12:00\",\"clicks\":5",
              "SIGKILL",
              "\"12:01\",\"clicks\":7",
              "REPLAY: ",
              "\"12:00\",\"clicks\":14",
              "It skipped:",
              "offset 15",
              "offset 17",
              "\"12:03\",\"clicks\":1",
              "The old job keeps writing",
              "No order is missing",
              "Done.");
    }
  }

  @Test
  void upSurvivesAKillAndAStopWithEveryQuery() throws IOException {
    Path directory = Workspace.newDirectory("up");
    int kafkaPort = Ports.free();
    try (UpProcess up =
            new UpProcess(
                directory, "--flink-port", "0", "--kafka-port", Integer.toString(kafkaPort));
        Kafka kafka = new Kafka(Ports.HOST + ":" + kafkaPort)) {
      theReadmesQuickStartWorks(directory, up);
      refusesToShareItsDirectoryOrPorts(directory, up);

      Sql before = up.connect();
      before.run(
          "CREATE TOPIC $in; CREATE TOPIC $out;"
              + create(RARELY, COPY)
              + "; CREATE STREAMING QUERY stopped WITH (RUN = FALSE) AS "
              + COPY);
      before.run(
          "ALTER STREAMING QUERY stopped SET (RUN = TRUE); ALTER STREAMING QUERY stopped SET (RUN = FALSE)");
      // The only checkpoint is that of CREATE, so all ten must come out after the kill, whether or
      // not they did before it.
      kafka.send("in", 0, Kafka.numbers(1, 10));
      up.child().close();
      up.start();

      Sql afterKill = up.connect();
      afterKill.awaitStatus("q", "RUNNING");
      assertThat(afterKill.show("copy_orders").get("status"))
          .isIn("RUNNING", "STARTING", "SUSPENDED");
      assertThat(afterKill.show("stopped")).containsEntry("status", "STOPPED");
      kafka.send("in", "11");
      eventually(
          () ->
              assertThat(kafka.values("out"))
                  .endsWith(Kafka.numbers(1, 11).toArray(String[]::new)));
      List<String> written = kafka.values("out");

      up.child().signal("TERM");
      assertThat(up.child().awaitExit(0)).contains("Stopped.").doesNotContain("Exception", "WARN");
      up.start();
      assertThat(up.connect().awaitStatus("q", "RUNNING")).containsEntry("restarts", "1");
      kafka.send("in", "12");
      eventually(
          () ->
              assertThat(kafka.values("out"))
                  .isEqualTo(Stream.concat(written.stream(), Stream.of("12")).toList()));
      assertThat(kafka.groups()).isEmpty();
    }
  }

  private static void theReadmesQuickStartWorks(Path directory, UpProcess up) throws IOException {
    String script = Files.readString(Workspace.ROOT.resolve("examples/quick-start.sql"));
    assertThat(Files.readString(Workspace.ROOT.resolve("README.md"))).contains(script);
    String gateway = up.gateway().toString();

    assertThat(Child.streamq(directory, "sql", "--gateway", gateway).input(script).awaitExit(0))
        .containsSubsequence("| tea ", "| coffee ", "copy_orders", "RUNNING");
    assertThat(
            Child.streamq(
                    directory,
                    "sql",
                    "--gateway",
                    gateway,
                    "--format",
                    "json",
                    "-e",
                    "PREVIEW SELECT * FROM orders LIMIT 1")
                .awaitExit(0))
        .isEqualTo("[{\"Data\":\"tea\"}]\n");
    assertThat(
            Child.streamq(
                    directory,
                    "sql",
                    "--gateway",
                    gateway,
                    "--format",
                    "csv",
                    "-e",
                    "SELECT 1 AS n")
                .awaitExit(0))
        .isEqualTo("op,n\n+I,1\n");
    assertThat(
            Child.streamq(directory, "sql", "--gateway", gateway, "-e", "SELECT * FROM nowhere")
                .awaitExit(1))
        .startsWith("Error: ")
        .contains("'nowhere' not found")
        .hasLineCount(1);
  }

  private static void refusesToShareItsDirectoryOrPorts(Path directory, UpProcess up) {
    String port = Integer.toString(up.gateway().getPort());

    assertThat(
            Child.streamq(
                    directory,
                    "up",
                    "--data-dir",
                    up.data().toString(),
                    "--port",
                    "0",
                    "--flink-port",
                    "0",
                    "--kafka-port",
                    "0")
                .awaitExit(1))
        .contains("is in use by another streamq")
        .hasLineCount(1);
    assertThat(
            Child.streamq(
                    directory,
                    "up",
                    "--data-dir",
                    "other",
                    "--port",
                    port,
                    "--flink-port",
                    "0",
                    "--kafka-port",
                    "0")
                .awaitExit(1))
        .contains("Port " + port + " is already in use", "--port")
        .doesNotContain("\tat ");
  }
}
