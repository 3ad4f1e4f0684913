package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Web;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One statement, key or client cannot take the heap that all queries of {@code streamq up} share.
 */
@Tag("production")
class CappedHeapTest {
  private static UpProcess up;
  private final Kafka kafka = Kafka.shared();

  @BeforeAll
  static void start() {
    up =
        new UpProcess(
            Workspace.newDirectory("capped"),
            List.of("-Xmx768m", "-XX:+ExitOnOutOfMemoryError"),
            "--kafka",
            Kafka.shared().address());
  }

  @AfterAll
  static void stop() {
    up.close();
  }

  @Test
  void aPreviewThatWouldFillItIsRefused() {
    try (Sql sql = up.connect()) {
      assertThat(
              sql.error(
                  "PREVIEW SELECT ListLength(ListMap(ListFromRange(0, 1000000), ($X) -> (String::LeftPad(CAST($X AS String), 900000))))"))
          .contains("limit of 128 MiB");
    }
  }

  @Test
  void previewsThatEachNearlyFillItTakeTurns() {
    String preview =
        """
        PREVIEW SELECT ListLength(ListMap(ListFromRange(0, 120), ($X) -> (String::LeftPad(CAST($X AS String), 1050000)))) AS n,
          Yson::GetLength(Yson::ParseJson('[' || String::ReplaceAll(String::LeftPad('', 400000), ' ', '{"a":{}},') || '1]'))""";

    assertThat(
            atOnce(
                6,
                () -> {
                  try (Sql sql = up.connect()) {
                    return sql.run(preview).get(0).get("n");
                  }
                }))
        .containsOnly("120");
  }

  @Test
  void aPreviewOfOneRowThatIsTooLargeIsNotToldToLimitItsRows() {
    try (Sql sql = up.connect()) {
      assertThat(sql.error("PREVIEW SELECT String::LeftPad('a', 40000000)"))
          .contains("one row alone");
    }
  }

  @Test
  void largeRequestsAreRefused(@TempDir Path directory) throws IOException {
    Web web = new Web(up.gateway());
    HttpRequest.BodyPublisher body =
        HttpRequest.BodyPublishers.ofFile(
            Files.write(directory.resolve("body"), new byte[90 << 20]));
    assertThat(
            atOnce(
                16, () -> web.send("POST", "/v1/sessions", "application/json", body).statusCode()))
        .containsOnly(413);
  }

  private static <T> List<T> atOnce(int count, Supplier<T> request) {
    List<CompletableFuture<T>> answers =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(request, task -> new Thread(task).start()))
            .limit(count)
            .toList();
    return answers.stream().map(CompletableFuture::join).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ListLength(AGGREGATE_LIST(v))", "COUNT(DISTINCT v)"})
  void rowsOfAKeyThatIsTooLargeAreBadRecords(String aggregate) {
    try (Sql sql = new Sql(up.gateway(), "capped" + aggregate.length() + "_")) {
      sql.run(
          """
          CREATE TOPIC $in; CREATE TOPIC $out;
          CREATE STREAMING QUERY $q WITH (CHECKPOINT_INTERVAL = 'PT1S', ON_ERROR = SKIP) AS DO BEGIN
            INSERT INTO $out SELECT k || ',' || CAST(%s AS String)
            FROM (SELECT k, ms, String::LeftPad(id, 100000) AS v FROM $in WITH (FORMAT = csv, SCHEMA (k String, ms Int64, id String)))
            GROUP BY k, HOP(DateTime::FromMilliseconds(ms), 'PT1S', 'PT1S', 'PT0S')
          END DO"""
              .formatted(aggregate));
      String in = sql.expand("$in");

      // These are 1.6 GB.
      kafka.send(in, 0, IntStream.range(0, 16_000).mapToObj(id -> "hot,1000," + id).toList());
      kafka.send(in, "cold,1000,1", "end,2000,1");
      eventually(() -> assertThat(kafka.values(sql.expand("$out"))).hasSize(2).contains("cold,1"));
      sql.awaitCheckpointed("$q");

      List<Map<String, String>> events = sql.run("SHOW STREAMING QUERY EVENTS $q");
      assertThat(events)
          .filteredOn("kind", "BAD_RECORD")
          .isNotEmpty()
          .allSatisfy(
              event -> assertThat(event.get("message")).contains("hot", "limit of 128 MiB"));
      assertThat(kafka.values(sql.expand("$out")))
          .contains("hot," + (16_000 - BadRecordWorkload.count(events, "BAD_RECORD")));
      assertThat(sql.show("$q")).containsEntry("restarts", "0");
      sql.run("DROP STREAMING QUERY $q");
    }
  }
}
