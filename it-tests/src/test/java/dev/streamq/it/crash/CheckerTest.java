package dev.streamq.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.it.harness.Hopping;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The checker must be able to fail. */
class CheckerTest {
  private static final List<String> INPUT = List.of("a,1000", "a,1999", "b,2000");

  @Test
  void passesACorrectRunInAnyOrder() {
    assertThat(Checker.exactlyOnce(INPUT, List.of("b,2000", "a,1000", "a,1999"))).isEmpty();
  }

  @Test
  void catchesAPlantedLoss() {
    assertThat(Checker.atLeastOnce(INPUT, List.of("a,1000", "b,2000", "b,2000")))
        .containsExactly("lost a,1999");
  }

  @Test
  void catchesAPlantedRepeat() {
    assertThat(Checker.exactlyOnce(INPUT, List.of("a,1000", "a,1999", "b,2000", "a,1000")))
        .containsExactly("repeated a,1000");
  }

  @Test
  void catchesAWrongCount() {
    assertThat(Checker.exactlyOnce(Checker.windowCounts(INPUT), List.of("a,1000,1", "b,2000,1")))
        .containsExactly("lost a,1000,2", "invented a,1000,1");
  }

  @Test
  void catchesAMessageThatIsNowhereOrInTwoPlaces() {
    List<Checker.Message> input =
        IntStream.range(0, 5)
            .mapToObj(offset -> new Checker.Message(0, offset, "m" + offset))
            .toList();
    List<Checker.Range> lost = List.of(new Checker.Range(0, 2, 3), new Checker.Range(1, 4, 4));

    assertThat(Checker.unaccounted(input, List.of("m0", "m4"), List.of("m1"), lost)).isEmpty();
    assertThat(Checker.unaccounted(input, List.of("m0", "m1", "m2"), List.of("m1"), lost))
        .containsExactly("lost m4", "invented m2", "repeated m1");
  }

  @Test
  void catchesAGapARepeatAndAPartialWindowAtAChange() {
    List<Hopping> bodies = List.of(new Hopping("old", 1, 1), new Hopping("new", 1, 2));
    List<String> input = List.of("a,0", "a,1000");

    assertThat(
            Checker.reshaped(
                input, bodies, List.of("old,a,1000,1", "new,a,2000,2", "new,a,3000,1")))
        .isEmpty();
    assertThat(
            Checker.reshaped(
                input, bodies, List.of("old,a,1000,1", "new,a,1000,1", "new,a,2000,1")))
        .containsExactlyInAnyOrder(
            "lost new,a,2000,2",
            "lost new,a,3000,1",
            "invented new,a,1000,1",
            "invented new,a,2000,1");
  }
}
