package dev.streamq.gateway.query;

import dev.streamq.job.options.Lineage;
import dev.streamq.yql.plan.KafkaCluster;
import java.util.List;

/**
 * What the reconciler needs to know of a revision, so that it can stop and drop a query without
 * reading its plan.
 *
 * @param bounded whether its input ends
 */
public record Revision(
    int number,
    Lineage lineage,
    boolean run,
    boolean checkpointed,
    boolean bounded,
    List<KafkaCluster> transactionalClusters) {
  public int generation() {
    return lineage.generation();
  }

  public Revision renumbered(int otherNumber, boolean runs) {
    return new Revision(otherNumber, lineage, runs, checkpointed, bounded, transactionalClusters);
  }

  public Revision withLineage(Lineage other) {
    return new Revision(number, other, run, checkpointed, bounded, transactionalClusters);
  }
}
