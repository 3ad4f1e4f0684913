package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * Changes a query while seeded events are written to it, out of order and over several partitions.
 * Each body also copies its input, which shows exactly which events came before the cut.
 */
abstract class ChangeWhileWriting extends EngineTest {
  static final String OLD = "old";
  static final String NEW = "new";
  private static final int PARTITIONS = 3;

  final List<Event> left = new ArrayList<>();
  final List<Event> right = new ArrayList<>();

  /** Whether each key of the second topic keeps its order, as the versions of a table must. */
  boolean rightInOrder;

  private final Random random = new Random(7);
  private int count;
  private String other;
  private String seen;

  @BeforeEach
  void defineTables() {
    kafka.grow(in, PARTITIONS);
    other = topic("$other", PARTITIONS);
    seen = topic("$seen", 1);
    String events =
        " (k STRING, ms BIGINT, v INT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND) WITH ('connector' = 'topic', 'format' = 'csv', 'topic' = ";
    sql.run(
        "CREATE TABLE a"
            + events
            + "'$in'); CREATE TABLE c"
            + events
            + "'$other');"
            + "CREATE TABLE b (body STRING, k STRING, x BIGINT, y BIGINT, z BIGINT) WITH ('connector' = 'topic', 'format' = 'csv', 'topic' = '$out');"
            + "CREATE TABLE seen (body STRING, ms BIGINT) WITH ('connector' = 'topic', 'format' = 'csv', 'topic' = '$seen');"
            + "CREATE TABLE u (k STRING, x BIGINT, body STRING, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'upsert-kafka', 'key.format' = 'raw', 'value.format' = 'csv', 'topic' = '$out')");
  }

  /**
   * A body is a Flink SQL INSERT, or a YQL one that starts with {@code --yql}. {@code :body} stands
   * for its version.
   */
  private static String complete(String insert, String version) {
    String body =
        insert.startsWith("--yql")
            ? "DO BEGIN "
                + insert
                + "; INSERT INTO $seen SELECT :body || ',' || CAST(ms AS String) FROM ("
                + Stream.of("$in", "$other")
                    .map(
                        topic ->
                            "SELECT ms FROM `"
                                + topic
                                + "` WITH (FORMAT = csv, SCHEMA (k String, ms Int64, v Int32))")
                    .collect(joining(" UNION ALL "))
                + "); END DO"
            : "EXECUTE STATEMENT SET BEGIN "
                + insert
                + "; INSERT INTO seen SELECT :body, ms FROM a UNION ALL SELECT :body, ms FROM c; END";
    return body.replace(":body", "'" + version + "'");
  }

  /** Returns when the new body has read all events, and a watermark beyond them. */
  void change(String before, String after) {
    sql.run(create(OFTEN + ", PARALLELISM = 2", complete(before, OLD)));
    send(900);
    sql.awaitCheckpointed("$q");
    String alter = "ALTER STREAMING QUERY $q AS " + complete(after, NEW);
    assertThat(sql.run("EXPLAIN " + alter).get(0)).containsEntry("verdict", "REPLAY");
    CompletableFuture<?> altered = CompletableFuture.runAsync(() -> sql.run(alter));
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(40))
        .until(
            () -> {
              send(6);
              return altered.isDone();
            });
    altered.join();
    send(600);
    for (int partition = 0; partition < PARTITIONS; partition++) {
      for (String topic : List.of(in, other)) {
        kafka.send(topic, partition, List.of(new Event("last", Event.START + 3_600_000, 99).csv()));
      }
    }
    eventually(
        () -> assertThat(kafka.values(seen)).hasSizeGreaterThanOrEqualTo(count + 2 * PARTITIONS));
    assertThat(kafka.values(seen))
        .as("each event once")
        .hasSize(count + 2 * PARTITIONS)
        .extracting(line -> Long.valueOf(line.split(",")[1]))
        .containsAll(Stream.concat(left.stream(), right.stream()).map(Event::ms).toList());
    assertThat(beforeCut(left))
        .as("events that the old body wrote during the replay")
        .hasSizeGreaterThan(600);
  }

  private void send(int events) {
    List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
    for (int i = 0; i < events; i++) {
      boolean isLeft = count % 3 != 0;
      boolean inOrder = rightInOrder && !isLeft;
      Event event = Event.numbered(count++, random, inOrder);
      (isLeft ? left : right).add(event);
      messages.add(
          new ProducerRecord<>(
              isLeft ? in : other,
              inOrder ? event.k().hashCode() % PARTITIONS : random.nextInt(PARTITIONS),
              null,
              Kafka.bytes(event.csv())));
    }
    kafka.send(messages);
  }

  List<Event> beforeCut(List<Event> events) {
    Set<String> lines = Set.copyOf(kafka.values(seen));
    return events.stream().filter(event -> lines.contains(OLD + "," + event.ms())).toList();
  }

  /** What that version wrote, apart from the results of the events that end the stream. */
  List<String> written(String version) {
    return kafka.values(out).stream()
        .filter(line -> line.startsWith(version + ",") && !line.contains("last"))
        .map(line -> line.substring(version.length() + 1))
        .toList();
  }

  static List<String> texts(Stream<Oracle.Result> results) {
    return results.map(Oracle.Result::text).sorted().toList();
  }

  void assertWritten(String version, Stream<Oracle.Result> expected) {
    List<String> texts = texts(expected);
    assertThat(texts).as("results of the " + version + " body").isNotEmpty();
    eventually(
        () ->
            assertThat(written(version).stream().sorted().toList())
                .as(version)
                .containsExactlyElementsOf(texts));
  }

  @AfterEach
  void nothingWasSkipped() {
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
        .extracting(event -> event.get("kind"))
        .isSubsetOf("CREATED", "STARTED", "CHANGED", "STOPPED");
  }
}
