package dev.streamq.job.test;

import dev.streamq.connector.config.TopicPatterns;
import dev.streamq.job.flinksql.FlinkSqlTable;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.runtime.table.KafkaTable;
import dev.streamq.yql.ast.TopicName;
import dev.streamq.yql.plan.FlinkSqlPlan;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.plan.QueryPlan;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.plan.TopicWrite;
import dev.streamq.yql.plan.YqlPlan;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A query of the folder, ready to run in a test. */
record CompiledQuery(String name, QueryPlan plan, QueryOptions options) {
  /** With the topic for dead letters. */
  List<TopicWrite> writes() {
    return new Outputs(plan, options).all();
  }

  boolean reads(TopicName topic) {
    return plan.reads().stream().anyMatch(read -> isAmong(topic, read.cluster(), read.topics()));
  }

  boolean writes(TopicName topic) {
    return writes().stream().anyMatch(write -> isAmong(topic, write.cluster(), write.topics()));
  }

  private static boolean isAmong(TopicName topic, KafkaCluster cluster, List<String> topics) {
    return Objects.equals(topic.source(), cluster.dataSource())
        && TopicPatterns.cover(topics, topic.name());
  }

  /** Those that it reads or writes, and that are not on Kafka. */
  Stream<StoredTable> tables() {
    Stream<StoredTable> all =
        plan.body() instanceof YqlPlan yql
            ? yql.nodes().stream()
                .map(YqlPlan.Node::operation)
                .flatMap(
                    operation ->
                        Stream.concat(
                            YqlPlan.tablesAskedBy(operation),
                            Stream.ofNullable(
                                operation instanceof Operation.WriteTable write
                                    ? write.table()
                                    : null)))
            : FlinkSqlTable.allOf((FlinkSqlPlan) plan.body()).stream().map(FlinkSqlTable::stored);
    return all.filter(table -> KafkaTable.of(table.options()).isEmpty());
  }
}
