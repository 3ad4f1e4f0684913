package dev.streamq.job;

import dev.streamq.plan.Lineage;
import dev.streamq.plan.QueryOptions;
import dev.streamq.plan.QueryPlan;
import dev.streamq.plan.Started;
import dev.streamq.transaction.TransactionIds;

/** All that decides what one job of a query does and where it starts. */
public record JobSpec(
    String jobId,
    String name,
    QueryPlan plan,
    QueryOptions options,
    Lineage lineage,
    Started started) {
  TransactionIds transactionIds() {
    return new TransactionIds(JobIds.queryId(jobId), lineage.generation());
  }
}
