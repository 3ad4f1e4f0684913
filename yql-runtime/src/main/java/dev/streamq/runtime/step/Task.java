package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.runtime.row.SerializableJson;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.YqlPlan;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.Times;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.io.Serializable;
import java.time.Instant;
import java.time.InstantSource;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A plan node, with all that a TaskManager or a preview needs to run it.
 *
 * @param used which of its columns any later node reads
 * @param topics the topic of each of the plan's inputs
 * @param clock the system's, except in a test
 * @param startedAt when the job or preview was built, in microseconds
 */
public record Task(
    SerializableJson<Operation> serialized,
    BitSet used,
    List<String> topics,
    long startedAt,
    InstantSource clock)
    implements Serializable {
  /** Makes a task for each node of the plan. All columns of the last node count as used. */
  public static List<Task> of(
      QueryPlan plan, InstantSource clock, UnaryOperator<Operation> withSecrets) {
    Instant now = clock.instant();
    List<YqlPlan.Node> nodes = ((YqlPlan) plan.body()).nodes();
    List<BitSet> used = UsedColumns.of(nodes);
    List<Operation> operations = JsonKeys.of(nodes);
    List<String> topics = plan.inputTopics();
    return IntStream.range(0, nodes.size())
        .mapToObj(
            i ->
                new Task(
                    SerializableJson.of(withSecrets.apply(operations.get(i)), Operation.class),
                    used.get(i),
                    topics,
                    requireNonNull(Times.of(now)),
                    clock))
        .toList();
  }

  public Operation operation() {
    return serialized.get();
  }

  public BadRowException failure(String doing, Row row, BadValueException cause) {
    return failure(doing, row, cause, doing);
  }

  BadRowException failure(String doing, Row row, BadValueException cause, String check) {
    return new BadRowException(
        doing + " for", row.origin().describe(topics), String.valueOf(cause.getMessage()), check);
  }
}
