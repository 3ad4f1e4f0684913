package dev.streamq.flow;

import dev.streamq.function.Evaluator;
import dev.streamq.function.Evaluators;
import dev.streamq.plan.Expression;
import dev.streamq.plan.Operation;
import dev.streamq.row.Row;
import dev.streamq.table.TableLookup;
import dev.streamq.value.Keys;
import dev.streamq.value.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Enriches rows from a table that is read whole at the start, or asked key by key. */
final class JoinStep implements Step {
  /** The table's rows for one key, after the join's steps. */
  private record Matches(List<@Nullable Object[]> rows, long fetchedAtNanos) {}

  private final Operation.Join join;
  private final Surroundings around;
  private final Evaluator[] keys;
  private final List<Step> steps;
  private final Keys encoder = new Keys();
  private final Map<String, Matches> known = new LinkedHashMap<>(16, 0.75f, true);
  private final @Nullable TableLookup live;

  JoinStep(Operation.Join join, Surroundings around) {
    this.join = join;
    this.around = around;
    this.keys = Steps.guarded(join.keys().stream(), "compute a key of the JOIN", around);
    List<BitSet> used = Usage.ofTable(join, around.task().used());
    this.steps =
        IntStream.range(0, join.steps().size())
            .mapToObj(i -> Steps.of(join.steps().get(i), used.get(i + 1), around))
            .toList();
    Operation.Lookup lookup = join.lookup();
    this.live =
        lookup == null
            ? null
            : around.open(
                join.table(),
                lookup.columns(),
                join.keys().stream().map(Expression::type).toList(),
                used.get(0));
    if (lookup == null) {
      readWhole(used.get(0));
    }
  }

  private void readWhole(BitSet used) {
    Evaluator[] tableKeys =
        Steps.guarded(join.tableKeys().stream(), "compute a key of the JOIN", around);
    try (TableLookup table = around.open(join.table(), List.of(), List.of(), used)) {
      for (@Nullable Object[] values : fetch(table, new Object[0])) {
        String key = Texts.raw(encoder.encode(Evaluators.evalAll(tableKeys, Row.of(values))));
        known.computeIfAbsent(key, any -> new Matches(new ArrayList<>(1), 0)).rows().add(values);
      }
    }
  }

  private List<@Nullable Object[]> fetch(TableLookup table, @Nullable Object[] key) {
    List<Row> rows = table.find(key).stream().map(Row::of).toList();
    for (Step step : steps) {
      List<Row> next = new ArrayList<>();
      rows.forEach(row -> step.process(row, next::add));
      rows = next;
    }
    return rows.stream().map(Row::values).toList();
  }

  @Override
  public void process(Row row, Consumer<Row> out) {
    List<@Nullable Object[]> matches = matches(Evaluators.evalAll(keys, row));
    Operation.JoinKind kind = join.kind();
    if (kind == Operation.JoinKind.SEMI || kind == Operation.JoinKind.ONLY) {
      if (matches.isEmpty() == (kind == Operation.JoinKind.ONLY)) {
        out.accept(row);
      }
    } else if (matches.isEmpty()) {
      if (kind == Operation.JoinKind.LEFT) {
        out.accept(joined(row, new Object[0]));
      }
    } else {
      (join.any() ? matches.subList(0, 1) : matches)
          .forEach(match -> out.accept(joined(row, match)));
    }
  }

  private Row joined(Row row, @Nullable Object[] match) {
    @Nullable Object[] values = Arrays.copyOf(row.values(), join.width() + join.tableWidth());
    System.arraycopy(match, 0, values, join.width(), match.length);
    return row.with(values);
  }

  private List<@Nullable Object[]> matches(@Nullable Object[] values) {
    if (Arrays.asList(values).contains(null)) {
      return List.of();
    }
    String key = Texts.raw(encoder.encode(values));
    Matches matches = known.get(key);
    Operation.Lookup lookup = join.lookup();
    if (live == null || lookup == null) {
      return matches == null ? List.of() : matches.rows();
    }
    long now = System.nanoTime();
    if (matches == null
        || now - matches.fetchedAtNanos() >= TimeUnit.SECONDS.toNanos(lookup.ttlSeconds())) {
      matches = new Matches(fetch(live, values), now);
      known.put(key, matches);
      if (lookup.ttlSeconds() == 0 || known.size() > lookup.maxCachedRows()) {
        known.remove(known.keySet().iterator().next());
      }
    }
    return matches.rows();
  }
}
