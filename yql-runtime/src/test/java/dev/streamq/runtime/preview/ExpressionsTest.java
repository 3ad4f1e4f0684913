package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.BadRowException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExpressionsTest {
  static List<String> lines() throws IOException {
    try (InputStream in = ExpressionsTest.class.getResourceAsStream("/yql/expressions.txt")) {
      return Texts.string(in.readAllBytes())
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("lines")
  void meansWhatItDoesInYql(String line) {
    String[] parts = line.split(" => | !! ", 2);
    String select = "SELECT " + parts[0] + " AS v";
    if (line.contains(" => ")) {
      assertThat(Yql.rows(select)).as(parts[0]).containsExactly("{\"v\":" + parts[1] + "}");
    } else {
      assertThatThrownBy(() -> Yql.rows(select), parts[0].replace("%", "%%"))
          .isInstanceOfAny(StreamQException.class, BadRowException.class)
          .hasMessageContaining(parts[1]);
    }
  }

  @Test
  void aJsonPathMayBeAsDeepAsItsLimit() {
    IntFunction<String> nested =
        depth ->
            "SELECT JSON_VALUE('1'j, '" + "(".repeat(depth) + "$" + ")".repeat(depth) + "') AS v";
    assertThat(Yql.rows(nested.apply(249))).containsExactly("{\"v\":\"1\"}");
    assertThatThrownBy(() -> Yql.rows(nested.apply(100_000))).hasMessageContaining("at most 500");
  }
}
