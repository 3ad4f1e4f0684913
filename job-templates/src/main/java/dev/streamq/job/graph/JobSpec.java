package dev.streamq.job.graph;

import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.transaction.TransactionIds;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.yql.plan.QueryPlan;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that decides what one job of a query does and where it starts.
 *
 * @param recordsToSkip the bad records that it is to skip whatever ON_ERROR says
 * @param earlierPlans those whose jobs may have written the snapshot that it restores
 * @param startedPlan that of the last job which started; empty if there is none that can be read
 */
public record JobSpec(
    String jobId,
    String name,
    QueryPlan plan,
    QueryOptions options,
    Lineage lineage,
    Started started,
    List<String> recordsToSkip,
    @Nullable Redrive redrive,
    Supplier<List<QueryPlan>> earlierPlans,
    Supplier<Optional<QueryPlan>> startedPlan) {
  JobSpec withPlan(QueryPlan other) {
    return new JobSpec(
        jobId,
        name,
        other,
        options,
        lineage,
        started,
        recordsToSkip,
        redrive,
        earlierPlans,
        startedPlan);
  }

  Outputs outputs() {
    return new Outputs(plan, options);
  }

  TransactionIds transactionIds() {
    return new TransactionIds(JobIds.queryId(jobId), lineage.generation());
  }
}
