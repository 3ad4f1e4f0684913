package dev.streamq.gateway.reconcile;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.job.cluster.RestCluster;
import dev.streamq.job.graph.BuiltJob;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobSpec;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.Started;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.StoreProbe;
import dev.streamq.job.state.transaction.Settlement;
import dev.streamq.job.state.transaction.TransactionIds;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.runtime.skip.SkipRecord;
import dev.streamq.yql.plan.KafkaCluster;
import dev.streamq.yql.plan.QueryPlan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real {@link QueryResources}. */
public final class FlinkQueryResources implements QueryResources {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkQueryResources.class);

  private final Registry registry;
  private final JobBuilder jobs;
  private final DataSources sources;
  private final RestCluster cluster;

  private final Runnable fence;
  private final Map<String, String> secretsAtBuild = new ConcurrentHashMap<>();

  /**
   * {@code fence} throws if another gateway may have taken over. It is run just before each action
   * that could harm that gateway's jobs, since this process may have been paused after it chose the
   * action.
   */
  public FlinkQueryResources(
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
  public QueryResources.Launch build(Query query, String jobId) {
    secretsAtBuild.put(query.id(), sources.secrets().version());
    return launchOf(jobs.build(specOf(query, query.revision(), jobId), sources));
  }

  @Override
  public QueryResources.Launch buildWarmUp(
      Query query, Revision revision, String jobId, boolean last) {
    return launchOf(jobs.buildWarmUp(specOf(query, revision, jobId), sources, last));
  }

  private JobSpec specOf(Query query, Revision revision, String jobId) {
    Definition definition = registry.definition(query.id(), revision.number());
    return new JobSpec(
        jobId,
        query.name(),
        definition.plan(),
        definition.options(),
        revision.lineage(),
        query.execution().started(),
        query.intent().recordsToSkip(),
        query.intent().redrives().activeIn(revision.generation()),
        () -> earlierPlans(query),
        () -> registry.startedPlan(query));
  }

  @Override
  public Optional<QueryResources.WarmUpSnapshot> newestOfWarmUp(String queryId, int generation) {
    try {
      return jobs.checkpoints(queryId)
          .progressOfWarmUp(generation)
          .map(
              progress ->
                  new QueryResources.WarmUpSnapshot(progress.snapshot().id(), progress.parked()));
    } catch (StreamQException e) {
      // This must not hold up the job that writes. The next step reports a cause that lasts.
      LOG.debug("Cannot read the checkpoint of a warm-up", e);
      return Optional.empty();
    }
  }

  @Override
  public void deleteWarmUp(String queryId, int generation) {
    fence.run();
    jobs.checkpoints(queryId).deleteWarmUp(generation);
  }

  @Override
  public int slotsOf(Query query, Revision revision) {
    Definition definition = registry.definition(query.id(), revision.number());
    return jobs.parallelism(definition.plan(), definition.options());
  }

  private QueryResources.Launch launchOf(BuiltJob job) {
    return new QueryResources.Launch() {
      @Override
      public long messagesToReplay() {
        return job.messagesToReplay();
      }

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

  /** A generation has the number of the revision that began it. */
  private List<QueryPlan> earlierPlans(Query query) {
    return IntStream.range(query.revision().generation(), query.revision().number())
        .boxed()
        .flatMap(number -> registry.definition(query.id(), number).readablePlan().stream())
        .toList();
  }

  @Override
  public long newestSnapshot(Query query, int generation) {
    QueryCheckpoints checkpoints = jobs.checkpoints(query.id());
    try {
      Optional<Snapshot> newest = checkpoints.newest(generation);
      if (newest.isPresent()) {
        return newest.get().id();
      }
      Started started = query.execution().started();
      return started.checkpointed()
              && (started.generation() == generation
                  || checkpoints.newest(started.generation()).isEmpty())
          ? UNSEEN
          : 0;
    } catch (StreamQException e) {
      // The next start reports the cause. Until then, the error must not stop the reconciler from
      // recording that the job has ended.
      return UNSEEN;
    }
  }

  @Override
  public boolean hasFinished(String queryId, Job job) {
    return jobs.checkpoints(queryId).hasFinished(job.revision().generation(), job.id());
  }

  @Override
  public Failure explain(String queryId, Job job, Failure failure) {
    return StoreProbe.explained(
        failure, jobs.checkpoints(queryId).directory(job.revision().generation()));
  }

  @Override
  public boolean secretsChanged(String queryId) {
    return !sources.secrets().version().equals(secretsAtBuild.getOrDefault(queryId, ""));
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
    new Fallbacks(jobs.checkpoints(queryId), generation).retireNeedless();
  }

  @Override
  public void keepOnly(String queryId, List<Integer> generations) {
    jobs.checkpoints(queryId).keepOnly(generations, fence);
  }

  @Override
  public List<PartitionSplit> offsets(Query query) {
    try {
      return jobs.checkpoints(query.id())
          .progress(query.execution().started().generation())
          .map(Progress::partitions)
          .orElse(List.of());
    } catch (StreamQException e) {
      LOG.warn("Cannot read the offsets of query {}: {}", query.name(), e.getMessage());
      return List.of();
    }
  }

  @Override
  public void deleteFiles(String queryId) {
    jobs.checkpoints(queryId).delete();
    secretsAtBuild.remove(queryId);
  }

  @Override
  public List<String> directories() {
    return jobs.queryIdsWithFiles();
  }

  @Override
  public Optional<Instant> copyingSince(String queryId) {
    return jobs.checkpoints(queryId).copyingSince();
  }

  @Override
  public RedriveMark progressOf(Query query, Redrive redrive) {
    return RedriveMark.of(
        redrive,
        jobs.checkpoints(query.id())
            .progress(redrive.generation())
            .map(Progress::redrives)
            .orElse(Map.of()));
  }

  @Override
  public boolean hasAnySnapshot(String queryId) {
    return jobs.checkpoints(queryId).newestGeneration() > 0;
  }

  @Override
  public SettledMark settle(
      String queryId, int generation, List<KafkaCluster> clusters, long seenSnapshot) {
    return Settlement.settle(
        new TransactionIds(queryId, generation),
        jobs.checkpoints(queryId),
        clusters.stream().map(sources::clientProperties).toList(),
        seenSnapshot,
        fence);
  }

  @Override
  public void absorbSkips(Query query) {
    int generation = query.execution().started().generation();
    Optional<Progress> newest;
    try {
      newest = jobs.checkpoints(query.id()).progress(generation);
    } catch (StreamQException e) {
      LOG.warn("Cannot read what query {} has skipped: {}", query.name(), e.getMessage());
      return;
    }
    newest.ifPresent(progress -> registry.events().absorb(query.id(), generation, progress));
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
}
