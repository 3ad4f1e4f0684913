package dev.streamq.yql;

import dev.streamq.ast.Body;
import dev.streamq.ast.Option;
import dev.streamq.ast.Quoting;
import dev.streamq.ast.TopicName;
import dev.streamq.error.StreamQException;
import dev.streamq.plan.Guarantee;
import dev.streamq.plan.KafkaCluster;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.TopicRead;
import dev.streamq.plan.TopicWrite;
import dev.streamq.plan.YqlPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks a YQL body's names and turns it into a plan. */
public final class YqlLowering {
  /** The one column of a topic that is read without a schema. */
  public static final String RAW_COLUMN = "Data";

  private final Predicate<TopicName> isCatalogTable;

  public YqlLowering(Predicate<TopicName> isCatalogTable) {
    this.isCatalogTable = isCatalogTable;
  }

  public QueryPlan lower(Body.Yql body) {
    Pragmas pragmas = Pragmas.of(body.pragmas());
    List<TopicRead> reads = new ArrayList<>();
    Map<Source, Integer> readIndexes = new HashMap<>();
    List<TopicWrite> writes = new ArrayList<>();
    List<YqlPlan.Output> outputs = new ArrayList<>();
    for (Body.Insert insert : body.inserts()) {
      TopicName from = source(insert.select());
      TopicName target = requireTopic(insert.target());
      // INSERTs share the read of a topic, so that they have one set of offsets to carry over an
      // ALTER.
      int read =
          readIndexes.computeIfAbsent(
              new Source(from.source(), from.name()),
              source ->
                  TopicRead.append(
                      reads,
                      new KafkaCluster(from.source(), pragmas.readProperties()),
                      List.of(from.name())));
      outputs.add(new YqlPlan.Output(new YqlPlan.RawScan(read), writes.size()));
      writes.add(
          new TopicWrite(
              KafkaCluster.of(target.source()),
              List.of(target.name()),
              guarantee(insert.options())));
    }
    return new QueryPlan(
        new YqlPlan(outputs),
        reads,
        writes,
        pragmas.checkpointsDisabled(),
        pragmas.maxParallelism(),
        List.of(),
        pragmas.notes());
  }

  /** The topic whose messages a SELECT yields. */
  public TopicName source(Body.Select select) {
    TopicName from = requireTopic(select.from());
    if (select.column() != null && !select.column().equals(RAW_COLUMN)) {
      throw StreamQException.invalid(
          select.columnPosition(),
          "Unknown column "
              + Quoting.name(select.column())
              + ". The topic "
              + from
              + " has the one column "
              + RAW_COLUMN
              + ".");
    }
    return from;
  }

  private TopicName requireTopic(TopicName name) {
    if (isCatalogTable.test(name)) {
      throw StreamQException.invalid(
          name.position(),
          name
              + " is a catalog table, and YQL reads and writes only topics. Use Flink SQL for it"
              + " (a body without DO BEGIN: AS INSERT INTO ... SELECT ...), or name the topic with its data source.");
    }
    return name;
  }

  private static @Nullable Guarantee guarantee(List<Option> options) {
    Guarantee guarantee = null;
    for (Option option : options) {
      if (!option.key().equals(Guarantee.OPTION)) {
        throw option.unknown(Guarantee.OPTION);
      }
      guarantee = Guarantee.of(option);
    }
    return guarantee;
  }

  private record Source(@Nullable String dataSource, String topic) {}
}
