package dev.streamq.it.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A broker, a JobManager, two TaskManagers and a gateway, each a process. */
public final class Deployment implements AutoCloseable {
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

  /** Runs a script in a session of its own, since any session may have died with its gateway. */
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
