package dev.streamq.it.speed;

import static java.util.stream.Collectors.toSet;

import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.util.FileUtils;

/** A broker with backlogs, on which contenders are tried. */
final class Arena implements AutoCloseable {
  static final int OUTPUT_PARTITIONS = 4;

  private static final String OF_TRIALS = "trial-";

  private final Path directory = Workspace.newDirectory("broker");
  private final BrokerProcess broker =
      new BrokerProcess(directory, List.of("-XX:TieredStopAtLevel=4")).awaitReady();
  private final Kafka kafka = new Kafka(broker.address());
  private final Set<Dataset> loaded = new HashSet<>();
  private final Map<Workload, Tally> expected = new HashMap<>();
  private final Duration time;
  private final List<String> jvmOptions;
  private int trials;

  Arena(Duration time, List<String> jvmOptions) {
    this.time = time;
    this.jvmOptions = jvmOptions;
  }

  /** Loads the workload's backlogs, and deletes all others. */
  void prepare(Workload workload) {
    Set<Dataset> needed = workload.backlogs().collect(toSet());
    loaded.stream()
        .filter(data -> !needed.contains(data))
        .forEach(data -> kafka.delete(data.topic()));
    loaded.retainAll(needed);
    needed.stream().filter(loaded::add).forEach(data -> data.load(kafka));
  }

  Figures measure(Workload workload, Contender contender) throws Exception {
    Callable<Figures> trial =
        trial(workload, contender, workload.baseline() == null ? time : time.multipliedBy(2));
    Figures figures =
        workload.baseline() == null
            ? trial.call()
            : beside(trial, trial(workload.baseline(), contender, time.multipliedBy(2)));
    kafka.topics().stream().filter(topic -> topic.startsWith(OF_TRIALS)).forEach(kafka::delete);
    return figures;
  }

  private static Figures beside(Callable<Figures> varied, Callable<Figures> baseline)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      List<Future<Figures>> both = threads.invokeAll(List.of(varied, baseline));
      return both.get(0).get().relativeTo(both.get(1).get());
    } finally {
      threads.shutdown();
    }
  }

  private Callable<Figures> trial(Workload workload, Contender contender, Duration limit) {
    boolean live = workload.setting() == Workload.Setting.LATENCY;
    String name = OF_TRIALS + ++trials;
    Assignment job =
        new Assignment(
            workload,
            contender,
            kafka.address(),
            live ? name + "-input" : workload.data().topic(),
            name);
    if (live) {
      kafka.create(job.input(), workload.data().partitions());
    }
    kafka.create(job.output(), OUTPUT_PARTITIONS);
    Tally right = live ? null : expected.computeIfAbsent(workload, Expected::of);
    Path own = Workspace.newDirectory(name);
    return () -> {
      try (Running running = new Running(job, own, jvmOptions)) {
        return live
            ? Latency.measure(job, running, limit)
            : new Trial(job, right, running).run(limit);
      }
    };
  }

  @Override
  public void close() throws IOException {
    kafka.close();
    broker.close();
    FileUtils.deleteDirectory(directory.resolve("kafka").toFile());
  }
}
