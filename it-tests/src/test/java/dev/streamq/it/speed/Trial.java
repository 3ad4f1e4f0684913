package dev.streamq.it.speed;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Times one contender on a backlog, from outside: its output tells how far it has come. */
final class Trial {
  private static final int SLICES = 5;
  private static final Duration SAMPLING = Duration.ofMillis(20);
  private static final Duration SILENCE = Duration.ofMinutes(5);

  /** The last windows of a backlog never close. */
  private static final int OPEN_STEPS = 2;

  /** When the output of a number of steps was complete. */
  private record Mark(long nanos, long cpuNanos) {}

  private final Assignment job;
  private final Tally expected;
  private final Running running;
  private final List<Mark> marks = new ArrayList<>();

  Trial(Assignment job, Tally expected, Running running) {
    this.job = job;
    this.expected = expected;
    this.running = running;
  }

  static boolean isLongEnough(Workload workload) {
    return workload.data().steps() >= workload.firstSteadyStep() + SLICES + OPEN_STEPS;
  }

  /**
   * Measures until the backlog or the time runs out, and then checks all output up to that point.
   */
  Figures run(Duration time) throws Exception {
    try (KafkaConsumer<byte[], byte[]> output = Clients.reading(job.kafka(), job.output())) {
      watch(time);
      Figures figures = figures();
      check(output);
      return figures;
    }
  }

  private void watch(Duration time) throws Exception {
    int last = job.workload().data().steps() - OPEN_STEPS;
    int least = job.workload().firstSteadyStep() + SLICES;
    long progressAt = System.nanoTime();
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", job.kafka()))) {
      Map<TopicPartition, OffsetSpec> ends =
          IntStream.range(0, Arena.OUTPUT_PARTITIONS)
              .boxed()
              .collect(
                  toMap(
                      partition -> new TopicPartition(job.output(), partition),
                      partition -> OffsetSpec.latest()));
      while (marks.size() <= last
          && (marks.size() <= least || progressAt - marks.get(0).nanos() < time.toNanos())) {
        Thread.sleep(SAMPLING.toMillis());
        long rows =
            admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
        while (rows > 0 && marks.size() <= last && rows >= expected.rowsBefore(marks.size())) {
          progressAt = System.nanoTime();
          marks.add(new Mark(progressAt, running.cpuNanos()));
        }
        requireProgressSince(progressAt);
      }
    }
  }

  /** The first half of the messages is the warm-up. */
  private Figures figures() throws IOException {
    int last = marks.size() - 1;
    int slice = Math.max(1, (last - Math.max(last / 2, job.workload().firstSteadyStep())) / SLICES);
    Figures figures = new Figures();
    for (int to = last; to > last - SLICES * slice; to -= slice) {
      Mark start = marks.get(to - slice);
      Mark end = marks.get(to);
      double messages = (double) slice * Dataset.STEP;
      double cpu = end.cpuNanos() - start.cpuNanos();
      figures.add(Figures.CPU, cpu / messages);
      figures.add(
          Figures.CPU_PER_ROW, cpu / (expected.rowsBefore(to) - expected.rowsBefore(to - slice)));
      figures.add(Figures.RATE, messages * 1e9 / (end.nanos() - start.nanos()));
    }
    figures.add(Figures.MEMORY, running.peakMebibytes());
    return figures;
  }

  private void check(KafkaConsumer<byte[], byte[]> output) {
    int steps = marks.size() - 1;
    Tally actual = new Tally(job.workload());
    long progressAt = System.nanoTime();
    while (actual.rowsBefore(steps) < expected.rowsBefore(steps)
        && System.nanoTime() - progressAt < SILENCE.toNanos()) {
      long before = actual.rowsBefore(steps);
      output.poll(Duration.ofSeconds(1)).forEach(row -> actual.add(row.value()));
      progressAt = actual.rowsBefore(steps) > before ? System.nanoTime() : progressAt;
      running.requireAlive();
    }
    actual.requireSameAs(expected, steps);
  }

  private void requireProgressSince(long nanos) {
    running.requireAlive();
    if (System.nanoTime() - nanos > SILENCE.toNanos()) {
      throw new IllegalStateException(
          job.contender().key()
              + " has been stuck for "
              + SILENCE
              + " before step "
              + marks.size());
    }
  }
}
