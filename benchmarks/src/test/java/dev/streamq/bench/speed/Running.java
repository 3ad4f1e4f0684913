package dev.streamq.bench.speed;

import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A contender at work in a JVM of its own, and what Linux says that it has used. */
final class Running implements AutoCloseable {
  /** Compiler threads must live on, or their time could not be told from the rest. */
  private static final List<String> JVM_OPTIONS =
      List.of("-Xmx2g", "-XX:-UseDynamicNumberOfCompilerThreads");

  private static final long NANOS_PER_TICK = 10_000_000;

  private final Child child;
  private final Path process;
  private final List<Path> compilers;

  Running(Assignment job, Path directory, List<String> moreOptions) throws IOException {
    List<String> options = Stream.concat(JVM_OPTIONS.stream(), moreOptions.stream()).toList();
    child =
        switch (job.contender()) {
          case STREAMQ, STREAMQ_SQL -> streamq(job, directory, options);
          case FLINK, FLINK_TUNED, FLINK_HEAP -> peer(FlinkPeer.class, job, directory, options);
          case KAFKA_STREAMS -> peer(StreamsPeer.class, job, directory, options);
          case BARE -> peer(BarePeer.class, job, directory, options);
        };
    process = Path.of("/proc", Long.toString(child.pid()));
    compilers = new ArrayList<>();
  }

  private static Child streamq(Assignment job, Path directory, List<String> options) {
    int port = Ports.free();
    Child up =
        Child.streamq(
            directory,
            options,
            "up",
            "--kafka",
            job.kafka(),
            "--schema-registry",
            job.schemaRegistry(),
            "--port",
            Integer.toString(port),
            "--flink-port",
            "0");
    up.awaitOutput("StreamQ is ready");
    try (Sql sql = new Sql(URI.create("http://" + Ports.HOST + ":" + port), "")) {
      sql.runAsWritten(Scripts.streamq(job));
    } catch (RuntimeException | AssertionError e) {
      up.close();
      throw e;
    }
    return up;
  }

  private static Child peer(Class<?> main, Assignment job, Path directory, List<String> options) {
    String classpath = System.getProperty("java.class.path");
    if (main == StreamsPeer.class) {
      // Flink's fork of RocksDB has the same class names.
      classpath =
          Workspace.ROOT.resolve("benchmarks/target/bench/rocksdbjni.jar")
              + File.pathSeparator
              + classpath.replaceAll("[^:]*frocksdbjni[^:]*:", "");
    }
    if (job.readsAvro()) {
      // First, since it has its own copy of Flink's Avro classes.
      classpath =
          Workspace.ROOT.resolve("benchmarks/target/bench/avro-confluent.jar")
              + File.pathSeparator
              + classpath;
    }
    List<String> arguments =
        new ArrayList<>(
            List.of("-Dstreamq.root=" + Workspace.ROOT, "-Dstreamq.scratch=" + directory));
    arguments.addAll(options);
    arguments.addAll(List.of(main.getName(), job.asArgument()));
    return Child.optimizingJava(directory, "peer", Map.of(), classpath, arguments);
  }

  /**
   * Of all threads, the collector's too, but without the JIT's: a query runs for months, and is
   * compiled once.
   */
  long cpuNanos() throws IOException {
    child.requireAlive();
    if (compilers.isEmpty()) {
      findCompilers();
    }
    long ticks = ticks(process);
    for (Path compiler : compilers) {
      ticks -= ticks(compiler);
    }
    return ticks * NANOS_PER_TICK;
  }

  private void findCompilers() throws IOException {
    try (Stream<Path> threads = Files.list(process.resolve("task"))) {
      for (Path thread : threads.toList()) {
        try {
          if (Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
            compilers.add(thread);
          }
        } catch (IOException e) {
          System.getLogger(Running.class.getName())
              .log(System.Logger.Level.DEBUG, "A thread has ended", e);
        }
      }
    }
  }

  private static long ticks(Path task) throws IOException {
    String stat = Files.readString(task.resolve("stat"));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
  }

  long peakMebibytes() throws IOException {
    return Files.readAllLines(process.resolve("status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
        .findAny()
        .orElseThrow();
  }

  void pause() {
    child.signal("STOP");
  }

  void resume() {
    child.signal("CONT");
  }

  void requireAlive() {
    child.requireAlive();
  }

  @Override
  public void close() {
    child.close();
  }
}
