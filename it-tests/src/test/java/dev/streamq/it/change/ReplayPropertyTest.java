package dev.streamq.it.change;

import static dev.streamq.it.harness.Eventually.eventually;
import static dev.streamq.it.harness.Queries.EXACTLY_ONCE;
import static dev.streamq.it.harness.Queries.OFTEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.EngineTest;
import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random streams, bodies and cut points. The output must be that of a batch: each body between its
 * two cuts.
 */
@Tag("replays")
class ReplayPropertyTest extends EngineTest {
  private static final long SEED = Long.getLong("streamq.seed", 1);
  private static final int BODIES = 4;
  private static final int DISORDER_SECONDS = 3;

  private final List<String> input = new ArrayList<>();
  private final long[] latest = new long[3];
  private final long[] clocks = new long[latest.length];
  private Random random;

  static LongStream seeds() {
    return LongStream.range(0, Workspace.LONG_RUN ? 60 : 3).map(run -> SEED * 1000 + run);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachWindowComesFromOneBodyAndIsComplete(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    kafka.grow(in, latest.length);
    Arrays.fill(clocks, 100_000);
    List<Hopping> bodies = IntStream.range(0, BODIES).mapToObj(this::randomBody).toList();
    List<Long> cuts = new ArrayList<>(List.of(Long.MIN_VALUE));
    String copy = topic("$copy", 1);

    for (Hopping body : bodies) {
      sql.run(
          "CREATE OR REPLACE STREAMING QUERY $q WITH ("
              + OFTEN
              + ", "
              + EXACTLY_ONCE
              + ", PARALLELISM = "
              + (1 + random.nextInt(2))
              + ") AS DO BEGIN "
              + body.insert("$out")
              + "INSERT INTO $copy SELECT k || ',' || CAST(ms AS String) FROM "
              + Hopping.ROWS
              + " END DO");
      IntStream.range(0, latest.length).forEach(this::sendSome);
      sql.awaitCheckpointed("$q");
      cuts.add(
          Math.max(
              cuts.get(cuts.size() - 1), body.closedAt(Arrays.stream(latest).min().orElseThrow())));
    }

    List<String> expected =
        IntStream.range(0, BODIES)
            .boxed()
            .flatMap(i -> bodies.get(i).results(input, cuts.get(i), cuts.get(i + 1)).stream())
            .sorted()
            .toList();
    stop();
    assertThat(expected).isNotEmpty();
    eventually(
        () ->
            assertThat(kafka.values(out).stream().sorted().toList())
                .as("%s", bodies)
                .isEqualTo(expected));
    eventually(
        () ->
            assertThat(kafka.values(copy).stream().sorted().toList())
                .isEqualTo(input.stream().sorted().toList()));
    assertThat(events("LATE")).isEmpty();
  }

  private Hopping randomBody(int number) {
    int hop = List.of(1, 2, 5).get(random.nextInt(3));
    int delay = hop * (DISORDER_SECONDS / hop + 1 + random.nextInt(2));
    return new Hopping(
        "b" + number,
        hop,
        hop * (1 + random.nextInt(random.nextBoolean() ? 3 : 30)),
        delay,
        random.nextInt(4) > 0,
        "k" + random.nextInt(8),
        random.nextInt(4) == 0 ? 700 : 0);
  }

  /**
   * Each partition has a pace of its own. No row is late, since then the cut would depend on
   * timing.
   */
  private void sendSome(int partition) {
    int step = 1 + random.nextInt(List.of(100, 400, 3000).get(partition));
    List<String> messages = new ArrayList<>();
    for (long until = clocks[partition] + 5000 + random.nextInt(40_000);
        clocks[partition] < until;
        clocks[partition] += step) {
      long time = clocks[partition] - random.nextInt(DISORDER_SECONDS * 1000 - 700);
      latest[partition] = Math.max(latest[partition], time);
      messages.add("k" + random.nextInt(4) + "," + time);
    }
    input.addAll(messages);
    kafka.send(in, partition, messages);
  }
}
