package dev.streamq.it.crash;

import static dev.streamq.it.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Hopping;
import dev.streamq.it.harness.Kafka;
import dev.streamq.it.harness.TestBed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The chaos run's query whose windows keep changing. */
final class ChangingWindows {
  static final String QUERY = "reshaping";

  private final Kafka kafka;
  private final List<Hopping> bodies = new ArrayList<>();

  ChangingWindows(TestBed system, Kafka kafka, String options, Random random) {
    this.kafka = kafka;
    kafka.create("shapes", 1);
    system.run(
        "CREATE STREAMING QUERY " + QUERY + " WITH (" + options + ") AS " + nextBody(random));
  }

  /** Whether or not it comes into force, it has a label of its own. */
  String nextBody(Random random) {
    int hop = 1 + random.nextInt(3);
    Hopping body =
        new Hopping(
            "b" + bodies.size(),
            hop,
            hop * (1 + random.nextInt(20)),
            0,
            random.nextInt(4) > 0,
            "k" + random.nextInt(10),
            0);
    bodies.add(body);
    return "DO BEGIN " + body.insert("shapes") + " END DO";
  }

  /** The last body must have come into force. Returns what it has counted. */
  Map<String, Integer> check(List<String> input) {
    eventually(() -> assertThat(Checker.reshaped(input, bodies, kafka.values("shapes"))).isEmpty());
    List<String> output = kafka.values("shapes");
    int writers = (int) output.stream().map(result -> result.split(",")[0]).distinct().count();
    assertThat(writers).as("bodies that wrote windows").isGreaterThan(1);
    return Map.of("bodies that wrote windows", writers, "their windows", output.size());
  }
}
