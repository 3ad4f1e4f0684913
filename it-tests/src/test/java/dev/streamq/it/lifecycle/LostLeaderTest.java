package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.it.harness.Engine;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.cluster.RestCluster;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.highavailability.ClientHighAvailabilityServices;
import org.apache.flink.runtime.highavailability.HighAvailabilityServices;
import org.apache.flink.runtime.highavailability.HighAvailabilityServicesFactory;
import org.apache.flink.runtime.leaderretrieval.LeaderRetrievalService;
import org.apache.flink.runtime.leaderretrieval.StandaloneLeaderRetrievalService;
import org.junit.jupiter.api.Test;

class LostLeaderTest {
  private static final AtomicInteger OPENED = new AtomicInteger();
  private static final AtomicInteger CLOSED = new AtomicInteger();

  @Test
  void aClientThatHearsOfNoLeaderIsReplaced() {
    URI address = Engine.shared().flink().address();
    try (RestCluster cluster =
        new RestCluster(
            new Configuration()
                .set(RestOptions.ADDRESS, address.getHost())
                .set(RestOptions.PORT, address.getPort())
                .set(RestOptions.AWAIT_LEADER_TIMEOUT, Duration.ofMillis(500))
                .set(HighAvailabilityOptions.HA_MODE, FirstClientsHearNothing.class.getName()))) {
      assertThatThrownBy(cluster::liveJobs).isInstanceOf(ClusterUnreachableException.class);

      eventually(() -> assertThatCode(cluster::liveJobs).doesNotThrowAnyException());
      assertThat(OPENED).hasValue(3);
    }
    eventually(() -> assertThat(CLOSED).hasValue(3));
  }

  /** A real ZooKeeper client loses its watch only in a race, which a test cannot force. */
  public static final class FirstClientsHearNothing implements HighAvailabilityServicesFactory {
    @Override
    public HighAvailabilityServices createHAServices(Configuration config, Executor executor) {
      throw new UnsupportedOperationException();
    }

    @Override
    public ClientHighAvailabilityServices createClientHAServices(Configuration config) {
      String leader =
          OPENED.incrementAndGet() < 3 ? "" : Engine.shared().flink().address().toString();
      return new ClientHighAvailabilityServices() {
        @Override
        public LeaderRetrievalService getClusterRestEndpointLeaderRetriever() {
          return new StandaloneLeaderRetrievalService(
              leader, HighAvailabilityServices.DEFAULT_LEADER_ID);
        }

        @Override
        public void close() {
          CLOSED.incrementAndGet();
        }
      };
    }
  }
}
