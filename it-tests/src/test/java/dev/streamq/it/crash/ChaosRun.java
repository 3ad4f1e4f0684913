package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.HOP_COUNT;
import static dev.streamq.it.harness.Queries.TABLES;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.streamq.error.StreamQException;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.TestBed;
import dev.streamq.it.harness.Workspace;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Strikes a test bed with faults while queries run and change, and then compares their output with
 * their input.
 */
abstract class ChaosRun {
  private static final long SEED = Long.getLong("streamq.seed", 1);
  static final int FAULTS = Integer.getInteger("streamq.faults", Workspace.LONG_RUN ? 100 : 0);
  private static final int PARTITIONS = 2;
  private static final List<String> QUERIES =
      List.of(
          "at_least",
          "exactly",
          "counted",
          "recounted",
          "hopped",
          BadRecordWorkload.QUERY,
          JoinWorkload.QUERY,
          ChangingWindows.QUERY);

  /**
   * A producer that waits out the broker's absence would make rows late that the checker expects to
   * count.
   */
  private static final String NEVER_IDLE = "'table.exec.source.idle-timeout' = '1 d', ";

  private static final Executor OWN_THREAD = task -> new Thread(task).start();

  private final Random random = new Random(SEED);
  private final Map<String, Integer> tally = new ConcurrentSkipListMap<>();
  private final Queue<String> doubles = new ConcurrentLinkedQueue<>();
  private int replays;
  private int rounds;
  private TestBed system;
  private Kafka kafka;
  private BadRecordWorkload sifting;
  private ChangingWindows reshaping;
  private JoinWorkload joining;

  /** The shortest checkpoint interval, in seconds, that the bed can keep up for all the queries. */
  abstract int interval();

  /** The most faults between one full recovery and the next. */
  abstract int mostFaultsInARound();

  abstract TestBed newBed(int slotsEach) throws Exception;

  @BeforeEach
  void deploy() throws Exception {
    system = newBed(10);
    kafka = new Kafka(system.kafkaAddress());
    kafka.create("in", PARTITIONS);
    List.of("out", "out_recounted", "hops", "out_at_least", "out_exactly")
        .forEach(topic -> kafka.create(topic, 1));
    // Flink's back-off would otherwise climb to a minute, since the faults never let up.
    String options =
        "CHECKPOINT_INTERVAL = 'PT"
            + interval()
            + "S',  'restart-strategy.exponential-delay.max-backoff' = '2 s'";
    system.run(
        TABLES
            + "CREATE STREAMING QUERY at_least WITH ("
            + options
            + ") AS "
            + copyTo("at_least", false)
            + "; CREATE STREAMING QUERY exactly WITH ("
            + options
            + ", "
            + EXACTLY_ONCE
            + ") AS "
            + copyTo("exactly", false)
            + "; CREATE STREAMING QUERY counted WITH ("
            + NEVER_IDLE
            + options
            + ", "
            + EXACTLY_ONCE
            + ") AS "
            + COUNT
            + "; CREATE STREAMING QUERY recounted WITH ("
            + NEVER_IDLE
            + options
            + ") AS "
            + counting("recounted")
            + "; CREATE STREAMING QUERY hopped WITH ('streamq.window.cache-size' = '2 kb', "
            + options
            + ", "
            + EXACTLY_ONCE
            + ") AS "
            + HOP_COUNT);
    reshaping = new ChangingWindows(system, kafka, options + ", " + EXACTLY_ONCE, random);
    sifting = new BadRecordWorkload(system, kafka, options + ", " + EXACTLY_ONCE);
    joining = new JoinWorkload(system, kafka, NEVER_IDLE + options + ", " + EXACTLY_ONCE);
  }

