package dev.streamq.runtime.preview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.runtime.window.aggregate.Aggregates;
import dev.streamq.runtime.window.aggregate.Partials;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.json.JsonWriter;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checkpoints hold the state of the aggregates in these forms, so every later release must read
 * them. Each fixture is the state for the numbers 0 to 999.
 */
class SketchStateTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      percentile  | PERCENTILE(n, 0.9)   | 904.5
      hll         | HLL(n, 8)            | 1019
      topfreq     | TOPFREQ(n % 3, 1)    | [{"Frequency":334,"Value":0}]
      top-by      | TOP_BY(-n, n, 2)     | [-999,-998]
      correlation | CORRELATION(n, -n)   | -1
      bool-xor    | BOOL_XOR(n = 5)      | true
      bit-or      | BIT_OR(n)            | 1023
      """)
  void aStoredStateGivesItsResult(String name, String call, String expected) throws IOException {
    Operation.Window window =
        ((YqlPlan)
                Yql.plan(
                        "INSERT INTO o SELECT 0, "
                            + call
                            + " FROM t WITH (FORMAT = csv, SCHEMA (n Int64)) GROUP BY HOP(__ydb_write_time, 'PT1S', 'PT1S', 'PT0S')")
                    .body())
            .nodes().stream()
                .map(YqlPlan.Node::operation)
                .filter(Operation.Window.class::isInstance)
                .map(Operation.Window.class::cast)
                .findFirst()
                .orElseThrow();
    Partials totals = new Partials(new Aggregates(window.aggregates()));
    try (InputStream stored = getClass().getResourceAsStream("/aggregates/" + name + ".bin")) {
      totals.load(totals.lineOf(0), new Object[] {ValueCodec.read(new DataInputStream(stored))});
    }
    Object[] result = new Object[1];
    totals.results(0, result, 0);

    assertThat(
            Texts.string(new JsonWriter(window.aggregates().get(0).type(), false).write(result[0])))
        .isEqualTo(expected);
  }
}
