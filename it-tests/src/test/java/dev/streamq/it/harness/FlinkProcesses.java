package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.streamq.gateway.endpoint.EndpointOptions;
import dev.streamq.standalone.embedded.Ports;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An unmodified Flink cluster in processes of its own, with none of StreamQ's or Kafka's classes.
 */
public final class FlinkProcesses implements AutoCloseable {
  public static final Path JOB_JAR = Workspace.ROOT.resolve("job-templates/target/streamq-job.jar");
  public static final Path GATEWAY_JAR =
      Workspace.ROOT.resolve("sql-gateway-ext/target/streamq-gateway.jar");

  private static final Pattern NOT_IN_FLINK =
      Pattern.compile(
          "kafka|fasterxml|antlr|jspecify|scala|sqlite|picocli|jline|commons-csv|parquet|re2j|fastcsv|aircompressor|jdbc|postgresql|uplot|diff-utils");
  private static final List<String> TASK_MANAGER_SIZES =
      List.of(
          "cpu.cores=2",
          "memory.task.heap.size=512m",
          "memory.task.off-heap.size=0b",
          "memory.managed.size=512m",
          "memory.network.min=64m",
          "memory.network.max=64m",
          "memory.framework.heap.size=128m",
          "memory.framework.off-heap.size=128m",
          "memory.jvm-metaspace.size=256m",
          "memory.jvm-overhead.min=192m",
          "memory.jvm-overhead.max=192m");

  private final Path directory;
  private final int restPort = Ports.free();
  private final Map<String, String> environment;
  private final List<Child> taskManagers = new ArrayList<>();
  private final List<Path> ownLib;
  private Child jobManager;

  /**
   * Starts the processes without waiting for them. {@code settings} are more lines for Flink's
   * configuration.
   */
  public FlinkProcesses(Path directory, int taskManagerCount, int slots, String settings) {
    this(directory, taskManagerCount, slots, settings, List.of(), null);
  }

  /**
   * {@code ownLib} is what the team has added to Flink's lib directory. {@code plugins} may be
   * null.
   */
  public FlinkProcesses(
      Path directory,
      int taskManagerCount,
      int slots,
      String settings,
      List<Path> ownLib,
      Path plugins) {
    this.ownLib = ownLib;
    this.directory = directory;
    Workspace.unchecked(
        () ->
            Files.writeString(
                directory.resolve("config.yaml"),
                """
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.bind-host: 127.0.0.1
        jobmanager.rpc.port: %d
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        taskmanager.numberOfTaskSlots: %d
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        rest.port: %d
        cluster.registration.error-delay: 1s
        """
                        .formatted(Ports.free(), slots, restPort)
                    + settings));
    Workspace.unchecked(
        () ->
            Files.writeString(
                directory.resolve("log4j2.properties"),
                """
        appender.out.type = Console
        appender.out.name = out
        appender.out.layout.type = PatternLayout
        appender.out.layout.pattern = %d %p %c{1} %m%n
        rootLogger.level = WARN
        rootLogger.appenderRef.out.ref = out
        """));
    String empty =
        Workspace.unchecked(() -> Files.createDirectories(directory.resolve("empty"))).toString();
    environment =
        Map.of(
            "FLINK_CONF_DIR",
            directory.toString(),
            "FLINK_LIB_DIR",
            empty,
            "FLINK_PLUGINS_DIR",
            plugins == null ? empty : plugins.toString());
    startJobManager();
    IntStream.range(0, taskManagerCount).forEach(index -> taskManagers.add(newTaskManager()));
  }

  public Flink flink() {
    return new Flink(URI.create("http://" + address()));
  }

  public String address() {
    return Ports.HOST + ":" + restPort;
  }

  public FlinkProcesses awaitReady() {
    eventually(
        () ->
            assertThat(flink().taskManagers())
                .as(
                    () ->
                        "TaskManagers, of which these have ended: "
                            + taskManagers.stream()
                                .filter(child -> !child.isAlive())
                                .map(Child::output)
                                .toList())
                .isGreaterThanOrEqualTo(taskManagers.size()));
    return this;
  }

