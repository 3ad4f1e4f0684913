package dev.streamq.job.flinksql;

import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.FlinkSqlPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A stored Flink SQL plan, loaded. It holds the plan's jars until it is closed. */
public final class FlinkSqlOperators implements AutoCloseable {
  private final TableEnvironment tables;
  private final TableInternals internals;

  public FlinkSqlOperators(
      StreamExecutionEnvironment env, FlinkSqlPlan body, ClassLoader classLoader) {
    tables =
        StreamTableEnvironment.create(
            env,
            EnvironmentSettings.newInstance()
                .withConfiguration(Configuration.fromMap(body.settings()))
                .withClassLoader(classLoader)
                .inStreamingMode()
                .build());
    internals = new TableInternals(tables);
  }

  public List<Transformation<?>> translate(FlinkSqlPlan body, TopicBindings bindings) {
    body.jars().forEach(jar -> tables.executeSql("ADD JAR " + Quoting.flinkString(jar)));
    body.systemFunctions()
        .forEach(
            (name, className) -> tables.createTemporarySystemFunction(name, className, List.of()));
    tables.loadModule(KafkaTablesModule.NAME, KafkaTablesModule.forRunning(body, bindings));
    FlinkSqlPlan copy = body.withCompiled(body.compiled().deepCopy());
    KafkaTablesModule.markSinks(copy);
    TableTime.removeIdleness(copy);
    try {
      return internals.translate(copy.compiled().toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Local copies of the jars that the job needs. */
  public Set<URL> jars() {
    return internals.localJars();
  }

  @Override
  public void close() {
    internals.close();
  }
}