  @AfterEach
  void tearDown() {
    kafka.close();
    system.close();
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void nothingIsLostOrRepeated() throws Exception {
    long begun = System.nanoTime();
    ScheduledExecutorService watcher = Executors.newScheduledThreadPool(2);
    watcher.scheduleWithFixedDelay(this::revive, 1, 1, TimeUnit.SECONDS);
    watcher.scheduleWithFixedDelay(this::lookForDoubleJobs, 0, 250, TimeUnit.MILLISECONDS);
    Load load = new Load(kafka, "in", PARTITIONS, 200, millis -> "k" + millis % 5 + "," + millis);
    try (load) {
      List<TestBed.Fault> faults = faults();
      while (!faults.isEmpty()) {
        List<TestBed.Fault> round =
            faults.subList(0, Math.min(faults.size(), 1 + random.nextInt(mostFaultsInARound())));
        strikeDuringAlters(round);
        if (round.stream().anyMatch(fault -> fault.name().equals("kill a gateway"))) {
          sifting.overtake();
        }
        round.clear();
      }
      // The faults may have cut off all such statements before they were recorded.
      system.run(joining.change());
    } finally {
      sifting.endLoad();
      joining.endLoad();
      watcher.shutdownNow();
    }
    QUERIES.forEach(query -> system.run("ALTER STREAMING QUERY " + query + " SET (RUN = TRUE)"));
    system.run(reshape());
    check(load.acknowledged().stream().map(Checker.Message::value).toList());
    System.out.printf(
        "Chaos, seed %d, %d s: %s%n",
        SEED, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - begun), tally);
  }

  /** Each kind once, and then as many more as were asked for. */
  private List<TestBed.Fault> faults() {
    List<TestBed.Fault> kinds = system.faults();
    List<TestBed.Fault> faults = new ArrayList<>(kinds);
    while (faults.size() < FAULTS) {
      faults.add(kinds.get(random.nextInt(kinds.size())));
    }
    Collections.shuffle(faults, random);
    return faults;
  }

  /** The faults of each target follow one another, and overlap with those of the others. */
  private void strikeDuringAlters(List<TestBed.Fault> faults) {
    List<String> alters = Stream.concat(Stream.of(randomAlter()), replaysOf(rounds++)).toList();
    log("round of " + faults.size() + " during " + alters.stream().map(ChaosRun::head).toList());
    List<CompletableFuture<Integer>> statements = alters.stream().map(this::runAside).toList();
    faults.stream()
        .collect(groupingBy(TestBed.Fault::target, TreeMap::new, toList()))
        .values()
        .stream()
        .map(series -> strikeAside(series, new Random(random.nextLong()), faults.size()))
        .toList()
        .forEach(CompletableFuture::join);
    log("faults over");
    statements.forEach(CompletableFuture::join);
    log("statements over");

    eventually(
        () ->
            assertThat(show())
                .hasSize(QUERIES.size())
                .allSatisfy(
                    row -> {
                      assertThat(row.get("status")).as("%s", row).isIn("RUNNING", "STOPPED");
                      assertThat(row).containsEntry("pending_revision", null);
                    }));
  }

  private CompletableFuture<Void> strikeAside(List<TestBed.Fault> series, Random own, int inRound) {
    return CompletableFuture.runAsync(
        ThrowingRunnable.unchecked(
            () -> {
              for (TestBed.Fault fault : series) {
                // Not a wait: the delay picks the step of an ALTER or a recovery that the fault
                // hits.
                Thread.sleep(own.nextInt(1500 + 1000 * inRound / series.size()));
                log(fault.name());
                fault.strike().accept(own);
                tally.merge(fault.name(), 1, Integer::sum);
              }
            }),
        OWN_THREAD);
  }

  private static String head(String script) {
    return script.substring(script.lastIndexOf("ALTER")).replaceAll("(?s) AS .*", " AS ...");
  }

  private static void log(String step) {
    System.out.println(LocalTime.now().truncatedTo(ChronoUnit.SECONDS) + " " + step);
  }

  private void revive() {
    system
        .revive()
        .forEach(
            name -> {
              log(name + " ended by itself");
              tally.merge(name + " ended by itself", 1, Integer::sum);
            });
  }

  private List<Map<String, String>> show() {
    try {
      return system.run("SHOW STREAMING QUERIES");
    } catch (StreamQException e) {
      throw new AssertionError("The gateway has yet to recover", e);
    }
  }

