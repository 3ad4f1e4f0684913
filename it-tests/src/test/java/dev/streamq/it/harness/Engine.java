package dev.streamq.it.harness;

import dev.streamq.job.kafka.RegistryOptions;
import dev.streamq.standalone.embedded.DataDirectory;
import dev.streamq.standalone.embedded.Servers;
import dev.streamq.standalone.embedded.StackSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The servers of {@code streamq up} in this JVM, on the shared broker. */
public final class Engine implements AutoCloseable {
  private static Engine shared;

  private final DataDirectory data;
  private final Servers servers;
  private final String registry;

  public Engine(Path directory, String kafka) {
    this(directory, kafka, "jdbc:sqlite:" + directory.resolve("registry.db"));
  }

  private Engine(Path directory, String kafka, String registry) {
    this.registry = registry;
    data = new DataDirectory(directory);
    // Flink's default is one directory for all users of the machine.
    Configuration config =
        Configuration.fromMap(
            Map.of(
                RegistryOptions.DEFAULT.key(),
                Apicurio.URL,
                "web.tmpdir",
                Workspace.newDirectory("web-" + directory.getFileName()).toString()));
    servers =
        Workspace.unchecked(
            () ->
                new Servers(
                    new StackSettings(0, 0, 0, kafka, null, registry, List.of(), config), data));
  }

  public static synchronized Engine shared() {
    if (shared == null) {
      Path directory = Workspace.newDirectory("engine");
      shared =
          "postgres".equals(System.getProperty("streamq.registry"))
              ? new Engine(directory, Kafka.shared().address(), Postgres.shared().newSchema())
              : new Engine(directory, Kafka.shared().address());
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

  /** The file for the secret of that name. */
  public Path secret(String name) throws IOException {
    return Files.createDirectories(data.root().resolve("secrets")).resolve(name);
  }

  /** Changes the registry behind the gateway's back, as damage would. */
  public int updateRegistry(String sql) {
    return Workspace.unchecked(
        () -> {
          try (Connection connection =
                  DriverManager.getConnection(
                      registry.startsWith("jdbc:sqlite")
                          ? registry + "?busy_timeout=10000"
                          : registry);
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
