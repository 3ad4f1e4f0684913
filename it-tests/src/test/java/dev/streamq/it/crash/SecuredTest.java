package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.streamq.gateway.endpoint.HttpSettings;
import dev.streamq.gateway.endpoint.access.Token;
import dev.streamq.it.harness.Certificate;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.SecuredBroker;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import dev.streamq.standalone.shell.Gateway;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code streamq up} as a team would run it: with a token, TLS, its own jars, and a Kafka that
 * demands TLS and a login.
 */
class SecuredTest {
  private static final String MARKER = "marker-5d1c";

  /** With all that could break out of a JAAS string. */
  private static final String PASSWORD = MARKER + " \"x\\'; y=z";

  private static final String TOKEN = "token-0123456789abcdef";
  private static final String VIEWER = "viewer-0123456789abcdef";
  private static final Path DIRECTORY = Workspace.newDirectory("secured");
  private static final Path SECRETS = DIRECTORY.resolve("secrets");

  private static Certificate certificate;
  private static HttpClient client;
  private static SecuredBroker broker;
  private static UpProcess up;
  private static URI gateway;
  private static Sql sql;

  @BeforeAll
  static void start() throws Exception {
    certificate = Certificate.create(DIRECTORY);
    client =
        HttpClient.newBuilder()
            .sslContext(certificate.trusting())
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    broker = new SecuredBroker(DIRECTORY.resolve("kafka"), certificate, PASSWORD);
    broker.setScramPassword(PASSWORD);
    Files.writeString(Files.createDirectories(SECRETS).resolve("ca.pem"), certificate.pem());
    Files.writeString(SECRETS.resolve("plain"), PASSWORD + "\r\n");
    Files.writeString(SECRETS.resolve("scram"), PASSWORD + "\n");
    Files.writeString(DIRECTORY.resolve("token"), TOKEN + "\n");
    Files.writeString(
        DIRECTORY.resolve("tokens"),
        "# Who may do what\r\ndeploy admin " + TOKEN + "\r\n\r\nprometheus\tviewer  " + VIEWER);
    Files.writeString(
        DIRECTORY.resolve("config.yaml"),
        """
        security.ssl.rest.enabled: true
        security.ssl.rest.keystore: %1$s
        security.ssl.rest.keystore-password: %2$s
        security.ssl.rest.key-password: %2$s
        security.ssl.rest.truststore: %1$s
        security.ssl.rest.truststore-password: %2$s
        streamq.kafka-options:
          USE_TLS: true
          CA_CERTIFICATE_SECRET_NAME: ca.pem
          AUTH_METHOD: PLAIN
          LOGIN: %3$s
          PASSWORD_SECRET_NAME: plain
        """
            .formatted(certificate.store(), Certificate.PASSWORD, SecuredBroker.USER));
    up =
        new UpProcess(
            DIRECTORY,
            Stream.concat(Child.JVM_OPTIONS.stream(), Stream.of("-Dstreamq.log.level=INFO"))
                .toList(),
            "--flink-port",
            "0",
            "--kafka",
            broker.address,
            "--token-file",
            "tokens",
            "--secrets-dir",
            "secrets",
            "--flink-conf",
            ".",
            "--lib",
            userJars().toString());
    gateway = URI.create(up.gateway().toString().replace("http:", "https:"));
    sql = new Sql(new Gateway(gateway, Token.of(TOKEN, ""), client), "");
    sql.run(
        "CREATE EXTERNAL DATA SOURCE plain WITH ("
            + broker.options("PLAIN", "plain")
            + ");"
            + "CREATE EXTERNAL DATA SOURCE scram WITH ("
            + broker.options("SCRAM-SHA-512", "scram")
            + ")");
  }

