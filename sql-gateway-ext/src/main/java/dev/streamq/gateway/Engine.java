package dev.streamq.gateway;

import dev.streamq.checkpoint.Directories;
import dev.streamq.cluster.RestCluster;
import dev.streamq.connector.table.TopicOptions;
import dev.streamq.console.Console;
import dev.streamq.job.JobBuilder;
import dev.streamq.monitor.Monitor;
import dev.streamq.plan.DataSources;
import dev.streamq.query.Query;
import dev.streamq.reconcile.FlinkWorkshop;
import dev.streamq.reconcile.Janitor;
import dev.streamq.reconcile.ReconcileLoop;
import dev.streamq.reconcile.Reconciler;
import dev.streamq.reconcile.Timeouts;
import dev.streamq.reconcile.Workshop;
import dev.streamq.registry.Registry;
import dev.streamq.statement.Services;
import dev.streamq.statement.StatementRunner;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.gateway.api.SqlGatewayService;

/** The registry, the reconciler and the statements, wired together. */
final class Engine implements AutoCloseable {
  private final Services services;
  private final RestCluster cluster;
  private final Timeouts timeouts;
  private final Monitor monitor;

  Engine(Configuration flink, Configuration options) {
    timeouts =
        new Timeouts(
            options.get(EndpointOptions.SLOT_TIMEOUT), options.get(EndpointOptions.STOP_TIMEOUT));
    JobBuilder jobs =
        new JobBuilder(
            flink,
            Directories.qualified(options.get(EndpointOptions.STATE_DIR)),
            options.getOptional(EndpointOptions.JOB_JARS).orElseGet(Engine::ownJobJar).stream()
                .map(Directories::qualified)
                .toList());
    Registry registry = new Registry(options.get(EndpointOptions.REGISTRY));
    try {
      cluster = new RestCluster(flink);
    } catch (RuntimeException e) {
      registry.close();
      throw e;
    }
    DataSources sources =
        new DataSources(flink.get(TopicOptions.DEFAULT_CLUSTER), registry::dataSource);
    Workshop workshop = new FlinkWorkshop(registry, jobs, sources, cluster);
    Reconciler reconciler =
        new Reconciler(registry, cluster, workshop, InstantSource.system(), timeouts);
    ReconcileLoop loop =
        new ReconcileLoop(
            reconciler,
            new Janitor(registry.installationId(), registry, cluster, workshop),
            registry);
    monitor =
        new Monitor(
            registry, sources, jobs, cluster, reconciler.sightings(), InstantSource.system());
    services =
        new Services(
            registry,
            sources,
            jobs,
            cluster,
            workshop,
            reconciler,
            loop,
            monitor.status(),
            InstantSource.system());
  }

  StatementRunner statements() {
    return new StatementRunner(services);
  }

  /** {@code gateway} runs the statements of the SQL box. */
  Console console(SqlGatewayService gateway) {
    return new Console(services, monitor.history(), gateway, cluster.webAddress());
  }

  void start() {
    services.loop().start();
    monitor.start();
  }

  /** Returns whether every job ended in time. */
  boolean drain() throws InterruptedException {
    services.reconciler().drain();
    services.loop().wakeAll();
    return services
        .registry()
        .await(
            () -> services.registry().all().stream().allMatch(Engine::isDrained),
            timeouts.stop().plusSeconds(15));
  }

  private static boolean isDrained(Query query) {
    return query.job() == null
        && (query.transactions() == null || query.transactions().retryAt() > 0);
  }

  private static List<String> ownJobJar() {
    String location =
        JobBuilder.class.getProtectionDomain().getCodeSource().getLocation().toString();
    return location.matches(".*/streamq-job[^/]*\\.jar")
        ? List.of(Path.of(URI.create(location)).toString())
        : List.of();
  }

  @Override
  public void close() {
    monitor.close();
    services.loop().close();
    cluster.close();
    services.registry().close();
  }
}
