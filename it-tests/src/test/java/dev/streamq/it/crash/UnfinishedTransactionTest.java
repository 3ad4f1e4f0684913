package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.connector.transaction.TransactionAdmin;
import dev.streamq.it.harness.BrokerCluster;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A transaction that Kafka cannot finish, because a partition that it wrote to is offline. */
@Tag("production")
class UnfinishedTransactionTest {
  private static final String ID = "held-up";
  private static final int ONLY_REPLICA = 2;

  @Test
  void isNamedAsTheReasonToWait() throws Exception {
    try (BrokerCluster brokers =
            new BrokerCluster(Workspace.newDirectory("unfinished")).awaitReady();
        Kafka kafka = new Kafka(brokers.address());
        TransactionAdmin transactions =
            new TransactionAdmin(Map.of("bootstrap.servers", brokers.address()))) {
      kafka.ask(
          client ->
              client
                  .createTopics(List.of(new NewTopic("out", Map.of(0, List.of(ONLY_REPLICA)))))
                  .all());
      kafka.leaveTransactionOpen(ID, "out");
      brokers.broker(ONLY_REPLICA).close();

      eventually(
          () ->
              assertThatThrownBy(() -> transactions.fence(List.of(ID)))
                  .hasMessageContainingAll("yet to finish the transaction " + ID, "PrepareAbort"));

      brokers.start(ONLY_REPLICA);
      eventually(
          () -> assertThatCode(() -> transactions.fence(List.of(ID))).doesNotThrowAnyException());
    }
  }
}
