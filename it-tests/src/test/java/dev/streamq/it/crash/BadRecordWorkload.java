package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.TestBed;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The chaos run's query whose input has bad messages, and is now and then overtaken by retention.
 */
final class BadRecordWorkload {
  static final String QUERY = "sifting";
  private static final int PARTITIONS = 2;

  private final TestBed system;
  private final Kafka kafka;
  private final Load load;

  BadRecordWorkload(TestBed system, Kafka kafka, String options) {
    this.system = system;
    this.kafka = kafka;
    kafka.create("dirty", PARTITIONS);
    List.of("clean", "dead").forEach(topic -> kafka.create(topic, 1));
    system.run(
        "CREATE STREAMING QUERY "
            + QUERY
            + " WITH ("
            + options
            + ", ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = 'dead') AS "
            + body(false));
    load =
        new Load(
            kafka,
            "dirty",
            PARTITIONS,
            200,
            millis ->
                millis % 13 == 0
                    ? "junk," + millis + "x"
                    : (millis % 17 == 0 ? "bad," : "good,") + millis);
  }

  /**
   * With {@code twice} it has one more write, and so is another plan, which takes the offsets over.
   */
  static String body(boolean twice) {
    String rows = " FROM dirty WITH (FORMAT = csv, SCHEMA (k String, ms Int64))";
    return "DO BEGIN INSERT INTO clean SELECT Unwrap(IF(k = 'good', k)) || ',' || CAST(ms AS String)"
        + rows
        + ";"
        + (twice ? " INSERT INTO clean SELECT k" + rows + " WHERE ms < 0;" : "")
        + " END DO";
  }

  /** Removes messages that the query has yet to read. */
  void overtake() {
    system.run("ALTER STREAMING QUERY " + QUERY + " SET (RUN = FALSE)");
    eventually(
        () ->
            assertThat(system.run("DESCRIBE STREAMING QUERY " + QUERY).get(0).get("lag"))
                .isNotNull()
                .isNotEqualTo("0"));
    kafka.expireBelow(
        "dirty",
        0,
        Long.parseLong(system.run("DESCRIBE STREAMING QUERY " + QUERY).get(0).get("end_offset")));
    system.run("ALTER STREAMING QUERY " + QUERY + " SET (RUN = TRUE)");
  }

  void endLoad() throws InterruptedException {
    load.close();
  }

  /** Returns what it has counted. */
  Map<String, Integer> check() {
    List<Map<String, String>> events = system.run("SHOW STREAMING QUERY EVENTS " + QUERY);
    List<Checker.Range> lost = ranges(events, "DATA_LOSS");
    List<Checker.Range> bad = ranges(events, "BAD_RECORD");
    List<Checker.Message> input = load.acknowledged();
    assertThat(lost).isNotEmpty();
    eventually(
        () ->
            assertThat(
                    Checker.unaccounted(input, kafka.values("clean"), kafka.values("dead"), lost))
                .isEmpty());
    Set<String> dead = Set.copyOf(kafka.values("dead"));
    assertThat(dead).isNotEmpty().noneMatch(letter -> letter.startsWith("good"));
    assertThat(input)
        .filteredOn(message -> dead.contains(message.value()))
        .allMatch(message -> bad.stream().anyMatch(range -> range.holds(message)));
    assertThat(count(events, "BAD_RECORD")).as("bad records in the events").isEqualTo(dead.size());
    return Map.of("dead letters", dead.size(), "expired", count(events, "DATA_LOSS"));
  }

  static int count(List<Map<String, String>> events, String kind) {
    return events.stream()
        .filter(event -> event.get("kind").equals(kind))
        .mapToInt(event -> Integer.parseInt(event.get("count")))
        .sum();
  }

  private static List<Checker.Range> ranges(List<Map<String, String>> events, String kind) {
    return events.stream()
        .filter(event -> event.get("kind").equals(kind))
        .map(
            event ->
                new Checker.Range(
                    Integer.parseInt(event.get("partition")),
                    Long.parseLong(event.get("first_offset")),
                    Long.parseLong(event.get("last_offset"))))
        .toList();
  }
}
