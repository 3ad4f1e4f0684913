package dev.streamq.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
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
}
