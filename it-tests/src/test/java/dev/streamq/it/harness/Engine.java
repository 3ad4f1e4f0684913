package dev.streamq.it.harness;

import dev.streamq.embedded.DataDirectory;
import dev.streamq.embedded.Servers;
import dev.streamq.embedded.StackSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;

/** The servers of {@code streamq up} in this JVM, on the shared broker. */
public final class Engine implements AutoCloseable {
  private static Engine shared;

  private final DataDirectory data;
  private final Servers servers;

  public Engine(Path directory, String kafka) {
    data = new DataDirectory(directory);
    servers =
        Workspace.unchecked(
            () -> new Servers(new StackSettings(0, 0, 0, kafka, null, null, List.of()), data));
  }

  public static synchronized Engine shared() {
    if (shared == null) {
      shared = new Engine(Workspace.newDirectory("engine"), Kafka.shared().address());
    }
    return shared;
  }

  public URI gateway() {
    return servers.gateway();
  }

  public Flink flink() {
    return new Flink(servers.flink());
  }

  public Path checkpoints() {
    return data.root().resolve("checkpoints");
  }

  /** Changes the registry behind the gateway's back, as damage would. */
  public int updateRegistry(String sql) {
    return Workspace.unchecked(
        () -> {
          try (Connection connection =
                  DriverManager.getConnection(
                      "jdbc:sqlite:" + data.root().resolve("registry.db") + "?busy_timeout=10000");
              java.sql.Statement statement = connection.createStatement()) {
            return statement.executeUpdate(sql);
          }
        });
  }

  @Override
  public void close() throws IOException {
    servers.close();
    data.close();
  }
}
