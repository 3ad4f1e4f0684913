package dev.streamq.job;

import dev.streamq.plan.Lineage;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.Started;
import dev.streamq.transaction.TransactionIds;
import java.util.List;

/**
 * All that decides what one job of a query does and where it starts.
 *
 * @param passes the bad records that it is to skip whatever ON_ERROR says
 */
public record JobSpec(
    String jobId,
    String name,
    QueryPlan plan,
    QueryOptions options,
    Lineage lineage,
    Started started,
    List<String> passes) {
  TransactionIds transactionIds() {
    return new TransactionIds(JobIds.queryId(jobId), lineage.generation());
  }
}
