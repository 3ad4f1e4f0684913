package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.BrokerProcess;
import dev.streamq.it.harness.Child;
import dev.streamq.it.harness.FlinkProcesses;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.Sql;
import dev.streamq.it.harness.UpProcess;
import dev.streamq.it.harness.Workspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Backs up and restores 1 GB of state that keeps changing, through a gateway whose heap is a
 * fraction of that. It prints the times.
 */
@Tag("backup")
class LargeBackupTest {
  private static final int KEYS = 100_000;
  private static final int VALUE_BYTES = 10_000;
  private static final long MB = 1_000_000;
  private static final String BODY =
      "DO BEGIN INSERT INTO large_out SELECT k, LENGTH(SOME(Data)) AS size, COUNT(*) AS n FROM large_in"
          + " GROUP BY SUBSTRING(Data, 0u, 6u) AS k, HOP(__ydb_write_time, 'P3650D', 'P3650D', 'PT0S') END DO";

  private final Path directory = Workspace.newDirectory("large-backup");
  private final Random random = new Random(1);

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void theGatewaysMemoryDoesNotGrowWithTheState() throws Exception {
    try (BrokerProcess broker = new BrokerProcess(directory);
        FlinkProcesses cluster = new FlinkProcesses(directory, 1, 2, "");
        Kafka kafka = new Kafka(broker.awaitReady().address());
        UpProcess up =
            new UpProcess(
                directory,
                List.of("-Xmx256m"),
                "--kafka",
                kafka.address(),
                "--flink",
                cluster.awaitReady().address());
        Sql sql = up.connect()) {
      List.of("large_in", "large_out").forEach(topic -> kafka.create(topic, 1));
      sql.run("CREATE STREAMING QUERY large AS " + BODY);
      for (int first = 0; first < KEYS; first += 1000) {
        kafka.send(IntStream.range(first, first + 1000).mapToObj(this::message).toList());
      }
      eventually(
          Duration.ofMinutes(15), () -> assertThat(sql.show("large")).containsEntry("lag", "0"));
      String job = sql.show("large").get("job_id");

      Load load =
          new Load(kafka, "large_in", 1, 200, millis -> keyOf(1 + (int) (millis % (KEYS - 1))));
      try (load) {
        measure(up, "backup", "--to", "large");
      }
      assertThat(sql.show("large")).containsEntry("job_id", job).containsEntry("restarts", "0");
      assertThat(Workspace.size(directory.resolve("large"))).isGreaterThan(1000 * MB);
      sql.run("DROP STREAMING QUERY large");
      measure(up, "restore", "--from", "large", "--stopped");

      measure(up, "sql", "-e", "ALTER STREAMING QUERY large SET (RUN = TRUE)");
      assertThat(
              measure(
                  up,
                  "sql",
                  "--format",
                  "csv",
                  "-e",
                  "SHOW STREAMING QUERY STATE large WHERE k = '000000' AND LENGTH(`some`) = "
                      + VALUE_BYTES))
          .contains("000000,");
    }
  }

  private static String keyOf(int number) {
    return String.format(Locale.ROOT, "%06d", number);
  }

  /** Random bytes, which RocksDB cannot compress. */
  private ProducerRecord<byte[], byte[]> message(int number) {
    byte[] value = new byte[VALUE_BYTES];
    random.nextBytes(value);
    ByteBuffer.wrap(value).put(Kafka.bytes(keyOf(number)));
    return new ProducerRecord<>("large_in", value);
  }

  /** Runs the command, and returns its output. */
  private String measure(UpProcess up, String... command) throws IOException {
    Path process = Path.of("/proc", Long.toString(up.child().pid()));
    // Linux then forgets the peak so far.
    Files.writeString(process.resolve("clear_refs"), "5");
    long before = peakBytes(process);
    long began = System.nanoTime();
    String output =
        Child.streamq(
                directory,
                Stream.concat(Stream.of(command), Stream.of("--gateway", up.gateway().toString()))
                    .toArray(String[]::new))
            .awaitExit(0);
    long peak = peakBytes(process);
    System.out.printf(
        Locale.ROOT,
        "%s: %.1f s, resident memory %d MB before and %d MB at most%n",
        String.join(" ", command),
        (System.nanoTime() - began) / 1e9,
        before / MB,
        peak / MB);
    assertThat(peak - before).as("the growth of the gateway's memory").isLessThan(200 * MB);
    return output;
  }

  private static long peakBytes(Path process) throws IOException {
    return Pattern.compile("VmHWM:\\s*([0-9]+) kB")
        .matcher(Files.readString(process.resolve("status")))
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)) * 1024)
        .findFirst()
        .orElseThrow();
  }
}
