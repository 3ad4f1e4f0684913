package dev.streamq.it.bench;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COPY;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Deployment;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How long CREATE, DROP, SHOW and the loss of a TaskManager take. It prints its figures and judges
 * none.
 */
@Tag("bench")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class LifecycleBenchmarkTest {
  private static final int WARM_UP = 5;
  private static final int ROUNDS = 20;
  private static final int KILLS = 3;
  private static final int QUERIES = 50;

  @Test
  void createAndDrop() {
    try (UpProcess up =
            new UpProcess(
                Workspace.newDirectory("bench-up"), "--flink-port", "0", "--kafka-port", "0");
        Sql sql = up.connect()) {
      sql.run("CREATE TOPIC $in; CREATE TOPIC $out;" + TABLES);
      for (String body : List.of(COUNT, COPY)) {
        List<Long> creates = new ArrayList<>();
        List<Long> drops = new ArrayList<>();
        for (int round = 0; round < WARM_UP + ROUNDS; round++) {
          creates.add(millis(() -> sql.run("CREATE STREAMING QUERY $q AS " + body)));
          assertThat(sql.show("$q")).containsEntry("status", "RUNNING");
          drops.add(millis(() -> sql.run("DROP STREAMING QUERY $q")));
        }
        String kind = body.equals(COPY) ? "YQL copy" : "Flink SQL window";
        report("first CREATE, " + kind, creates.subList(0, 1));
        report("CREATE, " + kind, creates.subList(WARM_UP, creates.size()));
        report("DROP, " + kind, drops.subList(WARM_UP, drops.size()));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Deployment.QUICK_FAILURE_DETECTION})
  void resumeAfterATaskManagerIsKilled(String flinkSettings) {
    try (Deployment system = new Deployment("bench-kill", 1, flinkSettings);
        Kafka kafka = new Kafka(system.broker.address())) {
      system.run("CREATE TOPIC $in; CREATE TOPIC $out");
      List<Long> outages = new ArrayList<>();
      for (int round = 0; round < KILLS; round++) {
        // With only one TaskManager there, the job is sure to be on the one that gets killed.
        system.cluster.taskManager(1 - round % 2).close();
        eventually(() -> assertThat(system.cluster.flink().taskManagers()).isOne());
        system.run("CREATE STREAMING QUERY $q AS " + COPY);
        system.cluster.startTaskManager(1 - round % 2);
        system.cluster.awaitReady();
        Child busy = system.cluster.taskManager(round % 2);
        String message = "after kill " + round;
        outages.add(
            millis(
                () -> {
                  busy.close();
                  kafka.send("in", message);
                  eventually(() -> assertThat(kafka.values("out")).contains(message));
                }));
        system.run("DROP STREAMING QUERY $q");
        system.cluster.startTaskManager(round % 2);
        system.cluster.awaitReady();
      }
      report(
          "output after a kill, "
              + (flinkSettings.isEmpty()
                  ? "Flink's default heartbeats"
                  : flinkSettings.replace('\n', ' ')),
          outages);
    }
  }

  @Test
  void showFiftyQueries() {
    Path directory = Workspace.newDirectory("bench-show");
    try (BrokerProcess broker = new BrokerProcess(directory).awaitReady();
        UpProcess up = new UpProcess(directory, "--flink-port", "0", "--kafka", broker.address());
        Sql sql = up.connect()) {
      sql.run("CREATE TOPIC $out");
      for (int i = 0; i < QUERIES; i++) {
        sql.run(
            "CREATE TOPIC in%1$d WITH (min_active_partitions = 4); CREATE STREAMING QUERY q%1$d AS %2$s"
                .formatted(i, COPY.replace("$in", "in" + i)));
      }
      reportShow("broker up", sql, "0");
      broker.child().signal("STOP");
      reportShow("broker paused", sql, null);
      broker.close();
      reportShow("broker killed", sql, null);
    }
  }

  private static void reportShow(String when, Sql sql, String lag) {
    List<Long> times = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      times.add(
          millis(
              () ->
                  assertThat(sql.run("SHOW STREAMING QUERIES"))
                      .hasSize(QUERIES)
                      .allSatisfy(row -> assertThat(row).containsEntry("lag", lag))));
    }
    report("SHOW of " + QUERIES + " queries, " + when, times);
  }

  private static long millis(Runnable work) {
    long begun = System.nanoTime();
    work.run();
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begun);
  }

  private static void report(String what, List<Long> times) {
    List<Long> sorted = times.stream().sorted().toList();
    System.out.printf(
        "BENCH %s: median %d ms, worst %d ms, of %d%n",
        what, sorted.get(sorted.size() / 2), sorted.get(sorted.size() - 1), sorted.size());
  }
}
