package dev.streamq.it.harness;

import dev.streamq.it.harness.TestBed.Fault;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** All that can go wrong with a {@link ProductionBed}. */
record ProductionFaults(
    BrokerCluster cluster,
    List<Supervised> brokers,
    Supervised zooKeeper,
    Supervised jobManager,
    List<Supervised> taskManagers,
    List<Supervised> gateways,
    S3Server store,
    Proxy toStore,
    Proxy toDatabase) {
  private static final String BROKERS = "brokers";
  private static final String STORE = "store";

  Stream<Supervised> processes() {
    return Stream.of(List.of(zooKeeper, jobManager), brokers, taskManagers, gateways)
        .flatMap(List::stream);
  }

  List<Fault> all() {
    return Stream.of(
            ofProcesses("a broker", BROKERS, brokers),
            ofProcesses("the JobManager", "JobManager", List.of(jobManager)),
            ofProcesses("a TaskManager", "TaskManagers", taskManagers),
            ofProcesses("a gateway", "gateways", gateways),
            ofBrokers(),
            ofStore(),
            Stream.of(
                new Fault("kill ZooKeeper", "ZooKeeper", random -> zooKeeper.kill()),
                new Fault("pause ZooKeeper", "ZooKeeper", zooKeeper::pause),
                new Fault(
                    "cut off the database",
                    "database",
                    random -> cut(List.of(toDatabase), TestBed.pauseMillis(random))),
                new Fault("delay the database", "database", random -> delay(List.of(toDatabase)))))
        .flatMap(faults -> faults)
        .toList();
  }

  private static Stream<Fault> ofProcesses(String one, String target, List<Supervised> processes) {
    return Stream.of(
        new Fault("kill " + one, target, random -> any(processes, random).kill()),
        new Fault("pause " + one, target, random -> any(processes, random).pause(random)),
        new Fault(
            "fill the disk of " + one, target, random -> any(processes, random).fillDisk(random)));
  }

  private Stream<Fault> ofBrokers() {
    List<Proxy> proxies = cluster.proxies();
    return Stream.of(
        new Fault("restart the brokers in turn", BROKERS, random -> restartBrokersInTurn()),
        new Fault("change the leaders", BROKERS, random -> cluster.changeLeaders()),
        new Fault(
            "cut off a broker",
            BROKERS,
            random -> cut(List.of(any(proxies, random)), TestBed.pauseMillis(random))),
        new Fault(
            "cut off all brokers", BROKERS, random -> cut(proxies, TestBed.pauseMillis(random))),
        new Fault("delay the brokers", BROKERS, random -> delay(proxies)));
  }

  private Stream<Fault> ofStore() {
    return Stream.of(
        new Fault(
            "cut off the store",
            STORE,
            random ->
                cut(List.of(toStore), random.nextInt(3) == 0 ? 60_000 : random.nextInt(5000))),
        new Fault("delay the store", STORE, random -> delay(List.of(toStore))),
        new Fault(
            "fill the store",
            STORE,
            random -> {
              store.setFull(true);
              Thread.sleep(2000 + TestBed.pauseMillis(random));
              store.setFull(false);
            }));
  }

  /** Each broker catches up before the next one is shut down. */
  private void restartBrokersInTurn() {
    for (Supervised broker : brokers) {
      cluster.awaitReady();
      broker.restart();
    }
  }

  private static <T> T any(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void cut(List<Proxy> proxies, long millis) throws InterruptedException {
    disturb(proxies, Proxy::cut, millis);
  }

  private static void delay(List<Proxy> proxies) throws InterruptedException {
    disturb(proxies, proxy -> proxy.delay(300), 8000);
  }

  private static void disturb(List<Proxy> proxies, Consumer<Proxy> how, long millis)
      throws InterruptedException {
    proxies.forEach(how);
    Thread.sleep(millis);
    proxies.forEach(Proxy::heal);
  }
}
