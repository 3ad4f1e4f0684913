package dev.streamq.runtime.step;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.runtime.preview.NoJob;
import dev.streamq.runtime.preview.Yql;
import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.row.Row;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.streaming.util.MockStreamingRuntimeContext;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Generated code against the interpreter: the same rows, and the same rejections. */
class GeneratedStepsTest {
  private static final long WRITTEN = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();

  private boolean hadCode;

  @Test
  void agreesWithTheInterpreter() throws Exception {
    long first = Long.getLong("streamq.seed", 1);
    int results = 0;
    int rejections = 0;
    for (long seed = first; seed < first + Integer.getInteger("streamq.queries", 250); seed++) {
      RandomQueries random = new RandomQueries(seed);
      String query = random.query();
      List<String> messages = Stream.generate(random::message).limit(80).toList();
      List<Stage> stages = stagesOf(query);
      List<String> expected = run(stages, messages, false);

      assertThat(run(stages, messages, true)).as("seed %d: %s", seed, query).isEqualTo(expected);
      assertThat(hadCode).as("code for seed %d: %s", seed, query).isTrue();
      results += expected.stream().filter(line -> line.startsWith("[")).count();
      rejections += expected.stream().filter(line -> line.contains("BAD_ROW")).count();
    }
    assertThat(results).isGreaterThan(2000);
    assertThat(rejections).isGreaterThan(200);
  }

  @Test
  void whatIsTooLargeForGeneratedCodeGivesTheSameRows() throws Exception {
    String columns =
        IntStream.range(0, 600).mapToObj(i -> "n + " + i + " AS c" + i).collect(joining(", "));
    List<String> messages =
        List.of("{\"n\":1,\"s\":\"" + "x".repeat(300_000) + "\"}", "{\"n\":2,\"s\":\"\"}");

    for (String select : List.of(columns, "n, s")) {
      List<Stage> stages =
          stagesOf(
              "INSERT INTO dst SELECT "
                  + select
                  + " FROM src WITH (FORMAT = json_each_row, SCHEMA (n Int64, s String))");
      assertThat(run(stages, messages, true)).hasSize(2).isEqualTo(run(stages, messages, false));
    }
  }

  /** The JVM takes no method as long as the first of these would need. */
  @ParameterizedTest
  @CsvSource({"'(%s)', 10, 4", "'IF(n > 0, (%s))', 30, 3"})
  void aValueThatIsRepeatedUntilItIsHugeIsABadRow(String tuple, int copies, int levels)
      throws Exception {
    String rows =
        "SELECT n, s || 'x' AS a FROM src WITH (FORMAT = json_each_row, SCHEMA (n Int64, s String))";
    for (int level = 0; level < levels; level++) {
      rows =
          "SELECT n, %s AS a FROM (%s)"
              .formatted(tuple.formatted(String.join(",", Collections.nCopies(copies, "a"))), rows);
    }
    List<Stage> stages =
        stagesOf(
            "INSERT INTO dst SELECT COUNT(*) AS c, 1 AS d FROM ("
                + rows
                + ") GROUP BY a, HOP(DateTime::FromSeconds(n), 'PT1S', 'PT1S', 'PT0S')");

    assertThat(run(stages, List.of("{\"n\":1,\"s\":\"" + "x".repeat(200_000) + "\"}"), true))
        .singleElement()
        .asString()
        .contains("BAD_ROW", "128 MiB");
  }

  /** Up to the first window. A write needs a broker, so what it computes is selected instead. */
  private static List<Stage> stagesOf(String query) {
    List<Stage> stages = new ArrayList<>();
    for (Task task : Task.of(Yql.plan(query), InstantSource.fixed(Instant.EPOCH), same -> same)) {
      if (task.operation() instanceof Operation.WriteTopic write) {
        Operation message = new Operation.Project(List.of(write.value()), List.of("message"));
        stages.add(
            new Stage(
                new Task(
                    SerializableJson.of(message, Operation.class),
                    task.used(),
                    task.topics(),
                    0,
                    task.clock()),
                false,
                null));
      } else {
        stages.add(new Stage(task, false, null));
      }
      if (task.operation() instanceof Operation.Window) {
        break;
      }
    }
    return stages;
  }

  private List<String> run(List<Stage> stages, List<String> messages, boolean generates)
      throws Exception {
    Task scan = stages.get(0).task();
    MessageRows decoder = new MessageRows(scan, 0, new MessageRows.Bounds(null, null), null, null);
    (generates ? decoder.leavingInPlace() : decoder).open(new NoJob());
    List<String> lines = new ArrayList<>();
    try (StepChain chain =
        new StepChain(
            new Rejector("job", false, List.of(), scan.topics()),
            row ->
                lines.add(
                    Arrays.deepToString(row.values())
                        + " at "
                        + row.time()
                        + " of "
                        + row.origin().describe(scan.topics())),
            rejection ->
                lines.add(
                    rejection.kind()
                        + " "
                        + rejection.offset()
                        + " "
                        + rejection.doing()
                        + ": "
                        + rejection.reason()))) {
      chain.open(stages, new MockStreamingRuntimeContext(1, 0), generates);
      hadCode = chain.hasCode();
      for (int offset = 0; offset < messages.size(); offset++) {
        var message =
            new ConsumerRecord<>(
                "src",
                0,
                offset,
                WRITTEN,
                TimestampType.CREATE_TIME,
                1,
                1,
                Texts.bytes("k"),
                Texts.bytes(messages.get(offset)),
                new RecordHeaders(),
                Optional.empty());
        List<Row> rows = new ArrayList<>();
        try {
          decoder.decode(message, new ListCollector<>(rows));
        } catch (BadValueException e) {
          rows = List.of(decoder.standIn(message, e.getMessage()));
        }
        rows.forEach(chain::accept);
      }
    }
    return lines;
  }
}
