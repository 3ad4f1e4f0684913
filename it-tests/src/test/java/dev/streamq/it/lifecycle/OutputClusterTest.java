package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Functions;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.EmbeddedBroker;
import dev.streamq.standalone.embedded.Ports;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Output to a broker that creates topics on demand, as a stock one does, and whose week of memory
 * lasts two seconds.
 */
class OutputClusterTest extends EngineTest {
  private static final String COPY = "DO BEGIN INSERT INTO $s.$out SELECT * FROM $in END DO";
  private static EmbeddedBroker broker;
  private static Kafka remote;

  @BeforeAll
  static void startBroker() throws Exception {
    broker =
        new EmbeddedBroker(
            Workspace.newDirectory("output-cluster"),
            Ports.free(),
            settings ->
                settings.putAll(
                    Map.of(
                        "auto.create.topics.enable",
                        "true",
                        "transactional.id.expiration.ms",
                        "2000",
                        "transaction.remove.expired.transaction.cleanup.interval.ms",
                        "200",
                        "transaction.abort.timed.out.transaction.cleanup.interval.ms",
                        "200")));
    remote = new Kafka(broker.address());
  }

  @AfterAll
  static void stopBroker() {
    remote.close();
    broker.close();
  }

  @BeforeEach
  void createOutput() {
    remote.create(out, 4);
    sql.run(
        "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + broker.address()
            + "', 'properties.transaction.timeout.ms' = '4000')");
  }

  @Test
  void exactlyOnceStartsAfterItsIdsAreForgottenAndOnAnotherCluster() {
    sql.run(create("CHECKPOINT_INTERVAL = 'PT2S', " + EXACTLY_ONCE, COPY));
    writeAndStop("1", remote);
    eventually(() -> assertThat(remote.transactionalIds()).isEmpty());

    start();
    writeAndStop("2", remote);
    sql.run("ALTER EXTERNAL DATA SOURCE $s SET (LOCATION = '" + kafka.address() + "')");
    start();
    writeAndStop("3", kafka);

    assertThat(remote.values(out)).containsExactlyInAnyOrder("1", "2");
    awaitOutput("3");
    assertThat(events("WENT_BACK")).isEmpty();
  }

  @Test
  void outputThatTimedOutIsWrittenAgain() {
    sql.run(
        "CREATE FUNCTION held AS '"
            + Functions.HeldByValue.class.getName()
            + "';"
            + create(
                "CHECKPOINT_INTERVAL = 'PT2S', " + EXACTLY_ONCE,
                "DO BEGIN INSERT INTO $s.$out SELECT held(CAST(Data AS Utf8)) FROM $in END DO"));

    try (Functions.Hold outage = new Functions.Hold("outage")) {
      kafka.send(in, "before", "outage");
      outage.awaitReached();
      eventually(() -> assertThat(remote.uncommittedValues(out)).containsExactly("before"));
      eventually(() -> assertThat(remote.openTransactions()).isEmpty());
    }

    eventually(() -> assertThat(remote.values(out)).containsExactlyInAnyOrder("before", "outage"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once"})
  void aDeletedTopicIsWaitedForAndItsOutputReportedAsGone(String guarantee) {
    sql.run(create(OFTEN + ", DELIVERY_GUARANTEE = '" + guarantee + "'", COPY));
    kafka.send(in, "old");
    sql.awaitCheckpointed("$q");
    eventually(() -> assertThat(remote.values(out)).containsExactly("old"));

    remote.delete(out);
    kafka.send(in, "new");
    eventually(
        () ->
            assertThat(events("FAILURE"))
                .extracting("message")
                .asString()
                .contains("'" + out + "' was deleted", "'" + out + "' does not exist"));
    assertThat(remote.topics()).doesNotContain(out);

    remote.create(out, 4);
    eventually(() -> assertThat(remote.values(out)).containsExactly("new"));
    eventually(
        () ->
            assertThat(events("OUTPUT_GONE"))
                .singleElement()
                .extracting("message")
                .asString()
                .contains(out, "created again"));
  }

  private void writeAndStop(String message, Kafka target) {
    kafka.send(in, message);
    eventually(() -> assertThat(target.uncommittedValues(out)).contains(message));
    stop();
  }
}
