package dev.streamq.it.lifecycle;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.COUNT;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static dev.streamq.it.harness.Queries.TABLES;
import static dev.streamq.it.harness.Queries.create;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Workspace;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nothing piles up. The profile {@code leaks} runs the full number of rounds. */
@Tag("leaks")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@Tag("slow")
class LeakTest extends EngineTest {
  /** Pools grow a little as they like; a leak grows with every round. */
  private static final int SPARE_THREADS = 4;

  private static final int SPARE_DESCRIPTORS = 4;
  private static final long SPARE_METASPACE = 4 << 20;

  @Test
  void filesThreadsAndClassesReturnToTheirBaseline() {
    int rounds = Workspace.LONG_RUN ? 100 : 8;
    sql.run(TABLES);
    // Flink caches a bounded number of generated classes, so the baseline comes once the cache has
    // had time to fill.
    IntStream.range(0, Workspace.LONG_RUN ? 15 : 3).forEach(this::round);
    Usage before = Usage.now();

    IntStream.range(0, rounds).forEach(this::round);

    assertNoQueries();
    System.out.println("Before " + rounds + " rounds: " + before + ". After: " + Usage.now());
    eventually(
        () -> {
          Usage after = Usage.now();
          assertThat(after.threads())
              .as("threads")
              .hasSizeLessThanOrEqualTo(before.threads().size() + SPARE_THREADS);
          assertThat(after.descriptors())
              .as("open files")
              .isLessThanOrEqualTo(before.descriptors() + SPARE_DESCRIPTORS);
          assertThat(after.metaspace())
              .as("metaspace")
              .isLessThanOrEqualTo(before.metaspace() + SPARE_METASPACE);
        });
  }

  @Test
  void aStatefulQuerysDirectoryDoesNotGrowWithRestartsAndReplacements() {
    int rounds = Workspace.LONG_RUN ? 50 : 6;
    sql.run(TABLES + create(OFTEN, COUNT));
    kafka.send(in, 0, IntStream.range(0, 5000).mapToObj(key -> key + ",1000").toList());
    sql.awaitCheckpointed("$q");
    Path directory = directory();
    stop();
    long size = Workspace.size(directory);
    int files = Workspace.below(directory).size();
    start();

    for (int round = 0; round < rounds; round++) {
      if (round % 2 == 0) {
        crash();
      } else {
        sql.run(
            "CREATE OR REPLACE STREAMING QUERY $q WITH (CHECKPOINT_INTERVAL = 'PT0."
                + (200 + round)
                + "S') AS "
                + COUNT);
      }
    }
    stop();

    System.out.printf(
        "Before %d rounds: %d bytes in %d entries. After: %d in %d%n",
        rounds, size, files, Workspace.size(directory), Workspace.below(directory).size());
    assertThat(Workspace.size(directory)).isLessThanOrEqualTo(size + size / 10);
    assertThat(Workspace.below(directory)).hasSizeLessThanOrEqualTo(files + 1);
    start();
    kafka.send(in, "last,2000");
    eventually(
        () ->
            assertThat(kafka.values(out))
                .hasSize(5000)
                .allMatch(count -> count.endsWith(",1000,1")));
  }

  private void round(int number) {
    sql.run(create(OFTEN + ", " + EXACTLY_ONCE, COUNT));
    kafka.send(in, "a," + number * 1000);
    crash();
    sql.run("DROP STREAMING QUERY $q");
  }

  private record Usage(List<String> threads, long descriptors, long metaspace) {
    /** Threads of pools with a fixed limit, which fill up over the first rounds. */
    private static final Pattern BOUNDED_POOL =
        Pattern.compile(
            "(?i).*(pekko|netty|-io-|ForkJoin|RestEndpoint|RestClusterClient|sql-gateway|HttpClient|kafka-scheduler).*");

    static Usage now() {
      System.gc();
      return new Usage(
          Thread.getAllStackTraces().keySet().stream()
              .map(Thread::getName)
              .filter(BOUNDED_POOL.asMatchPredicate().negate())
              .sorted()
              .toList(),
          ((com.sun.management.UnixOperatingSystemMXBean)
                  ManagementFactory.getOperatingSystemMXBean())
              .getOpenFileDescriptorCount(),
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getName().equals("Metaspace"))
              .mapToLong(pool -> pool.getUsage().getUsed())
              .sum());
    }

    @Override
    public String toString() {
      return threads.size()
          + " threads, "
          + descriptors
          + " open files, "
          + (metaspace >> 10)
          + " KiB of metaspace";
    }
  }
}
