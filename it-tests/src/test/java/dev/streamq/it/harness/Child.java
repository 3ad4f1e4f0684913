package dev.streamq.it.harness;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that a test started. Its output goes to a file. */
public final class Child implements AutoCloseable {
  private static final Set<Process> LIVE = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> LIVE.forEach(Process::destroyForcibly)));
  }

  /** For JVMs that share two cores with several others. */
  public static final List<String> JVM_OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private final Process process;
  private final Path output;

  public Child(Path directory, String name, Map<String, String> environment, List<String> command) {
    output = Workspace.unchecked(() -> Files.createTempFile(directory, name + "-", ".out"));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().putAll(environment);
    process = Workspace.unchecked(builder::start);
    LIVE.add(process);
  }

  /** Runs {@code bin/streamq} on the jars that this build packaged. */
  public static Child streamq(Path directory, String... arguments) {
    return streamq(directory, JVM_OPTIONS, arguments);
  }

  public static Child streamq(Path directory, List<String> jvmOptions, String... arguments) {
    return new Child(
        directory,
        arguments[0],
        Map.of(
            "STREAMQ_SKIP_BUILD",
            "1",
            "JAVA_HOME",
            System.getProperty("java.home"),
            "STREAMQ_JAVA_OPTIONS",
            String.join(" ", jvmOptions)),
        Stream.concat(
                Stream.of(Workspace.ROOT.resolve("bin/streamq").toString()), Stream.of(arguments))
            .toList());
  }

  public static Child java(
      Path directory,
      String name,
      Map<String, String> environment,
      String classpath,
      List<String> arguments) {
    return optimizingJava(
        directory,
        name,
        environment,
        classpath,
        Stream.concat(JVM_OPTIONS.stream(), arguments.stream()).toList());
  }

  /** With the JVM's own choice of compilers and collector. */
  public static Child optimizingJava(
      Path directory,
      String name,
      Map<String, String> environment,
      String classpath,
      List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classpath,
                "-Djava.io.tmpdir=" + directory,
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED"));
    command.addAll(arguments);
    return new Child(directory, name, environment, command);
  }

  public String output() {
    return Workspace.unchecked(() -> new String(Files.readAllBytes(output), UTF_8));
  }

  public Child awaitOutput(String text) {
    eventually(
        () -> {
          if (!process.isAlive() && !output().contains(text)) {
            throw new IllegalStateException("The process ended: " + output());
          }
          assertThat(output()).contains(text);
        });
    return this;
  }

  /** Waits for the end, and returns the output. */
  public String awaitExit(int code) {
    assertThat(Workspace.unchecked(() -> process.waitFor(4, TimeUnit.MINUTES)))
        .as("ended: %s", output())
        .isTrue();
    assertThat(process.exitValue()).as("exit code after: %s", output()).isEqualTo(code);
    return output();
  }

  public Child input(String text) {
    return Workspace.unchecked(
        () -> {
          try (OutputStream stream = process.getOutputStream()) {
            stream.write(text.getBytes(UTF_8));
          }
          return this;
        });
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public void requireAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException("The process ended: " + output());
    }
  }

  public void signal(String name) {
    shell("kill -" + name + " " + process.pid());
  }

  /** While the disk is full, each of the process's writes to a file fails. */
  public void setDiskFull(boolean full) {
    shell("prlimit --pid " + process.pid() + " --fsize=" + (full ? "0" : "unlimited") + ":");
  }

  /** A fault can end the process at any moment, and the command then has nothing to act on. */
  private void shell(String command) {
    int code = Workspace.unchecked(() -> new ProcessBuilder("sh", "-c", command).start().waitFor());
    assertThat(code == 0 || Workspace.unchecked(() -> process.waitFor(5, TimeUnit.SECONDS)))
        .as(command)
        .isTrue();
  }

  /** SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    LIVE.remove(process);
  }
}
