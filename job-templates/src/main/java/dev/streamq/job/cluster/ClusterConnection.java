package dev.streamq.job.cluster;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.ClusterDescriptor;
import org.apache.flink.client.deployment.ClusterRetrieveException;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds Flink's REST client, and replaces one that finds no leading JobManager. After its ZooKeeper
 * session has expired several times, a client may never hear of a leader again.
 */
final class ClusterConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterConnection.class);

  private final Configuration config;
  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private volatile RestClusterClient<?> client;
  private long openedAt = System.nanoTime();
  private boolean closed;

  ClusterConnection(Configuration flink) {
    config = new Configuration(flink);
    if (!config.contains(DeploymentOptions.TARGET)) {
      config.set(DeploymentOptions.TARGET, "remote");
    }
    // Callers decide whether to try again; a hidden retry would only delay the news.
    config.set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
    client = open(config, loader);
  }

  RestClusterClient<?> client() {
    return client;
  }

  /** Call it when a request has waited in vain for the address of a leader. */
  synchronized void foundNoLeader() {
    // A client younger than that wait cannot be the one that failed.
    long wait = config.get(RestOptions.AWAIT_LEADER_TIMEOUT).toNanos();
    if (closed || System.nanoTime() - openedAt < wait) {
      return;
    }
    openedAt = System.nanoTime();
    RestClusterClient<?> old = client;
    try {
      client = open(config, loader);
      // Closing waits for ZooKeeper, which may be away.
      var unused = CompletableFuture.runAsync(old::close);
    } catch (StreamQException e) {
      LOG.warn("Cannot open a new connection to Flink, and will try again", e);
    }
  }

  private static RestClusterClient<?> open(Configuration config, ClassLoader loader) {
    // The calling thread may have the class loader of a user's session.
    try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(loader)) {
      return connect(
          new DefaultClusterClientServiceLoader().getClusterClientFactory(config), config);
    }
  }

  private static <T> RestClusterClient<T> connect(
      ClusterClientFactory<T> factory, Configuration config) {
    try (ClusterDescriptor<T> descriptor = factory.createClusterDescriptor(config)) {
      return (RestClusterClient<T>)
          descriptor.retrieve(factory.getClusterId(config)).getClusterClient();
    } catch (ClusterRetrieveException | RuntimeException e) {
      throw new StreamQException(
          StreamQException.Code.INVALID,
          "Cannot find the Flink session cluster. Set rest.address and rest.port. "
              + Failures.describe(e),
          e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    client.close();
  }
}
