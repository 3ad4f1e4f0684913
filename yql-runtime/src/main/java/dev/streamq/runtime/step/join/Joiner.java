package dev.streamq.runtime.step.join;

import dev.streamq.runtime.step.NodeContext;
import dev.streamq.runtime.step.Steps;
import dev.streamq.runtime.step.Task;
import dev.streamq.yql.function.Evaluator;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Keys;
import dev.streamq.yql.value.Texts;
import dev.streamq.yql.value.ValueCodec;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import dev.streamq.yql.value.row.SourceMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Enriches rows from a table. A row whose key is not cached is held back, with all rows after it,
 * until {@link #release} asks the database for their keys together. So rows keep their order, and
 * "no match" is always an answer that the database gave after the row had arrived.
 */
public final class Joiner {
  private static final long MAX_HELD_BYTES = 32 << 20;

  /** About what a held row takes besides its values and its message. */
  private static final long BYTES_PER_ROW = 256;

  /** {@code known} is null until the database has been asked. */
  private record Answer(String key, @Nullable Matches known) {
    Matches in(Map<String, Matches> answers) {
      return known == null ? answers.getOrDefault(key, Matches.NONE) : known;
    }
  }

  private final Operation.Join join;
  private final Task task;
  private final JoinedTable table;
  private final Evaluator[] keys;
  private final LongSupplier millis;
  private final Consumer<Row> out;
  private final BiConsumer<Row, BadRowException> failed;
  private final Keys encoder = new Keys();

  /** The pending work in arrival order. Each action runs when the database's answers are there. */
  private List<Consumer<Map<String, Matches>>> held = new ArrayList<>();

  private Map<String, @Nullable Object[]> unknown = new LinkedHashMap<>();
  private long heldBytes;
  private long lastAskMillis;

  public Joiner(
      NodeContext nodeContext,
      LongSupplier millis,
      Consumer<Row> out,
      BiConsumer<Row, BadRowException> failed) {
    this.task = nodeContext.task();
    this.join = (Operation.Join) task.operation();
    this.table = JoinedTable.of(join, nodeContext);
    this.keys = Steps.guarded(join.keys().stream(), "compute a key of the JOIN", nodeContext);
    this.millis = millis;
    this.out = out;
    this.failed = failed;
  }

  public void add(Row row) {
    @Nullable Object[] values;
    try {
      values = Evaluators.evalAll(keys, row);
    } catch (BadRowException e) {
      hold(row, answers -> failed.accept(row, e));
      return;
    }
    if (Arrays.asList(values).contains(null)) {
      hold(row, answers -> emit(row, Matches.NONE));
    } else if (join.seeksItems()) {
      List<Answer> ofItems = itemsOf(values).map(this::seek).toList();
      hold(
          row,
          answers -> emit(row, listed(ofItems.stream().map(item -> item.in(answers)).toList())));
    } else {
      Answer answer = seek(values);
      if (isHolding() || !unknown.isEmpty()) {
        hold(row, answers -> emit(row, answer.in(answers)));
      } else {
        emit(row, answer.in(Map.of()));
      }
    }
  }

  private Answer seek(@Nullable Object[] values) {
    String key = Texts.raw(encoder.encode(values));
    Matches known =
        Arrays.asList(values).contains(null)
            ? Matches.NONE
            : table.remembered(key, millis.getAsLong());
    if (known == null) {
      unknown.putIfAbsent(key, values);
    }
    return new Answer(key, known);
  }

  /** The keys that lists hold side by side, up to the end of the shortest. */
  private static Stream<@Nullable Object[]> itemsOf(@Nullable Object[] values) {
    List<Object[]> lists = Arrays.stream(values).map(Object[].class::cast).toList();
    return IntStream.range(0, lists.stream().mapToInt(list -> list.length).min().orElseThrow())
        .mapToObj(i -> lists.stream().map(list -> list[i]).toArray());
  }

  /** One row, each of whose columns is a List with a value or NULL for each item. */
  private Matches listed(List<Matches> ofItems) {
    @Nullable Object[] columns = new Object[join.tableWidth()];
    Arrays.setAll(
        columns,
        column ->
            ofItems.stream()
                .map(item -> item.rows().isEmpty() ? null : item.rows().get(0)[column])
                .toArray());
    return ofItems.stream()
        .filter(item -> item.failure() != null)
        .findFirst()
        .orElse(new Matches(List.<@Nullable Object[]>of(columns), null));
  }

  private void hold(Row row, Consumer<Map<String, Matches>> action) {
    SourceMessage message = row.message();
    byte[] source = message == null ? null : message.value();
    held.add(action);
    heldBytes +=
        BYTES_PER_ROW + ValueCodec.weight(row.values()) + (source == null ? 0 : source.length);
    if (unknown.isEmpty() || heldBytes > MAX_HELD_BYTES || !table.asksInBatches()) {
      release();
    }
  }

  /** Runs the action after the rows that are held now have left. */
  void afterHeld(Runnable action) {
    if (isHolding()) {
      held.add(answers -> action.run());
    } else {
      action.run();
    }
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  /** How long the database took for its last answer. */
  long lastAskMillis() {
    return lastAskMillis;
  }

  /**
   * Looks up the unknown keys and emits all held rows. If the database fails, this throws before
   * any row is emitted.
   */
  public void release() {
    Map<String, Matches> answers = unknown.isEmpty() ? Map.of() : ask();
    List<Consumer<Map<String, Matches>>> leaving = held;
    held = new ArrayList<>();
    unknown = new LinkedHashMap<>();
    heldBytes = 0;
    leaving.forEach(action -> action.accept(answers));
  }

  private Map<String, Matches> ask() {
    long asked = millis.getAsLong();
    Map<String, Matches> answers = table.ask(unknown, asked);
    lastAskMillis = millis.getAsLong() - asked;
    return answers;
  }

  private void emit(Row row, Matches matches) {
    List<@Nullable Object[]> rows = matches.rows();
    Operation.JoinKind kind = join.kind();
    if (matches.failure() != null) {
      failed.accept(
          row,
          task.failure(
              "read the table " + join.tableName(), row, new BadValueException(matches.failure())));
    } else if (kind == Operation.JoinKind.SEMI || kind == Operation.JoinKind.ONLY) {
      if (rows.isEmpty() == (kind == Operation.JoinKind.ONLY)) {
        out.accept(row);
      }
    } else if (rows.isEmpty()) {
      if (kind == Operation.JoinKind.LEFT) {
        out.accept(joined(row, new Object[0]));
      }
    } else {
      (join.any() ? rows.subList(0, 1) : rows).forEach(match -> out.accept(joined(row, match)));
    }
  }

  private Row joined(Row row, @Nullable Object[] match) {
    @Nullable Object[] values = Arrays.copyOf(row.values(), join.width() + join.tableWidth());
    System.arraycopy(match, 0, values, join.width(), match.length);
    return row.with(values);
  }
}
