package dev.streamq.bench.speed;

import static dev.streamq.it.harness.Eventually.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Apicurio;
import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** A broker with backlogs, on which contenders are tried. */
final class BenchSetup implements AutoCloseable {
  private static final int OUTPUT_PARTITIONS = 4;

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

  BenchSetup(Duration time, List<String> jvmOptions) {
    this.time = time;
    this.jvmOptions = jvmOptions;
    kafka.configureBrokers("log.segment.delete.delay.ms", "1000");
  }

  /** Loads the workload's backlogs, and deletes all others. */
  void prepare(Workload workload) throws IOException {
    Set<Dataset> needed = workload.backlogs().collect(toSet());
    loaded.stream()
        .filter(data -> !needed.contains(data))
        .forEach(data -> kafka.delete(data.topic()));
    loaded.retainAll(needed);
    needed.stream().filter(loaded::add).forEach(this::load);
    if (workload.setting() == Workload.Setting.LATENCY) {
      // Or the first contender would wait for a broker that is not yet compiled for small requests.
      latency(workload, Contender.BARE);
    }
  }

  /** The first to read a backlog pays up to a sixth more in the kernel, so that is no contender. */
  private void load(Dataset data) {
    data.load(kafka);
    try (KafkaConsumer<byte[], byte[]> consumer = Clients.reading(kafka.address(), data.topic())) {
      for (int left = data.messages(); left > 0; ) {
        int read = consumer.poll(Duration.ofMinutes(1)).count();
        if (read == 0) {
          throw new IllegalStateException("The backlog lacks " + left + " messages.");
        }
        left -= read;
      }
    }
  }

  Map<Contender, Figures> measure(Workload workload, List<Contender> contenders) throws Exception {
    awaitDeletedFiles();
    Map<Contender, Figures> results = new EnumMap<>(Contender.class);
    try (Relay relay = new Relay()) {
      for (Contender contender : contenders) {
        if (workload.setting() == Workload.Setting.LATENCY) {
          results.put(contender, latency(workload, contender));
        } else if (workload.baseline() != null) {
          results.put(contender, besideBaseline(workload, contender));
        } else {
          relay.add(contender, trial(workload, contender, time).call());
        }
      }
      results.putAll(relay.run());
    }
    kafka.topics().stream().filter(topic -> topic.startsWith(OF_TRIALS)).forEach(kafka::delete);
    return results;
  }

  /** The broker removes a deleted topic's files later, and gigabytes of them stall its clients. */
  private void awaitDeletedFiles() {
    eventually(
        () ->
            assertThat(directory.resolve("kafka").toFile().list())
                .noneMatch(name -> name.endsWith("-delete")));
  }

  private Figures latency(Workload workload, Contender contender) throws IOException {
    String input = OF_TRIALS + ++trials;
    kafka.create(input, workload.data().partitions());
    Assignment job = assign(workload, contender, input);
    try (Running running = new Running(job, Workspace.newDirectory(job.output()), jvmOptions)) {
      return Latency.measure(job, running, time);
    }
  }

  private Figures besideBaseline(Workload workload, Contender contender) throws Exception {
    List<Callable<Figures>> pair =
        Stream.of(workload, workload.baseline())
            .map(either -> trial(either, contender, time.multipliedBy(2)))
            .<Callable<Figures>>map(starter -> () -> unpaused(starter.call()))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      List<Future<Figures>> both = threads.invokeAll(pair);
      return both.get(0).get().relativeTo(both.get(1).get());
    } finally {
      threads.shutdown();
    }
  }

  private static Figures unpaused(Trial trial) throws Exception {
    try (trial) {
      Figures figures = null;
      while (figures == null) {
        figures = trial.turn();
      }
      return figures;
    }
  }

  /** Prepares all but the contender itself, which the result starts. */
  private Callable<Trial> trial(Workload workload, Contender contender, Duration limit) {
    Assignment job = assign(workload, contender, workload.data().topic());
    Tally right = expected.computeIfAbsent(workload, Expected::of);
    Path own = Workspace.newDirectory(job.output());
    return () -> new Trial(job, right, new Running(job, own, jvmOptions), limit);
  }

  private Assignment assign(Workload workload, Contender contender, String input) {
    String output = OF_TRIALS + ++trials;
    kafka.create(output, OUTPUT_PARTITIONS);
    return new Assignment(workload, contender, kafka.address(), Apicurio.URL, input, output);
  }

  @Override
  public void close() throws IOException {
    kafka.close();
    broker.close();
    FileUtils.deleteDirectory(directory.resolve("kafka").toFile());
  }
}
