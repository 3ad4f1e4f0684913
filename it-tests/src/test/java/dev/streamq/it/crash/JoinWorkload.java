package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.TestBed;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The chaos run's Flink SQL query: a join and a running total, over input with bad, late and future
 * rows.
 */
final class JoinWorkload {
  static final String QUERY = "joining";
  private static final int PARTITIONS = 2;

  /** Lower than that of the other inputs, since each replay of the total reads all of its topic. */
  private static final int PER_SECOND = 20;

  private static final long START = 10_000_000;
  private static final String LAST = "999999000";

  private static final String TABLES =
      """
      CREATE TABLE orders (k STRING, id BIGINT, ms BIGINT, amount STRING, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'kafka', 'topic' = 'orders', 'format' = 'csv');
      CREATE TABLE payments (id BIGINT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'kafka', 'topic' = 'payments', 'format' = 'csv');
      CREATE VIEW valid AS SELECT * FROM orders WHERE CAST(amount AS INT) > 0;
      CREATE TABLE paid (k STRING, id BIGINT, ms BIGINT, amount STRING, payment BIGINT)
        WITH ('connector' = 'kafka', 'topic' = 'paid', 'format' = 'csv');
      CREATE TABLE totals (k STRING PRIMARY KEY NOT ENFORCED, total INT, version INT)
        WITH ('connector' = 'upsert-kafka', 'topic' = 'totals', 'key.format' = 'raw', 'value.format' = 'csv');
      """;

  private static final String BODY =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO paid SELECT o.k, o.id, o.ms, o.amount, p.id FROM valid AS o LEFT JOIN payments AS p
          ON o.id = p.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '%d' SECOND;
        INSERT INTO totals SELECT k, SUM(CAST(amount AS INT)), %d FROM valid WHERE id > -%<d GROUP BY k;
      END""";

  private final TestBed system;
  private int version = 1;
  private final Kafka kafka;
  private final Load orders;
  private final Load payments;

  JoinWorkload(TestBed system, Kafka kafka, String options) {
    this.system = system;
    this.kafka = kafka;
    List.of("orders", "payments").forEach(topic -> kafka.create(topic, PARTITIONS));
    List.of("paid", "totals", "unpaid").forEach(topic -> kafka.create(topic, 1));
    system.run(
        TABLES
            + "CREATE STREAMING QUERY "
            + QUERY
            + " WITH ("
            + options
            + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = 'unpaid') AS "
            + BODY.formatted(1, version));
    orders = new Load(kafka, "orders", PARTITIONS, PER_SECOND, JoinWorkload::order);
    payments = new Load(kafka, "payments", PARTITIONS, PER_SECOND, id -> id + "," + (START + id));
  }

  /** A change that needs a replay, and gives the same results. */
  String change() {
    version++;
    return "ALTER STREAMING QUERY "
        + QUERY
        + " SET (RUN = TRUE) AS "
        + BODY.formatted(1 + version % 2, version);
  }

  /** The key says what is wrong with it. */
  private static String order(long id) {
    if (id % 11 == 0) {
      return "junk," + id + ",soon,1";
    }
    if (id % 13 == 0) {
      return "bad," + id + "," + (START + id) + ",many";
    }
    if (id % 17 == 0) {
      return "late," + id + ",1,1";
    }
    return id % 19 == 0
        ? "future," + id + ",4070908800000,1"
        : "good" + id % 3 + "," + id + "," + (START + id) + "," + (1 + id % 5);
  }

  /** Ends with messages that move the watermark past all others. */
  void endLoad() throws InterruptedException {
    orders.close();
    payments.close();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      kafka.send("orders", partition, List.of("last,0," + LAST + ",0"));
      kafka.send("payments", partition, List.of("0," + LAST));
    }
  }

  /** Returns what it has counted. */
  Map<String, Integer> check() {
    List<Checker.Message> input = orders.acknowledged();
    eventually(
        () ->
            assertThat(
                    Checker.unaccounted(
                        input,
                        kafka.values("paid").stream()
                            .map(row -> row.substring(0, row.lastIndexOf(',')))
                            .toList(),
                        kafka.values("unpaid"),
                        List.of()))
                .isEmpty());
    Set<String> paidIds =
        payments.acknowledged().stream()
            .map(payment -> payment.value().split(",")[0])
            .collect(toSet());
    assertThat(kafka.values("paid"))
        .filteredOn(row -> row.startsWith("good"))
        .as("orders that have a payment just if there was one")
        .allMatch(row -> row.endsWith(",") != paidIds.contains(row.split(",")[1]));
    List<String> dead = kafka.values("unpaid");
    assertThat(dead)
        .extracting(letter -> letter.split(",")[0])
        .containsOnly("junk", "bad", "late", "future");
    List<Map<String, String>> events = system.run("SHOW STREAMING QUERY EVENTS " + QUERY);
    int late = (int) dead.stream().filter(letter -> letter.startsWith("late")).count();
    assertThat(BadRecordWorkload.count(events, "LATE"))
        .as("late rows in the events")
        .isEqualTo(late);
    assertThat(BadRecordWorkload.count(events, "BAD_RECORD"))
        .as("bad records in the events")
        .isEqualTo(dead.size() - late);
    assertThat(lastTotals())
        .isEqualTo(
            input.stream()
                .map(message -> message.value().split(","))
                .filter(fields -> !fields[0].equals("junk") && !fields[0].equals("bad"))
                .collect(
                    toMap(
                        fields -> fields[0], fields -> Integer.valueOf(fields[3]), Integer::sum)));
    assertThat(Checker.repeated(kafka.values("totals"))).isEmpty();
    return Map.of(
        "orders joined",
        kafka.values("paid").size(),
        "orders late",
        late,
        "orders bad or from the future",
        dead.size() - late);
  }

  private Map<String, Integer> lastTotals() {
    return kafka.values("totals").stream()
        .map(row -> row.split(","))
        .collect(
            toMap(
                fields -> fields[0],
                fields -> Integer.valueOf(fields[1]),
                (earlier, later) -> later));
  }
}
