package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Postgres;
import dev.streamq.it.harness.Workspace;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.parser.ScriptStatement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each of Nexmark's queries runs as a body, and takes a filter on its input without FORCE unless it
 * goes by the clock.
 */
@Tag("postgres")
@Tag("replays")
class NexmarkTest extends EngineTest {
  private static final String TIME =
      ", ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), arrival AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '4' SECOND";
  private static final int BY_THE_CLOCK = 12;
  private static final int TO_FILES = 10;
  private static final Set<Integer> IN_SHORT_RUN = Set.of(5, 7, 9, BY_THE_CLOCK);

  static Stream<Arguments> queries() throws IOException {
    List<ScriptStatement> all =
        Script.split(
            Files.readString(Workspace.ROOT.resolve("it-tests/src/test/resources/nexmark.sql")));
    assertThat(all).hasSize(23);
    return IntStream.range(0, all.size())
        .filter(number -> Workspace.LONG_RUN || IN_SHORT_RUN.contains(number))
        .mapToObj(number -> arguments(number, all.get(number).text()));
  }

  @ParameterizedTest(name = "q{0}")
  @MethodSource("queries")
  void runsAndTakesAFilter(int number, String body) {
    Path files = Workspace.newDirectory(in);
    define(files);
    sql.run(views("TRUE") + create(OFTEN, body));
    send(0);
    eventually(
        () ->
            assertThat(
                    number == TO_FILES ? Workspace.below(files).size() : kafka.values(out).size())
                .isPositive());
    sql.awaitCheckpointed("$q");

    String alter = views("ms <> 5") + "ALTER STREAMING QUERY $q AS " + body;
    if (number == BY_THE_CLOCK) {
      sql.run(views("ms <> 5"));
      assertThat(sql.error("ALTER STREAMING QUERY $q AS " + body))
          .contains("would lose state", "window aggregate");
      return;
    }
    sql.run(alter);
    int before = number == TO_FILES ? Workspace.below(files).size() : kafka.values(out).size();
    send(1);

    eventually(
        () ->
            assertThat(
                    number == TO_FILES ? Workspace.below(files).size() : kafka.values(out).size())
                .isGreaterThan(before));
    sql.awaitCheckpointed("$q");
    assertThat(sql.run("SHOW STREAMING QUERY EVENTS $q"))
        .extracting("kind")
        .containsOnly("CREATED", "STARTED", "CHANGED", "STOPPED");
  }

  private void define(Path files) {
    Postgres.shared()
        .sql(
            sql.expand(
                "CREATE TABLE $side (id bigint PRIMARY KEY, label text); INSERT INTO $side VALUES (0, 'even'), (1, 'odd')"));
    sql.run(
        table(
                "bids",
                "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING" + TIME,
                in,
                "csv")
            + table(
                "auctions",
                "id BIGINT, seller BIGINT, category INT, expires BIGINT" + TIME,
                topic("$auctions", 1),
                "csv")
            + table(
                "person",
                "id BIGINT, name STRING, city STRING, region STRING" + TIME,
                topic("$people", 1),
                "csv")
            + table("results", "line STRING", out, "raw")
            + table("changes", "line STRING", out, "debezium-json")
            + "CREATE TABLE side (id BIGINT PRIMARY KEY NOT ENFORCED, label STRING) "
            + Postgres.shared().options("$side")
            + ";"
            + "CREATE TABLE files (auction BIGINT, price BIGINT, dt STRING) PARTITIONED BY (dt) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"
            + files.toUri()
            + "');"
            + "CREATE FUNCTION shout AS '"
            + Functions.Shout.class.getName()
            + "'");
  }

  private static String table(String name, String columns, String topic, String format) {
    return "CREATE TABLE %s (%s) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = '%s');"
        .formatted(name, columns, topic, format);
  }

  private static String views(String filter) {
    return Stream.of("bid", "auction")
        .map(
            name ->
                "DROP VIEW IF EXISTS %1$s; CREATE VIEW %1$s AS SELECT * FROM %1$ss WHERE %2$s;"
                    .formatted(name, filter))
        .collect(joining());
  }

  /**
   * A minute of events, on a day of its own. Each person opens one auction, which gets three bids.
   */
  private void send(int day) {
    List<String> people = new ArrayList<>();
    List<String> auctions = new ArrayList<>();
    List<String> bids = new ArrayList<>();
    for (long id = 30L * day; id < 30L * day + 30; id++) {
      long ms = Duration.ofDays(day + 1L).toMillis() + 2000 * id;
      people.add(id + ",name" + id + ",Portland,OR," + ms);
      auctions.add(id + "," + id + "," + id % 2 + "," + (ms + 9000) + "," + ms);
      for (int bid = 1; bid <= 3; bid++) {
        bids.add(
            id + "," + (id + bid) + "," + (id + 20 * bid) + ",app,/a/b?channel=7," + (ms + bid));
      }
    }
    kafka.send(sql.expand("$people"), 0, people);
    kafka.send(sql.expand("$auctions"), 0, auctions);
    kafka.send(in, 0, bids);
  }
}
