package dev.streamq.standalone.cli;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.endpoint.EndpointOptions;
import dev.streamq.gateway.endpoint.access.TokenFile;
import dev.streamq.job.kafka.RegistryOptions;
import dev.streamq.job.options.Secrets;
import dev.streamq.runtime.format.registry.RegistryAccess;
import dev.streamq.standalone.embedded.DataDirectory;
import dev.streamq.standalone.embedded.Servers;
import dev.streamq.standalone.embedded.StackSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DelegatingConfiguration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestOptions;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** {@code streamq up}. */
@CommandLine.Command(
    name = "up",
    sortOptions = false,
    description =
        "Run a Kafka broker, a Flink cluster and the SQL gateway on 127.0.0.1, until Ctrl-C. A port of 0 is picked free.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class UpCommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.CommandSpec command;

  @CommandLine.Option(
      names = "--data-dir",
      paramLabel = "DIR",
      defaultValue = "streamq-data",
      description = "Where everything is stored. Default: ${DEFAULT-VALUE}.")
  Path dataDirectory;

  @CommandLine.Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "8083",
      description = "The gateway's. Default: ${DEFAULT-VALUE}.")
  int port;

  @CommandLine.Option(
      names = "--flink-port",
      paramLabel = "PORT",
      defaultValue = "8081",
      description = "Flink's web UI and REST. Default: ${DEFAULT-VALUE}.")
  int flinkPort;

  @CommandLine.Option(
      names = "--kafka-port",
      paramLabel = "PORT",
      defaultValue = "9092",
      description = "The broker's. Default: ${DEFAULT-VALUE}.")
  int kafkaPort;

  @CommandLine.Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description = "Use this Kafka cluster instead of an embedded broker.")
  @Nullable String kafka;

  @CommandLine.Option(
      names = "--schema-registry",
      paramLabel = "URL",
      description = "The schema registry of that Kafka cluster, or of the embedded broker.")
  @Nullable String schemaRegistry;

  @CommandLine.Option(
      names = "--flink",
      paramLabel = "HOST:PORT",
      description =
          "Use this Flink session cluster instead of an embedded one. It must see the state directory at the same path.")
  @Nullable String flink;

  @CommandLine.Option(
      names = "--registry",
      paramLabel = "JDBC_URL",
      description = "Default: a SQLite file in the data directory.")
  @Nullable String registry;

  @CommandLine.Option(
      names = "--lib",
      paramLabel = "DIR",
      description = "More jars: connectors, formats, functions.")
  @Nullable Path lib;

  @CommandLine.Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "Where the gateway listens. Beyond loopback it needs --token-file. Default: 127.0.0.1.")
  @Nullable String bind;

  @CommandLine.Option(
      names = "--token-file",
      paramLabel = "FILE",
      description =
          "Holds the token that the gateway's clients must show, or lines with a name, a role and a token.")
  @Nullable Path tokenFile;

  @CommandLine.Option(
      names = "--secrets-dir",
      paramLabel = "DIR",
      description = "A file for each password. Default: secrets in the data directory.")
  @Nullable Path secrets;

  @CommandLine.Option(
      names = "--state-dir",
      paramLabel = "URI",
      description = "Where checkpoints go. Default: checkpoints in the data directory.")
  @Nullable String stateDirectory;

  @CommandLine.Option(
      names = "--flink-conf",
      paramLabel = "DIR",
      description = "Holds a config.yaml with more of Flink's settings, such as those of TLS.")
  @Nullable Path flinkConf;

  @Override
  public Integer call() throws Exception {
    PrintWriter out = command.commandLine().getOut();
    List<Path> jobJars = jobJars();
    try (DataDirectory data = new DataDirectory(dataDirectory)) {
      data.adoptProcess();
      StackSettings settings =
          new StackSettings(
              port, flinkPort, kafkaPort, kafka, flink, registry, jobJars, configuration());
      out.println("Starting. The log is " + data.log());
      try (Servers servers = new Servers(settings, data)) {
        CountDownLatch stop = onStopSignal();
        servers.warnings().forEach(warning -> out.println("Warning: " + warning));
        out.println("  Console       " + servers.gateway() + "/console");
        out.println("  SQL gateway   " + servers.gateway());
        out.println("  Flink web UI  " + servers.flink());
        out.println("  Kafka         " + servers.kafka());
        out.println("  Data          " + data.root());
        out.println(
            "StreamQ is ready. Connect with: bin/streamq sql --gateway "
                + servers.gateway()
                + (tokenFile == null
                    ? ""
                    : " --token-file "
                        + (TokenFile.isBare(tokenFile) ? tokenFile : "<a file with your token>")));
        stop.await();
        out.println("Stopping. Queries will go on from where they are. Ctrl-C again ends at once.");
      }
    }
    out.println("Stopped.");
    return 0;
  }

  private Configuration configuration() {
    Configuration config =
        flinkConf == null
            ? new Configuration()
            : GlobalConfiguration.loadConfiguration(flinkConf.toString());
    Configuration endpoint = new DelegatingConfiguration(config, EndpointOptions.PREFIX);
    Optional.ofNullable(bind)
        .ifPresent(address -> endpoint.set(SqlGatewayRestOptions.BIND_ADDRESS, address));
    Optional.ofNullable(tokenFile)
        .ifPresent(file -> endpoint.set(EndpointOptions.TOKEN_FILE, file.toString()));
    Optional.ofNullable(stateDirectory)
        .ifPresent(uri -> endpoint.set(EndpointOptions.STATE_DIR, uri));
    Optional.ofNullable(schemaRegistry)
        .ifPresent(
            url -> config.set(RegistryOptions.DEFAULT, new RegistryAccess(url, Map.of()).url()));
    Optional.ofNullable(secrets)
        .ifPresent(directory -> config.set(Secrets.DIRECTORY, directory.toString()));
    return config;
  }

  /**
   * Handles the stop signals directly. With a shutdown hook, Flink's own hooks would delete its
   * working files while the jobs take their last snapshots.
   */
  private static CountDownLatch onStopSignal() {
    CountDownLatch stop = new CountDownLatch(1);
    for (String signal : List.of("INT", "TERM", "HUP")) {
      Signals.register(
          signal,
          () -> {
            if (stop.getCount() == 0) {
              Runtime.getRuntime().halt(130);
            }
            stop.countDown();
          });
    }
    return stop;
  }

  /**
   * The launcher has put the jars of --lib on the class path, which is all that an embedded cluster
   * needs.
   */
  private List<Path> jobJars() throws IOException {
    List<Path> jars =
        new ArrayList<>(
            Stream.ofNullable(System.getProperty("streamq.job.jar")).map(Path::of).toList());
    if (lib != null) {
      if (!Files.isDirectory(lib)) {
        throw StreamQException.invalid(
            "--lib must name a directory of jars, and " + lib + " is not a directory.");
      }
      try (Stream<Path> files = Files.list(lib.toAbsolutePath())) {
        files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(jars::add);
      }
    }
    return jars;
  }
}
