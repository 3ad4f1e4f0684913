package dev.streamq.runtime.step;

import dev.streamq.runtime.table.ScalarCall;
import dev.streamq.runtime.table.TableLookup;
import dev.streamq.yql.function.Environment;
import dev.streamq.yql.function.Evaluators;
import dev.streamq.yql.plan.Expression;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.Type;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.functions.FunctionContext;
import org.jspecify.annotations.Nullable;

/**
 * The environment of one running plan node. It opens users' functions and connections to tables for
 * the node, and closes them.
 */
public final class NodeContext implements Environment, AutoCloseable {
  private final Task task;
  private final ClassLoader classLoader;
  private final FunctionContext context;
  private final Evaluators evaluators;
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final Map<Expression.Selected, @Nullable Object> selected = new HashMap<>();

  /** {@code runtime} is null where Flink gives none. */
  public NodeContext(Task task, ClassLoader classLoader, @Nullable RuntimeContext runtime) {
    this.task = task;
    this.classLoader = classLoader;
    this.context = new FunctionContext(runtime, classLoader, null);
    this.evaluators = new Evaluators(this);
  }

  public Task task() {
    return task;
  }

  public Evaluators evaluators() {
    return evaluators;
  }

  @Override
  public long startedAt() {
    return task.startedAt();
  }

  @Override
  public InstantSource clock() {
    return task.clock();
  }

  @Override
  public ExternalFunction open(String className, List<Type> arguments) {
    ScalarCall call = ScalarCall.open(className, arguments, classLoader, context);
    opened.add(call);
    return call::call;
  }

  @Override
  public @Nullable Object valueOf(Expression.Selected select) {
    // A SELECT may hold another, so computeIfAbsent will not do.
    if (!selected.containsKey(select)) {
      selected.put(select, SelectedRows.valueOf(select, this));
    }
    return selected.get(select);
  }

  /** Finds rows by these columns; with none, it finds all. */
  public TableLookup open(StoredTable table, List<Integer> columns, List<Type> keys) {
    TableLookup lookup = new TableLookup(table, columns, keys, classLoader, context);
    opened.add(lookup);
    return lookup;
  }

  /** Never throws: Flink ends the whole TaskManager if a failing task's close does. */
  @Override
  public void close() {
    org.apache.flink.util.IOUtils.closeAllQuietly(opened);
  }
}
