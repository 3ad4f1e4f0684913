package dev.streamq.it.harness;

import static java.util.Objects.requireNonNullElse;

import dev.streamq.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** A PostgreSQL server of the tests' own, on loopback. */
public final class Postgres implements AutoCloseable {
  /** Where Debian keeps the server's programs, by version. */
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  private static final String USER = "streamq";

  private final int port = Ports.free();
  private final Path directory =
      Workspace.unchecked(() -> Files.createTempDirectory("streamq-postgres"));
  private final Path logs = Workspace.newDirectory("postgres");

  public Postgres() throws IOException {
    if (isRoot()) {
      Files.setOwner(
          directory,
          directory
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("postgres"));
    }
    run(
        "initdb",
        "--username=" + USER,
        "--auth=trust",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    start();
  }

  public void start() {
    run(
        "pg_ctl",
        "start",
        "--wait",
        "-o",
        "-h " + Ports.HOST + " -p " + port + " -c unix_socket_directories= -c fsync=off");
  }

  public void stop() {
    run("pg_ctl", "stop", "--wait", "--mode=fast");
  }

  /** The options of a Flink table on that table here. */
  public String options(String table) {
    return "WITH ('connector' = 'jdbc', 'url' = '" + url() + "', 'table-name' = '" + table + "')";
  }

  /** Runs statements. Of a query it returns the rows, with commas between their values. */
  public List<String> sql(String statements) {
    return Workspace.unchecked(
        () -> {
          List<String> rows = new ArrayList<>();
          try (Connection connection = DriverManager.getConnection(url());
              java.sql.Statement statement = connection.createStatement()) {
            ResultSet result = statement.execute(statements) ? statement.getResultSet() : null;
            while (result != null && result.next()) {
              StringJoiner row = new StringJoiner(",");
              for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getString(column));
              }
              rows.add(row.toString());
            }
          }
          return rows;
        });
  }

  private String url() {
    return "jdbc:postgresql://" + Ports.HOST + ":" + port + "/postgres?user=" + USER;
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  /** The server refuses to run as root. */
  private void run(String program, String... arguments) {
    List<String> command =
        new ArrayList<>(isRoot() ? List.of("runuser", "-u", "postgres", "--") : List.of());
    command.add(
        Stream.of(requireNonNullElse(DEBIAN.toFile().listFiles(), new File[0]))
            .map(version -> version.toPath().resolve("bin").resolve(program))
            .filter(Files::exists)
            .map(Path::toString)
            .max(Comparator.naturalOrder())
            .orElse(program));
    command.addAll(List.of("-D", directory.toString()));
    command.addAll(List.of(arguments));
    new Child(logs, program, Map.of(), command).awaitExit(0);
  }

  @Override
  public void close() throws IOException {
    stop();
    FileUtils.deleteDirectory(directory.toFile());
  }
}
