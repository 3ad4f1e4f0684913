package dev.streamq.bench.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import dev.streamq.standalone.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * How long the output pauses when a change needs a replay, and how much memory that takes. It
 * prints its figures and judges none.
 */
@Tag("bench")
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class ReplayBenchmarkTest {
  private static final int PARTITIONS = 4;

  /** Once each key has come, the rest of the history repeats this many. */
  private static final int HOT_KEYS = 1000;

  /** Keys are random, so that RocksDB cannot compress them. */
  private static final int KEY_BYTES = 66;

  private static final Map<String, String> BODIES =
      Map.of(
          "deduplication",
              "INSERT INTO b SELECT k FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) AS r FROM a WHERE k <> '%d') WHERE r = 1 AND k LIKE 'live%%'",
          "updating total", "INSERT INTO u SELECT k, COUNT(*) FROM a WHERE k <> '%d' GROUP BY k",
          "YQL window",
              """
          DO BEGIN $Rows = SELECT k, __ydb_write_time AS t FROM history WITH (FORMAT = csv, SCHEMA (k String)) WHERE k != '%d';
          INSERT INTO results SELECT k FROM $Rows WHERE k LIKE 'live%%';
          INSERT INTO totals SELECT k, COUNT(*) AS n FROM $Rows GROUP BY k, HOP(t, 'P1000D', 'P1000D', 'PT0S') END DO""");

  @ParameterizedTest
  @CsvSource({
    "deduplication, 1000000, 1000000",
    "deduplication, 1000000, 10000000",
    "YQL window, 1000000, 1000000",
    "YQL window, 1000000, 10000000",
    "updating total, 200000, 1000000",
    "updating total, 200000, 10000000"
  })
  void pauseOfAReplay(String shape, int keys, int messages) throws Exception {
    int port = Ports.free();
    try (UpProcess up =
            new UpProcess(
                Workspace.newDirectory("bench-replay-" + shape + messages),
                List.of(),
                "--flink-port",
                "0",
                "--kafka-port",
                Integer.toString(port));
        Sql sql = up.connect();
        Kafka kafka = new Kafka(Ports.HOST + ":" + port)) {
      kafka.create("history", PARTITIONS);
      List.of("results", "totals").forEach(topic -> kafka.create(topic, 1));
      sql.run(
          "CREATE TABLE a (k STRING) WITH ('connector' = 'kafka', 'topic' = 'history', 'format' = 'raw'); CREATE TABLE b WITH ('topic' = 'results') LIKE a;"
              + "CREATE TABLE u (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = 'results', 'key.format' = 'raw', 'value.format' = 'csv');"
              + "CREATE STREAMING QUERY q WITH (CHECKPOINT_INTERVAL = 'PT5S') AS "
              + BODIES.get(shape).formatted(1));
      fill(kafka, keys, messages);
      eventually(Duration.ofMinutes(20), () -> assertThat(sql.show("q")).containsEntry("lag", "0"));
      long state =
          Workspace.below(up.data().resolve("checkpoints")).stream()
              .mapToLong(file -> file.toFile().length())
              .sum();
      long memoryBefore = peakMemory(up);

      long began = System.currentTimeMillis();
      long pause =
          longestPause(
              kafka,
              () ->
                  sql.run(
                      "SET 'streamq.replay-wait' = '30 min'; ALTER STREAMING QUERY q AS "
                          + BODIES.get(shape).formatted(2)));
      System.out.printf(
          "BENCH replay of %s, %d messages, %d MB of state: longest pause %d ms, took %d s, peak memory %d MB, before %d MB%n",
          shape,
          messages,
          state >> 20,
          pause,
          (System.currentTimeMillis() - began) / 1000,
          peakMemory(up),
          memoryBefore);
    }
  }

  private static void fill(Kafka kafka, int keys, int messages) {
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("linger.ms", "20", "batch.size", "500000"))) {
      byte[] key = new byte[KEY_BYTES];
      for (int i = 0; i < messages; i++) {
        new SplittableRandom(i < keys ? i : i % HOT_KEYS).nextBytes(key);
        producer.send(
            new ProducerRecord<>("history", i % PARTITIONS, null, Base64.getEncoder().encode(key)));
      }
    }
  }

  /** Between two messages of the output, by their write times, while a new key comes each 10 ms. */
  private static long longestPause(Kafka kafka, Runnable change) {
    ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();
    AtomicInteger sent = new AtomicInteger();
    try (KafkaConsumer<byte[], byte[]> output = kafka.consumer("results", "read_uncommitted")) {
      output.endOffsets(output.assignment()).forEach(output::seek);
      load.scheduleAtFixedRate(
          () ->
              kafka.send(
                  "history", sent.incrementAndGet() % PARTITIONS, List.of("live" + sent.get())),
          0,
          10,
          TimeUnit.MILLISECONDS);
      change.run();
      String after = "live" + (sent.get() + 10);
      long longest = 0;
      long last = 0;
      while (true) {
        for (ConsumerRecord<byte[], byte[]> message : output.poll(Duration.ofSeconds(1))) {
          longest = last == 0 ? 0 : Math.max(longest, message.timestamp() - last);
          last = message.timestamp();
          if (Kafka.text(message.value()).startsWith(after)) {
            return longest;
          }
        }
      }
    } finally {
      load.shutdownNow();
    }
  }

  /** Of the whole process so far, in MB. */
  private static long peakMemory(UpProcess up) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + up.child().pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
        .sum();
  }
}