  private CompletableFuture<Integer> runAside(String alter) {
    return CompletableFuture.supplyAsync(() -> system.run(alter), OWN_THREAD)
        .handle(
            (rows, failure) ->
                tally.merge(
                    failure == null ? "ALTERs done" : "ALTERs failed or cut off", 1, Integer::sum));
  }

  /**
   * A replay submits several jobs, each with its own jar. So the short run has one in every other
   * round only.
   */
  private Stream<String> replaysOf(int round) {
    if (FAULTS > 0) {
      return Stream.of(round % 2 == 0 ? reshape() : replayOfFlinkSql());
    }
    if (round % 2 == 0) {
      return Stream.empty();
    }
    return Stream.of(round % 4 == 1 ? reshape() : replayOfFlinkSql());
  }

  /** The windows are rebuilt under either guarantee, and so are the join and the total. */
  private String replayOfFlinkSql() {
    int turn = replays++ % 3;
    String query = turn == 0 ? "counted" : "recounted";
    return turn == 2
        ? joining.change()
        : TABLES + "ALTER STREAMING QUERY " + query + " SET (RUN = TRUE) AS " + counting(query);
  }

  /** A body that differs from the one before, and gives the same results. */
  private String counting(String query) {
    return COUNT
        .replace("GROUP BY", "WHERE ms > -" + (1 + replays) + " GROUP BY")
        .replace(
            "INTO counts",
            query.equals("counted")
                ? "INTO counts"
                : "INTO counts /*+ OPTIONS('topic' = 'out_recounted') */");
  }

  private String reshape() {
    return "ALTER STREAMING QUERY "
        + ChangingWindows.QUERY
        + " SET (PARALLELISM = "
        + (1 + random.nextInt(2))
        + ") AS "
        + reshaping.nextBody(random);
  }

  private String randomAlter() {
    String query = QUERIES.get(random.nextInt(QUERIES.indexOf(ChangingWindows.QUERY)));
    String alter = "ALTER STREAMING QUERY " + query;
    if (query.equals(BadRecordWorkload.QUERY) && random.nextBoolean()) {
      return alter + " SET (RUN = TRUE) AS " + BadRecordWorkload.body(random.nextBoolean());
    }
    return switch (random.nextInt(
        List.of("recounted", "hopped", BadRecordWorkload.QUERY, JoinWorkload.QUERY).contains(query)
            ? 3
            : 4)) {
      case 0 -> alter + " SET (RUN = FALSE); " + alter + " SET (RUN = TRUE)";
      case 1 ->
          alter
              + " SET (RUN = TRUE, CHECKPOINT_INTERVAL = 'PT"
              + (interval() + random.nextInt(3))
              + "S')";
      case 2 -> alter + " SET (RUN = TRUE, PARALLELISM = " + (1 + random.nextInt(2)) + ")";
      default ->
          query.equals("counted")
              ? TABLES
                  + alter
                  + " SET (RUN = TRUE, PARALLELISM = "
                  + (1 + random.nextInt(2))
                  + ") AS "
                  + COUNT.replace('\n', ' ')
              : "CREATE TABLE IF NOT EXISTS raw_in (v STRING) WITH ('connector' = 'topic', 'topic' = 'in', 'format' = 'raw');\n"
                  // The catalog keeps a table, so each query needs its own.
                  + "CREATE TABLE IF NOT EXISTS raw_"
                  + query
                  + " (v STRING) WITH ('connector' = 'kafka', 'topic' = 'out_"
                  + query
                  + "', 'format' = 'raw');\n"
                  + alter
                  + " SET (RUN = TRUE) AS "
                  + copyTo(query, random.nextBoolean());
    };
  }

  /**
   * Two different plans that do the same, so that going from one to the other must carry the
   * offsets over.
   */
  private static String copyTo(String query, boolean flinkSql) {
    return flinkSql
        ? "INSERT INTO raw_" + query + " SELECT v FROM raw_in"
        : "DO BEGIN INSERT INTO out_" + query + " SELECT * FROM `in` END DO";
  }

