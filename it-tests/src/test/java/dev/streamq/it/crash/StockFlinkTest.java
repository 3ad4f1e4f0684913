package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.set;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Web;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The two jars on an unmodified Flink: its JobManager, TaskManager, {@code flink run}, gateway and
 * SQL client, each a process.
 */
@Tag("slow")
class StockFlinkTest {
  private static final Path DIRECTORY = Workspace.newDirectory("stock");
  private static final int GATEWAY_PORT = Ports.free();
  private static final Kafka KAFKA = Kafka.shared();
  private static FlinkProcesses cluster;

  @BeforeAll
  static void startCluster() {
    cluster =
        new FlinkProcesses(
                DIRECTORY,
                1,
                2,
                """
        streamq.kafka: %s
                """
                    .formatted(KAFKA.address()))
            .awaitReady();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  @Tag("registry")
  void theJarReadsAndWritesTheFormatsOfOtherLibraries() throws IOException {
    Apicurio.shared();
    Path script =
        Files.writeString(
            DIRECTORY.resolve("formats.sql"),
            """
     CREATE TOPIC stock_lines; CREATE TOPIC stock_proto; CREATE TOPIC stock_avro;
     CREATE TABLE packed (line STRING) WITH ('connector' = 'kafka', 'topic' = 'stock_avro', 'format' = 'avro-confluent', 'avro-confluent.url' = '%s');
     CREATE STREAMING QUERY formats AS DO BEGIN
       INSERT INTO stock_proto WITH (FORMAT = protobuf) SELECT day || ' ' || CAST(fare AS String) AS line, __ydb_write_time AS written
            FROM stock_lines WITH (FORMAT = json_each_row, SCHEMA (day String, fare Decimal(4, 2)));
       INSERT INTO packed SELECT line FROM stock_proto WITH (FORMAT = protobuf, SCHEMA (line Utf8));
     END DO"""
                .formatted(Apicurio.URL));
    cluster
        .run(
            "--file",
            script.toString(),
            "--state-dir",
            DIRECTORY.resolve("formats").toString(),
            "--schema-registry",
            Apicurio.URL)
        .awaitExit(0);
    // The names of Connect's types start like the packages that the jar renames.
    KAFKA.send(
        "stock_lines",
        "{'schema':{'fields':[{'field':'day','name':'org.apache.kafka.connect.data.Date'},{'field':'fare','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}}]},'payload':{'day':1,'fare':'B8Y='}}"
            .replace('\'', '"'));
    eventually(
        () ->
            assertThat(KAFKA.values("stock_avro"))
                .singleElement()
                .asString()
                .endsWith("1970-01-02 19.9"));
    cluster.flink().liveJobs("formats").forEach(cluster.flink()::cancel);
  }

  @Test
  void flinkRunResumesByItselfRefusesASecondJobAndReplaysAChange() throws IOException {
    String[] arguments = {
      "--file",
      Workspace.ROOT.resolve("examples/clicks-per-minute.sql").toString(),
      "--state-dir",
      DIRECTORY.resolve("state").toString(),
      "--kafka",
      KAFKA.address()
    };
    assertThat(cluster.run(arguments).awaitExit(0)).contains("count_clicks has started");
    KAFKA.send("clicks", click("12:00:10"), click("12:01:10"));
    eventually(
        () -> assertThat(KAFKA.values("clicks_per_minute")).containsExactly(count("12:00", 1)));

    assertThat(cluster.run(arguments).awaitExit(1)).contains("already has the live job");
    assertThat(cluster.flink().liveJobs("count_clicks"))
        .singleElement()
        .satisfies(cluster.flink()::cancel);
    KAFKA.send("clicks", click("12:01:20"), click("12:02:10"));
    assertThat(cluster.run(arguments).awaitExit(0)).contains("has resumed from checkpoint");

    eventually(
        () ->
            assertThat(KAFKA.values("clicks_per_minute"))
                .containsExactly(count("12:00", 1), count("12:01", 2)));
    cluster.flink().liveJobs("count_clicks").forEach(cluster.flink()::cancel);

    String longer = Files.readString(Path.of(arguments[1])).replace("'1' MINUTE", "'5' MINUTE");
    arguments[1] = Files.writeString(DIRECTORY.resolve("longer.sql"), longer).toString();
    assertThat(cluster.run(arguments).awaitExit(0))
        .containsSubsequence("builds the state from earlier messages", "has resumed");
    KAFKA.send("clicks", click("12:05:10"));
    eventually(
        () ->
            assertThat(KAFKA.values("clicks_per_minute"))
                .containsExactly(count("12:00", 1), count("12:01", 2), count("12:00", 4)));
    cluster.flink().liveJobs("count_clicks").forEach(cluster.flink()::cancel);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          copy          |                                         | 3 | {"k": "it's", "ts": "2026-01-01T12:00:01Z", "n": 2}
          filter        | field=k value=it's                      | 2 | {"k": "it's", "ts": "2026-01-01T12:00:01Z", "n": 2}
          hop-aggregate | window=PT1M key=k time=ts value=n       | 1 | {"key":"it's","window_start":"2026-01-01T12:00:00Z","window_end":"2026-01-01T12:01:00Z","count":2,"sum":5,"min":2,"max":3,"avg":2.5}
          """)
  void aTemplateRuns(String template, String parameters, int count, String first) {
    String in = template + "-in";
    String out = template + "-out";
    List.of(in, out).forEach(topic -> KAFKA.create(topic, 1));
    List<String> arguments =
        new ArrayList<>(
            List.of("--template", template, "--state-dir", DIRECTORY.resolve(template).toString()));
    for (String parameter :
        ("input=" + in + " output=" + out + " " + requireNonNullElse(parameters, "")).split(" ")) {
      arguments.addAll(List.of("--param", parameter));
    }
    assertThat(cluster.run(arguments.toArray(String[]::new)).awaitExit(0)).contains("has started");
    KAFKA.send(
        in,
        "{\"k\": \"it's\", \"ts\": \"2026-01-01T12:00:01Z\", \"n\": 2}",
        "{\"k\": \"it's\", \"ts\": \"2026-01-01T12:00:02Z\", \"n\": \"3\"}",
        "{\"k\": \"other\", \"ts\": \"2026-01-01T12:01:00Z\"}");
    eventually(() -> assertThat(KAFKA.values(out)).hasSize(count).startsWith(first));
    cluster.flink().liveJobs(template.replace('-', '_')).forEach(cluster.flink()::cancel);
  }

  @Test
  void theEndpointDropsIntoTheStockGatewayAndServesTheStockClient() throws IOException {
    try (Child gateway =
            cluster.startGateway(
                GATEWAY_PORT,
                "registry=jdbc:sqlite:" + DIRECTORY.resolve("registry.db"),
                "state-dir=" + DIRECTORY.resolve("gateway-state"),
                "slot-timeout=5s");
        Sql sql = FlinkProcesses.connect(gateway, GATEWAY_PORT, "stock_")) {
      URI address = URI.create("http://" + Ports.HOST + ":" + GATEWAY_PORT);
      assertThat(new Web(address).get("/console/uPlot.esm.js").body()).contains("uPlot");
      assertThat(new Web(address).get("/console/api/queries").body()).isEqualTo("[]");
      String script =
          """
          CREATE TOPIC stock_in;
          CREATE TOPIC stock_out;
          CREATE STREAMING QUERY stock_q AS
          DO BEGIN
          PRAGMA pq.Consumer = "mine";
          INSERT INTO stock_out SELECT * FROM stock_in;
          END DO;
          SHOW STREAMING QUERIES;
          """;

      assertThat(stockClient(script).awaitExit(0))
          .containsPattern("stock_q +\\| +RUNNING")
          .doesNotContain("[ERROR]");
      KAFKA.send("stock_in", "m");
      eventually(() -> assertThat(KAFKA.values("stock_out")).containsExactly("m"));
      assertThat(sql.error(set("PARALLELISM = 3"))).contains("was undone", "no free slots");
      assertThat(sql.show("$q")).containsEntry("status", "RUNNING");
      replaysWithoutFreeSlots(sql);
      sql.run("DROP STREAMING QUERY $q");
      previews(sql);
    }
  }

  private static Child stockClient(String script) throws IOException {
    Files.writeString(DIRECTORY.resolve("client.sql"), script);
    Path client =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> jar.contains("flink-sql-client"))
            .map(Path::of)
            .findFirst()
            .orElseThrow();
    return cluster.start(
        "client",
        List.of(client),
        "org.apache.flink.table.client.SqlClient",
        List.of("gateway", "--endpoint", Ports.HOST + ":" + GATEWAY_PORT, "-f", "client.sql"));
  }

  private static void previews(Sql sql) throws IOException {
    KAFKA.send("stock_in", "z");
    String preview = "PREVIEW INSERT INTO totals SELECT line FROM lines";
    assertThat(sql.run(preview))
        .extracting(row -> row.get("line"))
        .containsExactlyInAnyOrder("m", "z");
    assertThat(sql.run(preview + " ORDER BY line DESC"))
        .extracting(row -> row.get("line"))
        .containsExactly("z", "m");
    try (Child client = stockClient("PREVIEW SELECT Data FROM stock_in LIMIT 1 FOLLOW;")) {
      eventually(
          () -> {
            KAFKA.send("stock_in", "fresh");
            assertThat(client.output()).contains("fresh");
          });
    }
  }

  private static void replaysWithoutFreeSlots(Sql sql) {
    String total =
        "ALTER STREAMING QUERY $q SET (PARALLELISM = 2) AS INSERT INTO totals SELECT line, COUNT(*) FROM lines GROUP BY line";
    sql.run(
        "CREATE TOPIC $totals; CREATE TABLE lines (line STRING) WITH ('connector' = 'topic', 'topic' = '$in', 'format' = 'raw');"
            + "CREATE TABLE totals (line STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = '$totals', 'key.format' = 'raw', 'value.format' = 'csv')");
    assertThat(sql.run("EXPLAIN " + total).get(0).get("reason")).contains("too few free slots");
    sql.run(total);
    eventually(() -> assertThat(KAFKA.values("stock_totals")).containsExactly("m,1"));
  }

  private static String click(String time) {
    return "{\"page\":\"/\",\"ts\":\"2026-01-01 " + time + "\"}";
  }

  private static String count(String minute, int clicks) {
    return "{\"page\":\"/\",\"window_start\":\"2026-01-01 "
        + minute
        + ":00\",\"clicks\":"
        + clicks
        + "}";
  }
}
