package dev.streamq.gateway.endpoint;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.console.Console;
import dev.streamq.gateway.console.Route;
import dev.streamq.gateway.endpoint.access.Caller;
import dev.streamq.gateway.endpoint.access.Guard;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.reconcile.FlinkQueryResources;
import dev.streamq.gateway.reconcile.Leadership;
import dev.streamq.gateway.reconcile.QueryResources;
import dev.streamq.gateway.reconcile.Timeouts;
import dev.streamq.gateway.registry.Lease;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.statement.Services;
import dev.streamq.gateway.statement.StatementRunner;
import dev.streamq.gateway.statement.backup.Transfers;
import dev.streamq.gateway.statement.change.PlanUpgrades;
import dev.streamq.gateway.statement.deploy.Planner;
import dev.streamq.gateway.status.monitor.Monitor;
import dev.streamq.job.cluster.RestCluster;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Secrets;
import dev.streamq.job.state.checkpoint.Directories;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.jspecify.annotations.Nullable;

/** The registry, the reconciler and the statements, wired together. */
final class Engine implements AutoCloseable {
  private final Services services;
  private final RestCluster cluster;
  private final Timeouts timeouts;
  private final Monitor monitor;
  private final Lease lease;
  private final Transfers transfers;
  private final Duration leaseTimeout;
  private @Nullable PlanUpgrades upgrades;

  Engine(Configuration flink, Configuration options) {
    timeouts =
        new Timeouts(
            options.get(EndpointOptions.SLOT_TIMEOUT), options.get(EndpointOptions.STOP_TIMEOUT));
    leaseTimeout = options.get(EndpointOptions.LEASE_TIMEOUT);
    if (leaseTimeout.toSeconds() < 1) {
      throw StreamQException.invalid("The endpoint's lease-timeout must be at least 1 s.");
    }
    var stateRoot = Directories.qualified(options.get(EndpointOptions.STATE_DIR));
    JobBuilder jobs =
        new JobBuilder(
            flink,
            stateRoot,
            options.getOptional(EndpointOptions.JOB_JARS).orElseGet(Engine::ownJobJar).stream()
                .map(Directories::qualified)
                .toList());
    Secrets secrets = new Secrets(flink.get(Secrets.DIRECTORY));
    Registry registry = new Registry(options.get(EndpointOptions.REGISTRY), secrets);
    try {
      lease =
          registry.lease(clusterOf(flink) + " and the state directory " + stateRoot, leaseTimeout);
      cluster = new RestCluster(flink);
    } catch (RuntimeException e) {
      registry.close();
      throw e;
    }
    DataSources sources = DataSources.of(flink, registry::dataSource);
    Function<Runnable, QueryResources> fencedResources =
        fence -> new FlinkQueryResources(registry, jobs, sources, cluster, fence);
    Leadership leadership = new Leadership(registry, lease, cluster, fencedResources, timeouts);
    monitor = new Monitor(registry, sources, jobs, cluster, leadership, InstantSource.system());
    QueryResources forStatements =
        fencedResources.apply(
            () -> {
              throw new IllegalStateException(
                  "Only the reconciler may change jobs and their files.");
            });
    services =
        new Services(
            registry,
            sources,
            jobs,
            cluster,
            forStatements,
            leadership,
            monitor.status(),
            InstantSource.system());
    transfers = new Transfers(services);
  }

  StatementRunner statements() {
    return new StatementRunner(services);
  }

  Sessions sessions(SqlGatewayService stock, Configuration flink) {
    return new Sessions(stock, flink, services.registry().catalog(), services.sources());
  }

  /** {@code gateway} runs the statements of the SQL box. */
  List<Route> routes(SqlGatewayService gateway, Sessions sessions) {
    List<Route> routes =
        new ArrayList<>(
            new Console(services, monitor.history(), gateway, cluster.webAddress()).routes());
    routes.add(
        Route.json(Planner.PATH, Planner.Request.class, new Planner(services, sessions)::plan));
    routes.add(Route.json(Transfers.BACKUP_PATH, Transfers.Request.class, transfers::backUp));
    routes.add(
        Route.json(
            Transfers.RESTORE_PATH,
            Transfers.Request.class,
            request -> transfers.restore(request, Caller.current().name())));
    routes.add(Route.json(Transfers.STATE_PATH, Transfers.Question.class, transfers::stateOf));
    return routes;
  }

  void start(Sessions sessions) throws InterruptedException {
    lease.requireSameSite();
    upgrades = new PlanUpgrades(services, sessions);
    upgrades.start();
    services.leadership().start(leaseTimeout);
    monitor.start();
  }

  /** Returns whether every job ended in time. */
  boolean drain() throws InterruptedException {
    return !services.leadership().drain()
        || services
            .registry()
            .await(
                () -> services.registry().all().stream().allMatch(Engine::isDrained),
                timeouts.stop().plusSeconds(15));
  }

  /**
   * Names the cluster for comparison between gateways. A loopback address means a different cluster
   * on each machine, so it is replaced by the machine's name.
   */
  private static String clusterOf(Configuration flink) {
    String host = String.valueOf(flink.get(RestOptions.ADDRESS));
    String name =
        Guard.isLoopback(host)
            ? ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "loopback@")
            : host;
    return "the cluster at " + name + ":" + flink.get(RestOptions.PORT);
  }

  private static boolean isDrained(Query query) {
    return query.jobIds().isEmpty()
        && (query.execution().transactions() == null
            || query.execution().transactions().retryAt() > 0);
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
    if (upgrades != null) {
      upgrades.close();
    }
    transfers.close();
    monitor.close();
    services.leadership().close();
    cluster.close();
    services.registry().close();
  }
}
