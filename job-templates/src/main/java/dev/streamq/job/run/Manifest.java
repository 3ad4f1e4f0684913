package dev.streamq.job.run;

import dev.streamq.job.graph.JobIds;
import dev.streamq.job.graph.JobSpec;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.options.Lineage;
import dev.streamq.job.options.Outputs;
import dev.streamq.job.options.QueryOptions;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.handover.Advice;
import dev.streamq.job.state.handover.Change;
import dev.streamq.job.state.handover.Changes;
import dev.streamq.job.state.handover.StartOffsets;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a state directory records about its query, in place of a registry. Plans are in their stored
 * form.
 *
 * @param attempt counts the jobs, and is stored before each is submitted
 * @param plan that of the last job
 * @param startedPlan that of the last job which started, and so the one that the state belongs to
 * @param transactionalClusters where the last job may have left transactions open
 * @param command a hash of the script and the arguments that made the last job
 */
record Manifest(
    String queryId,
    String name,
    int attempt,
    String plan,
    Lineage lineage,
    Started started,
    @Nullable String startedPlan,
    List<KafkaCluster> transactionalClusters,
    @Nullable String command) {
  static Manifest first(String name, GivenOptions given, QueryPlan plan) {
    return new Manifest(
        JobIds.newQueryId(JobIds.newInstallationId()),
        name,
        1,
        plan.toJson(),
        Changes.fresh(1, plan, given),
        Started.NEVER,
        null,
        new Outputs(plan, given.lasting()).transactionalClusters(),
        null);
  }

  /** For the next job; throws if that would lose state and is not forced. */
  Manifest next(GivenOptions given, QueryPlan newPlan, Changes changes) {
    // The same script is run again and again, so its READ_FROM and OUTPUT_FROM count only until
    // the query has started.
    Lineage newLineage;
    if (startedPlan == null) {
      newLineage = Changes.fresh(attempt + 1, newPlan, given);
    } else {
      Change change =
          changes.assess(
              new Lineage(started.generation(), null),
              started,
              QueryPlan.fromJson(startedPlan),
              newPlan,
              given.withoutStart(),
              attempt + 1);
      change.requireAccepted(given.force(), Advice.FLINK_RUN);
      newLineage = change.lineage();
    }
    return new Manifest(
        queryId,
        name,
        attempt + 1,
        newPlan.toJson(),
        newLineage,
        started,
        startedPlan,
        new Outputs(newPlan, given.lasting()).transactionalClusters(),
        null);
  }

  /**
   * With the starts that come from consumer groups, or from given offsets. {@code last} is the
   * manifest before.
   */
  Manifest pinned(StartOffsets offsets, @Nullable Manifest last) {
    Lineage pinned =
        offsets.pinned(
            lineage,
            last == null || !Objects.equals(last.lineage.readFrom(), lineage.readFrom())
                ? Map.of()
                : last.lineage.starts(),
            started,
            startedPlan == null ? null : QueryPlan.fromJson(startedPlan),
            QueryPlan.fromJson(plan));
    return new Manifest(
        queryId, name, attempt, plan, pinned, started, startedPlan, transactionalClusters, command);
  }

  Manifest from(String newCommand) {
    return new Manifest(
        queryId,
        name,
        attempt,
        plan,
        lineage,
        started,
        startedPlan,
        transactionalClusters,
        newCommand);
  }

  Manifest afterStart(boolean checkpointed) {
    return new Manifest(
        queryId,
        name,
        attempt,
        plan,
        lineage,
        new Started(lineage.generation(), checkpointed),
        plan,
        transactionalClusters,
        command);
  }

  String jobId() {
    return JobIds.jobId(queryId, attempt);
  }

  Optional<QueryPlan> planStarted() {
    return Optional.ofNullable(startedPlan).map(QueryPlan::fromJson);
  }

  JobSpec spec(String jobId, QueryOptions options) {
    return new JobSpec(
        jobId,
        name,
        QueryPlan.fromJson(plan),
        options,
        lineage,
        started,
        List.of(),
        null,
        () -> planStarted().stream().toList(),
        this::planStarted);
  }
}