  private void lookForDoubleJobs() {
    try {
      List<JsonNode> live = system.flink().liveJobs().toList();
      for (String repeat :
          Checker.repeated(live.stream().map(job -> job.path("name").asText()).toList())) {
        doubles.add(repeat);
        log(
            repeat
                + " among "
                + live.stream()
                    .map(job -> job.path("jid").asText() + " " + job.path("state").asText())
                    .toList());
      }
      tally.merge("job listings checked", 1, Integer::sum);
    } catch (AssertionError e) {
      tally.merge("job listings unanswered", 1, Integer::sum);
    }
  }

  private void checkWindows(List<String> events) {
    eventually(
        () ->
            assertThat(Checker.exactlyOnce(Checker.windowCounts(events), kafka.values("out")))
                .as("seed %d", SEED)
                .isEmpty());
    eventually(
        () ->
            assertThat(Checker.exactlyOnce(Checker.hopCounts(events), kafka.values("hops")))
                .as("seed %d", SEED)
                .isEmpty());
    eventually(
        () ->
            assertThat(
                    Checker.atLeastOnce(
                        Checker.windowCounts(events), kafka.values("out_recounted")))
                .as("seed %d", SEED)
                .isEmpty());
    tally.put(
        "Flink SQL replays",
        (int)
            Stream.of("counted", "recounted", JoinWorkload.QUERY)
                .flatMap(query -> system.run("SHOW STREAMING QUERY EVENTS " + query).stream())
                .filter(event -> event.get("message").contains("is built again"))
                .count());
  }

  private void check(List<String> acknowledged) {
    assertThat(tally.getOrDefault("job listings checked", 0))
        .as("listings in which two jobs of one query would have shown")
        .isGreaterThan(Math.max(FAULTS, tally.getOrDefault("job listings unanswered", 0)));
    List<String> events = kafka.values("in");
    assertThat(events).isNotEmpty();
    assertThat(Checker.lost(acknowledged, events)).as("the broker's own record").isEmpty();
    IntStream.range(0, PARTITIONS)
        .forEach(
            partition -> kafka.send("in", partition, List.of("last" + partition + ",999999000")));
    List<String> input = kafka.values("in");

    eventually(
        () ->
            assertThat(system.run("SHOW STREAMING QUERIES"))
                .allSatisfy(
                    row ->
                        assertThat(row)
                            .containsEntry("status", "RUNNING")
                            .containsEntry("lag", "0"))
                .filteredOn(
                    row ->
                        !List.of(BadRecordWorkload.QUERY, JoinWorkload.QUERY)
                            .contains(row.get("name")))
                .extracting(row -> row.get("note"))
                .allMatch(
                    note -> note == null || note.matches("A window is open[^.]*\\.[^.]*\\.")));
    tally.putAll(sifting.check());
    tally.putAll(joining.check());
    tally.putAll(reshaping.check(events));
    checkWindows(events);
    assertThat(system.flink().liveJobs()).hasSize(QUERIES.size());
    QUERIES.forEach(query -> system.run("DROP STREAMING QUERY " + query));

    eventually(
        () ->
            assertThat(Checker.exactlyOnce(input, kafka.values("out_exactly")))
                .as("seed %d", SEED)
                .isEmpty());
    assertThat(Checker.atLeastOnce(input, kafka.values("out_at_least")))
        .as("seed %d", SEED)
        .isEmpty();
    assertThat(doubles).as("queries that had two jobs that write, or two warm-ups").isEmpty();
    assertThat(kafka.groups()).isEmpty();
    assertThat(kafka.openTransactions()).isEmpty();
    assertThat(system.flink().liveJobs()).isEmpty();
    eventually(() -> assertThat(system.stateFiles()).isEmpty());
    tally.putAll(
        Map.of(
            "messages",
            input.size(),
            "Flink SQL windows",
            kafka.values("out").size(),
            "YQL windows",
            kafka.values("hops").size(),
            "repeats under at least once",
            Checker.repeated(kafka.values("out_at_least")).size()));
  }
}
