package dev.streamq.it.harness;

import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
                + zooKeeper.flinkSettings()
                + S3Server.flinkSettings(toStore.port())
                + "streamq.kafka: "
                + brokers.address(),
            Stream.concat(
                    FlinkProcesses.kafkaConnector().stream(), Stream.of(FlinkProcesses.JOB_JAR))
                .toList(),
            S3Server.PLUGINS);
    endpoint =
        new String[] {
          "registry="
              + postgres.newSchema().replace(":" + postgres.port(), ":" + toDatabase.port()),
          "state-dir=s3://state/streamq",
          "job-jars=[]"
        };
    brokers.awaitReady();
    cluster.awaitReady();
    IntStream.range(0, PAIR).forEach(this::startGateway);
  }

  private void startGateway(int index) {
    gateways[index] = cluster.startGateway(ports[index], endpoint);
    FlinkProcesses.connect(gateways[index], ports[index]).close();
  }

  @Override
  public String kafkaAddress() {
    return brokers.address();
  }

  @Override
  public Flink flink() {
    return cluster.flink();
  }

  /** The gateways take turns. */
  @Override
  public List<Map<String, String>> run(String script) {
    try (Sql sql =
        new Sql(
            URI.create("http://" + Ports.HOST + ":" + ports[turn.incrementAndGet() % PAIR]), "")) {
      return sql.run(script);
    }
  }

  @Override
  public List<?> stateFiles() {
    // An upload that a fault has cut short is no object. Only the store's own rules remove it.
    return store.files().stream().filter(file -> !file.contains("/.uploads/")).toList();
  }

  @Override
  public List<TestBed.Fault> faults() {
    List<Proxy> toBrokers = brokers.proxies();
    return List.of(
        new TestBed.Fault("kill a broker", random -> kill(anyBroker(random))),
        new TestBed.Fault("kill the JobManager", random -> kill(cluster.jobManager())),
        new TestBed.Fault(
            "kill a TaskManager", random -> kill(cluster.taskManager(random.nextInt(PAIR)))),
        new TestBed.Fault("kill a gateway", random -> kill(gateways[random.nextInt(PAIR)])),
        new TestBed.Fault("kill ZooKeeper", random -> kill(zooKeeper.child())),
        new TestBed.Fault("pause a broker", random -> TestBed.pause(anyBroker(random), random)),
        new TestBed.Fault(
            "pause the JobManager", random -> TestBed.pause(cluster.jobManager(), random)),
        new TestBed.Fault(
            "pause a TaskManager",
            random -> TestBed.pause(cluster.taskManager(random.nextInt(PAIR)), random)),
        new TestBed.Fault(
            "pause a gateway", random -> TestBed.pause(gateways[random.nextInt(PAIR)], random)),
        new TestBed.Fault("restart the brokers in turn", random -> restartBrokers()),
        new TestBed.Fault("change the leaders", random -> brokers.changeLeaders()),
        new TestBed.Fault(
            "cut off a broker",
            random ->
                disturb(
                    List.of(toBrokers.get(random.nextInt(BrokerCluster.SIZE))),
                    Proxy::cut,
                    TestBed.pauseMillis(random))),
        new TestBed.Fault(
            "cut off all brokers",
            random -> disturb(toBrokers, Proxy::cut, TestBed.pauseMillis(random))),
        new TestBed.Fault(
            "delay the brokers and the store",
            random ->
                disturb(
                    Stream.concat(toBrokers.stream(), Stream.of(toStore)).toList(),
                    proxy -> proxy.delay(300),
                    8000)),
        new TestBed.Fault(
            "cut off the database",
            random -> disturb(List.of(toDatabase), Proxy::cut, TestBed.pauseMillis(random))),
        new TestBed.Fault(
            "cut off the store",
            random ->
                disturb(
                    List.of(toStore),
                    Proxy::cut,
                    random.nextInt(3) == 0 ? 60_000 : random.nextInt(5000))),
        new TestBed.Fault(
            "fill the store",
            random -> {
              store.setFull(true);
              Thread.sleep(2000 + TestBed.pauseMillis(random));
              store.setFull(false);
            }));
  }

  private synchronized void restartBrokers() {
    brokers.restartInTurn();
  }

  private Child anyBroker(Random random) {
    return brokers.broker(random.nextInt(BrokerCluster.SIZE));
  }

  private synchronized void kill(Child child) {
    child.close();
    revive();
  }

  private static void disturb(List<Proxy> proxies, Consumer<Proxy> how, long millis)
      throws InterruptedException {
    proxies.forEach(how);
    Thread.sleep(millis);
    proxies.forEach(Proxy::heal);
  }

  @Override
  public synchronized List<String> revive() {
    List<String> revived = new ArrayList<>();
    reviveIfDead("ZooKeeper", zooKeeper.child(), zooKeeper::start, revived);
    reviveIfDead("JobManager", cluster.jobManager(), cluster::startJobManager, revived);
    IntStream.range(0, BrokerCluster.SIZE)
        .forEach(
            id -> reviveIfDead("broker", brokers.broker(id), () -> brokers.start(id), revived));
    IntStream.range(0, PAIR)
        .forEach(
            index -> {
              reviveIfDead(
                  "TaskManager",
                  cluster.taskManager(index),
                  () -> cluster.startTaskManager(index),
                  revived);
              reviveIfDead("gateway", gateways[index], () -> startGateway(index), revived);
            });
    return revived;
  }

  private static void reviveIfDead(String name, Child child, Runnable start, List<String> revived) {
    if (!child.isAlive()) {
      start.run();
      revived.add(name);
    }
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
