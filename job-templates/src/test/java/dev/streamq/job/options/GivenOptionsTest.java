package dev.streamq.job.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamq.error.StreamQException;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.Guarantee;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GivenOptionsTest {
  private static final Instant NOW = Instant.parse("2026-01-01T12:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      read_from = earliest | EARLIEST | false
      READ_FROM = Timestamp("2026-01-01T03:00:00+03:00") | 2026-01-01T00:00:00Z | false
      STREAMING_DISPOSITION = FRESH, FORCE = TRUE | LATEST | true
      STREAMING_DISPOSITION = (TIME_AGO = "PT1H") | 2026-01-01T11:00:00Z | false
      READ_FROM = CurrentUtcTimestamp() - Interval("PT1H") + Interval("PT1M") | 2026-01-01T11:01:00Z | false
      READ_FROM = Timestamp("2026-01-01T00:00:00Z") - Interval("P1D") | 2025-12-31T00:00:00Z | false
      STREAMING_DISPOSITION = (FROM_TIME = "2025-05-04T11:30:34.336938Z") | 2025-05-04T11:30:34.336938Z | false
      STREAMING_DISPOSITION = FROM_CHECKPOINT | | false
      STREAMING_DISPOSITION = FROM_CHECKPOINT_FORCE | | false
      """)
  void theStartAppliesOnceAndIsNotKept(String options, String start, boolean force) {
    assertThat(parse(options))
        .isEqualTo(
            new GivenOptions(
                QueryOptions.DEFAULTS, start == null ? null : new ReadFrom(start), force));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CHECKPOINT_INTERVAL = '10s'",
        "CHECKPOINT_INTERVAL = ''",
        "CHECKPOINT_INTERVAL = '-PT1S'",
        "CHECKPOINT_INTERVAL = 'P99999999999999D'",
        "PARALLELISM = 0",
        "PARALLELISM = 1.5",
        "PARALLELISM = 99999999999",
        "RUN = maybe",
        "READ_FROM = Timestamp('yesterday')",
        "READ_FROM = LATEST, STREAMING_DISPOSITION = FRESH",
        "DELIVERY_GUARANTEE = 'none'",
        "'state.backend.type' = 'hashmap'",
        "'state.checkpoints.dir' = 'x'",
        "'execution.checkpointing.unaligned.enabled' = 'true'",
        "'restart-strategy.type' = 'none'",
        "'execution.state-recovery.path' = 'x'"
      })
  void badValuesAreRefusedWithTheirPlace(String options) {
    assertThatThrownBy(() -> parse(options))
        .isInstanceOf(StreamQException.class)
        .hasMessageStartingWith("At line 1");
  }

  @Test
  void aMisspeltSettingOfOursGetsTheRightOnes() {
    assertThatThrownBy(() -> parse("'streamq.window.max-keysize' = '1 mb'"))
        .hasMessageContaining("'streamq.window.max-key-size'");
  }

  @Test
  void lastingOptionsSurviveStorageAndShowCreate() {
    QueryOptions options =
        parse(
                "run = false, Parallelism = '3', CHECKPOINT_INTERVAL = Interval('PT0.5S'), DELIVERY_GUARANTEE = EXACTLY_ONCE, 'a.b' = 'c\"d'")
            .lasting();

    assertThat(
            List.of(
                options.run(),
                options.parallelism(),
                options.checkpointInterval(),
                options.guarantee(),
                options.flinkKeys()))
        .containsExactly(
            false,
            Optional.of(3),
            Duration.ofMillis(500),
            Guarantee.EXACTLY_ONCE,
            Map.of("a.b", "c\"d"));
    assertThat(QueryOptions.fromJson(options.toJson())).isEqualTo(options);
    assertThat(parse(String.join(", ", options.sql())).lasting()).isEqualTo(options);
  }

  private static GivenOptions parse(String options) {
    return GivenOptions.of(
        ((QueryStatement.Alter) Script.parse("ALTER STREAMING QUERY q SET (" + options + ")"))
            .options(),
        NOW);
  }
}