  @AfterAll
  static void thePasswordIsNowhereButInItsFiles() {
    try (SecuredBroker closing = broker;
        UpProcess killed = up) {
      assertThat(
              sql.run("SET").toString()
                  + sql.run("SHOW EXTERNAL DATA SOURCES")
                  + sql.run("SELECT * FROM `.sys/streaming_queries`"))
          .doesNotContain(MARKER, TOKEN);
      up.child().signal("TERM");
      assertThat(up.child().awaitExit(0)).doesNotContain(MARKER, TOKEN);
      assertThat(Workspace.filesWith(MARKER, up.data())).isEmpty();
      assertThat(Workspace.filesWith(TOKEN, up.data())).isEmpty();
      assertThat(Workspace.filesWith("sasl.jaas.config", up.data()))
          .as("logs of the clients' settings")
          .isNotEmpty();
    }
  }

  @Test
  void aRotatedPasswordIsPickedUpAndNothingIsLost() throws IOException {
    sql.run(
        "CREATE TOPIC scram.a; CREATE TOPIC plain.b; CREATE STREAMING QUERY q WITH ("
            + OFTEN
            + ", "
            + EXACTLY_ONCE
            + ") AS DO BEGIN INSERT INTO plain.b SELECT * FROM scram.a END DO; INSERT INTO TOPIC scram.a VALUES ('before')");
    eventually(() -> assertThat(broker.kafka.values("b")).containsExactly("before"));

    broker.setScramPassword(MARKER + "-rotated");
    eventually(
        () ->
            assertThat(sql.show("q").get("last_error"))
                .containsIgnoringCase("authentication failed"));
    broker.kafka.send("a", "meanwhile");
    assertThat(sql.error("SHOW TOPICS FROM scram"))
        .containsIgnoringCase("authentication failed")
        .doesNotContain(MARKER);
    Files.writeString(SECRETS.resolve("scram"), MARKER + "-rotated");
    eventually(() -> assertThat(broker.kafka.values("b")).containsExactly("before", "meanwhile"));

    for (String statement :
        List.of(
            "SHOW STREAMING QUERIES",
            "SHOW CREATE STREAMING QUERY q",
            "SHOW STREAMING QUERY EVENTS q",
            "EXPLAIN ALTER STREAMING QUERY q SET (PARALLELISM = 2)")) {
      assertThat(sql.run(statement).toString()).doesNotContain(MARKER);
    }
  }

