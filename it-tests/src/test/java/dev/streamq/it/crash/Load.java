package dev.streamq.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Writes unique messages to every partition of a topic until it is closed, each made from a time
 * that rises. It waits out a broker's absence.
 */
final class Load implements AutoCloseable {

  private static final Duration PACE = Duration.ofMillis(100);

  private final KafkaProducer<byte[], byte[]> producer;
  private final ScheduledExecutorService pacer = Executors.newSingleThreadScheduledExecutor();
  private final Queue<Checker.Message> acknowledged = new ConcurrentLinkedQueue<>();
  private long millis;

  Load(Kafka kafka, String topic, int partitions, int perSecond, LongFunction<String> messages) {
    long perBatch = perSecond * PACE.toMillis() / 1000;
    producer = kafka.producer(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
    pacer.scheduleAtFixedRate(
        () -> {
          for (int i = 0; i < perBatch; i++) {
            millis += 7;
            String message = messages.apply(millis);
            producer.send(
                new ProducerRecord<>(topic, i % partitions, null, Kafka.bytes(message)),
                (written, failure) -> {
                  if (failure == null) {
                    acknowledged.add(
                        new Checker.Message(written.partition(), written.offset(), message));
                  }
                });
          }
        },
        0,
        PACE.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  List<Checker.Message> acknowledged() {
    return List.copyOf(acknowledged);
  }

  @Override
  public void close() throws InterruptedException {
    pacer.shutdown();
    assertThat(pacer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    producer.close();
  }
}
