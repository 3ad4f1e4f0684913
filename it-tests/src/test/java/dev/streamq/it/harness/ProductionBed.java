package dev.streamq.it.harness;

import dev.streamq.error.StreamQException;
import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A small copy of a production system: three brokers, Flink with ZooKeeper and two TaskManagers,
 * two gateways on PostgreSQL, and checkpoints in S3. The brokers, the database and the store are
 * behind proxies.
 */
public final class ProductionBed implements TestBed {
  private static final int PAIR = 2;

  private final BrokerCluster brokers;
  private final ZooKeeper zooKeeper;
  private final S3Server store;
  private final Proxy toStore;
  private final Proxy toDatabase;
  private final FlinkProcesses cluster;
  private final String[] endpoint;
  private final int[] ports = {Ports.free(), Ports.free()};
  private final Child[] gateways = new Child[PAIR];
  private final AtomicInteger turn = new AtomicInteger();
  private final ProductionFaults faults;

  public ProductionBed(int slotsEach) throws Exception {
    Path directory = Workspace.newDirectory("production");
    brokers = new BrokerCluster(directory);
    zooKeeper = new ZooKeeper(directory);
    store = new S3Server(directory);
    toStore = new Proxy(store.port());
    Postgres postgres = Postgres.shared();
    toDatabase = new Proxy(postgres.port());
    cluster =
        new FlinkProcesses(
            directory,
            PAIR,
            slotsEach,
            Deployment.QUICK_FAILURE_DETECTION
                + zooKeeper.flinkSettings(URI.create("s3://state/flink"))
                + S3Server.flinkSettings(toStore.port())
                + "streamq.kafka: "
                + brokers.address(),
            Stream.concat(
                    FlinkProcesses.kafkaConnector().stream(), Stream.of(FlinkProcesses.JOB_JAR))
                .toList(),
            S3Server.PLUGINS);
    endpoint =
        new String[] {
          "registry=" + postgres.newSchema(toDatabase),
          "state-dir=s3://state/streamq",
          "job-jars=[]"
        };
    brokers.awaitReady();
    cluster.awaitReady();
    IntStream.range(0, PAIR).forEach(this::startGateway);
    IntStream.range(0, PAIR)
        .forEach(index -> FlinkProcesses.connect(gateways[index], ports[index]).close());
    faults =
        new ProductionFaults(
            brokers,
            supervise("broker", BrokerCluster.SIZE, brokers::broker, brokers::start),
            new Supervised("ZooKeeper", zooKeeper::child, zooKeeper::start),
            new Supervised("JobManager", cluster::jobManager, this::startJobManager),
            supervise("TaskManager", PAIR, cluster::taskManager, cluster::startTaskManager),
            supervise("gateway", PAIR, index -> gateways[index], this::startGateway),
            store,
            toStore,
            toDatabase);
  }

  private static List<Supervised> supervise(
      String name, int count, IntFunction<Child> current, IntConsumer start) {
    return IntStream.range(0, count)
        .mapToObj(
            index -> new Supervised(name, () -> current.apply(index), () -> start.accept(index)))
        .toList();
  }

  /** Flink 2.3.0 cannot start beside some results of ended jobs. This does what the docs advise. */
  private void startJobManager() {
    if (cluster.jobManager().output().contains("RestfulGateway.requestApplication(")) {
      List<String> results =
          store.files().stream()
              .filter(file -> file.matches(".*/job-result-store/.*_DIRTY.json"))
              .toList();
      System.out.println("Deleting what keeps the JobManager from starting: " + results);
      results.stream()
          .filter(file -> zooKeeper.forget(file.replaceAll(".*/|_DIRTY.json", "")))
          .forEach(store::delete);
    }
    cluster.startJobManager();
  }

  private void startGateway(int index) {
    gateways[index] = cluster.startGateway(ports[index], endpoint);
  }

  @Override
  public String kafkaAddress() {
    return brokers.address();
  }

  @Override
  public Flink flink() {
    return cluster.flink();
  }

  /** The gateways take turns. One that does not accept a session leaves its turn to the other. */
  @Override
  public List<Map<String, String>> run(String script) {
    try (Sql sql = connect(turn.incrementAndGet())) {
      return sql.run(script);
    }
  }

  private Sql connect(int first) {
    try {
      return new Sql(address(first), "");
    } catch (StreamQException e) {
      return new Sql(address(first + 1), "");
    }
  }

  private URI address(int turn) {
    return URI.create("http://" + Ports.HOST + ":" + ports[turn % PAIR]);
  }

  @Override
  public List<?> stateFiles() {
    // Beside it are Flink's own files, and uploads that a fault has cut short, which are no
    // objects.
    return store.files().stream()
        .filter(file -> file.startsWith("/buckets/state/streamq/"))
        .toList();
  }

  @Override
  public List<TestBed.Fault> faults() {
    return faults.all();
  }

  @Override
  public List<String> revive() {
    return faults.processes().filter(Supervised::revive).map(Supervised::name).toList();
  }

  @Override
  public void close() {
    Stream.of(gateways).forEach(Child::close);
    cluster.close();
    zooKeeper.close();
    brokers.close();
    toDatabase.close();
    toStore.close();
    store.close();
  }
}
