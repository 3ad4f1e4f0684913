package dev.streamq.it.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A broker, a JobManager, two TaskManagers and a gateway, each a process. */
public final class Deployment implements TestBed {
  /** Flink's defaults would make every pause of a TaskManager last a minute. */
  public static final String QUICK_FAILURE_DETECTION =
      "heartbeat.interval: 1s\nheartbeat.timeout: 8s\n";

  public final BrokerProcess broker;
  public final FlinkProcesses cluster;
  public final UpProcess gateway;

  public Deployment(String name, int slotsEach, String flinkSettings) {
    Path directory = Workspace.newDirectory(name);
    broker = new BrokerProcess(directory);
    cluster = new FlinkProcesses(directory, 2, slotsEach, flinkSettings);
    gateway =
        new UpProcess(
            directory,
            "--kafka",
            broker.awaitReady().address(),
            "--flink",
            cluster.awaitReady().address());
  }

  @Override
  public String kafkaAddress() {
    return broker.address();
  }

  @Override
  public Flink flink() {
    return cluster.flink();
  }

  @Override
  public List<?> stateFiles() {
    return Workspace.below(gateway.data().resolve("checkpoints"));
  }

  @Override
  public List<TestBed.Fault> faults() {
    return List.of(
        new TestBed.Fault(
            "kill the broker",
            random -> {
              broker.close();
              broker.start();
              broker.awaitReady();
            }),
        new TestBed.Fault(
            "kill the JobManager",
            random -> {
              cluster.jobManager().close();
              cluster.startJobManager();
              cluster.awaitReady();
            }),
        new TestBed.Fault(
            "kill a TaskManager",
            random -> {
              int index = random.nextInt(2);
              cluster.taskManager(index).close();
              cluster.startTaskManager(index);
            }),
        new TestBed.Fault(
            "kill a gateway",
            random -> {
              gateway.close();
              gateway.start();
            }),
        new TestBed.Fault("pause the broker", random -> TestBed.pause(broker.child(), random)),
        new TestBed.Fault(
            "pause the JobManager", random -> TestBed.pause(cluster.jobManager(), random)),
        new TestBed.Fault(
            "pause a TaskManager",
            random -> TestBed.pause(cluster.taskManager(random.nextInt(2)), random)),
        new TestBed.Fault("pause a gateway", random -> TestBed.pause(gateway.child(), random)));
  }

  @Override
  public List<Map<String, String>> run(String script) {
    try (Sql sql = gateway.connect()) {
      return sql.run(script);
    }
  }

  @Override
  public void close() {
    gateway.close();
    cluster.close();
    broker.close();
  }
}
