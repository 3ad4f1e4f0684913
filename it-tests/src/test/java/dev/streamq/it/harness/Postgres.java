package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.standalone.embedded.Ports;
import dev.streamq.yql.ast.Quoting;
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
public final class Postgres {
  /** Where Debian keeps the server's programs, by version. */
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  private static final String USER = "streamq";

  /** The one user who must give a password. */
  public static final String GUARDED_USER = "guarded";

  private static Postgres shared;

  private int schemas;

  private final int port = Ports.free();
  private final Path directory =
      Workspace.unchecked(() -> Files.createTempDirectory("streamq-postgres"));
  private final Path logs = Workspace.newDirectory("postgres");

  private Postgres() throws IOException {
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
    Files.writeString(
        directory.resolve("pg_hba.conf"),
        "host all "
            + GUARDED_USER
            + " 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n");
    start();
    sql("CREATE ROLE " + GUARDED_USER + " LOGIN SUPERUSER");
  }

  /** It ends with this JVM. */
  public static synchronized Postgres shared() {
    if (shared == null) {
      shared = Workspace.unchecked(Postgres::new);
      Runtime.getRuntime().addShutdownHook(new Thread(shared::halt));
    }
    return shared;
  }

  /** The URL of an empty schema. */
  public synchronized String newSchema() {
    String name = "schema" + ++schemas;
    sql("CREATE SCHEMA " + name);
    return url() + "&currentSchema=" + name;
  }

  public void setPassword(String password) {
    sql("ALTER ROLE " + GUARDED_USER + " PASSWORD " + Quoting.flinkString(password));
  }

  public void start() {
    run(
        "pg_ctl",
        "start",
        "--wait",
        "-o",
        "-h "
            + Ports.HOST
            + " -p "
            + port
            + " -c unix_socket_directories= -c fsync=off -c wal_level=logical");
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

  /** A new schema, reached through a proxy to this server. */
  public String newSchema(Proxy through) {
    return newSchema().replace(":" + port(), ":" + through.port());
  }

  public int port() {
    return port;
  }

  public String url() {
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

  /** Without a child process, which the shutdown would kill. */
  private void halt() {
    Workspace.unchecked(
        () -> {
          ProcessHandle server =
              ProcessHandle.of(
                      Long.parseLong(
                          Files.readAllLines(directory.resolve("postmaster.pid")).get(0)))
                  .orElseThrow();
          new ProcessBuilder("sh", "-c", "kill -INT " + server.pid()).start().waitFor();
          eventually(() -> assertThat(directory.resolve("postmaster.pid")).doesNotExist());
          FileUtils.deleteDirectory(directory.toFile());
          return server;
        });
  }
}
