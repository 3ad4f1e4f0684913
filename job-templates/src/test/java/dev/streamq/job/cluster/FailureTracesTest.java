package dev.streamq.job.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.connector.failure.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureTracesTest {
  private static Failure read(String causes) {
    return FailureTraces.read(
        String.join(": it broke\n\tat A.b(A.java:1)\nCaused by: ", causes.split(" "))
            + ": it broke",
        "Join[4] -> Calc[5] (1/2) - execution #0",
        "job");
  }

  @ParameterizedTest
  @CsvSource({
    "java.lang.NullPointerException, FAULT",
    "java.io.IOException java.lang.ArithmeticException, FAULT",
    "java.lang.OutOfMemoryError, FAULT",
    "java.lang.RuntimeException java.sql.SQLSyntaxErrorException, FAULT",
    "org.apache.flink.util.FlinkRuntimeException dev.streamq.shaded.kafka.common.errors.TopicAuthorizationException, FAULT",
    "org.postgresql.util.PSQLException, OTHER",
    "java.net.ConnectException java.lang.IllegalStateException, OTHER",
    "com.example.StoreUnavailableException, OTHER",
    "org.apache.kafka.common.errors.NotEnoughReplicasException, OTHER",
    "org.apache.kafka.common.errors.SaslAuthenticationException, OTHER",
    "dev.streamq.connector.admin.BrokerException, OTHER",
    "java.lang.RuntimeException java.io.IOException, OTHER",
    "org.apache.flink.runtime.io.network.netty.exception.RemoteTransportException, OTHER",
    "org.apache.flink.util.FlinkException, OTHER",
    "org.rocksdb.RocksDBException, OTHER"
  })
  void anOutageIsNeverAFault(String causes, Failure.Kind kind) {
    assertThat(read(causes).kind()).isEqualTo(kind);
  }

  @Test
  void aFaultNamesItsOperatorsAndNotItsSubtask() {
    assertThat(read("java.lang.IllegalStateException").message())
        .isEqualTo("'Join[4] -> Calc[5]' has failed: it broke");
  }
}
