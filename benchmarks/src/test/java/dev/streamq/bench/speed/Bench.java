package dev.streamq.bench.speed;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code bin/bench}. */
@CommandLine.Command(
    name = "bench",
    sortOptions = false,
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Compare StreamQ's CPU with that of Flink SQL, Kafka Streams and a bare loop. Needs Linux and 30 GB of disk.")
public final class Bench implements Callable<Integer> {
  private static final int SECONDS = 20;
  private static final int QUICK_SECONDS = 12;

  @CommandLine.Spec CommandLine.Model.CommandSpec command;

  @Option(
      names = "--quick",
      description =
          "Only copy, filter, reshape and hop, on StreamQ, stock Flink, tuned Flink and the bare loop.")
  boolean quick;

  @Option(names = "--json", paramLabel = "FILE", description = "Write the figures there.")
  Path json;

  @Option(names = "--workloads", paramLabel = "NAME", split = ",", description = "Only these.")
  List<String> names;

  @Option(
      names = "--contenders",
      paramLabel = "NAME",
      split = ",",
      description = "Only these, of ${COMPLETION-CANDIDATES}.")
  List<Contender> contenders;

  @Option(names = "--runs", paramLabel = "N", description = "JVMs for each figure.")
  int runs = 1;

  @Option(names = "--messages", paramLabel = "N", description = "The size of the backlog.")
  int messages = 16_000_000;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description =
          "When a contender that has not finished the backlog is stopped: "
              + SECONDS
              + ", or "
              + QUICK_SECONDS
              + " with --quick.")
  Integer seconds;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For every contender, such as a profiler's agent.")
  List<String> jvmOptions = new ArrayList<>();

  private final Report report = new Report();

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    seconds = requireNonNullElse(seconds, quick ? QUICK_SECONDS : SECONDS);
    List<Workload> workloads = chosen();
    save();
    try (BenchSetup setup = new BenchSetup(Duration.ofSeconds(seconds), jvmOptions)) {
      for (Workload workload : workloads) {
        setup.prepare(workload);
        measure(workload, setup);
      }
    }
    System.out.println("Every output was right. CPU per message, as a multiple of StreamQ's:");
    report.ratios().forEach(System.out::println);
    return 0;
  }

  private List<Workload> chosen() {
    List<Workload> all = Workloads.all(messages);
    List<String> known = all.stream().map(Workload::name).toList();
    List<String> wanted = requireNonNullElse(names, quick ? Workloads.QUICK : known);
    if (!known.containsAll(wanted)) {
      throw new CommandLine.ParameterException(
          command.commandLine(), "The workloads are " + String.join(", ", known) + ".");
    }
    List<Workload> chosen =
        all.stream().filter(workload -> wanted.contains(workload.name())).toList();
    if (runs < 1 || seconds < 1 || !chosen.stream().allMatch(Trial::isLongEnough)) {
      throw new CommandLine.ParameterException(
          command.commandLine(),
          "That is too little to measure. Raise --messages, --runs or --seconds.");
    }
    return chosen;
  }

  private void measure(Workload workload, BenchSetup setup) throws Exception {
    List<Contender> wanted =
        requireNonNullElse(contenders, quick ? Workloads.QUICK_CONTENDERS : workload.contenders());
    for (int run = 0; run < runs; run++) {
      setup
          .measure(workload, workload.contenders().stream().filter(wanted::contains).toList())
          .forEach(
              (contender, figures) -> {
                System.out.printf(
                    "%-22s%-15s%s%n",
                    workload.name(),
                    contender.key(),
                    figures.spreads().toString().replaceAll("[{}]", "").replace('=', ' '));
                report.add(workload, contender, figures);
              });
      save();
    }
  }

  private void save() throws IOException {
    if (json != null) {
      report.writeJson(json);
    }
  }
}
