package dev.streamq.it.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.job.test.TestResult;
import dev.streamq.job.test.TestRunner;
import dev.streamq.standalone.embedded.TestFlink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code streamq test} makes of a test, seen without a process of its own. */
class TestRunnerTest {
  private static final String QUERIES =
      """
      CREATE EXTERNAL DATA SOURCE far WITH (SOURCE_TYPE = "Kafka", LOCATION = "127.0.0.1:1");
      CREATE TOPIC orders WITH (min_active_partitions = 2);
      CREATE STREAMING QUERY copy AS DO BEGIN INSERT INTO far.orders SELECT * FROM orders END DO;
      CREATE STREAMING QUERY sums AS DO BEGIN
        INSERT INTO totals SELECT HOP_END() AS until, SUM(n) AS n
        FROM far.orders WITH (FORMAT = json_each_row, SCHEMA (at Timestamp, n Int64)) GROUP BY HOP(at, "PT1M", "PT1M", "PT0S")
      END DO;
      CREATE STREAMING QUERY endless AS DO BEGIN INSERT INTO loop SELECT * FROM loop END DO;
      """;

  private static final String TABLES =
      """
      CREATE TABLE framed (k STRING, n INT) WITH ('connector' = 'kafka', 'topic' = 'framed', 'format' = 'avro-confluent',
        'avro-confluent.url' = 'http://127.0.0.1:1', 'properties.bootstrap.servers' = '127.0.0.1:1');
      CREATE TABLE lines (k STRING, n INT) WITH ('connector' = 'topic', 'topic' = 'lines', 'format' = 'csv');
      CREATE STREAMING QUERY in_yql WITH (ON_ERROR = SKIP) AS DO BEGIN INSERT INTO lines SELECT k, n FROM framed END DO;
      CREATE STREAMING QUERY in_flink WITH (ON_ERROR = SKIP) AS INSERT INTO lines SELECT k, n FROM framed;
      CREATE STREAMING QUERY strict AS INSERT INTO lines SELECT k, n FROM framed;
      """;

  private static TestFlink flink;

  @BeforeAll
  static void prepare() throws Exception {
    flink = new TestFlink();
  }

  @AfterAll
  static void stop() throws Exception {
    flink.close();
  }

  private static TestResult run(String folder, String on, String steps) {
    List<TestResult> results = new ArrayList<>();
    new TestRunner(Map.of("q.sql", folder), flink.scratch(), flink::cluster)
        .run(
            "q.test.sql",
            "TEST 't' ON " + on + " AS DO BEGIN\n" + steps + "\nEND DO",
            results::add);
    assertThat(results).hasSize(1);
    return results.get(0);
  }

  @Test
  void oneQueryFeedsAnother() {
    assertThat(
            run(
                    QUERIES,
                    "sums, copy",
                    """
        INSERT INTO TOPIC orders VALUES ('{"at":"2026-01-01T00:00:10Z","n":5}'), ('{"at":"2026-01-01T00:02:00Z","n":1}');
        ASSERT TOPIC totals VALUES ('{ "n": 5.0, "until": "2026-01-01T00:01:00Z" }');
        ASSERT TOPIC totals EMPTY;
        """)
                .failure())
        .isNull();
  }

  @Test
  void aPassedTestTellsOfTheSkipsThatItDoesNotCount() {
    String steps = "INSERT INTO TOPIC far.orders VALUES ('{\"n\":5}'); ASSERT TOPIC totals EMPTY;";

    TestResult result = run(QUERIES, "sums", steps);

    assertThat(result.failure()).isNull();
    assertThat(result.notes()).singleElement().asString().startsWith("BAD_RECORD 1.");
    assertThat(run(QUERIES, "sums", steps + "ASSERT EVENTS BAD_RECORD 1").notes()).isEmpty();
  }

  @Test
  void aDifferenceIsShownAtItsLine() {
    TestResult result =
        run(
            QUERIES,
            "copy",
            """
        INSERT INTO TOPIC orders VALUES ('same'), ('same'), ('got');
        ASSERT TOPIC far.orders VALUES ('wanted '), ('same');
        """);
    assertThat(result.line()).isEqualTo(3);
    assertThat(result.failure().lines().skip(1))
        .hasSize(3)
        .anyMatch(line -> line.equals("- \"wanted \""))
        .anyMatch(line -> line.matches("\\+.*got.*"))
        .anyMatch(line -> line.matches("\\+.*same.*"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      copy    | INSERT INTO TOPIC orders (Key, Data) VALUES ('a', 'v'); ASSERT TOPIC far.orders (Key, Data) VALUES ('b', 'v') | got other messages
      copy    | INSERT INTO TOPIC orders VALUES ('9007199254740993'); ASSERT TOPIC far.orders VALUES ('9007199254740992')   | got other messages
      copy    | INSERT INTO TOPIC orders (Data, Partition) VALUES ('v', 2); ASSERT FAILED | has no partition 2
      copy    | INSERT INTO TOPIC order VALUES ('v'); ASSERT FAILED       | Name one of these: orders
      copy    | ASSERT TOPIC nowhere EMPTY                                 | No query of this test writes
      copy    | ASSERT EVENTS LATE 1                                       | The count of LATE is 0
      copy    | ASSERT FAILED                                              | No query has failed
      sums    | INSERT INTO TOPIC far.orders VALUES ('no JSON'); ASSERT TOPIC totals EMPTY | If it should, add ASSERT FAILED
      endless | INSERT INTO TOPIC loop VALUES ('v'); ASSERT TOPIC loop EMPTY | reads its own output
      copy    | INSERT INTO TOPIC orders VALUES ('v')                      | asserts nothing
      missing | ASSERT FAILED                                              | has no query `missing`
      """)
  void aTestFailsAndSaysWhy(String on, String steps, String reason) {
    assertThat(run(QUERIES, on, steps).failure()).contains(reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"in_yql", "in_flink"})
  void aTableWithARegistryIsJsonAndOnErrorApplies(String query) {
    assertThat(
            run(
                    TABLES,
                    query,
                    """
        INSERT INTO TOPIC framed VALUES ('{"k":"a","n":1}'), ('no JSON');
        ASSERT TOPIC lines VALUES ('a,1');
        ASSERT EVENTS BAD_RECORD 1;
        """)
                .failure())
        .isNull();
  }

  @Test
  void aFlinkSqlBodyFailsAsItsJobWould() {
    assertThat(
            run(
                    TABLES,
                    "strict",
                    "INSERT INTO TOPIC framed VALUES ('no JSON'); ASSERT FAILED 'offset 0'")
                .failure())
        .isNull();
  }
}
