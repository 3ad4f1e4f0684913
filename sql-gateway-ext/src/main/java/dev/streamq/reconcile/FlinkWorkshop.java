package dev.streamq.reconcile;

import dev.streamq.checkpoint.Progress;
import dev.streamq.checkpoint.Snapshot;
import dev.streamq.cluster.RestCluster;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.error.StreamQException;
import dev.streamq.job.BuiltJob;
import dev.streamq.job.JobBuilder;
import dev.streamq.job.JobSpec;
import dev.streamq.plan.DataSources;
import dev.streamq.plan.KafkaCluster;
import dev.streamq.query.Definition;
import dev.streamq.query.Job;
import dev.streamq.query.OpenTransactions;
import dev.streamq.query.Query;
import dev.streamq.registry.Registry;
import dev.streamq.skip.SkipRecord;
import dev.streamq.transaction.TransactionIds;
import dev.streamq.transaction.Transactions;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real {@link Workshop}. */
public final class FlinkWorkshop implements Workshop {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkWorkshop.class);

  private final Registry registry;
  private final JobBuilder jobs;
  private final DataSources sources;
  private final RestCluster cluster;

  private final Runnable fence;

  /**
   * {@code fence} throws if another gateway may have taken over. It runs just before all that could
   * harm that one's jobs, since this process may have been paused since it decided.
   */
  public FlinkWorkshop(
      Registry registry,
      JobBuilder jobs,
      DataSources sources,
      RestCluster cluster,
      Runnable fence) {
    this.fence = fence;
    this.registry = registry;
    this.jobs = jobs;
    this.sources = sources;
    this.cluster = cluster;
  }

  @Override
  public Workshop.Launch build(Query query, String jobId) {
    Definition definition = registry.definition(query);
    BuiltJob job =
        jobs.build(
            new JobSpec(
                jobId,
                query.name(),
                definition.plan(),
                definition.options(),
                query.revision().lineage(),
                query.started(),
                query.passes()),
            sources);
    return new Workshop.Launch() {
      @Override
      public long restoredSnapshot() {
        return job.restoredSnapshot();
      }

      @Override
      public boolean submit() {
        fence.run();
        return cluster.submit(job.graph());
      }

      @Override
      public void close() {
        job.close();
      }
    };
  }

  @Override
  public long newestSnapshot(String queryId, int generation) {
    try {
      return jobs.checkpoints(queryId).newest(generation).map(Snapshot::id).orElse(0L);
    } catch (StreamQException e) {
      if (e.code() != StreamQException.Code.UNREADABLE) {
        throw e;
      }
      // The next start reports the damage. Until then it must not keep the job from being released.
      return 0;
    }
  }

  @Override
  public String snapshotDirectory(String queryId, int generation) {
    return jobs.checkpoints(queryId).directory(generation).toString();
  }

  @Override
  public void sweep(String queryId, int generation) {
    jobs.checkpoints(queryId).sweep(generation, fence);
  }

  @Override
  public void retireOlderSnapshots(String queryId, int generation) {
    fence.run();
    jobs.checkpoints(queryId).retireOlderSnapshots(generation);
  }

  @Override
  public void keepOnly(String queryId, List<Integer> generations) {
    jobs.checkpoints(queryId).keepOnly(generations, fence);
  }

  @Override
  public List<PartitionSplit> offsets(Query query) {
    try {
      return jobs.checkpoints(query.id())
          .progress(query.started().generation())
          .map(Progress::partitions)
          .orElse(List.of());
    } catch (StreamQException e) {
      LOG.warn("Cannot read the offsets of query {}: {}", query.id(), e.getMessage());
      return List.of();
    }
  }

  @Override
  public void deleteFiles(String queryId) {
    jobs.checkpoints(queryId).delete();
  }

  @Override
  public List<String> directoriesWithoutSnapshot(Predicate<String> among) {
    return jobs.queryIdsWithFiles().stream()
        .filter(among)
        .filter(id -> !jobs.checkpoints(id).hasAnySnapshot())
        .toList();
  }

  @Override
  public void settle(String queryId, OpenTransactions open) {
    for (KafkaCluster kafka : open.clusters()) {
      try (Transactions transactions = transactions(kafka, queryId, open.generation())) {
        transactions.settle(open.snapshot(), fence);
      }
    }
  }

  @Override
  public Optional<String> findLoss(
      String queryId, List<KafkaCluster> clusters, int generation, long snapshot) {
    return clusters.stream()
        .flatMap(
            kafka -> {
              try (Transactions transactions = transactions(kafka, queryId, generation)) {
                return transactions.findLoss(snapshot).stream();
              }
            })
        .findFirst();
  }

  @Override
  public void absorbSkips(Query query) {
    int generation = query.started().generation();
    try {
      jobs.checkpoints(query.id())
          .progress(generation)
          .ifPresent(progress -> registry.events().absorb(query.id(), generation, progress));
    } catch (StreamQException e) {
      if (e.code() != StreamQException.Code.UNREADABLE) {
        throw e;
      }
      LOG.warn("Cannot read what query {} has skipped: {}", query.id(), e.getMessage());
    }
  }

  @Override
  public void absorbLastSkips(String queryId, Job job) {
    cluster
        .accumulated(job.id(), SkipRecord.UID)
        .forEach(
            ledger ->
                registry
                    .events()
                    .absorbLast(queryId, job.revision().generation(), SkipRecord.of(ledger)));
  }

  private Transactions transactions(KafkaCluster kafka, String queryId, int generation) {
    return new Transactions(
        sources.clientProperties(kafka), new TransactionIds(queryId, generation));
  }
}
