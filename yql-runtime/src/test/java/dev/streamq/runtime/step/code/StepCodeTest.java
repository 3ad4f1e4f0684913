package dev.streamq.runtime.step.code;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamq.runtime.preview.Yql;
import dev.streamq.runtime.row.InPlaceRows;
import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Task;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.TimeSpelling;
import dev.streamq.yql.value.Type;
import dev.streamq.yql.value.json.QuickJsonReader;
import dev.streamq.yql.value.row.Row;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What generated code holds, and how long it lives. */
class StepCodeTest {
  private static final String QUERY =
      """
      INSERT INTO dst
      SELECT `hidden); }` * 424242 AS hidden_name, IF(s = 'hidden */ text', 0.515151) AS hidden_real, s
      FROM src WITH (FORMAT = json_each_row, SCHEMA (`hidden); }` Int64, s String))
      WHERE s != 'hidden'
      """;

  private final List<Task> tasks =
      Task.of(Yql.plan(QUERY), InstantSource.fixed(Instant.EPOCH), same -> same);
  private final Type columns = InPlaceRows.typeOf((Operation.Scan) tasks.get(0).operation());

  private JavaMethod method() {
    Task write = tasks.get(tasks.size() - 1);
    NodeContext context = new NodeContext(write, getClass().getClassLoader(), null);
    return StepCode.written(
        columns,
        tasks.subList(1, tasks.size() - 1).stream()
            .map(task -> new StepCode.Part(task.operation(), task.used(), context))
            .toList(),
        ((Operation.WriteTopic) write.operation()).value(),
        context);
  }

  @Test
  void anOrdinaryQueryNeedsNoInterpreter() {
    QuickJsonReader reader = new QuickJsonReader(columns, all -> true, TimeSpelling.ISO);
    Row row = Row.of(new Object[] {reader.slots()});
    Evaluator code = method().compile();

    assertThat(method().source()).doesNotContain(Evaluator.class.getName());
    assertThat(reader.readOne(Texts.bytes("{\"s\":\"hidden */ text\",\"hidden); }\":2}"))).isTrue();
    assertThat(Texts.string((byte[]) code.eval(row)))
        .isEqualTo("{\"hidden_name\":848484,\"hidden_real\":0.515151,\"s\":\"hidden */ text\"}");
    assertThat(reader.readOne(Texts.bytes("{\"s\":\"hidden\",\"hidden); }\":2}"))).isTrue();
    assertThat(code.eval(row)).isNull();
  }

  @Test
  void namesAndLiteralsAreNoSourceText() {
    assertThat(method().source()).doesNotContain("hidden", "424242", "515151");
  }

  @Test
  void theClassGoesWithItsEvaluator() {
    WeakReference<Class<?>> generated = new WeakReference<>(method().compile().getClass());

    System.gc();

    assertThat(generated.get()).isNull();
  }
}
