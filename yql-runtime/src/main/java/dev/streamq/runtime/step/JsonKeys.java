package dev.streamq.runtime.step;

import dev.streamq.yql.function.library.JsonQueries;
import dev.streamq.yql.plan.Aggregate;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.OwnTime;
import dev.streamq.yql.plan.PlanVisitor;
import dev.streamq.yql.plan.YqlPlan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rewrites the expressions whose values end up in a key of GROUP BY, DISTINCT, JOIN or a message. A
 * number from JSON normally keeps its digits as written, but 2.5 and 2.50 must give the same key,
 * so in keys it gets its shortest form. Window state holds keys in that form. A text that is cast
 * to an integer is treated like a key.
 */
final class JsonKeys implements PlanVisitor<Operation> {
  /** The columns of one operation's input that lead to a key. */
  private final BitSet input = new BitSet();

  /** The columns of the operation's output that lead to a key. */
  private final BitSet output;

  private JsonKeys(BitSet output) {
    this.output = output;
  }

  /** The operation of each node, as it is to be run. */
  static List<Operation> of(List<YqlPlan.Node> nodes) {
    List<BitSet> keyed = Stream.generate(BitSet::new).limit(nodes.size()).toList();
    Operation[] operations = new Operation[nodes.size()];
    for (int i = nodes.size() - 1; i >= 0; i--) {
      JsonKeys keys = new JsonKeys(keyed.get(i));
      operations[i] = nodes.get(i).operation().accept(keys);
      nodes.get(i).inputs().forEach(input -> keyed.get(input).or(keys.input));
    }
    return List.of(operations);
  }

  @Override
  public Operation scan(Operation.Scan scan) {
    input.or(output);
    Expression time = scan.time();
    return time == null
        ? scan
        : new Operation.Scan(
            scan.decoding(), JsonQueries.forIntegerCasts(time, input), scan.idleTimeoutMillis());
  }

  @Override
  public Operation tableRows(Operation.TableRows tableRows) {
    return tableRows;
  }

  @Override
  public Operation oneRow(Operation.OneRow oneRow) {
    return oneRow;
  }

  @Override
  public Operation filter(Operation.Filter filter) {
    input.or(output);
    return new Operation.Filter(JsonQueries.forIntegerCasts(filter.condition(), input));
  }

  @Override
  public Operation project(Operation.Project project) {
    return new Operation.Project(
        IntStream.range(0, project.values().size())
            .mapToObj(i -> column(i, project.values().get(i)))
            .toList(),
        project.names());
  }

  @Override
  public Operation flatten(Operation.Flatten flatten) {
    input.or(output.get(0, flatten.width()));
    return new Operation.Flatten(column(flatten.width(), flatten.list()), flatten.width());
  }

  @Override
  public Operation union(Operation.Union union) {
    input.or(output);
    return union;
  }

  @Override
  public Operation limit(Operation.Limit limit) {
    input.or(output);
    return limit;
  }

  @Override
  public Operation writeTopic(Operation.WriteTopic write) {
    Expression key = write.key();
    return new Operation.WriteTopic(
        write.write(),
        write.value(),
        key == null ? null : JsonQueries.asKey(key, input),
        write.headers(),
        write.timestamp(),
        write.valueSchema(),
        write.keySchema());
  }

  @Override
  public Operation writeTable(Operation.WriteTable write) {
    input.or(output);
    return write;
  }

  private Expression column(int index, Expression value) {
    return output.get(index)
        ? JsonQueries.asKey(value, input)
        : JsonQueries.forIntegerCasts(value, input);
  }

  private static List<Expression> keys(List<Expression> keys, BitSet columns) {
    return keys.stream().map(key -> JsonQueries.asKey(key, columns)).toList();
  }

  @Override
  public Operation window(Operation.Window window) {
    List<Aggregate> aggregates = aggregates(window.aggregates(), window.firstAggregate());
    OwnTime time = window.time();
    return window
        .with(keys(window.keys(), input), aggregates)
        .with(
            time == null
                ? null
                : new OwnTime(
                    JsonQueries.forIntegerCasts(time.value(), input), time.shift(), time.step()));
  }

  /** {@code first} is the column of the first one's result. */
  private List<Aggregate> aggregates(List<Aggregate> given, int first) {
    List<Aggregate> aggregates = new ArrayList<>();
    for (Aggregate aggregate : given) {
      Expression value =
          aggregate.distinct()
                  || aggregate.method() == Aggregate.Method.HLL
                  || aggregate.method() == Aggregate.Method.TOPFREQ
              ? JsonQueries.asKey(aggregate.input(), input)
              : column(first + aggregates.size(), aggregate.input());
      aggregates.add(aggregate.withInput(value));
    }
    return aggregates;
  }

  @Override
  public Operation total(Operation.Total total) {
    return new Operation.Total(aggregates(total.aggregates(), 0));
  }

  @Override
  public Operation join(Operation.Join join) {
    input.or(output.get(0, join.width()));
    BitSet ofTable = output.get(join.width(), join.width() + join.tableWidth());
    List<Expression> tableKeys = keys(join.tableKeys(), ofTable);
    Operation[] steps = new Operation[join.steps().size()];
    for (int i = steps.length - 1; i >= 0; i--) {
      JsonKeys keys = new JsonKeys(ofTable);
      steps[i] = join.steps().get(i).accept(keys);
      ofTable = keys.input;
    }
    return new Operation.Join(
        join.kind(),
        join.width(),
        join.table(),
        List.of(steps),
        join.tableWidth(),
        keys(join.keys(), input),
        tableKeys,
        join.any(),
        join.lookup());
  }
}
