package dev.streamq.job.compile;

import dev.streamq.job.flinksql.FlinkSqlSession;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.state.checkpoint.Directories;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.parser.Script;
import dev.streamq.yql.plan.QueryPlan;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/**
 * Compiles Flink SQL with the real planner, on tables {@code a} and {@code c} of events, {@code b}
 * of results and {@code u} of totals.
 */
public final class TablePlans {
  private final FlinkSqlSession session = FlinkSqlSession.empty(new Configuration());
  private final QueryCompiler compiler =
      new QueryCompiler(
          new JobBuilder(new Configuration(), Directories.qualified("target/unused"), List.of()),
          new DataSources("default.invalid:1", name -> Optional.empty()));

  public TablePlans() {
    for (String name : List.of("a", "c")) {
      session.define(
          "CREATE TABLE "
              + name
              + " (k STRING, name STRING, v BIGINT, ts TIMESTAMP_LTZ(3), arrival AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) WITH ('connector' = 'kafka', 'format' = 'json', 'topic' = '"
              + name
              + "')");
    }
    session.define(
        "CREATE TABLE b (k STRING, n BIGINT) WITH ('connector' = 'kafka', 'topic' = 'b', 'format' = 'json')");
    session.define(
        "CREATE TABLE u (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'upsert-kafka', 'topic' = 'u', 'key.format' = 'raw', 'value.format' = 'json')");
    session.define("CREATE TABLE made (k STRING, v BIGINT) WITH ('connector' = 'datagen')");
  }

  public TablePlans in(String zone) {
    session.define("SET 'table.local-time-zone' = '" + zone + "'");
    return this;
  }

  /** The plan as it comes back from the registry. {@code earlier} may be null. */
  public QueryPlan after(QueryPlan earlier, String body) {
    return QueryPlan.fromJson(
        compiler
            .compileAfter(
                earlier,
                ((QueryStatement.Create) Script.parse("CREATE STREAMING QUERY q AS " + body))
                    .body(),
                QueryOptions.DEFAULTS,
                session)
            .toJson());
  }
}
