package dev.streamq.standalone.embedded;

import dev.streamq.gateway.endpoint.GuardFactory;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** A JobManager with its web UI, and one TaskManager. */
final class EmbeddedFlink implements AutoCloseable {
  /** An unused slot costs nothing, and memory runs out long before these do. */
  private static final int SLOTS = 4096;

  /** A budget for window buffers, of which a job allocates only what it fills. */
  private static final MemorySize MANAGED_PER_SLOT = MemorySize.ofMebiBytes(32);

  private final MiniCluster cluster;

  /** {@code given} may change anything but where it listens. */
  EmbeddedFlink(int restPort, Configuration given) throws Exception {
    Configuration config = new Configuration();

    config.set(WebOptions.SUBMIT_ENABLE, false);
    config.set(WebOptions.REFRESH_INTERVAL, Duration.ofSeconds(1));
    // CREATE and ALTER wait until these show the job's first checkpoint.
    config.set(RestOptions.CACHE_CHECKPOINT_STATISTICS_TIMEOUT, Duration.ZERO);
    config.set(MetricOptions.METRIC_FETCHER_UPDATE_INTERVAL, Duration.ofSeconds(1));
    config.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MANAGED_PER_SLOT.multiply(SLOTS));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(128));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(128));
    config.set(TaskManagerOptions.MEMORY_SEGMENT_SIZE, MemorySize.parse("16kb"));
    // All queries share one RocksDB cache.
    config.setString("state.backend.rocksdb.memory.managed", "false");
    config.setString("state.backend.rocksdb.memory.fixed-per-tm", "512mb");
    config.addAll(given);
    config.set(RestOptions.ADDRESS, Ports.HOST);
    config.set(RestOptions.BIND_ADDRESS, Ports.HOST);
    config.set(RestOptions.BIND_PORT, Integer.toString(restPort));
    config.set(JobManagerOptions.BIND_HOST, Ports.HOST);
    config.set(TaskManagerOptions.BIND_HOST, Ports.HOST);
    config.set(TaskManagerOptions.HOST, Ports.HOST);
    GuardFactory.guard(config, null);
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(Ports.HOST)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
    cluster.start();
  }

  MiniCluster cluster() {
    return cluster;
  }

  @Override
  public void close() throws Exception {
    cluster.close();
  }
}
