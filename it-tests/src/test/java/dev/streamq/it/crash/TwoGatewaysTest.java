package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Postgres;
import dev.streamq.it.harness.Proxy;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Web;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Two of Flink's gateways on one PostgreSQL, and a cluster that has Flink's own Kafka connector
 * beside ours.
 */
@Tag("postgres")
class TwoGatewaysTest {
  private final Kafka kafka = Kafka.shared();
  private final Path directory = Workspace.newDirectory("two-gateways");
  private final Proxy toDatabase = new Proxy(Postgres.shared().port());
  private final String[] options = {
    "registry=" + Postgres.shared().newSchema(toDatabase),
    "state-dir=" + directory.resolve("state"),
    "lease-timeout=6s",
    "slot-timeout=3s"
  };
  private final int[] ports = {Ports.free(), Ports.free()};
  private final AtomicInteger mostJobs = new AtomicInteger();
  private final AtomicInteger listings = new AtomicInteger();
  private int sent;

  @Test
  void eitherServesStatementsAndTheOtherTakesOver() {
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    try (toDatabase;
        FlinkProcesses cluster =
            new FlinkProcesses(
                directory,
                1,
                2,
                "streamq.kafka: " + kafka.address(),
                FlinkProcesses.kafkaConnector(),
                null);
        Child one = cluster.startGateway(ports[0], options);
        Child other = cluster.startGateway(ports[1], options)) {
      List<Child> gateways = List.of(one, other);
      List<Sql> sessions =
          List.of(FlinkProcesses.connect(one, ports[0]), FlinkProcesses.connect(other, ports[1]));
      cluster.awaitReady();
      watcher.scheduleWithFixedDelay(() -> count(cluster), 0, 50, TimeUnit.MILLISECONDS);
      eventually(() -> assertThat(reconciles(0)).isNotEqualTo(reconciles(1)));
      int first = reconciles(0) ? 0 : 1;
      int second = 1 - first;

      statementsWorkOnTheStandby(sessions.get(second), sessions.get(first));

      gateways.get(first).signal("STOP");
      sessions.get(second).run("ALTER STREAMING QUERY two SET (PARALLELISM = 2)");
      assertThat(reconciles(second)).isTrue();
      gateways.get(first).signal("CONT");
      eventually(() -> assertThat(reconciles(first)).isFalse());
      sessions.get(first).run("ALTER STREAMING QUERY two SET (PARALLELISM = 1)");
      delivers();

      gateways.get(second).close();
      cluster.flink().liveJobs("two").forEach(cluster.flink()::cancel);
      delivers();
      assertThat(reconciles(first)).isTrue();

      toDatabase.cut();
      eventually(() -> assertThat(reconciles(first)).as("without a lease").isFalse());
      toDatabase.heal();
      eventually(() -> assertThat(reconciles(first)).isTrue());

      assertThat(sessions.get(first).run("DROP STREAMING QUERY two"))
          .extracting("offset")
          .containsExactly("3");
    } finally {
      watcher.shutdownNow();
    }
    assertThat(listings).hasValueGreaterThan(20);
    assertThat(mostJobs).as("live jobs at one time").hasValue(1);
  }

  private void statementsWorkOnTheStandby(Sql standby, Sql holder) {
    holder.run(
        "CREATE TOPIC two_in; CREATE TOPIC two_out; CREATE TABLE two_out (v STRING) WITH ('connector' = 'kafka', 'topic' = 'two_out', 'format' = 'raw')");
    String create =
        "CREATE STREAMING QUERY two WITH ("
            + OFTEN
            + ", "
            + EXACTLY_ONCE
            + "%s) AS DO BEGIN INSERT INTO two_out SELECT Data AS v FROM two_in END DO";
    assertThat(standby.error(create.formatted(", PARALLELISM = 3")))
        .contains("was not created", "no free slots");
    standby.run(create.formatted(""));
    assertThat(standby.run("SHOW TABLES")).hasSize(1);
    assertThat(standby.show("two")).containsEntry("status", "RUNNING");
    assertThat(holder.show("two")).containsEntry("status", "RUNNING");
    delivers();
  }

  private void delivers() {
    kafka.send("two_in", Integer.toString(++sent));
    eventually(() -> assertThat(kafka.values("two_out")).isEqualTo(Kafka.numbers(1, sent)));
  }

  private boolean reconciles(int gateway) {
    return new Web(URI.create("http://" + Ports.HOST + ":" + ports[gateway]))
        .get("/metrics")
        .body()
        .contains("\nstreamq_gateway_reconciles 1");
  }

  private void count(FlinkProcesses cluster) {
    mostJobs.accumulateAndGet(cluster.flink().liveJobs("two").size(), Math::max);
    listings.incrementAndGet();
  }
}
