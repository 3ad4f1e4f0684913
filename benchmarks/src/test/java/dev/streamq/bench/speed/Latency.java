package dev.streamq.bench.speed;

import java.time.Duration;
import java.util.Arrays;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The time from writing a message to reading its result, at a steady rate. */
final class Latency {
  private static final int PER_SECOND = 10_000;
  private static final long SPACING_NANOS = 1_000_000_000L / PER_SECOND;
  private static final int SLICES = 5;

  /** At this rate the JIT compiler is busy for over a minute, and delays the job while it is. */
  private static final int WARM_UPS = 6;

  private Latency() {}

  /** Warms up for {@code time} several times, and then measures for as long as that once. */
  static Figures measure(Assignment job, Running running, Duration time) {
    int slice = (int) time.toSeconds() * PER_SECOND / SLICES;
    long[] delays = new long[(WARM_UPS + 1) * SLICES * slice];
    long start = System.nanoTime();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(() -> write(job, start, delays.length));
    try (KafkaConsumer<byte[], byte[]> output = Clients.reading(job.kafka(), job.output())) {
      for (int left = delays.length; left > 0; ) {
        for (ConsumerRecord<byte[], byte[]> row : output.poll(Duration.ofSeconds(1))) {
          int id = (int) Tally.idOf(row.value());
          left -= delays[id] == 0 ? 1 : 0;
          // From when it was due, so that a stall of the writer hides nothing.
          delays[id] = System.nanoTime() - start - id * SPACING_NANOS;
        }
        running.requireAlive();
        if (System.nanoTime() - start > time.multipliedBy(WARM_UPS + 1).plusMinutes(2).toNanos()) {
          throw new IllegalStateException(
              job.contender().key() + " has not delivered " + left + " messages.");
        }
      }
    }
    writing.join();
    Figures figures = new Figures();
    for (int from = delays.length - SLICES * slice; from < delays.length; from += slice) {
      long[] sorted = Arrays.stream(delays, from, from + slice).sorted().toArray();
      figures.add("latency_p50_ms", sorted[slice / 2] / 1e6);
      figures.add("latency_p99_ms", sorted[slice * 99 / 100] / 1e6);
    }
    return figures;
  }

  private static void write(Assignment job, long start, int messages) {
    Properties settings = Clients.producer(job.kafka());
    settings.put("linger.ms", "1");
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int id = 0; id < messages; id++) {
        while (System.nanoTime() < start + id * SPACING_NANOS) {
          LockSupport.parkNanos(5 * SPACING_NANOS);
        }
        producer.send(job.workload().data().message(job.input(), id));
      }
    }
  }
}
