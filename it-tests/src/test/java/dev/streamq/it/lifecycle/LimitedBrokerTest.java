package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.RARELY;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.transaction.IdPool;
import dev.streamq.it.harness.EditedBroker;
import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Kafka;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.transaction.TransactionIds;
import java.util.List;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Output to brokers that tell less than a stock one does. */
class LimitedBrokerTest extends EngineTest {
  private static final String COPY = "DO BEGIN INSERT INTO $s.$out SELECT * FROM $in END DO";

  private static EditedBroker broker;
  private static Kafka remote;

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new EditedBroker();
    remote = new Kafka(broker.address());
  }

  @AfterAll
  static void stopBroker() {
    remote.close();
    broker.close();
  }

  @BeforeEach
  void createOutput() {
    remote.create(out, 1);
    sql.run(
        "CREATE EXTERNAL DATA SOURCE $s WITH (SOURCE_TYPE = 'Kafka', LOCATION = '"
            + broker.address()
            + "')");
  }

  @Test
  void exactlyOnceIsRefusedWhereTransactionsCannotBeListed() {
    broker.edit(
        ApiVersionsResponseData.class,
        versions ->
            versions.apiKeys().removeIf(api -> api.apiKey() == ApiKeys.LIST_TRANSACTIONS.id));

    assertThat(sql.error(create(EXACTLY_ONCE, COPY)))
        .contains("Kafka 3.0", broker.address(), "at_least_once");
    assertCopies(OFTEN);
  }

  /** With no error, the answer just has no settings. */
  @ParameterizedTest
  @EnumSource(names = {"NONE", "INVALID_REQUEST", "POLICY_VIOLATION"})
  void settingsNeedNotBeTold(Errors error) {
    broker.edit(
        DescribeConfigsResponseData.class,
        answer ->
            answer
                .results()
                .forEach(result -> result.setErrorCode(error.code()).setConfigs(List.of())));

    assertCopies(OFTEN + ", " + EXACTLY_ONCE);
  }

  @Test
  void aTransactionThatTheListingOmitsIsAbortedToo() {
    broker.edit(
        ListTransactionsResponseData.class, listing -> listing.setTransactionStates(List.of()));
    sql.run(create(RARELY + ", " + EXACTLY_ONCE, COPY));
    String id = IdPool.of(new TransactionIds(JobIds.queryId(jobId()), 1).prefix(0), 1, 0).id(0);
    remote.leaveTransactionOpen(id, out);
    remote.send(out, "from another producer");
    assertThat(remote.values(out)).isEmpty();

    crash();

    eventually(() -> assertThat(remote.values(out)).containsExactly("from another producer"));
  }

  private void assertCopies(String options) {
    sql.run(create(options, COPY));
    kafka.send(in, "m");
    eventually(() -> assertThat(remote.values(out)).containsExactly("m"));
    assertThat(sql.show("$q")).containsEntry("restarts", "0");
  }
}
