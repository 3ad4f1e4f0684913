package dev.streamq.standalone.embedded;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.connector.admin.TopicAdmin;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.endpoint.EndpointOptions;
import dev.streamq.gateway.endpoint.HttpSettings;
import dev.streamq.gateway.endpoint.StreamQEndpoint;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.cluster.RestCluster;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.plan.KafkaCluster;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DelegatingConfiguration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestOptions;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.session.SessionManager;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broker, the cluster and the gateway of {@code streamq up}. The gateway answers only once the
 * others do.
 */
public final class Servers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Servers.class);

  /** In the order in which they are to close. */
  private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final int gatewayPort;
  private final String kafka;
  private final String flink;
  private final Configuration client;
  private final Configuration options;

  /** Checks the ports and starts everything. */
  public Servers(StackSettings settings, DataDirectory data) throws Exception {
    gatewayPort = Ports.require(settings.gatewayPort(), "--port");
    kafka =
        settings.kafka() != null
            ? settings.kafka()
            : Ports.HOST + ":" + Ports.require(settings.kafkaPort(), "--kafka-port");
    flink =
        settings.flink() != null
            ? settings.flink().replaceFirst("^https?://", "").replaceFirst("/$", "")
            : Ports.HOST + ":" + Ports.require(settings.flinkPort(), "--flink-port");
    if (!flink.matches(".+:[0-9]{1,5}")) {
      throw StreamQException.invalid("--flink must be HOST:PORT, not '" + flink + "'.");
    }
    client = clientConfiguration(settings, data);
    options = endpointOptions(settings, data);
    // Refused now, rather than after all else has started.
    requireNonNull(HttpSettings.of(client, options));
    FileSystem.initialize(client, PluginUtils.createPluginManagerFromRootFolder(client));
    try {
      startBackEnds(settings, data);
      startGateway(settings);
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  public URI gateway() {
    String host = options.get(SqlGatewayRestOptions.ADDRESS);
    return url((host.contains(":") ? "[" + host + "]" : host) + ":" + gatewayPort);
  }

  public URI flink() {
    return url(flink);
  }

  private URI url(String authority) {
    return URI.create(
        (SecurityOptions.isRestSSLEnabled(client) ? "https://" : "http://") + authority);
  }

  public String kafka() {
    return kafka;
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  private Configuration clientConfiguration(StackSettings settings, DataDirectory data) {
    Configuration config = new Configuration();
    config.set(Secrets.DIRECTORY, data.secrets().toString());
    config.addAll(settings.config());
    config.set(DeploymentOptions.TARGET, "remote");
    config.set(RestOptions.ADDRESS, flink.substring(0, flink.lastIndexOf(':')));
    config.set(RestOptions.PORT, port(flink));
    config.set(TopicOptions.DEFAULT_CLUSTER, kafka);

    return config;
  }

  private Configuration endpointOptions(StackSettings settings, DataDirectory data) {
    Configuration endpoint = new Configuration();
    endpoint.set(SqlGatewayRestOptions.BIND_ADDRESS, Ports.HOST);
    endpoint.set(EndpointOptions.REGISTRY, "jdbc:sqlite:" + data.registry());
    endpoint.set(EndpointOptions.STATE_DIR, data.checkpoints().toString());
    endpoint.addAll(
        Configuration.fromMap(
            new DelegatingConfiguration(settings.config(), EndpointOptions.PREFIX).toMap()));
    Optional.ofNullable(settings.registry())
        .ifPresent(url -> endpoint.set(EndpointOptions.REGISTRY, url));
    String bound = endpoint.get(SqlGatewayRestOptions.BIND_ADDRESS);
    endpoint.set(
        SqlGatewayRestOptions.ADDRESS, bound.matches("0\\.0\\.0\\.0|::") ? Ports.HOST : bound);
    endpoint.set(SqlGatewayRestOptions.PORT, gatewayPort);
    endpoint.removeConfig(SqlGatewayRestOptions.BIND_PORT);
    return endpoint;
  }

  private void startBackEnds(StackSettings settings, DataDirectory data) throws Exception {
    boolean firstStart = !Files.exists(data.registry()) && settings.registry() == null;
    ExecutorService threads =
        Executors.newCachedThreadPool(new ExecutorThreadFactory("streamq-start"));
    try {
      Future<?> warmUp = threads.submit(() -> PlannerWarmUp.run(client, data.checkpoints()));
      Future<AutoCloseable> broker =
          threads.submit(
              () ->
                  settings.kafka() == null
                      ? new EmbeddedBroker(data.kafka(), port(kafka))
                      : probe(this::askBroker, firstStart));
      Future<AutoCloseable> cluster =
          threads.submit(
              () ->
                  settings.flink() == null
                      ? new EmbeddedFlink(port(flink), settings.config())
                      : probe(() -> askCluster(client), firstStart));
      parts.push(broker.get());
      parts.push(cluster.get());
      warmUp.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } finally {
      threads.shutdown();
    }
  }

  /**
   * Checks that an external server answers. At the first start, no answer probably means a wrong
   * address, and is an error. Later it means an outage, which the reconciler waits out.
   */
  private AutoCloseable probe(Runnable question, boolean firstStart) {
    try {
      question.run();
    } catch (BrokerException | ClusterUnreachableException e) {
      if (firstStart) {
        throw e;
      }
      warnings.add(Failures.describe(e));
    }
    return () -> {};
  }

  private void askBroker() {
    try (TopicAdmin admin =
        DataSources.of(client, name -> Optional.empty()).admin(KafkaCluster.of(null))) {
      admin.requireAnswer();
    }
  }

  private static void askCluster(Configuration client) {
    try (RestCluster cluster = new RestCluster(client)) {
      cluster.liveJobs();
    }
  }

  private void startGateway(StackSettings settings) throws Exception {
    if (settings.flink() == null) {
      // A jar that came with a job would have its classes loaded and compiled again for each.
      options.set(EndpointOptions.JOB_JARS, List.of());
    } else {
      options.set(
          EndpointOptions.JOB_JARS, settings.jobJars().stream().map(Path::toString).toList());
      client.set(
          PipelineOptions.JARS,
          settings.jobJars().stream().map(jar -> jar.toUri().toString()).toList());
    }
    SessionManager sessions = SessionManager.create(new DefaultContext(client, List.of()));
    sessions.start();
    parts.push(sessions::stop);
    StreamQEndpoint endpoint =
        new StreamQEndpoint(new SqlGatewayServiceImpl(sessions), client, options);
    parts.push(endpoint::stop);
    endpoint.start();
    if (settings.flink() == null) {
      parts.push(
          () -> {
            if (!endpoint.drain()) {
              LOG.warn(
                  "Some jobs did not stop in time, and will resume from their last checkpoint");
            }
          });
    }
  }

  private static int port(String address) {
    return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
  }

  @Override
  public void close() {
    for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A server did not stop cleanly", e);
      }
    }
  }
}
