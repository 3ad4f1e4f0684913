package dev.streamq.job.flinksql;

import dev.streamq.connector.config.ReadSettings;
import dev.streamq.connector.table.ReadHook;
import dev.streamq.job.options.Secrets;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.connector.sink.DynamicTableSink;

/** What a plan leaves open until a job starts: addresses, start offsets and transactional ids. */
public interface TopicBindings {
  Secrets secrets();

  Map<String, String> clientProperties(KafkaCluster cluster);

  /** The settings with which the plan's read of that index runs, given those that it declares. */
  ReadSettings bindRead(int read, ReadSettings declared);

  /** Makes the operators of a Flink SQL plan's read of that index. */
  ReadHook hook(int read);

  /** Empty if the plan's write of that index uses no transactions. */
  Optional<String> transactionalIdPrefix(int write);

  /** The sink with which a Flink SQL plan's node runs, given the one that its table makes. */
  DynamicTableSink bindSink(FlinkSqlNode node, DynamicTableSink declared);
}