  public Child jobManager() {
    return jobManager;
  }

  public Child taskManager(int index) {
    return taskManagers.get(index);
  }

  public void startJobManager() {
    jobManager =
        start(
            "jobmanager",
            List.of(),
            "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
            List.of("--configDir", directory.toString()));
  }

  /**
   * Kills the JobManager, and starts one that runs the job jar in application mode, as {@code
   * standalone-job} does.
   */
  public Child startApplication(String... arguments) {
    jobManager.close();
    jobManager =
        start(
            "application",
            onClassPath(".*flink-container[^/]*"),
            "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
            Stream.concat(
                    Stream.of("--jars", "local://" + JOB_JAR, "--configDir", directory.toString()),
                    Stream.of(arguments))
                .toList());
    return jobManager;
  }

  public void startTaskManager(int index) {
    taskManagers.set(index, newTaskManager());
  }

  /** Flink's Kafka connector and what it needs, as a team would have them. */
  public static List<Path> kafkaConnector() {
    return onClassPath(
        ".*(flink-connector-kafka|kafka-clients|/jackson-(core|databind|annotations|datatype))[^/]*");
  }

  private static List<Path> onClassPath(String jars) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(jar -> jar.matches(jars + "\\.jar"))
        .map(Path::of)
        .toList();
  }

  /**
   * Flink's own gateway with our jars in its lib directory. {@code options} are the endpoint's, as
   * {@code key=value}.
   */
  public Child startGateway(int port, String... options) {
    return start(
        "gateway",
        List.of(JOB_JAR, GATEWAY_JAR),
        "org.apache.flink.table.gateway.SqlGateway",
        Stream.concat(
                Stream.of("-Dsql-gateway.endpoint.type=streamq"),
                Stream.concat(
                        Stream.of("address=" + Ports.HOST, "port=" + port), Stream.of(options))
                    .map(option -> "-D" + EndpointOptions.PREFIX + option))
            .toList());
  }

  /** Waits until the gateway answers. */
  public static Sql connect(Child gateway, int port) {
    return connect(gateway, port, "");
  }

  public static Sql connect(Child gateway, int port, String prefix) {
    URI address = URI.create("http://" + Ports.HOST + ":" + port);
    eventually(
        () -> {
          gateway.requireAlive();
          assertThatCode(() -> new Sql(address, "").close())
              .as(gateway.output())
              .doesNotThrowAnyException();
        });
    return new Sql(address, prefix);
  }

  /** The real {@code flink run}. */
  public Child run(String... arguments) {
    return start(
        "run",
        List.of(),
        "org.apache.flink.client.cli.CliFrontend",
        Stream.concat(Stream.of("run", JOB_JAR.toString()), Stream.of(arguments)).toList());
  }

  /** Starts one of Flink's programs, with {@code lib} added to its lib directory. */
  public Child start(String name, List<Path> lib, String mainClass, List<String> arguments) {
    String libraries =
        Workspace.unchecked(
            () ->
                Files.readString(Workspace.ROOT.resolve("standalone/target/libraries.classpath")));
    String classpath =
        Stream.concat(
                Stream.of(libraries.strip().split(File.pathSeparator))
                    .filter(
                        jar ->
                            !NOT_IN_FLINK.matcher(Path.of(jar).getFileName().toString()).find()
                                && !jar.contains("fasterxml")),
                Stream.concat(ownLib.stream(), lib.stream()).map(Path::toString))
            .collect(joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                "-Xmx1g",
                "-Dlog4j2.configurationFile=" + directory.resolve("log4j2.properties"),
                "-Duser.home=" + directory,
                mainClass));
    command.addAll(arguments);
    return Child.java(directory, name, environment, classpath, command);
  }

  private Child newTaskManager() {
    return start(
        "taskmanager",
        List.of(),
        "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
        Stream.concat(
                Stream.of("--configDir", directory.toString()),
                TASK_MANAGER_SIZES.stream().map(size -> "-Dtaskmanager." + size))
            .toList());
  }

  @Override
  public void close() {
    jobManager.close();
    taskManagers.forEach(Child::close);
  }
}
