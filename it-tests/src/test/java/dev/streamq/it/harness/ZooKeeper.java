package dev.streamq.it.harness;

import dev.streamq.standalone.embedded.Ports;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.curator5.org.apache.curator.framework.CuratorFramework;
import org.apache.flink.shaded.curator5.org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.flink.shaded.curator5.org.apache.curator.retry.RetryOneTime;

/** The ZooKeeper server that comes with Flink, as a process. */
public final class ZooKeeper implements AutoCloseable {
  private final Path directory;
  private final int port = Ports.free();
  private Child child;

  /** Starts it without waiting. */
  public ZooKeeper(Path directory) {
    this.directory = directory;
    Workspace.unchecked(
        () ->
            Files.writeString(
                directory.resolve("zoo.cfg"),
                """
        dataDir=%s
        clientPortAddress=127.0.0.1
        clientPort=%d
        """
                    .formatted(directory.resolve("zookeeper"), port)));
    start();
  }

  public void start() {
    child =
        Child.java(
            directory,
            "zookeeper",
            Map.of(),
            System.getProperty("java.class.path"),
            List.of(
                "-Xmx256m",
                "-Dzookeeper.admin.enableServer=false",
                "org.apache.flink.runtime.zookeeper.FlinkZooKeeperQuorumPeer",
                "--zkConfigFile",
                "zoo.cfg",
                "--peerId",
                "1"));
  }

  public Child child() {
    return child;
  }

  /**
   * Flink's settings for high availability. Its default session would make each loss of a
   * JobManager last a minute.
   */
  public String flinkSettings(URI storage) {
    return """
        high-availability.type: zookeeper
        high-availability.zookeeper.quorum: 127.0.0.1:%d
        high-availability.zookeeper.client.session-timeout: 8s
        high-availability.storageDir: %s
        """
        .formatted(port, storage);
  }

  /** Deletes what Flink keeps of a job. Returns false if ZooKeeper does not answer. */
  public boolean forget(String jobId) {
    try (CuratorFramework client =
        CuratorFrameworkFactory.newClient("127.0.0.1:" + port, 8000, 3000, new RetryOneTime(100))) {
      client.start();
      for (String parent : List.of("execution-plans", "applications")) {
        client
            .delete()
            .quietly()
            .deletingChildrenIfNeeded()
            .forPath("/flink/default/" + parent + "/" + jobId);
      }
      return true;
    } catch (Exception e) {
      System.out.println("Cannot delete the job " + jobId + " in ZooKeeper: " + e);
      return false;
    }
  }

  @Override
  public void close() {
    child.close();
  }
}