  /** Flink's own Avro format, which must not clash with ours, and a function. */
  private static Path userJars() throws IOException {
    Path directory = Workspace.ROOT.resolve("it-tests/target/user-lib");
    String entry = Functions.Shout.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar =
            new JarOutputStream(Files.newOutputStream(directory.resolve("shout.jar")));
        InputStream code = Functions.class.getResourceAsStream("/" + entry)) {
      jar.putNextEntry(new JarEntry(entry));
      code.transferTo(jar);
    }
    return directory;
  }

  @Test
  void aFunctionComesFromTheUsersJar() {
    assertThat(
            sql.run(
                "CREATE TEMPORARY FUNCTION shout AS '"
                    + Functions.Shout.class.getName()
                    + "'; PREVIEW SELECT shout('tea') AS v"))
        .containsExactly(Map.of("v", "tea!"));
  }

  @Test
  void anAvroTableOnThatKafkaWorksFromBothKindsOfBody() {
    String table =
        "CREATE TABLE %s (k STRING, n BIGINT) WITH ('connector' = '%s', 'data-source' = 'plain', 'topic' = '%s', 'format' = '%s');";
    sql.run(
        "CREATE TOPIC plain.lines; CREATE TOPIC plain.avro; CREATE TOPIC plain.by_yql; CREATE TOPIC plain.by_sql;"
            + table.formatted("packed", "kafka", "avro", "avro")
            + table.formatted("unpacked", "topic", "by_sql", "csv")
            + """
            CREATE STREAMING QUERY from_sql AS INSERT INTO unpacked SELECT k, n + 1 FROM packed;
            CREATE STREAMING QUERY from_yql AS DO BEGIN INSERT INTO plain.by_yql SELECT k, n FROM packed END DO;
            CREATE STREAMING QUERY to_avro AS DO BEGIN INSERT INTO packed SELECT Data AS k, 1 AS n FROM plain.lines END DO;
            INSERT INTO TOPIC plain.lines VALUES ('tea');
            INSERT INTO packed VALUES ('tea', 1)""");
    eventually(() -> assertThat(broker.kafka.values("by_sql")).containsExactly("tea,2", "tea,2"));
    eventually(
        () ->
            assertThat(broker.kafka.values("by_yql"))
                .hasSize(2)
                .containsOnly("{\"k\":\"tea\",\"n\":1}"));
    assertThat(broker.kafka.values("avro")).containsOnly("\2\6tea\2\2");
  }

  @Test
  void aPasswordIsNeitherTakenAsTextNorQuotedInAnError() throws IOException {
    String jaas =
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"reader\" password="
            + Quoting.string(PASSWORD)
            + ";";
    Files.writeString(SECRETS.resolve("jaas"), jaas);
    String table =
        "CREATE TEMPORARY TABLE %s (v STRING) WITH ('connector' = 'kafka', 'topic' = 'own', 'format' = 'raw', 'data-source' = 'own', %s);";
    sql.run(
        "CREATE TOPIC plain.own; CREATE EXTERNAL DATA SOURCE own WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + broker.address
            + "', USE_TLS = TRUE, CA_CERTIFICATE_SECRET_NAME = 'ca.pem', 'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = 'PLAIN');"
            + table.formatted(
                "inline", "'properties.sasl.jaas.config' = " + Quoting.flinkString(jaas))
            + table.formatted("named", "'properties.sasl.jaas.config_secret_name' = 'jaas'")
            + table.formatted(
                "wrong",
                "'properties.sasl.jaas.config_secret_name' = 'jaas', 'no.such' = 'option'"));

    for (String body :
        List.of(
            "INSERT INTO named SELECT * FROM inline",
            "DO BEGIN INSERT INTO inline SELECT * FROM named END DO")) {
      assertThat(sql.error("CREATE STREAMING QUERY refused AS " + body))
          .contains("'properties.sasl.jaas.config_secret_name'")
          .doesNotContain(MARKER);
    }
    assertThat(
            sql.error(
                "ALTER EXTERNAL DATA SOURCE own SET ('properties.sasl.jaas.config' = "
                    + Quoting.string(jaas)
                    + ")"))
        .contains("plain text")
        .doesNotContain(MARKER);
    assertThat(sql.error("CREATE STREAMING QUERY refused AS INSERT INTO named SELECT * FROM wrong"))
        .contains("no.such")
        .doesNotContain(MARKER);
    assertThat(
            sql.error("ALTER EXTERNAL DATA SOURCE plain SET (PASSWORD_SECRET_NAME = '../token')"))
        .contains("A secret's name");
    sql.run(
        "CREATE STREAMING QUERY own AS INSERT INTO named SELECT * FROM named WHERE v = 'never'");
    sql.awaitCheckpointed("own");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/info", "/console", "/console/api/queries", "/metrics"})
  void theTokenGuardsEveryRoute(String path) throws Exception {

    Map<String, Integer> expected =
        Map.of(
            "",
            401,
            "Bearer " + TOKEN + "x",
            401,
            "Basic !",
            401,
            "Bearer " + TOKEN,
            200,
            "Basic " + Base64.getEncoder().encodeToString(("any:" + TOKEN).getBytes(UTF_8)),
            200);
    for (Map.Entry<String, Integer> attempt : expected.entrySet()) {
      HttpRequest request =
          HttpRequest.newBuilder(gateway.resolve(path))
              .header("Authorization", attempt.getKey())
              .build();
      assertThat(client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
          .as(attempt.getKey())
          .isEqualTo(attempt.getValue());
    }
  }

  @Test
  void theDefaultClusterLogsInAndEventsSayWhoMadeAChange() {
    sql.run(
        """
        CREATE TOPIC from_default; CREATE TOPIC to_default;
        CREATE STREAMING QUERY by_default AS DO BEGIN INSERT INTO to_default SELECT * FROM from_default END DO;
        ALTER STREAMING QUERY by_default RENAME TO renamed;
        CREATE TABLE from_default (v STRING) WITH ('connector' = 'topic', 'topic' = 'from_default', 'format' = 'raw');
        INSERT INTO from_default VALUES ('tea')""");

    eventually(() -> assertThat(broker.kafka.values("to_default")).containsExactly("tea"));
    try (Sql viewer = viewer()) {
      assertThat(viewer.run("SHOW STREAMING QUERY EVENTS renamed"))
          .extracting("kind", "author")
          .containsSubsequence(
              tuple("CREATED", "deploy"), tuple("STARTED", null), tuple("CHANGED", "deploy"));
      for (String statement :
          List.of(
              "SHOW STREAMING QUERIES",
              "DESCRIBE STREAMING QUERY renamed",
              "SHOW CREATE STREAMING QUERY renamed",
              "SHOW TOPICS",
              "SHOW EXTERNAL DATA SOURCES")) {
        assertThat(viewer.run(statement)).as(statement).isNotEmpty();
      }
      assertThat(viewer.error("SHOW STREAMING QUERY CHECKPOINTS none")).contains("does not exist");
    }
    sql.run("DROP STREAMING QUERY renamed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP STREAMING QUERY IF EXISTS none",
        "ALTER STREAMING QUERY IF EXISTS none RENAME TO other",
        "EXPLAIN CREATE STREAMING QUERY x AS DO BEGIN INSERT INTO b SELECT * FROM a END DO",
        "DROP EXTERNAL DATA SOURCE IF EXISTS none",
        "SHOW STREAMING QUERY STATE none",
        "ALTER STREAMING QUERY IF EXISTS none REDRIVE DEAD LETTERS",
        "PREVIEW SELECT 1",
        "DESCRIBE TOPIC a",
        "SELECT 1",
        "SET",
        "ADD JAR 'x.jar'"
      })
  void aViewerIsRefused(String statement) throws Exception {
    try (Sql viewer = viewer()) {
      assertThat(viewer.error(statement)).contains("'prometheus' has the role viewer");
    }
    assertThat(
            asViewer("POST", "/console/api/run", StoredJson.write(Map.of("script", statement)))
                .body())
        .contains("has the role viewer");
  }

  @Test
  void aViewerReachesOnlyWhatShowsStatus() throws Exception {
    String opened =
        asViewer(
                "POST",
                "/v3/sessions",
                "{\"properties\": {\"pipeline.jars\": \"file:///no/such.jar\"}}")
            .body();
    String session =
        "/v3/sessions/" + new ObjectMapper().readTree(opened).required("sessionHandle").asText();

    assertThat(asViewer("GET", session, "").body()).isEqualTo("{\"properties\":{}}");
    for (String path :
        List.of(
            "/metrics", "/console", "/console/uPlot.min.css", "/console/api/queries", "/v1/info")) {
      assertThat(asViewer("GET", path, "").statusCode()).as(path).isEqualTo(200);
    }
    for (String path :
        List.of(
            "/deploy/plan",
            session + "/configure-session",
            session + "/scripts",
            "/v3/workflow/embedded-scheduler/create")) {
      assertThat(asViewer("POST", path, "{}").statusCode()).as(path).isEqualTo(403);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE EXTERNAL DATA SOURCE lacking WITH (SOURCE_TYPE = 'Kafka', LOCATION = 'localhost:1', USE_TLS = TRUE, CA_CERTIFICATE_SECRET_NAME = 'absent')",
        "ALTER EXTERNAL DATA SOURCE plain SET (SCHEMA_REGISTRY = 'https://localhost:1', SCHEMA_REGISTRY_CA_CERTIFICATE_SECRET_NAME = 'absent')",
        "CREATE TABLE lacking (v STRING) WITH ('connector' = 'jdbc', 'password_secret_name' = 'absent')"
      })
  void aMissingSecretIsReportedByTheStatementThatNamesIt(String statement) {
    assertThat(sql.error(statement)).contains("secret 'absent'", "no such file");
  }

  private static Sql viewer() {
    return new Sql(new Gateway(gateway, Token.of(VIEWER, ""), client), "");
  }

  private static HttpResponse<String> asViewer(String method, String path, String body)
      throws Exception {
    return client.send(
        HttpRequest.newBuilder(gateway.resolve(path))
            .header("Authorization", "Bearer " + VIEWER)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void aMistakeInTheTokenFileLetsNobodyInAndSaysSo() throws Exception {
    Path tokens = DIRECTORY.resolve("tokens");
    String sound = Files.readString(tokens);
    Files.writeString(tokens, sound + "\ntwo words viewer " + MARKER);
    try {
      HttpResponse<String> answer =
          HttpClient.newBuilder()
              .sslContext(client.sslContext())
              .build()
              .send(
                  HttpRequest.newBuilder(gateway.resolve("/metrics"))
                      .header("Authorization", "Bearer " + TOKEN)
                      .build(),
                  HttpResponse.BodyHandlers.ofString());

      assertThat(answer.statusCode()).isEqualTo(503);
      assertThat(answer.body()).contains("cannot use its token file").doesNotContain(MARKER);
    } finally {
      Files.writeString(tokens, sound);
    }
  }

  @Test
  void theCommandsSayWhatTheyLack() {
    List<String> trust =
        List.of(
            "-Djavax.net.ssl.trustStore=server.p12",
            "-Djavax.net.ssl.trustStorePassword=" + Certificate.PASSWORD);
    String url = gateway.toString();
    assertThat(
            Child.streamq(
                    DIRECTORY,
                    trust,
                    "sql",
                    "--gateway",
                    url,
                    "--token-file",
                    "token",
                    "-e",
                    "SHOW EXTERNAL DATA SOURCES")
                .awaitExit(0))
        .contains("scram");
    assertThat(
            Child.streamq(DIRECTORY, trust, "sql", "--gateway", url, "-e", "SHOW TOPICS")
                .awaitExit(1))
        .contains("needs a token");
    assertThat(Child.streamq(DIRECTORY, "sql", "--gateway", url, "-e", "SHOW TOPICS").awaitExit(1))
        .contains("trustStore");
    assertThat(
            Child.streamq(
                    DIRECTORY, "sql", "--gateway", up.gateway().toString(), "-e", "SHOW TOPICS")
                .awaitExit(1))
        .contains("https://");
  }

  @Test
  void listeningBeyondLoopbackNeedsAToken() {
    Configuration options = Configuration.fromMap(Map.of("address", Ports.HOST));
    assertThat(HttpSettings.of(new Configuration(), options).get(RestOptions.BIND_ADDRESS))
        .isEqualTo(Ports.HOST);
    assertThatThrownBy(
            () ->
                HttpSettings.of(
                    Configuration.fromMap(Map.of("rest.bind-address", "0.0.0.0")), options))
        .hasMessageContaining("needs a token");
    options.setString("bind-address", "0.0.0.0");
    assertThatThrownBy(() -> HttpSettings.of(new Configuration(), options))
        .hasMessageContaining("needs a token");
    options.setString("token-file", DIRECTORY.resolve("token").toString());
    assertThat(HttpSettings.of(new Configuration(), options).get(RestOptions.BIND_ADDRESS))
        .isEqualTo("0.0.0.0");
  }
}
