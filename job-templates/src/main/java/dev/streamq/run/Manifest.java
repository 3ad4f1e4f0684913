package dev.streamq.run;

import dev.streamq.job.JobIds;
import dev.streamq.plan.KafkaCluster;
import dev.streamq.plan.Lineage;
import dev.streamq.plan.Started;
import java.util.List;

/**
 * What a state directory records about its query, in place of a registry.
 *
 * @param attempt counts the jobs, and is stored before each is submitted
 * @param plan in its stored form
 * @param transactionalClusters where the last job may have left transactions open
 */
record Manifest(
    String queryId,
    String name,
    int attempt,
    String plan,
    Lineage lineage,
    Started started,
    List<KafkaCluster> transactionalClusters) {
  String jobId() {
    return JobIds.jobId(queryId, attempt);
  }

  Manifest withStarted(Started now) {
    return new Manifest(queryId, name, attempt, plan, lineage, now, transactionalClusters);
  }
}
