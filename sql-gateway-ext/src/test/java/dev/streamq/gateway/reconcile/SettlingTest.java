package dev.streamq.gateway.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettlingTest {
  private static final KafkaCluster NEEDED = KafkaCluster.of(null);
  private static final KafkaCluster LEFT = KafkaCluster.of("former");
  private static final long LIMIT = Timeouts.SETTLE_LIMIT.toMillis();

  private static OpenTransactions failingFor(long millis) {
    return new OpenTransactions(
        List.of(NEEDED, LEFT), 1, Queries.RESTORED, false, Queries.NOW, Queries.NOW + millis);
  }

  @Test
  void onlyASilentClusterThatTheQueryHasLeftIsGivenUp() {
    Query query = Queries.query("idle");

    assertThat(Settling.clustersToAsk(query, failingFor(LIMIT - 1))).containsExactly(NEEDED, LEFT);
    assertThat(Settling.clustersToAsk(query, failingFor(LIMIT))).containsExactly(NEEDED);
  }

  @ParameterizedTest
  @CsvSource({"idle, 0, true", "dropped, -1, true", "dropped, 0, false"})
  void onlyADroppedQueryStopsTrying(String words, long pastLimit, boolean triesAgain) {
    Query next =
        Settling.failed(
            Queries.query(words),
            failingFor(LIMIT + pastLimit),
            "Kafka is silent.",
            Queries.NOW + LIMIT);

    assertThat(next.execution().transactions() != null).isEqualTo(triesAgain);
  }
}
